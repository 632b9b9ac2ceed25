//! The errors of the position editor.

use crate::board::DiagramErrorKind;
use crate::checkers::{FenError, get_side_name};
use crate::game::Side;

/// The board is wider than `max_size`.
#[derive(Debug, thiserror::Error)]
#[error("the position editor supports board sizes up to {max_size}")]
pub struct BoardSizeError {
    pub max_size: u32,
}

/// A checkers piece was placed on a light square.
#[derive(Debug, thiserror::Error)]
#[error("invalid square; expected a dark square")]
pub struct LightSquareError;

/// The edited position is not a legal start position.
#[derive(Debug, thiserror::Error)]
pub enum PositionError {
    #[error(transparent)]
    Diagram(#[from] DiagramErrorKind),
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error("a {} man on the far row would be a king", get_side_name(*.0))]
    UncrownedMan(Side),
    #[error("{} has no piece", get_side_name(*.0))]
    NoPiece(Side),
    #[error("{} has no move", get_side_name(*.0))]
    NoMove(Side),
}
