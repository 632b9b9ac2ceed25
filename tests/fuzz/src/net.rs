//! Fuzzes the client's profile and its addresses, without opening a connection.

#![allow(dead_code)]

#[path = "../../../src/net/keys.rs"]
mod keys;
#[path = "../../../src/net/client/profile.rs"]
mod profile;

use std::fs;

use profile::Profile;
use super_connect_four::net::address::Address;

use crate::assertions::assert_plain_line;

/// Writes `bytes` to each of the profile's files.
pub fn fuzz_profile(bytes: &[u8]) {
    let directory = tempfile::tempdir().unwrap();
    for name in ["last_server", "known_servers", "client_key"] {
        fs::write(directory.path().join(name), bytes).unwrap();
    }
    let profile = Profile::new(directory.path());
    if let Err(error) = profile.load_or_create_key() {
        assert_plain_line(&error.to_string());
    }
    let last_server = profile.read_last_server();
    if let Some(address) = &last_server {
        assert_plain_line(&address.to_string());
        profile.save_last_server(address);
        assert_eq!(profile.read_last_server(), last_server);
    }
    let address: Address = last_server.unwrap_or_else(|| "example.org".parse().unwrap());
    if profile.read_pinned_fingerprint(&address).unwrap().is_none() {
        profile.pin_fingerprint(&address, "SHA256:key").unwrap();
        assert_eq!(profile.read_pinned_fingerprint(&address).unwrap().as_deref(), Some("SHA256:key"));
    }
}
