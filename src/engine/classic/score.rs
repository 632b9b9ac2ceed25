//! Solver scores. Unlike a distance, a player's score is constant along a principal variation.
//!
//! A win with the winner's last checker scores 1, with the previous one 2, and so on. A draw is 0, and a loss negative.

use super::position::Classic;
use crate::engine::primitives::value::Value;

/// A magnitude greater than that of any score.
pub(super) const INFINITE_SCORE: i32 = 32;

impl Classic {
    /// Converts `value` to a score for this position.
    #[inline(always)]
    pub fn encode_score(&self, value: Value) -> i32 {
        // A win that needs more plies than there are empty cells scores 0.
        let score_win = |plies: u16| (self.count_empty_cells() + 2 - i32::from(plies)).max(0) / 2;
        match value {
            Value::Win(plies) => score_win(plies),
            Value::Loss(plies) => -score_win(plies),
            Value::Draw => 0,
        }
    }

    /// Converts `score` to a value for this position.
    pub fn decode_score(&self, score: i32) -> Value {
        let count_turns = |empty_count: i32| ((empty_count + 1) / 2 - score.abs()) as u16;
        match score {
            0 => Value::Draw,
            1.. => Value::Win(2 * count_turns(self.count_empty_cells()) + 1),
            _ => Value::Loss(2 * count_turns(self.count_empty_cells() + 1)),
        }
    }
}

/// Proved inclusive bounds on a score: `lower <= score <= upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ScoreBounds {
    pub lower: i32,
    pub upper: i32,
}

impl ScoreBounds {
    pub const UNKNOWN: ScoreBounds = ScoreBounds { lower: -INFINITE_SCORE, upper: INFINITE_SCORE };

    pub const PAYLOAD_BITS: u32 = 12;

    pub fn from_exact_score(score: i32) -> ScoreBounds {
        ScoreBounds { lower: score, upper: score }
    }

    /// Returns `lower` if it proves `score >= target`, `upper` if it proves `score < target`, and otherwise `None`.
    #[inline(always)]
    pub fn find_cutoff(self, target: i32) -> Option<i32> {
        if self.lower >= target { Some(self.lower) } else { (self.upper < target).then_some(self.upper) }
    }

    /// Applies the `result` of a search for `target`: a lower bound if `result >= target`, otherwise an upper bound.
    #[inline(always)]
    pub fn with_search_result(self, result: i32, target: i32) -> ScoreBounds {
        if result >= target { ScoreBounds { lower: result, ..self } } else { ScoreBounds { upper: result, ..self } }
    }

    /// Packs the bounds. Only [`ScoreBounds::UNKNOWN`] packs to 0, which is the payload of a table miss.
    ///
    /// ```text
    /// | INFINITE_SCORE + lower: 6 | INFINITE_SCORE - upper: 6 |
    /// ```
    #[inline(always)]
    pub fn to_payload(self) -> u64 {
        ((self.lower + INFINITE_SCORE) << 6 | (INFINITE_SCORE - self.upper)) as u64
    }

    #[inline(always)]
    pub fn from_payload(payload: u32) -> ScoreBounds {
        let lower = (payload >> 6 & 63) as i32 - INFINITE_SCORE;
        ScoreBounds { lower, upper: INFINITE_SCORE - (payload & 63) as i32 }
    }
}
