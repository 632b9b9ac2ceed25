//! Exact values and heuristic assessments of positions and moves.

use std::cmp::Ordering;
use std::fmt;

use crate::games::AnyMove;

/// A player, relative to a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    /// The player to move.
    Mover,
    /// The other player.
    Opponent,
}

/// The game-theoretic value for the player to move. Distances are in plies.
///
/// Values are ordered from worst to best: short loss, long loss, draw, long win, short win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The player to move wins after this many plies.
    Win(u16),
    /// The player to move loses after this many plies. A distance of 0 denotes a finished game.
    Loss(u16),
    /// Neither side can force a win. Infinite play counts as a draw.
    Draw,
}

impl Value {
    /// Returns the value of a game that ends with a winning move after `plies`: a win if odd, and a loss if even.
    pub fn from_distance(plies: u16) -> Value {
        if plies % 2 == 1 { Value::Win(plies) } else { Value::Loss(plies) }
    }

    /// Returns the distance of a win or a loss, or `None` for a draw.
    pub fn plies(self) -> Option<u16> {
        match self {
            Value::Win(plies) | Value::Loss(plies) => Some(plies),
            Value::Draw => None,
        }
    }

    /// Returns the value of the preceding move for the player who made it.
    pub fn to_parent_value(self) -> Value {
        match self {
            Value::Win(plies) => Value::Loss(plies + 1),
            Value::Loss(plies) => Value::Win(plies + 1),
            Value::Draw => Value::Draw,
        }
    }

    /// Returns the opponent's value after an optimal move.
    pub fn to_child_value(self) -> Value {
        match self {
            Value::Win(plies) => Value::Loss(plies.saturating_sub(1)),
            Value::Loss(plies) => Value::Win(plies.saturating_sub(1)),
            Value::Draw => Value::Draw,
        }
    }

    pub(crate) fn get_winner(self) -> Option<Player> {
        match self {
            Value::Win(_) => Some(Player::Mover),
            Value::Loss(_) => Some(Player::Opponent),
            Value::Draw => None,
        }
    }

    /// Converts the value to a search score. A win or a loss has a greater magnitude than any estimate.
    pub fn to_score(self) -> i32 {
        match self {
            Value::Win(plies) => WIN_SCORE - i32::from(plies),
            Value::Loss(plies) => i32::from(plies) - WIN_SCORE,
            Value::Draw => 0,
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        self.to_score().cmp(&other.to_score())
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Formats as `win 3`, `loss 4` or `draw`.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Win(plies) => write!(formatter, "win {plies}"),
            Value::Loss(plies) => write!(formatter, "loss {plies}"),
            Value::Draw => formatter.write_str("draw"),
        }
    }
}

/// A [`Value`] without its distance, which can be much cheaper to prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WinDrawLoss {
    /// The player to move can force a win.
    Win,
    /// Neither side can force a win.
    Draw,
    /// The opponent can force a win.
    Loss,
}

impl From<Value> for WinDrawLoss {
    fn from(value: Value) -> WinDrawLoss {
        match value {
            Value::Win(_) => WinDrawLoss::Win,
            Value::Draw => WinDrawLoss::Draw,
            Value::Loss(_) => WinDrawLoss::Loss,
        }
    }
}

/// Formats as `win`, `draw` or `loss`.
impl fmt::Display for WinDrawLoss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            WinDrawLoss::Win => "win",
            WinDrawLoss::Draw => "draw",
            WinDrawLoss::Loss => "loss",
        })
    }
}

/// The score of a win at distance 0. A win in `n` plies scores `WIN_SCORE - n`, and a loss scores the negation.
pub const WIN_SCORE: i32 = 30_000;

/// The maximum magnitude of an estimate. A score with a greater magnitude is *decisive*: a win or a loss.
pub const MAX_ESTIMATE: i32 = 9_999;

/// The engine's evaluation of a position or a move, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assessment {
    /// An exact value that a solver has proved.
    Proved(Value),
    /// A heuristic search score. 0 is equal, and 100 is a clear advantage, such as one man in checkers.
    Estimate(i32),
}

impl Assessment {
    /// Converts a search `score`. A decisive score is not a proof, so it is clamped to the range of estimates.
    pub fn from_search_score(score: i32) -> Assessment {
        Assessment::Estimate(score.clamp(-MAX_ESTIMATE, MAX_ESTIMATE))
    }

    /// Returns the assessment of the preceding move for the player who made it.
    pub fn to_parent_assessment(self) -> Assessment {
        match self {
            Assessment::Proved(value) => Assessment::Proved(value.to_parent_value()),
            Assessment::Estimate(score) => Assessment::Estimate(-score),
        }
    }

    /// Returns whether this is a proved value.
    pub fn is_proved(self) -> bool {
        matches!(self, Assessment::Proved(_))
    }

    /// Converts the assessment to a score for comparison. Higher is better.
    pub fn to_score(self) -> i32 {
        match self {
            Assessment::Proved(value) => value.to_score(),
            Assessment::Estimate(score) => score,
        }
    }
}

/// Formats as `wins in 3`, `loses in 2`, `draws`, `looks won`, `looks lost`, or an estimate such as `+0.35`.
impl fmt::Display for Assessment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match *self {
            Assessment::Proved(Value::Win(plies)) => format!("wins in {plies}"),
            Assessment::Proved(Value::Loss(plies)) => format!("loses in {plies}"),
            Assessment::Proved(Value::Draw) => "draws".to_owned(),
            Assessment::Estimate(MAX_ESTIMATE) => "looks won".to_owned(),
            Assessment::Estimate(score) if score == -MAX_ESTIMATE => "looks lost".to_owned(),
            Assessment::Estimate(score) => format!("{:+.2}", f64::from(score) / 100.0),
        })
    }
}

/// A move with its assessment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoredMove {
    /// The assessed move.
    pub mv: AnyMove,
    /// The assessment for the player who makes `mv`.
    pub assessment: Assessment,
}

impl ScoredMove {
    pub(crate) fn new(mv: impl Into<AnyMove>, assessment: Assessment) -> ScoredMove {
        ScoredMove { mv: mv.into(), assessment }
    }
}
