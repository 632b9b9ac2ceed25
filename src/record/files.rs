//! Atomic saving with protection against overwriting other games.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::MAX_FILE_BYTES;
use crate::atomic_file::{self, FileAccess};
use crate::session::Session;
use crate::text::{self, FileError, FileErrorKind};

/// Fingerprints of the files that one game was loaded from or saved to. Only these files may be overwritten.
///
/// A leading `~` in a path expands to the home directory, since paths entered in a game do not pass through a shell.
#[derive(Clone, Debug, Default)]
pub struct SavedFiles {
    fingerprints: HashMap<PathBuf, u64>,
    /// The path and encoding of the loaded file, if the encoding was guessed.
    guessed_file: Option<(PathBuf, &'static Encoding)>,
}

impl SavedFiles {
    /// Writes `session` to `path` atomically.
    ///
    /// # Errors
    /// Fails if the text could not be read back, if this game may not overwrite `path`, or if the write fails.
    pub fn save(&mut self, session: &Session, path: &Path) -> Result<(), FileError> {
        let path = expand_home(path);
        let text = super::write_checked(session).map_err(|error| FileError::from_content(&path, error))?;
        let result = match self.find_fingerprint(&path) {
            Some(fingerprint) => {
                atomic_file::replace_file(&path, |file| has_fingerprint(file, fingerprint), text.as_bytes())
            }
            None => atomic_file::create_file(&path, text.as_bytes(), FileAccess::Default),
        };
        result.map_err(|error| self.convert_write_error(&path, error))?;
        self.register_file(&path, text.as_bytes());
        Ok(())
    }

    /// Checks that [`SavedFiles::save`] could currently write to `path`.
    ///
    /// # Errors
    /// Fails if this game may not overwrite `path`, or if `path` is not writable.
    pub fn check_writable(&self, path: &Path) -> Result<(), FileError> {
        let path = expand_home(path);
        let result =
            if self.owns_file(&path) { atomic_file::check_replace(&path) } else { atomic_file::check_create(&path) };
        result.map_err(|error| self.convert_write_error(&path, error))
    }

    /// Returns whether the file at `path` is unchanged since this game was last saved to it or loaded from it.
    pub fn owns_file(&self, path: &Path) -> bool {
        let Some(fingerprint) = self.find_fingerprint(path) else { return false };
        path.is_file() && File::open(path).and_then(|file| has_fingerprint(&file, fingerprint)).unwrap_or(false)
    }

    /// Returns `requested` if it is unused or owned by this game, or else the first such path like `game-2.txt`.
    pub fn find_available_path(&self, requested: &Path) -> PathBuf {
        let is_usable = |path: &Path| {
            let path = expand_home(path);
            path.symlink_metadata().is_err() || self.owns_file(&path)
        };
        let mut candidate = requested.to_owned();
        let mut number = 1;
        while !is_usable(&candidate) {
            number += 1;
            let mut stem = requested.file_stem().unwrap_or_default().to_owned();
            stem.push(format!("-{number}"));
            candidate = requested.with_file_name(stem).with_added_extension(requested.extension().unwrap_or_default());
        }
        candidate
    }

    pub(super) fn register_file(&mut self, path: &Path, bytes: &[u8]) {
        self.fingerprints.extend(fs::canonicalize(path).map(|canonical| (canonical, compute_fingerprint(bytes))));
    }

    pub(super) fn register_guessed_encoding(&mut self, path: &Path, encoding: &'static Encoding) {
        self.guessed_file = fs::canonicalize(path).ok().map(|canonical_path| (canonical_path, encoding));
    }

    fn convert_write_error(&self, path: &Path, error: io::Error) -> FileError {
        let kind = match &self.guessed_file {
            _ if error.kind() != io::ErrorKind::AlreadyExists => error.into(),
            Some((guessed_path, encoding)) if fs::canonicalize(path).is_ok_and(|path| path == *guessed_path) => {
                FileErrorKind::GuessedEncoding { encoding, free_path: Some(self.find_available_path(path)) }
            }
            _ => FileErrorKind::NotOwned,
        };
        FileError::new(path, kind)
    }

    fn find_fingerprint(&self, path: &Path) -> Option<u64> {
        self.fingerprints.get(&fs::canonicalize(path).ok()?).copied()
    }
}

/// Returns `path` with a leading `~` replaced by the home directory.
pub fn expand_home(path: &Path) -> Cow<'_, Path> {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest).into(),
        _ => path.into(),
    }
}

fn has_fingerprint(file: &File, fingerprint: u64) -> io::Result<bool> {
    Ok(compute_fingerprint(&text::read_to_end_limited(file, MAX_FILE_BYTES)?) == fingerprint)
}

fn compute_fingerprint(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
