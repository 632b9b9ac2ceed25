//! The kinds of puzzle that can be requested.

use std::ops::RangeInclusive;

use crate::board::Rules;
use crate::games::GameKind;

/// The supported win lengths, counted in the winner's moves.
pub const WIN_LENGTH_RANGE: RangeInclusive<u8> = 1..=5;

/// The supported board sizes. A smaller board cannot contain a line, and a larger one has no sufficiently fast solver.
pub const BOARD_SIZE_RANGE: RangeInclusive<u32> = 4..=16;

/// The game and the win length of a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stipulation {
    pub(super) rules: Rules,
    pub(super) wins_in: u8,
}

/// The error returned for a [`Stipulation`] that the generator does not support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StipulationError {
    /// The game is checkers, or its size is outside [`BOARD_SIZE_RANGE`].
    #[error("unsupported game for puzzles; expected 'classic' or a size from {} to {}", BOARD_SIZE_RANGE.start(), BOARD_SIZE_RANGE.end())]
    UnsupportedGame,
    /// The win length is outside [`WIN_LENGTH_RANGE`].
    #[error("unsupported puzzle length; expected {} to {} moves", WIN_LENGTH_RANGE.start(), WIN_LENGTH_RANGE.end())]
    UnsupportedLength,
}

impl Stipulation {
    /// Creates a stipulation for a win in exactly `wins_in` of the winner's moves in a game of `kind`.
    ///
    /// # Errors
    /// Returns [`StipulationError`] if `kind` or `wins_in` is unsupported.
    pub fn new(kind: GameKind, wins_in: u8) -> Result<Stipulation, StipulationError> {
        match kind {
            _ if !WIN_LENGTH_RANGE.contains(&wins_in) => Err(StipulationError::UnsupportedLength),
            GameKind::Four(rules) if BOARD_SIZE_RANGE.contains(&rules.width()) => Ok(Stipulation { rules, wins_in }),
            _ => Err(StipulationError::UnsupportedGame),
        }
    }

    /// Returns the game kind.
    pub fn kind(self) -> GameKind {
        GameKind::Four(self.rules)
    }

    /// Returns the win length, counted in the winner's moves.
    pub fn wins_in(self) -> u8 {
        self.wins_in
    }
}
