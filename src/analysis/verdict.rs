//! Classification of a played move against the engine's best move.

use crate::engine::{Assessment, ScoredMove, Value};
use crate::game::Side;

/// Minimum loss of score that is classified as a mistake or a blunder.
const MISTAKE_THRESHOLD: i32 = 70;

/// Minimum absolute score at which a position counts as winning or losing.
const DECISIVE_THRESHOLD: i32 = 150;

/// The quality of a played move relative to the best move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Only one of the two moves has a proved value, so they cannot be compared.
    Unclear,
    /// The search found no better move.
    Best,
    /// The move preserves the expected result.
    Good,
    /// The move loses a win or a significant advantage.
    Mistake,
    /// The move turns a position that was not lost into a lost one.
    Blunder,
}

/// A played move and the engine's best move in the same position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReviewedMove {
    /// The side that played the move.
    pub side: Side,
    /// The played move and its assessment.
    pub played: ScoredMove,
    /// The best move and its assessment.
    pub best: ScoredMove,
}

impl ReviewedMove {
    /// Classifies the played move. A proved value is never compared numerically with an estimate.
    pub fn compute_verdict(&self) -> Verdict {
        use Assessment::{Estimate, Proved};
        match (self.played.assessment, self.best.assessment) {
            _ if self.played.mv == self.best.mv => Verdict::Best,
            (Proved(played), Proved(best)) => compare_scores(played.to_score(), best.to_score()),
            (Estimate(played), Estimate(best)) => compare_scores(played, best),
            // A proved win cannot be improved, and every move in a proved loss preserves the result.
            (Proved(Value::Win(_)), Estimate(_)) | (Estimate(_), Proved(Value::Loss(_))) => Verdict::Good,
            // The estimate only determines whether the position was already losing.
            (Proved(Value::Loss(_)), Estimate(best)) if best > -DECISIVE_THRESHOLD => Verdict::Blunder,
            (Proved(Value::Loss(_)), Estimate(_)) => Verdict::Good,
            (Proved(Value::Draw), Estimate(_)) | (Estimate(_), Proved(_)) => Verdict::Unclear,
        }
    }

    /// Returns whether the verdict depends only on proved values, and not on a heuristic estimate.
    pub fn is_certain(&self) -> bool {
        match (self.played.assessment, self.best.assessment) {
            (Assessment::Proved(_), Assessment::Proved(_)) => true,
            (Assessment::Proved(Value::Win(_)), _) | (_, Assessment::Proved(Value::Loss(_))) => {
                self.compute_verdict() == Verdict::Good
            }
            _ => false,
        }
    }
}

/// Classifies the `played` score against the `best` score. Both must be proved, or both estimates.
fn compare_scores(played: i32, best: i32) -> Verdict {
    // 1 for winning, -1 for losing, otherwise 0.
    let classify_score = |score: i32| (score / DECISIVE_THRESHOLD).signum();
    match (classify_score(best), classify_score(played)) {
        _ if played >= best => Verdict::Best,
        _ if best - played < MISTAKE_THRESHOLD => Verdict::Good,
        (1, 1) | (-1, -1) => Verdict::Good,
        (_, -1) => Verdict::Blunder,
        _ => Verdict::Mistake,
    }
}
