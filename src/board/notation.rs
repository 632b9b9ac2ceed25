//! Parsing and formatting of moves and checker symbols.

use std::fmt;

use crate::game::Side;

/// A move. Its legality depends on the position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// Drops a checker into the column with this zero-based index.
    Drop(u32),
    /// Mirrors the board vertically, then applies gravity.
    Flip,
    /// Rotates the board 90 degrees clockwise, then applies gravity.
    Rot,
}

impl Move {
    /// Parses `text` as a column index, `flip` or `rot`, ignoring letter case.
    pub fn parse(text: &str) -> Option<Move> {
        match text {
            _ if text.eq_ignore_ascii_case("flip") => Some(Move::Flip),
            _ if text.eq_ignore_ascii_case("rot") => Some(Move::Rot),
            _ => parse_number(text).map(Move::Drop),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Move::Drop(column) => column.fmt(f),
            Move::Flip => f.pad("flip"),
            Move::Rot => f.pad("rot"),
        }
    }
}

/// The error for a malformed or illegal move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    /// The text is not a column index, `flip` or `rot`.
    #[error("it is not a move")]
    InvalidSyntax,
    /// The column index is greater than `max_column`.
    #[error("the columns are 0 to {max_column}")]
    ColumnOutOfRange {
        /// The index of the rightmost column.
        max_column: u32,
    },
    /// The column has no empty cell.
    #[error("column {0} is full")]
    ColumnFull(u32),
    /// The move is a flip or a rot, and the rules are [`Rules::Classic`](super::Rules::Classic).
    #[error("the classic game has drops only")]
    DropsOnly,
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
}

/// Parses `text` as unsigned decimal digits. Overflow saturates to `u32::MAX`, which is out of range on every board.
pub fn parse_number(text: &str) -> Option<u32> {
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| text.parse().unwrap_or(u32::MAX))
}

/// Returns the checker symbol of `side`: `X` or `O`.
pub const fn get_checker_name(side: Side) -> &'static str {
    match side {
        Side::First => "X",
        Side::Second => "O",
    }
}

/// Parses `text` as `X` or `O`, ignoring letter case.
pub fn parse_checker(text: &str) -> Option<Side> {
    Side::BOTH.into_iter().find(|&side| text.eq_ignore_ascii_case(get_checker_name(side)))
}
