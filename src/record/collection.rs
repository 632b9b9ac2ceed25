//! A file of one or more saved games.

use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{CollectionError, MAX_FILE_BYTES, RecordError, SavedFiles};
use crate::session::Session;
use crate::text::{self, FileError};

/// The decoded text of a game file. Games are parsed on demand.
#[derive(Debug)]
pub struct Collection {
    path: PathBuf,
    text: String,
    has_multiple_games: bool,
    /// Permits overwriting the file if it contains exactly one game.
    files: SavedFiles,
}

impl Collection {
    /// Reads and decodes the file at `path`, which must contain at least one game.
    ///
    /// # Errors
    /// Fails if the file cannot be read, or with [`CollectionError::NoGame`] as the content error.
    pub fn open(path: &Path) -> Result<Collection, FileError> {
        let bytes = text::read_bytes(path, MAX_FILE_BYTES).map_err(|error| FileError::new(path, error))?;
        let decoded = text::decode(&bytes);
        let mut files = SavedFiles::default();
        let game_count = super::split_games(&decoded.text).take(2).count();
        match game_count {
            0 => return Err(FileError::from_content(path, CollectionError::NoGame)),
            _ if decoded.is_guessed => files.register_guessed_encoding(path, decoded.encoding),
            1 => files.register_file(path, &bytes),
            _ => {}
        }
        Ok(Collection { path: path.to_owned(), text: decoded.text, has_multiple_games: game_count > 1, files })
    }

    /// Returns the path of the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns whether the file contains more than one game.
    pub fn has_multiple_games(&self) -> bool {
        self.has_multiple_games
    }

    /// Returns each game's byte range, for [`Collection::read_game_in_range`], and its parse result.
    pub fn read_games(&self) -> impl Iterator<Item = (Range<usize>, Result<Session, RecordError>)> {
        let mut start = 0;
        super::split_games(&self.text).map(move |game| {
            let range = start..start + game.text().len();
            start = range.end;
            (range, game.read())
        })
    }

    /// Parses the game in a `range` from [`Collection::read_games`], or returns `None` if it is invalid.
    pub fn read_game_in_range(&self, range: Range<usize>) -> Option<Session> {
        super::read(self.text.get(range)?).next()?.ok()
    }

    /// Parses the game with the 1-based `number`, or the only game if `number` is `None`.
    ///
    /// The returned [`SavedFiles`] permits overwriting this file unless it contains other games.
    ///
    /// # Errors
    /// Fails with a [`CollectionError`] or a [`RecordError`] as the content error.
    pub fn load(&self, number: Option<NonZero<usize>>) -> Result<(Session, SavedFiles), FileError> {
        if number.is_none() && self.has_multiple_games() {
            return Err(FileError::from_content(&self.path, CollectionError::SeveralGames));
        }
        let number = number.map_or(1, NonZero::get);
        let Some(game) = super::split_games(&self.text).nth(number - 1) else {
            let game_count = super::split_games(&self.text).count();
            return Err(FileError::from_content(&self.path, CollectionError::NumberOutOfRange { number, game_count }));
        };
        Ok((game.read().map_err(|error| FileError::from_content(&self.path, error))?, self.files.clone()))
    }
}

/// Opens the file at `path` and loads game `number` from it.
///
/// # Errors
/// Returns the errors of [`Collection::open`] and [`Collection::load`].
pub fn load(path: &Path, number: Option<NonZero<usize>>) -> Result<(Session, SavedFiles), FileError> {
    Collection::open(path)?.load(number)
}
