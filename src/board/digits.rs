//! The move notation of classic Connect Four solvers: concatenated one-based column numbers, such as `44532`.

use super::MoveError;
use crate::text::format_move_error;

/// The error for a character of a digit sequence that is not a legal move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", format_move_error(*move_number, &character.to_string(), kind))]
pub struct DigitError {
    /// The one-based index of the character in the sequence.
    pub move_number: usize,
    /// The rejected character.
    pub character: char,
    /// The category of the error.
    pub kind: DigitErrorKind,
}

/// The category of a [`DigitError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DigitErrorKind {
    #[error("the game is over")]
    GameOver,
    #[error("that column is full")]
    ColumnFull,
    #[error("a move is a digit from 1 to 7")]
    InvalidDigit,
}

/// Converts a `digit` from 1 to 7 to a zero-based column index.
pub(crate) fn parse_column_digit(digit: char) -> Option<u32> {
    digit.to_digit(8)?.checked_sub(1)
}

/// Calls `drop_checker` with the column index of each of `digits`, and stops at the first error.
pub(crate) fn play_digits(
    digits: impl Iterator<Item = char>,
    mut drop_checker: impl FnMut(u32) -> Result<(), MoveError>,
) -> Result<(), DigitError> {
    (1..).zip(digits).try_for_each(|(move_number, character)| {
        let kind = match parse_column_digit(character).map(&mut drop_checker) {
            Some(Ok(())) => return Ok(()),
            Some(Err(MoveError::GameOver)) => DigitErrorKind::GameOver,
            Some(Err(_)) => DigitErrorKind::ColumnFull,
            None => DigitErrorKind::InvalidDigit,
        };
        Err(DigitError { move_number, character, kind })
    })
}
