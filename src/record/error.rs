//! Errors in reading and writing saved games.

use super::MAX_FILE_BYTES;
use super::pdn::GAME_TYPE;
use crate::board::DiagramErrorKind;
use crate::checkers::{FenError, MoveError, Position};
use crate::game::Side;
use crate::games::AnyMoveError;
use crate::session::{LimitError, MAX_ITEM_COUNT, NestingError};
use crate::text::{MIB, format_count, format_move_error};

/// A parse error in a saved game, with its line number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {kind}")]
pub struct RecordError {
    /// The 1-based line number.
    pub line: usize,
    /// The kind of error.
    pub kind: RecordErrorKind,
}

impl RecordError {
    /// Returns the error for the line at `offset` in `text`, whose first line has the number `first_line`.
    pub(super) fn from_offset(text: &str, first_line: usize, offset: usize, kind: RecordErrorKind) -> RecordError {
        RecordError { line: first_line + text[..offset].matches('\n').count(), kind }
    }
}

/// The kind of a [`RecordError`]. Messages contain no control characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RecordErrorKind {
    #[error(transparent)]
    Nesting(#[from] NestingError),

    // Connect Four.
    #[error("there is no '{0}:' line")]
    MissingField(&'static str),
    #[error("a second '{0}:' line")]
    DuplicateField(&'static str),
    #[error("'{0}' belongs to no field")]
    TextOutsideField(String),
    #[error("'{value}' should be {expected}")]
    InvalidValue { value: String, expected: String },
    #[error(transparent)]
    Diagram(DiagramErrorKind),
    #[error("{}", format_move_error(*number, text, error))]
    IllegalFourMove { text: String, number: usize, error: AnyMoveError },
    #[error("the game is over")]
    EndingAfterGameOver,
    #[error("the game has more than the limit of {MAX_ITEM_COUNT} tags, variations and notes")]
    TooManyAnnotations,

    // PDN.
    #[error("GameType {0} is not supported, only English draughts (GameType {GAME_TYPE})")]
    OtherGameType(String),
    #[error("Variant \"{0}\" is not supported, only English draughts (GameType {GAME_TYPE})")]
    OtherVariant(String),
    #[error(
        "cannot play {text} at ply 1: it is a move for {}, but {} moves first; if the game starts with this move, set \
         [FEN \"{start}\"]",
        describe_side(start.turn()),
        describe_side(!start.turn())
    )]
    WrongSideStarts { text: String, start: Position },
    #[error("bad FEN: {0}")]
    Fen(FenError),
    #[error("cannot play {text} at ply {ply}: {error}")]
    IllegalCheckersMove { text: String, ply: usize, error: MoveError },
    #[error("'{0}' is not a move")]
    UnexpectedToken(String),
    #[error("a tag reads like [Event \"Open\"], not {0}")]
    MalformedTag(String),
    #[error("the game has more than the limit of {MAX_ITEM_COUNT} tags, moves, numbers and brackets")]
    TooManyTokens,
    #[error("a comment is never closed")]
    UnclosedComment,
    #[error("the set-up command {0} changes the position in mid-game, which is not supported")]
    LateSetup(String),
    #[error(
        "the labels fit the board from either side: add [GameType \"{GAME_TYPE},B,8,8,A0,0\"] if Black's men start on \
         rows 1 to 3, or the same with A3 if on rows 6 to 8"
    )]
    EitherOrientation,
    #[error("the labels fit the board from neither side: {0}")]
    NeitherOrientation(Box<RecordErrorKind>),
}

/// Returns the name of `side` in PDN, with this program's name for it where they differ.
fn describe_side(side: Side) -> &'static str {
    match side {
        Side::First => "Black",
        Side::Second => "White (Red)",
    }
}

/// An error in selecting a game from a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CollectionError {
    /// The file has no game.
    #[error("line 1: the file contains no game")]
    NoGame,
    /// The file has several games, and no number was given.
    #[error("the file contains several games; select one with --game N")]
    SeveralGames,
    /// The file has fewer games than the requested number.
    #[error("game {number} is out of range: the file contains {}", format_count(*game_count, "game"))]
    NumberOutOfRange {
        /// The requested 1-based game number.
        number: usize,
        /// The number of games in the file.
        game_count: usize,
    },
}

/// An error for a session whose serialized text could not be read back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    /// The text exceeds the file size limit.
    #[error("larger than the limit of {} MiB", MAX_FILE_BYTES / MIB)]
    TooLarge,
    /// The record exceeds a limit of its format.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// The parser rejects the text.
    #[error("the saved game could not be opened again: {0}")]
    Unreadable(RecordErrorKind),
}
