//! Parses positions in the digit notation of other solvers, such as `44532`.

use super::bitboard::{BOARD_MASK, get_column_mask};
use super::position::Classic;
use crate::board::{DigitError, MoveError, parse_column_digit, play_digits};
use crate::engine::four::lines::find_complete_lines;

impl Classic {
    /// Applies `moves` to the empty board, like [`Self::apply_digits`].
    pub fn from_digits(moves: &str) -> Result<Classic, DigitError> {
        Classic::default().apply_digits(moves)
    }

    /// Returns this position after `moves`.
    ///
    /// # Errors
    /// Returns [`DigitError`] if a character is not a column digit or is an illegal move.
    pub fn apply_digits(mut self, moves: &str) -> Result<Classic, DigitError> {
        play_digits(moves.chars(), |column| {
            self = match get_column_mask(column as usize) & self.find_playable_cells() {
                _ if self.is_over() => return Err(MoveError::GameOver),
                0 => return Err(MoveError::ColumnFull(column)),
                cell => self.apply_drop(cell),
            };
            Ok(())
        })?;
        Ok(self)
    }

    /// Returns whether the last move completed a line or filled the board.
    pub fn is_over(&self) -> bool {
        find_complete_lines(self.opponent()) != 0 || self.occupied == BOARD_MASK
    }
}

/// Returns the mask of the column that `digit` denotes.
pub(super) fn parse_column_mask(digit: char) -> Option<u64> {
    parse_column_digit(digit).map(|column| get_column_mask(column as usize))
}
