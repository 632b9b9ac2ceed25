//! The user's game library, with one file per game, and listings of the games in any file or directory.

mod entry;
mod source;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use directories::ProjectDirs;
pub use entry::{EntryContent, EntryLocation, GameSummary, ListEntry, SearchQuery};
use jiff::ZonedDateTime;
pub use source::{ListSource, list_newest_first};

use super::SavedFiles;
use crate::game::{Game, Side};
use crate::session::{Session, Tags, format_computer_name};
use crate::text::FileError;

/// The user name to use if the login name is unknown.
pub const DEFAULT_USER_NAME: &str = "player";

/// The directories that store the games played in full-screen mode.
#[derive(Clone, Debug)]
pub struct Library {
    pub unfinished_directory: PathBuf,
    pub finished_directory: PathBuf,
}

impl Library {
    /// Returns the library in the user's data directory, or `None` if there is no home directory.
    pub fn from_user_directory() -> Option<Library> {
        Some(Library::from_directory(ProjectDirs::from("", "", env!("CARGO_PKG_NAME"))?.data_dir()))
    }

    /// Returns the library whose root is `directory`.
    pub fn from_directory(directory: &Path) -> Library {
        Library { unfinished_directory: directory.join("autosave"), finished_directory: directory.join("library") }
    }

    fn directories(&self) -> [&Path; 2] {
        [&self.unfinished_directory, &self.finished_directory]
    }

    /// Returns whether the parent of `path` is one of the library's directories. Does not resolve symbolic links.
    pub fn contains_path(&self, path: &Path) -> bool {
        path.parent().is_some_and(|directory| self.directories().contains(&directory))
    }

    /// Returns the path within the library that `path` resolves to, or `None` if it resolves outside the library.
    pub fn resolve_path(&self, path: &Path) -> Option<PathBuf> {
        let canonical_path = fs::canonicalize(path).ok()?;
        let is_parent = |directory: &&Path| fs::canonicalize(directory).ok().as_deref() == canonical_path.parent();
        Some(self.directories().into_iter().find(is_parent)?.join(canonical_path.file_name()?))
    }

    /// Loads the newest finished game whose file content is exactly `text`.
    pub fn find_finished_game(&self, text: &str) -> Option<(PathBuf, Session, SavedFiles)> {
        let is_match = |path: &PathBuf| {
            path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == text.len() as u64)
                && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
        };
        let path = list_newest_first([&*self.finished_directory]).0.into_iter().map(|(_, path)| path).find(is_match)?;
        let (session, files) = super::load(&path, None).ok()?;
        Some((path, session, files))
    }

    /// Saves `session` to a new file in the finished or unfinished directory, and returns the path.
    ///
    /// # Errors
    /// Fails if the directory cannot be created or the file cannot be written.
    pub fn add_game(&self, session: &Session, files: &mut SavedFiles) -> Result<PathBuf, FileError> {
        let directory = if session.outcome().is_some() { &self.finished_directory } else { &self.unfinished_directory };
        crate::atomic_file::create_private_directory(directory).map_err(|error| FileError::new(directory, error))?;
        let kind = session.game().kind();
        let path = directory.join(format!("{kind}-{:016x}.{}", rand::random::<u64>(), kind.file_extension()));
        files.save(session, &path)?;
        Ok(path)
    }
}

/// Returns whether `session` has no content that a new game against the same opponent lacks.
pub fn is_blank(session: &Session) -> bool {
    let mut new_game = Session::new(session.game().kind().start());
    new_game.opponent = session.opponent;
    session.game().ply_count() == 0 && super::write(session) == super::write(&new_game)
}

/// Returns the login name from the environment, or [`DEFAULT_USER_NAME`].
pub fn get_user_name() -> String {
    let login_name = ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    login_name.unwrap_or(DEFAULT_USER_NAME.into())
}

/// Sets the date and player tags that `session` lacks.
///
/// Players are set only in a game against the computer, since otherwise the side of `user_name` is unknown.
pub fn add_default_tags(session: &mut Session, user_name: &str, now: SystemTime) {
    if let (None, Some(today)) = (session.tags.get(Tags::DATE), format_date(now)) {
        session.tags.set(Tags::DATE, &today);
    }
    let Some(computer) = session.opponent else { return };
    for side in Side::BOTH {
        if session.tags.find_player_name(side).is_none() {
            let name = if side == computer.side { &format_computer_name(computer.level) } else { user_name };
            session.tags.set(Tags::player(side), name);
        }
    }
}

/// Formats `time` as `YYYY.MM.DD` in the local time zone.
fn format_date(time: SystemTime) -> Option<String> {
    let date_time = ZonedDateTime::try_from(time).ok()?;
    Some(format!("{:04}.{:02}.{:02}", date_time.year(), date_time.month(), date_time.day()))
}
