//! The checkers solver, and the allocation of time between tablebase generation and search.
//!
//! A query with a node limit must be deterministic regardless of earlier queries. It therefore uses the tablebase only
//! if its root is a small endgame, which is then generated in full.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::context::ProofContext;
use super::position::{CheckersPosition, hash_position};
use super::tablebase::builder::TablebaseBuilder;
use super::tablebase::storage::Tablebase;
use super::win_search::WinSearch;
use crate::checkers::{Game, MAX_REVERSIBLE_PLIES, Move, Position};
use crate::engine::algorithms::bounded_prover::BoundedProver;
use crate::engine::algorithms::search::entry::SearchTable;
use crate::engine::algorithms::search::root::{AlphaBetaSearch, MAX_DEPTH, RootMove, RootSearch, SearchOptions};
use crate::engine::primitives::limit::{InterruptedError, Limit, LimitResult};
use crate::engine::primitives::solver::Solver;
use crate::engine::primitives::table::ExactTable;
use crate::engine::primitives::value::{Value, WinDrawLoss};

/// The maximum entry count of a *small* endgame: any with four pieces, or three kings against two.
const MAX_SMALL_ENDGAME_SIZE: usize = 8_000_000;

/// A conservative estimate of the generation time of one tablebase entry.
const BUILD_DURATION_PER_POSITION: Duration = Duration::from_nanos(150);

/// The minimum memory budget of the tablebase, which is sufficient for the small endgames.
const MIN_TABLEBASE_BYTES: usize = 16 << 20;

/// With at most this many pieces, a search first spends [`PREBUILD_PERCENT`] of its time on tablebase generation.
const MAX_PREBUILD_PIECE_COUNT: u32 = 8;
const PREBUILD_PERCENT: u32 = 25;

/// The number of searches between clears of the search table, whose entries are reused across moves but not aged.
const TABLE_CLEAR_INTERVAL: u32 = 12;

/// The node budget of the first proof attempt. It doubles with each further attempt.
const INITIAL_PROOF_NODE_COUNT: u64 = 10_000;

/// The generation budget after a tablebase miss, as a multiple of the proof's budget. Generation nodes are far cheaper.
const BUILD_NODE_FACTOR: u64 = 16;

/// The percentage of a weak solve's limit that is allocated to the exact prover, which alone can prove a draw.
const EXACT_PROOF_PERCENT: u32 = 20;

/// The checkers state that an engine retains between queries.
pub struct CheckersSolverState {
    builder: RefCell<TablebaseBuilder>,
    proof_table_bytes: usize,
    repeated_positions: Vec<Position>,
    search_count: Cell<u32>,
}

impl CheckersSolverState {
    /// Creates a state that lazily allocates up to about `max_bytes`.
    pub fn new(max_bytes: usize) -> CheckersSolverState {
        let builder = RefCell::new(TablebaseBuilder::new((max_bytes / 4 * 3).max(MIN_TABLEBASE_BYTES)));
        Self { builder, proof_table_bytes: max_bytes / 4, repeated_positions: Vec::new(), search_count: Cell::new(0) }
    }

    /// Creates the search and the solver for the current position of `game`.
    pub fn create_search_and_solver(&mut self, game: &Game) -> (CheckersSearch<'_>, CheckersSolver<'_>) {
        let history: Vec<_> = game.iter_reversible_history().take(MAX_REVERSIBLE_PLIES).copied().collect();
        let count_occurrences =
            |position: &Position| history.iter().chain([game.position()]).filter(|&other| other == position).count();
        self.repeated_positions = history.iter().copied().filter(|position| count_occurrences(position) > 1).collect();
        let root = CheckersPosition::new(*game.position()).with_history(history.len() as u8, &self.repeated_positions);
        let history_keys = history.iter().rev().map(hash_position).collect();
        let builder = &self.builder;
        let solver = CheckersSolver { builder, proof_table_bytes: self.proof_table_bytes, proof_table: None };
        (CheckersSearch { root, history_keys, builder, search_count: &self.search_count }, solver)
    }
}

/// The alpha-beta search, extended with tablebase generation and probing.
pub struct CheckersSearch<'a> {
    /// The position to search.
    pub root: CheckersPosition<'a>,
    history_keys: Vec<u64>,
    /// The number of searches, modulo [`TABLE_CLEAR_INTERVAL`].
    search_count: &'a Cell<u32>,
    builder: &'a RefCell<TablebaseBuilder>,
}

impl RootSearch<Move> for CheckersSearch<'_> {
    fn search_root(
        &self,
        moves: &[RootMove<Move>],
        options: SearchOptions,
        table: &mut SearchTable,
        limit: &Limit,
    ) -> Vec<RootMove<Move>> {
        let mut search = AlphaBetaSearch { root: self.root, history_keys: self.history_keys.clone() };
        // Node-limited searches and the fixed-depth searches of the lower levels do not use the tablebase.
        if limit.max_node_count.is_some() || options.max_depth < MAX_DEPTH {
            return search.search_root(moves, options, table, limit);
        }
        let position = &self.root.position;
        let mut builder = self.builder.borrow_mut();
        if (!position.empty_squares()).len() <= MAX_PREBUILD_PIECE_COUNT {
            // Interrupted generation resumes on the next move.
            let _ = builder.build_tables(position, &limit.scale_to_percent(PREBUILD_PERCENT));
        }
        let root_value = builder.tablebase().probe(position);
        // In a drawn position, only the evaluation distinguishes the moves that retain winning chances.
        if root_value != Some(Value::Draw) {
            search.root = self.root.with_tablebase(builder.tablebase());
        }
        // Estimates stored before the endgame was solved would mask its exact value.
        if self.search_count.replace((self.search_count.get() + 1) % TABLE_CLEAR_INTERVAL) == 0 || root_value.is_some()
        {
            table.clear();
        }
        search.search_with_retained_entries(moves, options, table, limit)
    }
}

/// The solver for one game position.
pub struct CheckersSolver<'a> {
    builder: &'a RefCell<TablebaseBuilder>,
    proof_table_bytes: usize,
    /// The proof results, which are valid only for this game's history. The table is allocated on first use.
    proof_table: Option<ExactTable>,
}

impl CheckersSolver<'_> {
    /// Returns the number of entries required to solve `node`, or `None` if the tablebase cannot contain them.
    fn count_endgame_positions(&self, node: &CheckersPosition) -> Option<usize> {
        Tablebase::can_contain(&node.position)
            .then(|| self.builder.borrow_mut().count_reachable_positions(&node.position))?
    }

    /// Runs `proof` under `limit`. A short win needs no tablebase, so proof attempts alternate with generation.
    fn run_proof<T>(
        &mut self,
        node: &CheckersPosition,
        limit: &Limit,
        proof: impl Fn(&mut ProofContext) -> LimitResult<T>,
    ) -> LimitResult<T> {
        let is_small_endgame = limit.max_node_count.is_some()
            && self.count_endgame_positions(node).is_some_and(|size| size <= MAX_SMALL_ENDGAME_SIZE);
        if self.proof_table.is_none() {
            self.proof_table = ExactTable::new(self.proof_table_bytes).ok();
        }
        let proof_table = self.proof_table.as_ref().ok_or(InterruptedError)?;
        let mut builder = self.builder.borrow_mut();
        if is_small_endgame {
            if builder.tablebase().probe(&node.position).is_none() {
                builder.build_tables(&node.position, limit)?;
            }
            return proof(&mut ProofContext::new(builder.tablebase(), proof_table, limit));
        } else if limit.max_node_count.is_some() {
            return proof(&mut ProofContext::new(&Tablebase::default(), proof_table, limit));
        }
        let cap_limit = |node_count| limit.clone().with_node_cap(Some(node_count));
        for node_count in std::iter::successors(Some(INITIAL_PROOF_NODE_COUNT), |node_count| node_count.checked_mul(2))
        {
            let proof_limit = cap_limit(node_count);
            let mut context = ProofContext::new(builder.tablebase(), proof_table, &proof_limit);
            let result = proof(&mut context);
            if result.is_ok() || limit.is_reached() || context.is_depth_exhausted {
                return result;
            }
            if context.has_tablebase_miss {
                // Interrupted generation resumes after the next attempt.
                let _ = builder.build_tables(&node.position, &cap_limit(node_count.saturating_mul(BUILD_NODE_FACTOR)));
            }
        }
        Err(InterruptedError)
    }
}

impl<'a> Solver<CheckersPosition<'a>> for CheckersSolver<'a> {
    fn is_likely_solvable(&self, node: &CheckersPosition, limit: &Limit) -> bool {
        let is_stored =
            limit.max_node_count.is_none() && self.builder.borrow().tablebase().probe(&node.position).is_some();
        let can_build_in_time =
            |size| size <= MAX_SMALL_ENDGAME_SIZE || limit.has_time_for(BUILD_DURATION_PER_POSITION * size as u32);
        is_stored || self.count_endgame_positions(node).is_some_and(can_build_in_time)
    }

    fn value(&mut self, node: &CheckersPosition<'a>, limit: &Limit) -> LimitResult<Value> {
        self.run_proof(node, limit, |context| context.find_value(node))
    }

    fn can_win_within(&mut self, node: &CheckersPosition<'a>, plies: u16, limit: &Limit) -> LimitResult<bool> {
        self.run_proof(node, limit, |context| BoundedProver::new(context).can_win_within(node, plies))
    }

    fn solve_weakly(&mut self, node: &CheckersPosition<'a>, limit: &Limit) -> LimitResult<WinDrawLoss> {
        self.run_proof(node, limit, |context| {
            let exact_limit = context.limit.scale_to_percent(EXACT_PROOF_PERCENT);
            let exact = ProofContext::new(context.tablebase, context.table, &exact_limit).find_value(node);
            exact.map(WinDrawLoss::from).or_else(|InterruptedError| WinSearch::new(context).prove_win_or_loss(node))
        })
    }
}
