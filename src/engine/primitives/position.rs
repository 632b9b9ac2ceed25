//! The interface between a game and the search.

use std::cmp::Reverse;
use std::fmt::Debug;

use super::value::Value;
use crate::games::AnyMove;

/// A position relative to the player to move, in a representation that is optimized for search.
pub trait Position: Clone + Send + Sync {
    type Move: Copy + Eq + Debug + Send + Sync + Into<AnyMove>;

    /// The score penalty of a repetition. The search repeats only if its disadvantage is greater than this.
    const CONTEMPT: i32 = 0;

    /// Whether the search uses ProbCut, which requires that shallow scores predict deep ones.
    const IS_PROBCUT_ENABLED: bool = false;

    /// Returns the legal moves. A very wide board omits most of its empty columns.
    fn list_legal_moves(&self) -> Vec<Candidate<Self::Move>>;

    /// Returns the moves that a proof must cover. At least one of them preserves the exact value.
    fn list_proof_moves(&self) -> Vec<Candidate<Self::Move>> {
        self.list_legal_moves()
    }

    /// Returns the position after the legal move `mv`, relative to the opponent.
    fn apply_move(&self, mv: Self::Move) -> Self;

    /// Returns the value if the game is over or the player to move has a win in one.
    ///
    /// The methods below are called only on positions for which this is `None`, and on descendants that are reached
    /// through candidates. A game that filters its candidates therefore need not repeat the check.
    fn find_immediate_value(&self) -> Option<Value>;

    /// Appends the moves to search to `moves`, optionally omitting those that allow the opponent a win in one. If the
    /// value is known without a search, returns it and appends nothing.
    fn append_candidates(&self, moves: &mut Vec<Candidate<Self::Move>>) -> Option<Value>;

    /// Evaluates the position at the search horizon.
    fn evaluate_leaf(&self) -> LeafEvaluation;

    /// Returns the static evaluation, on the scale of [`Assessment::Estimate`](crate::engine::Assessment).
    fn evaluate(&self) -> i32;

    /// Returns a hash of the position.
    fn compute_key(&self) -> u64;

    /// Returns the number of plies since the last irreversible move.
    fn count_reversible_plies(&self) -> usize;

    /// Returns the code of `mv` in the history and transposition tables. Codes need not be unique.
    fn encode_move(mv: Self::Move) -> u8;

    /// Returns the cost of visiting this position, relative to 1 for a small packed board.
    fn get_node_cost(&self) -> u64 {
        1
    }
}

/// A move with its ordering data.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<M> {
    pub mv: M,
    /// Moves with higher scores are searched first.
    pub ordering_score: i32,
    pub kind: MoveKind,
}

/// Sorts `candidates` stably by descending ordering score.
pub(crate) fn sort_candidates<M>(candidates: &mut [Candidate<M>]) {
    candidates.sort_by_key(|candidate| Reverse(candidate.ordering_score));
}

/// The classification of a move for reductions and tie-breaking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    /// A move in none of the other classes.
    Quiet,
    /// A move that forces the reply. It is exempt from reductions.
    Forcing,
    /// A move that makes no progress toward the end of the game. Any other move with an equal score is preferred.
    Stalling,
    /// A stalling move that the opponent can reverse. Unless it wins immediately, its value is at most a draw.
    Retractable,
}

impl MoveKind {
    pub(crate) fn is_stalling(self) -> bool {
        matches!(self, MoveKind::Stalling | MoveKind::Retractable)
    }
}

/// The evaluation of a position at the search horizon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafEvaluation {
    /// The exact value is known.
    Decided(Value),
    /// The position is quiet, and has this static evaluation.
    Quiet(i32),
    /// A capture or a forced reply is pending, so the quiescence search continues.
    NotQuiet,
}
