//! Move selection and analysis for any game, using the alpha-beta search and the game's solver.

mod analysis;
mod beginner;
mod choice;
mod proof;

use rand::rngs::StdRng;

use super::level::Level;
use super::search::entry::SearchTable;
use super::search::root::{MAX_DEPTH, RootMove, RootSearch, SearchOptions};
use crate::engine::primitives::limit::{Limit, LimitResult, NodeCounter};
use crate::engine::primitives::position::{MoveKind, Position, sort_candidates};
use crate::engine::primitives::solver::Solver;
use crate::engine::primitives::value::{Assessment, ScoredMove, Value};

/// The node limit of a search that only orders moves for a solver. It corresponds to a few milliseconds.
const ORDERING_SEARCH_NODE_COUNT: u64 = 100_000;

/// The engine state that all games share.
pub struct SearchResources {
    pub table: SearchTable,
    pub rng: StdRng,
    pub thread_count: usize,
}

/// A root position with the search and the solver for its position type.
pub struct MoveSelector<'a, P: Position> {
    pub root: P,
    search: Box<dyn RootSearch<P::Move> + 'a>,
    pub solver: Box<dyn Solver<P> + 'a>,
    /// Returns the maximum random bias of a move in a position, given the level and its default maximum.
    pub adjust_noise: fn(&P, Level, i32) -> i32,
    resources: &'a mut SearchResources,
}

type RootMoves<P> = Vec<RootMove<<P as Position>::Move>>;

impl<'a, P: Position> MoveSelector<'a, P> {
    /// Creates a selector that uses each level's default noise.
    pub fn new(
        root: P,
        search: Box<dyn RootSearch<P::Move> + 'a>,
        solver: Box<dyn Solver<P> + 'a>,
        resources: &'a mut SearchResources,
    ) -> Self {
        MoveSelector { root, search, solver, adjust_noise: |_, _, default_noise| default_noise, resources }
    }

    fn create_search_options(&self, max_depth: u8) -> SearchOptions {
        let thread_count = if max_depth == MAX_DEPTH { self.resources.thread_count } else { 1 };
        SearchOptions { max_depth, is_multi_pv: false, is_selective: true, thread_count }
    }

    fn search_moves(&mut self, moves: &[RootMove<P::Move>], max_depth: u8, limit: &Limit) -> RootMoves<P> {
        let options = self.create_search_options(max_depth);
        self.search.search_root(moves, options, &mut self.resources.table, limit)
    }
}

fn order_stalling_last<M>(moves: impl Iterator<Item = RootMove<M>>) -> Vec<RootMove<M>> {
    let (stalling, mut others): (Vec<_>, Vec<_>) = moves.partition(|root_move| root_move.kind.is_stalling());
    others.extend(stalling);
    others
}

/// Returns a move that wins immediately, among those whose kind passes `filter`.
fn find_win_in_one<P: Position>(
    position: &P,
    filter: fn(MoveKind) -> bool,
    node_counter: &mut NodeCounter,
) -> LimitResult<Option<ScoredMove>> {
    if position.find_immediate_value() != Some(Value::Win(1)) {
        return Ok(None);
    }
    let mut candidates = position.list_legal_moves();
    // `apply_move` is expensive on a sparse board, which assigns winning moves the highest ordering score.
    sort_candidates(&mut candidates);
    for candidate in candidates.into_iter().filter(|candidate| filter(candidate.kind)) {
        if position.apply_move(candidate.mv).find_immediate_value() == Some(Value::Loss(0)) {
            return Ok(Some(ScoredMove::new(candidate.mv, Assessment::Proved(Value::Win(1)))));
        }
        node_counter.add_nodes(position.get_node_cost())?;
    }
    Ok(None)
}
