//! Portable Draughts Notation: checkers games are written as PDN 3.0, and common deviations are accepted on input.
//!
//! Parsing has three linear-time stages: `tokens` is the lexer, `split` groups the tokens into games, and `replay`
//! validates one game against the rules. An invalid game does not affect the next one.

mod game_type;
mod notes;
mod replay;
mod routes;
mod split;
mod tags;
mod tokens;
mod write;

pub use split::{RawPdnGame, split_games};
pub use write::PdnText;

use super::RecordErrorKind;

/// The `GameType` of English draughts.
pub(super) const GAME_TYPE: u32 = 21;

/// A byte offset in the game's text, and the error at that offset.
type ErrorAtOffset = (usize, RecordErrorKind);
