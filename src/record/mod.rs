//! Saved games: conversion between a session and human-editable text.
//!
//! Reading and then writing a game preserves all of its information and adds none.
//!
//! ```
//! use super_connect_four::record;
//!
//! let mut session = record::read("[Black \"Müller\"] 1. 11-15! {The usual start.} *").next().unwrap()?;
//! session.play_text("23-19")?;
//! let text = record::write(&session);
//! assert!(text.contains("[Black \"Müller\"]"));
//! assert!(text.ends_with("1. 11-15! {The usual start.} 1... 23-19 *\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod collection;
mod error;
mod files;
mod four;
#[cfg(feature = "full-screen")]
#[doc(hidden)]
pub mod library;
mod moves;
mod notes;
mod pdn;

pub use collection::{Collection, load};
pub use error::{CollectionError, RecordError, RecordErrorKind, WriteError};
pub use files::{SavedFiles, expand_home};
pub use moves::{MoveListError, apply_moves, play_digits, play_moves};

use crate::games::AnyGame;
use crate::session::{RecordSize, Session};
use crate::text::MIB;

/// Sufficient for the largest board diagram and millions of moves, or for 100,000 checkers games.
const MAX_FILE_BYTES: u64 = 64 * MIB;

/// Serializes `session` as [`write()`] does, and verifies that the text can be read back.
///
/// # Errors
/// Returns [`WriteError`] if the parser would reject the text.
pub fn write_checked(session: &Session) -> Result<String, WriteError> {
    let text = write(session);
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(WriteError::TooLarge);
    }
    match session.game() {
        // Reading replays each flip and rot, which can take seconds on a large board.
        AnyGame::Four(_) => RecordSize::measure(session).check_limits()?,
        // Tags such as `GameType` affect whether PDN can be read, and reading it takes linear time.
        AnyGame::Checkers(_) => {
            read(&text).try_for_each(|game| game.map(drop).map_err(|error| WriteError::Unreadable(error.kind)))?
        }
    }
    Ok(text)
}

/// Serializes `session` in the saved-game format for Connect Four, or as PDN for checkers.
pub fn write(session: &Session) -> String {
    match session.game() {
        AnyGame::Four(game) => four::SavedGameText { session, game }.to_string(),
        AnyGame::Checkers(game) => pdn::PdnText { session, game }.to_string(),
    }
}

/// Returns the parse result of each game in `text`. An invalid game does not affect the others.
pub fn read(text: &str) -> Box<dyn Iterator<Item = Result<Session, RecordError>> + '_> {
    Box::new(split_games(text).map(|game| game.read()))
}

/// The source text of one game, not yet validated against the rules.
enum RawGame<'a> {
    Four(&'a str),
    Pdn(pdn::RawPdnGame<'a>),
}

impl RawGame<'_> {
    /// Returns the source text. The texts of consecutive games are contiguous.
    fn text(&self) -> &str {
        match self {
            RawGame::Four(text) => text,
            RawGame::Pdn(game) => game.text,
        }
    }

    fn read(&self) -> Result<Session, RecordError> {
        match self {
            RawGame::Four(text) => four::read_game(text),
            RawGame::Pdn(game) => game.read(),
        }
    }
}

fn split_games(text: &str) -> Box<dyn Iterator<Item = RawGame<'_>> + '_> {
    if four::is_saved_game(text) {
        Box::new(std::iter::once(RawGame::Four(text)))
    } else {
        Box::new(pdn::split_games(text).map(RawGame::Pdn))
    }
}
