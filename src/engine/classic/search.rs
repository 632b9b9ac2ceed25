//! A null-window search, which tests whether the player to move can achieve a target score.
//!
//! A node evaluates all children in parallel SIMD lanes, and searches only those that no static rule or table entry
//! resolves. The tables store bounds on *moves*: the key is the child's, and the score is relative to the parent.
//!
//! The const parameter `IS_CHILD_ODD` is true if the children of the node have an odd number of empty cells.

use super::bitboard::{COLUMN_COUNT, LANE_COUNT, Lanes, split_by_column};
use super::cache::Cache;
use super::key::compute_canonical_key;
use super::ordering::{OrderingWeights, compute_ordering_scores, compute_table_bonus};
use super::pairing::Pairing;
use super::position::Classic;
use super::score::{INFINITE_SCORE, ScoreBounds};
use crate::engine::primitives::abdada::{BusyTable, DeferredMoves};
use crate::engine::primitives::cpu::{Cpu, Kernel, iter_lanes};
use crate::engine::primitives::limit::{LimitResult, NodeCounter};
use crate::engine::primitives::simd::U16x16;
use crate::engine::primitives::table::ExactTable;
use crate::engine::primitives::value::Value;

/// Results with fewer remaining plies are stored in the per-thread cache instead of the shared table.
const MIN_SHARED_TABLE_PLIES: i32 = 20;

/// The priority of a lane that needs no search.
const NO_PRIORITY: i32 = i32::MIN;

pub(super) struct NullWindowSearch<'a> {
    pub table: &'a ExactTable,
    pub cache: &'a mut Cache,
    pub busy_table: Option<&'a BusyTable>,
    pub node_counter: NodeCounter<'a>,
    pub weights: &'a OrderingWeights,
    pub cpu: Cpu,
}

struct ChildNodes {
    /// The cell that each move fills, or 0.
    moves: Lanes<u64>,
    /// The mover's threats after each move.
    threats: Lanes<u64>,
    keys: Lanes<u64>,
    payloads: Lanes<u32>,
    /// `ordering_score << 3 | lane` for each move, or [`NO_PRIORITY`].
    priorities: Lanes<i32>,
    uses_shared_table: bool,
}

/// Yields the lanes of a node in descending order of priority, with deferred moves last.
struct LanePicker {
    last_priority: i32,
    deferred_moves: DeferredMoves,
}

impl LanePicker {
    #[inline(always)]
    fn pick_next_lane(&mut self, children: &ChildNodes, busy_table: Option<&BusyTable>) -> Option<usize> {
        while self.last_priority != NO_PRIORITY {
            let mut max_priority = NO_PRIORITY;
            for lane in iter_lanes() {
                let priority = children.priorities[lane];
                max_priority = max_priority.max(if priority < self.last_priority { priority } else { NO_PRIORITY });
            }
            self.last_priority = max_priority;
            let lane = max_priority as usize % LANE_COUNT;
            let is_busy = || busy_table.is_some_and(|busy_table| busy_table.is_marked(children.keys[lane]));
            if max_priority != NO_PRIORITY && !self.deferred_moves.defer_if(lane, is_busy) {
                return Some(lane);
            }
        }
        self.deferred_moves.pop()
    }
}

impl NullWindowSearch<'_> {
    /// Returns a fail-soft bound for `position`: `score >= result` if `result >= target`, otherwise `score <= result`.
    ///
    /// The player to move must have a safe move and no win in one.
    #[inline(always)]
    pub fn test_score(&mut self, position: &Classic, target: i32) -> LimitResult<i32> {
        if position.count_empty_cells() % 2 == 0 {
            self.cpu.run_kernel(SearchKernel::<true> { search: self, position, target })
        } else {
            self.cpu.run_kernel(SearchKernel::<false> { search: self, position, target })
        }
    }

    #[inline(always)]
    fn search_node<const IS_CHILD_ODD: bool>(&mut self, position: &Classic, target: i32) -> LimitResult<i32> {
        self.node_counter.add_nodes(1)?;
        // After a safe move, the earliest possible loss is at ply 4.
        let min_score = position.encode_score(Value::Loss(4));
        if min_score >= target {
            return Ok(min_score);
        }
        let moves = split_by_column(position.find_safe_moves());
        let (threats, static_bound) = evaluate_children::<IS_CHILD_ODD>(position, &moves);
        // `evaluate_children` detects every win in three plies, so any other win takes at least five.
        let max_score = position.encode_score(Value::Win(5)).max(static_bound);
        if static_bound >= target || max_score < target {
            return Ok(if static_bound >= target { static_bound } else { max_score });
        }
        let weights = &self.weights[usize::from(!IS_CHILD_ODD)];
        let mut children = self.expand_node::<IS_CHILD_ODD>(position, moves, threats, target);
        let (mut lower_bound, mut upper_bound) = (-INFINITE_SCORE, -INFINITE_SCORE);
        for lane in iter_lanes() {
            let is_move = moves[lane] != 0;
            let bounds = ScoreBounds::from_payload(children.payloads[lane]);
            lower_bound = lower_bound.max(if is_move { bounds.lower } else { -INFINITE_SCORE });
            upper_bound =
                upper_bound.max(if is_move & (bounds.upper < target) { bounds.upper } else { -INFINITE_SCORE });
            let priority = (children.priorities[lane] + compute_table_bonus(bounds, weights)) << 3 | lane as i32;
            children.priorities[lane] = if is_move & (bounds.upper >= target) { priority } else { NO_PRIORITY };
        }
        if lower_bound >= target {
            return Ok(lower_bound);
        }
        let mut picker = LanePicker { last_priority: i32::MAX, deferred_moves: DeferredMoves::default() };
        while let Some(lane) = picker.pick_next_lane(&children, self.busy_table.filter(|_| children.uses_shared_table))
        {
            let result = self.search_move(position, &children, lane, target)?;
            if result >= target {
                return Ok(result);
            }
            upper_bound = upper_bound.max(result);
        }
        Ok(upper_bound)
    }

    /// Probes the tables for each of `moves`, and computes the ordering scores while the prefetches are in flight.
    #[inline(always)]
    fn expand_node<const IS_CHILD_ODD: bool>(
        &self,
        position: &Classic,
        moves: Lanes<u64>,
        threats: Lanes<u64>,
        target: i32,
    ) -> ChildNodes {
        let uses_shared_table = position.count_empty_cells() - (2 * target - 1).abs() >= MIN_SHARED_TABLE_PLIES;
        let mut keys = [0; LANE_COUNT];
        let mut payloads = [0; LANE_COUNT];
        for lane in iter_lanes() {
            let cell = moves[lane];
            // Lanes without a move share key 0, so that its slot stays in the CPU cache.
            keys[lane] =
                if cell == 0 { 0 } else { compute_canonical_key(position.opponent(), position.occupied | cell) };
        }
        for lane in 0..COLUMN_COUNT {
            if uses_shared_table {
                self.table.prefetch_entry(keys[lane])
            } else {
                payloads[lane] = self.cache.probe_entry(keys[lane]) as u32
            }
        }
        let weights = &self.weights[usize::from(!IS_CHILD_ODD)];
        let is_forced = position.find_safe_moves().is_power_of_two();
        let priorities = if is_forced {
            [0; LANE_COUNT]
        } else {
            compute_ordering_scores::<IS_CHILD_ODD>(position, &moves, &threats, weights)
        };
        if uses_shared_table {
            for lane in 0..COLUMN_COUNT {
                payloads[lane] = self.table.probe_entry(keys[lane]) as u32;
            }
        }
        ChildNodes { moves, threats, keys, payloads, priorities, uses_shared_table }
    }

    /// Searches the move in `lane`, and stores and returns a bound with the contract of [`Self::test_score`].
    #[inline(always)]
    fn search_move(&mut self, position: &Classic, children: &ChildNodes, lane: usize, target: i32) -> LimitResult<i32> {
        let child = position.apply_drop_with_threats(children.moves[lane], children.threats[lane]);
        let key = children.keys[lane];
        let mut payload = children.payloads[lane];
        if !children.uses_shared_table {
            let result = -self.test_score(&child, 1 - target)?;
            self.cache.store_entry(key, ScoreBounds::from_payload(payload).with_search_result(result, target));
            return Ok(result);
        }
        if self.busy_table.is_some() {
            // Another thread may have resolved the move since the first probe.
            payload = self.table.probe_entry(key) as u32;
            if let Some(result) = ScoreBounds::from_payload(payload).find_cutoff(target) {
                return Ok(result);
            }
        }
        let _busy_guard = self.busy_table.map(|busy_table| busy_table.mark_key(key));
        let start_count = self.node_counter.node_count();
        let result = -self.test_score(&child, 1 - target)?;
        // The payload is `| log2 of the node count: 4 | bounds: 12 |`, so the cheapest entry is evicted first.
        let log_node_count =
            (self.node_counter.node_count() - start_count).ilog2().clamp(payload >> ScoreBounds::PAYLOAD_BITS, 15);
        let bounds = ScoreBounds::from_payload(payload).with_search_result(result, target);
        self.table.store_entry(key, u64::from(log_node_count) << ScoreBounds::PAYLOAD_BITS | bounds.to_payload());
        Ok(result)
    }
}

/// Returns the mover's threats after each of `moves`, and a static lower bound on the score of `position`.
#[inline(always)]
pub(super) fn evaluate_children<const IS_CHILD_ODD: bool>(position: &Classic, moves: &Lanes<u64>) -> (Lanes<u64>, i32) {
    let win_score = position.encode_score(Value::Win(3));
    let mut threats = [0; LANE_COUNT];
    let mut static_bound = -INFINITE_SCORE;
    for lane in iter_lanes() {
        let cell = moves[lane];
        let child = position.apply_drop(cell);
        let pairing_bound = Pairing::from_position::<IS_CHILD_ODD>(&child).get_lower_bound();
        threats[lane] = child.opponent_threats;
        let move_bound = if child.find_safe_moves() == 0 { win_score } else { pairing_bound };
        static_bound = static_bound.max(if cell == 0 { -INFINITE_SCORE } else { move_bound });
    }
    (threats, static_bound)
}

struct SearchKernel<'search, 'a, const IS_CHILD_ODD: bool> {
    search: &'search mut NullWindowSearch<'a>,
    position: &'search Classic,
    target: i32,
}

impl<const IS_CHILD_ODD: bool> Kernel for SearchKernel<'_, '_, IS_CHILD_ODD> {
    type Output = LimitResult<i32>;

    const HAS_AVX512_VARIANT: bool = true;

    #[inline(always)]
    fn run<V: U16x16>(self) -> Self::Output {
        self.search.search_node::<IS_CHILD_ODD>(self.position, self.target)
    }
}
