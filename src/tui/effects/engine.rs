//! The queries that screens send to the engine, and its responses.

use std::sync::Arc;

use crate::analysis::ReviewedMove;
use crate::engine::puzzle::{Defence, Puzzle, Stipulation};
use crate::engine::{AllocationError, Level, ScoredMove};
use crate::games::{AnyGame, AnyMove};
use crate::session::Session;

#[derive(Clone, Debug)]
pub struct EngineQuery {
    /// Returned with each response, so that stale responses can be discarded.
    pub id: u64,
    pub task: EngineTask,
    pub session: Session,
    /// The position to search. [`EngineTask::Review`] uses `session` instead.
    pub position: AnyGame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineTask {
    /// Choose the computer's move.
    Move(Level),
    /// Decide whether the computer accepts a draw offer.
    EvaluateDrawOffer,
    /// Find the best move.
    Hint,
    /// Score every legal move.
    Analysis(AnalysisDepth),
    /// Find the principal variation that starts with this move.
    PrincipalVariation(ScoredMove),
    /// Review the main line from the start ply (inclusive) to the end ply (exclusive).
    Review(AnalysisDepth, usize, usize),
    /// Generate a puzzle from this seed.
    Puzzle(Stipulation, u64),
    /// Find the defender's move in a puzzle, given the solver's remaining move count.
    Defend(u8),
}

/// The time budget of an analysis or a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AnalysisDepth {
    Shallow,
    Deep,
}

/// The result of an [`EngineTask`]. An analysis produces several responses.
#[derive(Clone, Debug)]
pub enum EngineResponse {
    Move(AnyMove),
    /// Whether the draw is accepted.
    DrawDecision(bool),
    Hint(ScoredMove),
    /// The current score of each move.
    MoveScores(Vec<ScoredMove>),
    /// The last response of an analysis.
    AnalysisFinished(AnalysisDepth),
    /// The requested move and its continuation, each scored for the side that plays it.
    PrincipalVariation(Vec<ScoredMove>),
    /// The start ply, and the review of each move in the range. A move is `None` if the search timed out.
    Review(AnalysisDepth, usize, Vec<Option<ReviewedMove>>),
    Puzzle(Puzzle),
    Defense(Defence),
    /// The error message of a failed query.
    Failed(EngineError),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Allocation(Arc<AllocationError>),
    /// A puzzle search timed out, which only a server's limit can cause.
    #[error("the puzzle search timed out because the server is busy; try again")]
    Timeout,
}
