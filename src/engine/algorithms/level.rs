//! The difficulty levels of the computer player, shared by all games.

use std::fmt;
use std::str::FromStr;

use super::search::root::MAX_DEPTH;

/// The playing strength of the computer player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Rarely considers a flip or a rot, and may miss a win in one.
    Beginner,
    /// Searches one ply, and often misses a threat.
    Easy,
    /// Searches two plies.
    Medium,
    /// Searches four plies.
    Hard,
    /// Searches until the limit, and plays optimally in positions that it can solve.
    Best,
}

/// The parameters that weaken a level.
pub(super) struct Handicap {
    /// The maximum search depth, in plies.
    pub max_depth: u8,
    /// The maximum random bias that is added to a move's score.
    pub max_noise: i32,
    /// The probability of choosing a move by static evaluation alone.
    pub blunder_rate: f64,
}

impl Level {
    /// All levels, in ascending order of strength.
    pub const ALL: [Level; 5] = [Level::Beginner, Level::Easy, Level::Medium, Level::Hard, Level::Best];

    /// Returns the level's command-line name.
    pub const fn name(self) -> &'static str {
        match self {
            Level::Beginner => "beginner",
            Level::Easy => "easy",
            Level::Medium => "medium",
            Level::Hard => "hard",
            Level::Best => "best",
        }
    }

    pub(super) const fn get_handicap(self) -> Handicap {
        match self {
            Level::Beginner | Level::Easy => Handicap { max_depth: 1, max_noise: 150, blunder_rate: 0.5 },
            Level::Medium => Handicap { max_depth: 2, max_noise: 100, blunder_rate: 0.0 },
            Level::Hard => Handicap { max_depth: 4, max_noise: 30, blunder_rate: 0.0 },
            Level::Best => Handicap { max_depth: MAX_DEPTH, max_noise: 4, blunder_rate: 0.0 },
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The error returned when a string is not the name of a [`Level`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the levels are beginner, easy, medium, hard and best")]
pub struct ParseLevelError;

impl FromStr for Level {
    type Err = ParseLevelError;

    fn from_str(text: &str) -> Result<Level, ParseLevelError> {
        Level::ALL.into_iter().find(|level| text.eq_ignore_ascii_case(level.name())).ok_or(ParseLevelError)
    }
}
