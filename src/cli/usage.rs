//! Errors in the arguments that the parser cannot detect.

use std::path::PathBuf;

use crate::engine::puzzle::StipulationError;
use crate::games::GameKind;
use crate::record::MoveListError;
use crate::text::visible;

/// An invalid combination of arguments. It is reported with the usage and exit code 2.
#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("no game was given; expected a board size, 'classic', 'checkers' or --resume FILE")]
    MissingGame,
    #[error("a file to study and --resume were both given; expected only one of them")]
    StudyWithResume,
    #[error("--game N selects a game in a collection, so it requires --resume FILE")]
    GameNumberWithoutResume,
    #[error("--board, --turn and --fen cannot be used with a saved game, which defines its own position")]
    PositionWithResume,
    #[error("--side selects your side against the computer, so it requires --vs LEVEL")]
    SideWithoutOpponent,
    #[error("--fen is for checkers; use --board FILE")]
    FenWithoutCheckers,
    #[error("--board and --turn are for Connect Four; use --fen FEN")]
    BoardWithCheckers,
    #[error("--pons is only for 'classic', not '{0}'")]
    PonsWithoutClassic(GameKind),
    #[error("--moves: {0}")]
    Moves(MoveListError),
    #[error("--pons: {0}")]
    PonsMoves(MoveListError),
    #[error("--record cannot be used with --think: a recording must be deterministic, and --think depends on timing")]
    RecordWithThink,
    #[error("--save and --record both name '{}'; expected two different files", visible(&.0.to_string_lossy()))]
    SameOutputFile(PathBuf),
    #[error(transparent)]
    Puzzles(StipulationError),
}
