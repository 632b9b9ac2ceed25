//! Connection and player identities, invitation codes and rejoin codes.

use std::fmt::Write;
use std::net::IpAddr;

use rand::{CryptoRng, RngExt};
use russh::keys::ssh_key::sha2::{Digest, Sha256};
use serde::{Deserialize, Serialize};

use crate::net::protocol::SanitizedString;

/// Crockford's Base32 alphabet, which excludes visually ambiguous characters.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Number of characters in each dash-separated group of a code. Each character encodes 5 bits.
const CODE_GROUP_LENGTH: usize = 4;
const INVITATION_CODE_GROUP_COUNT: usize = 3;
const REJOIN_CODE_GROUP_COUNT: usize = 4;

/// A connection's identifier. A server process never reuses one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// The owner of a seat: a key fingerprint, or the SHA-256 hash of a guest's rejoin code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlayerId(SanitizedString);

impl PlayerId {
    /// Returns the computer's ID. It cannot collide with client IDs, which start with `key` or `guest`.
    pub(super) fn for_computer() -> PlayerId {
        PlayerId("computer".into())
    }
}

/// The authenticated identity of a connection.
#[derive(Clone, Debug)]
pub struct Identity {
    pub(super) player: PlayerId,
    pub(super) name: SanitizedString,
    pub(super) address: IpAddr,
    pub(super) rejoin_code: Option<SanitizedString>,
}

impl Identity {
    /// Creates the identity of a client that authenticated with the key that has `fingerprint`.
    pub fn with_key(fingerprint: &str, name: SanitizedString, address: IpAddr) -> Identity {
        Identity { player: PlayerId(format!("key {fingerprint}").into()), name, address, rejoin_code: None }
    }

    /// Creates a guest identity with a random 80-bit rejoin code.
    pub fn new_guest(name: SanitizedString, address: IpAddr, rng: &mut impl CryptoRng) -> Identity {
        Identity::with_code(generate_code(REJOIN_CODE_GROUP_COUNT, rng), name, address)
    }

    pub(super) fn with_code(code: SanitizedString, name: SanitizedString, address: IpAddr) -> Identity {
        let mut player = String::from("guest ");
        Sha256::digest(code.as_bytes()).iter().for_each(|byte| _ = write!(player, "{byte:02x}"));
        Identity { player: PlayerId(player.into()), name, address, rejoin_code: Some(code) }
    }
}

/// Generates a random 60-bit invitation code.
pub(super) fn generate_invitation_code(rng: &mut impl CryptoRng) -> SanitizedString {
    generate_code(INVITATION_CODE_GROUP_COUNT, rng)
}

fn generate_code(group_count: usize, rng: &mut impl CryptoRng) -> SanitizedString {
    let generate_character = |_| char::from(CODE_ALPHABET[rng.random_range(..CODE_ALPHABET.len())]);
    format_code((0..group_count * CODE_GROUP_LENGTH).map(generate_character))
}

/// Converts `input` to canonical form: uppercase, dash-separated, with `O` read as `0`, and `I` and `L` as `1`.
pub(super) fn normalize_code(input: &str) -> SanitizedString {
    format_code(input.chars().filter(|c| c.is_alphanumeric()).map(|c| match c.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        other => other,
    }))
}

fn format_code(characters: impl Iterator<Item = char>) -> SanitizedString {
    let characters: Vec<char> = characters.collect();
    characters.chunks(CODE_GROUP_LENGTH).map(String::from_iter).collect::<Vec<_>>().join("-").into()
}
