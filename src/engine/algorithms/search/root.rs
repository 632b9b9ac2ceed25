//! Iterative deepening over the moves at the root.

use std::cmp::Reverse;

use super::entry::SearchTable;
use super::node::SearchWorker;
use crate::engine::primitives::limit::{Limit, LimitResult};
use crate::engine::primitives::position::{Candidate, MoveKind, Position};
use crate::engine::primitives::value::{MAX_ESTIMATE, WIN_SCORE};

/// The maximum iteration depth, in plies.
pub const MAX_DEPTH: u8 = 63;

/// The number of iterations that search for a shorter distance after the first decisive score.
const MAX_DECISIVE_ITERATION_COUNT: u8 = 3;

/// The depth at which the search stops if only one move does not lose. Further iterations would only refine its score.
const SINGLE_MOVE_DEPTH: u8 = 6;

/// A root move and its latest search result.
#[derive(Clone, Copy, Debug)]
pub struct RootMove<M> {
    pub mv: M,
    pub kind: MoveKind,
    /// An offset that is added to a non-decisive score when moves are compared, to vary or weaken play.
    pub bias: i32,
    /// The unbiased score, if searched. Without multi-PV, it is only an upper bound for every move but the best.
    pub score: Option<i32>,
}

impl<M> RootMove<M> {
    /// Creates an unsearched move with no bias.
    pub fn new(candidate: Candidate<M>) -> Self {
        RootMove { mv: candidate.mv, kind: candidate.kind, bias: 0, score: None }
    }

    /// Returns the score plus the bias. Decisive scores are not biased, so a shorter win always ranks higher.
    fn get_biased_score(&self) -> Option<i32> {
        self.score.map(|score| if score.abs() <= MAX_ESTIMATE { score + self.bias } else { score })
    }

    fn has_losing_score(&self) -> bool {
        self.score.is_some_and(|score| score < -MAX_ESTIMATE)
    }

    /// Returns the plies to the end of the game, if the score is a win or a loss.
    fn get_decisive_distance(&self) -> Option<i32> {
        self.score.filter(|score| score.abs() > MAX_ESTIMATE).map(|score| WIN_SCORE - score.abs())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// The depth of the last iteration, in plies.
    pub max_depth: u8,
    /// Whether every root move gets an exact score, which takes several times as long.
    pub is_multi_pv: bool,
    /// Whether reductions and forward pruning are enabled. Without them, the result equals that of plain negamax.
    pub is_selective: bool,
    pub thread_count: usize,
}

/// A search of a fixed root position with moves of type `M`.
pub trait RootSearch<M> {
    /// Searches `moves` by iterative deepening until `limit`, and returns them scored, with the best move first.
    fn search_root(
        &self,
        moves: &[RootMove<M>],
        options: SearchOptions,
        table: &mut SearchTable,
        limit: &Limit,
    ) -> Vec<RootMove<M>>;
}

/// The alpha-beta implementation of [`RootSearch`].
pub struct AlphaBetaSearch<P> {
    pub root: P,
    /// The keys of the preceding positions that can still repeat, oldest first.
    pub history_keys: Vec<u64>,
}

impl<P: Position> RootSearch<P::Move> for AlphaBetaSearch<P> {
    fn search_root(
        &self,
        moves: &[RootMove<P::Move>],
        options: SearchOptions,
        table: &mut SearchTable,
        limit: &Limit,
    ) -> Vec<RootMove<P::Move>> {
        table.clear();
        self.search_with_retained_entries(moves, options, table, limit)
    }
}

impl<P: Position> AlphaBetaSearch<P> {
    /// Runs `search_root` without clearing `table`, so the result depends on previous searches.
    pub fn search_with_retained_entries(
        &self,
        moves: &[RootMove<P::Move>],
        options: SearchOptions,
        table: &SearchTable,
        limit: &Limit,
    ) -> Vec<RootMove<P::Move>> {
        let contempt = if options.is_selective && !options.is_multi_pv { P::CONTEMPT } else { 0 };
        // Lazy SMP: helper threads only populate the table for thread 0. Odd threads search one ply deeper.
        let mut results = limit.run_until_first_finishes(options.thread_count, &|thread_index, node_counter| {
            let path_keys = [&self.history_keys[..], &[self.root.compute_key()]].concat();
            let mut worker = SearchWorker::new(table, node_counter, options.is_selective, contempt, path_keys);
            let mut score_move = |mv, depth, alpha| worker.score_root_move(&self.root, mv, depth, alpha);
            run_iterative_deepening(moves.to_vec(), 1 + (thread_index % 2) as u8, options, &mut score_move)
        });
        results.swap_remove(0)
    }
}

/// Scores a move, given a depth and an optional alpha. A result that does not exceed alpha may be an upper bound.
type MoveScorer<'a, M> = dyn FnMut(M, i32, Option<i32>) -> LimitResult<i32> + 'a;

fn run_iterative_deepening<M: Copy>(
    mut moves: Vec<RootMove<M>>,
    first_depth: u8,
    options: SearchOptions,
    score_move: &mut MoveScorer<M>,
) -> Vec<RootMove<M>> {
    if moves.is_empty() {
        return moves;
    }
    let mut decisive_iteration_count = 0;
    for depth in first_depth..=options.max_depth {
        if run_iteration(&mut moves, depth, options, score_move).is_err() {
            // Prefer a move that the interrupted iteration did not reach to a move with a losing score.
            let fallback_index = moves.iter().position(|root_move| !root_move.has_losing_score()).unwrap_or(0);
            moves[..=fallback_index].rotate_right(1);
            break;
        }
        decisive_iteration_count =
            if moves[0].get_decisive_distance().is_some() { decisive_iteration_count + 1 } else { 0 };
        let can_stop_early = options.is_selective && !options.is_multi_pv;
        let is_decided = can_stop_early && decisive_iteration_count > MAX_DECISIVE_ITERATION_COUNT;
        if is_decided || is_result_final(&moves, depth, options) {
            break;
        }
    }
    moves
}

/// Searches each of `moves` to `depth`. `moves[0]` is the best move so far, even after an interruption.
fn run_iteration<M: Copy>(
    moves: &mut [RootMove<M>],
    depth: u8,
    options: SearchOptions,
    score_move: &mut MoveScorer<M>,
) -> LimitResult<()> {
    for index in 0..moves.len() {
        let best_score = moves[0].get_biased_score().filter(|_| index > 0 && !options.is_multi_pv);
        let root_move = &mut moves[index];
        let alpha = best_score.map(|score| if score.abs() <= MAX_ESTIMATE { score - root_move.bias } else { score });
        root_move.score = Some(score_move(root_move.mv, depth.into(), alpha)?);
        if root_move.get_biased_score() > moves[0].get_biased_score() {
            moves[..=index].rotate_right(1);
        }
        if moves[0].score == Some(WIN_SCORE - 1) && !options.is_multi_pv {
            return Ok(());
        }
    }
    // Upper bounds are not comparable, so those moves retain their order, except that losing moves sort last.
    let is_exact = |root_move: &RootMove<M>| options.is_multi_pv || root_move.has_losing_score();
    moves[1..]
        .sort_by_key(|root_move| Reverse(if is_exact(root_move) { root_move.get_biased_score() } else { Some(0) }));
    Ok(())
}

/// Returns whether an iteration deeper than `depth` cannot change the selected move.
fn is_result_final<M>(moves: &[RootMove<M>], depth: u8, options: SearchOptions) -> bool {
    let is_decisive =
        |root_move: &RootMove<M>| root_move.get_decisive_distance().is_some_and(|plies| plies <= depth.into());
    if options.is_multi_pv {
        return moves.iter().all(is_decisive);
    }
    is_decisive(&moves[0]) || (depth >= SINGLE_MOVE_DEPTH && moves[1..].iter().all(RootMove::has_losing_score))
}
