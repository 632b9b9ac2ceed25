//! The exact solver, which narrows the score with a sequence of null-window searches.

use std::sync::Mutex;

use super::bitboard::BOARD_MASK;
use super::book::ClassicBook;
use super::cache::Cache;
use super::ordering::{DEFAULT_WEIGHTS, OrderingWeights};
use super::position::Classic;
use super::score::ScoreBounds;
use super::search::NullWindowSearch;
use crate::engine::primitives::abdada::{BusyTable, solve_in_parallel};
use crate::engine::primitives::cpu::Cpu;
use crate::engine::primitives::limit::{Limit, LimitResult, NodeCounter, SolverProgress};
use crate::engine::primitives::solver::Solver;
use crate::engine::primitives::table::ExactTable;
use crate::engine::primitives::value::{Player, Value};

pub struct ClassicSolver<'a> {
    table: &'a ExactTable,
    cache: &'a mut Cache,
    pub thread_count: usize,
    /// The opening book to probe before searching.
    pub book: Option<&'a ClassicBook>,
    /// The move ordering weights. They affect the node count, but never a value.
    pub weights: &'a OrderingWeights,
    pub cpu: Cpu,
    pub node_count: u64,
}

impl<'a> ClassicSolver<'a> {
    /// Creates a single-threaded solver without a book. `table` must not contain entries of another game.
    pub fn new(table: &'a ExactTable, cache: &'a mut Cache) -> Self {
        let cpu = Cpu::detect_best();
        ClassicSolver { table, cache, thread_count: 1, book: None, weights: &DEFAULT_WEIGHTS, cpu, node_count: 0 }
    }

    /// Returns the score bounds of `position` that follow from the rules and the book, without a search.
    fn find_static_bounds(&self, position: &Classic) -> ScoreBounds {
        if let Some(value) = position.find_forced_value() {
            return ScoreBounds::from_exact_score(position.encode_score(value));
        }
        let book_bounds = self.book.map_or(ScoreBounds::UNKNOWN, |book| book.probe_bounds(position));
        let min_score = position.encode_score(Value::Loss(4));
        let max_score = position.encode_score(Value::Win(3));
        ScoreBounds { lower: book_bounds.lower.max(min_score), upper: book_bounds.upper.min(max_score) }
    }

    fn run_search(
        &mut self,
        limit: &Limit,
        query: &(dyn Fn(&mut NullWindowSearch) -> LimitResult<i32> + Sync),
    ) -> LimitResult<i32> {
        let ClassicSolver { table, weights, cpu, .. } = *self;
        let persistent_cache = Mutex::new(&mut *self.cache);
        let node_count = Mutex::new(&mut self.node_count);
        solve_in_parallel(self.thread_count, limit, &|busy_table: Option<&BusyTable>, node_counter: NodeCounter| {
            // The first thread locks the persistent cache. The others allocate temporary caches.
            let mut cache_guard = persistent_cache.try_lock();
            let cache = match cache_guard.as_deref_mut() {
                Ok(cache) => &mut **cache,
                Err(_) => &mut Cache::default(),
            };
            let mut search = NullWindowSearch { table, cache, busy_table, node_counter, weights, cpu };
            let result = query(&mut search);
            if let Ok(mut node_count) = node_count.lock() {
                **node_count += search.node_counter.node_count();
            }
            result
        })
    }
}

impl Solver<Classic> for ClassicSolver<'_> {
    fn is_likely_solvable(&self, _: &Classic, _: &Limit) -> bool {
        true
    }

    fn value(&mut self, position: &Classic, limit: &Limit) -> LimitResult<Value> {
        let bounds = self.find_static_bounds(position);
        self.run_search(limit, &|search| find_exact_score(search, position, bounds, limit))
            .map(|score| position.decode_score(score))
    }

    fn can_win_within(&mut self, position: &Classic, plies: u16, limit: &Limit) -> LimitResult<bool> {
        let is_attacker_turn = plies % 2 == 1;
        let attacker_score = position.encode_score(Value::Win(plies)).max(1);
        let target = if is_attacker_turn { attacker_score } else { 1 - attacker_score };
        let bound = match self.find_static_bounds(position).find_cutoff(target) {
            Some(bound) => bound,
            None => self.run_search(limit, &|search| search.test_score(position, target))?,
        };
        Ok((bound >= target) == is_attacker_turn)
    }

    fn can_force_win(&mut self, position: &Classic, player: Player, limit: &Limit) -> LimitResult<bool> {
        self.can_win_within(position, BOARD_MASK.count_ones() as u16 + u16::from(player == Player::Mover), limit)
    }
}

/// Returns the exact score of `position` by narrowing `bounds` until they are equal.
fn find_exact_score(
    search: &mut NullWindowSearch,
    position: &Classic,
    mut bounds: ScoreBounds,
    limit: &Limit,
) -> LimitResult<i32> {
    let narrow_bounds = |search: &mut NullWindowSearch, bounds: ScoreBounds, target| match bounds.find_cutoff(target) {
        Some(_) => Ok(bounds),
        None => search.test_score(position, target).map(|result| bounds.with_search_result(result, target)),
    };
    // A short win is much cheaper to find with an extreme target, so test those first, within a node budget.
    let node_budget = 4 << (position.count_empty_cells() / 3);
    for plies in (3..position.count_empty_cells() as u16).step_by(6) {
        bounds = narrow_bounds(search, bounds, position.encode_score(Value::Win(plies)))?;
        if search.node_counter.node_count() < node_budget {
            bounds = narrow_bounds(search, bounds, position.encode_score(Value::Loss(plies + 1)) + 1)?;
        }
        if search.node_counter.node_count() >= node_budget || bounds.lower > 0 || bounds.upper < 0 {
            break;
        }
        limit.report_progress(SolverProgress::NoWinWithin(plies + 1));
    }
    // Then test targets outward from 0, since most scores are close to a draw.
    while bounds.lower < bounds.upper {
        bounds = narrow_bounds(search, bounds, 1.clamp(bounds.lower + 1, bounds.upper))?;
    }
    Ok(bounds.lower)
}
