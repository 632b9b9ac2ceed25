//! The native client's persistent state: its key, the pinned host keys and the last server address.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use directories::ProjectDirs;
use russh::keys::PrivateKey;

use super::Address;
use crate::atomic_file;
use crate::net::keys;
use crate::text::{self, FileError, MIB};

/// The directory of a user's client state. Its files are created on first use.
#[derive(Clone, Debug)]
pub struct Profile {
    directory: PathBuf,
}

/// The user's home directory cannot be determined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot store the client key: no home directory was found")]
pub struct NoHomeDirectoryError;

impl Profile {
    /// Returns the profile in the platform's local data directory.
    ///
    /// # Errors
    /// Returns an error if the home directory cannot be determined.
    pub fn locate_default() -> Result<Profile, NoHomeDirectoryError> {
        let directories = ProjectDirs::from("", "", env!("CARGO_PKG_NAME")).ok_or(NoHomeDirectoryError)?;
        Ok(Profile::new(directories.data_local_dir()))
    }

    pub fn new(directory: impl Into<PathBuf>) -> Profile {
        Profile { directory: directory.into() }
    }

    /// Returns the address of the last successful connection, or `None` if it is missing or invalid.
    pub fn read_last_server(&self) -> Option<Address> {
        text::read_file(&self.directory.join("last_server"), MIB).ok()?.parse().ok()
    }

    /// Returns the default data directory of a server that is started from the menu or by `serve`.
    pub fn server_data_directory(&self) -> PathBuf {
        self.directory.join("server")
    }

    /// Returns the path of the pinned host keys file, which has one `HOST:PORT FINGERPRINT` line per server.
    pub fn known_servers_path(&self) -> PathBuf {
        self.directory.join("known_servers")
    }

    /// Returns the directory that tracks online games until they are saved to the library.
    pub fn pending_games_directory(&self) -> PathBuf {
        self.directory.join("pending_games")
    }

    pub(super) fn load_or_create_key(&self) -> Result<PrivateKey, FileError> {
        atomic_file::create_private_directory(&self.directory)
            .map_err(|error| FileError::new(&self.directory, error))?;
        keys::load_or_create_key(&self.directory.join("client_key"))
    }

    /// Returns the fingerprint pinned for `address`. A line without one yields an empty string, which matches no key.
    pub(super) fn read_pinned_fingerprint(&self, address: &Address) -> Result<Option<String>, FileError> {
        let path = self.known_servers_path();
        let server = address.format_host_port();
        let content = if path.exists() { text::read_file(&path, 16 * MIB)? } else { String::new() };
        Ok(content.lines().map(str::split_whitespace).find_map(|mut fields| {
            fields.next()?.eq_ignore_ascii_case(&server).then(|| fields.next().unwrap_or_default().to_owned())
        }))
    }

    pub(super) fn pin_fingerprint(&self, address: &Address, fingerprint: &str) -> Result<(), FileError> {
        let path = self.known_servers_path();
        // The leading newline terminates a last line that an editor saved without one.
        let line = format!("\n{} {fingerprint}\n", address.format_host_port());
        append_text(keys::open_private_file(&path)?, &line).map_err(|error| FileError::new(&path, error))
    }

    /// Ignores write errors, since the saved address is only a default for the next connection.
    pub(super) fn save_last_server(&self, address: &Address) {
        _ = std::fs::write(self.directory.join("last_server"), format!("{address}\n"));
    }
}

/// Appends the ASCII `text` in the encoding of `file`, which a Windows editor may have converted to UTF-16.
fn append_text(mut file: File, text: &str) -> io::Result<()> {
    let mut content = Vec::new();
    file.read_to_end(&mut content)?;
    // Pad a truncated code unit, which would otherwise misalign all following units.
    let padding = std::iter::repeat_n(0, content.len() % 2);
    let bytes: Vec<u8> = match text::decode(&content).encoding.name() {
        "UTF-16LE" => padding.chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
        "UTF-16BE" => padding.chain(text.encode_utf16().flat_map(u16::to_be_bytes)).collect(),
        _ => text.into(),
    };
    file.write_all(&bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pin_fingerprint_in_any_encoding_appends_to_existing_content() {
        let encode_units = || "\u{feff}old.example SHA256:old\r\n".encode_utf16();
        let little_endian: Vec<u8> = encode_units().flat_map(u16::to_le_bytes).collect();
        let big_endian = encode_units().flat_map(u16::to_be_bytes).collect();
        let truncated = [&little_endian[..], b"\n"].concat();
        for content in [little_endian, big_endian, truncated, b"old.example SHA256:old B\xfcro".to_vec()] {
            let directory = tempfile::tempdir().unwrap();
            let profile = Profile::new(directory.path());
            std::fs::write(profile.known_servers_path(), &content).unwrap();
            let address: Address = "new.example".parse().unwrap();

            profile.pin_fingerprint(&address, "SHA256:new").unwrap();

            assert_eq!(profile.read_pinned_fingerprint(&address).unwrap().as_deref(), Some("SHA256:new"));
            assert!(std::fs::read(profile.known_servers_path()).unwrap().starts_with(&content));
        }
    }
}
