//! Private keys and other files with owner-only permissions.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::keys::{HashAlg, PrivateKey, PublicKey};

use crate::atomic_file::{self, FileAccess};
use crate::text::{self, FileError, MIB};

#[derive(Debug, thiserror::Error)]
#[error("invalid key; expected an OpenSSH private key without a passphrase")]
struct InvalidKeyError;

/// Generates a random Ed25519 key.
pub fn generate_key() -> PrivateKey {
    Ed25519Keypair::from_seed(&rand::random()).into()
}

/// Returns the SHA-256 fingerprint of `key` in OpenSSH format.
pub fn compute_fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

/// Reads the private key at `path`, generating the file first if it does not exist.
pub(super) fn load_or_create_key(path: &Path) -> Result<PrivateKey, FileError> {
    if !path.exists() {
        let text = generate_key().to_openssh(LineEnding::LF).map_err(|error| FileError::from_content(path, error))?;
        match atomic_file::create_file(path, text.as_bytes(), FileAccess::OwnerOnly) {
            // A concurrent process created the file first; use its key.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => result.map_err(|error| FileError::new(path, error))?,
        }
    }
    let key = PrivateKey::from_openssh(text::read_file(path, MIB)?.trim());
    let unencrypted_key = key.ok().filter(|key| !key.is_encrypted());
    unencrypted_key.ok_or_else(|| FileError::from_content(path, InvalidKeyError))
}

/// Opens `path` for reading and appending, creating it with owner-only permissions if it does not exist.
pub(super) fn open_private_file(path: &Path) -> Result<File, FileError> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path).map_err(|error| FileError::new(path, error))
}
