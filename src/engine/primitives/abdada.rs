//! Work distribution between solver threads, using Weill's ABDADA algorithm.
//!
//! All threads start at the root and share a transposition table. Each marks the positions that it is searching, and
//! the other threads defer those positions until they have searched the siblings.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::cpu::pop_lowest_bit;
use super::limit::{InterruptedError, Limit, LimitResult, NodeCounter};

use super::table::HASH_MULTIPLIER;

const SLOT_BITS: u32 = 10;

/// The node budget of the initial single-threaded attempt. Most queries take less time than spawning threads.
const SINGLE_THREAD_NODE_COUNT: u64 = 5_000;

/// The keys of the positions that are being searched. An overwritten mark costs time, but affects no result.
pub struct BusyTable([AtomicU64; 1 << SLOT_BITS]);

/// Clears a position's mark when dropped.
pub struct BusyGuard<'a>(&'a AtomicU64);

impl BusyTable {
    #[inline]
    pub fn is_marked(&self, key: u64) -> bool {
        self.get_slot(key).load(Relaxed) == key
    }

    /// Marks `key`, which must be nonzero, until the guard is dropped.
    #[inline]
    pub fn mark_key(&self, key: u64) -> BusyGuard<'_> {
        let slot = self.get_slot(key);
        slot.store(key, Relaxed);
        BusyGuard(slot)
    }

    #[inline]
    fn get_slot(&self, key: u64) -> &AtomicU64 {
        &self.0[(key.wrapping_mul(HASH_MULTIPLIER) >> (64 - SLOT_BITS)) as usize]
    }
}

impl Drop for BusyGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}

/// The indices of the moves of one node that this thread has deferred.
#[derive(Default)]
pub struct DeferredMoves {
    has_started: bool,
    mask: u64,
}

impl DeferredMoves {
    /// Defers `move_index` if `is_busy` returns true, and returns whether it did. The first move is never deferred,
    /// because it usually causes the cutoff. If it does not, the node probably needs all moves, so threads divide them.
    #[inline(always)]
    pub fn defer_if(&mut self, move_index: usize, is_busy: impl FnOnce() -> bool) -> bool {
        let should_defer = std::mem::replace(&mut self.has_started, true) && is_busy();
        self.mask |= u64::from(should_defer) << move_index;
        should_defer
    }

    /// Removes and returns the lowest deferred move index.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        pop_lowest_bit(&mut self.mask)
    }
}

type SolverTask<'a, T> = dyn Fn(Option<&BusyTable>, NodeCounter) -> LimitResult<T> + Sync + 'a;

/// Runs `task` on up to `thread_count` threads, and returns the first result. A single thread gets no [`BusyTable`].
pub fn solve_in_parallel<T: Send>(thread_count: usize, limit: &Limit, task: &SolverTask<T>) -> LimitResult<T> {
    if thread_count == 1 || limit.max_node_count.is_some() {
        return task(None, limit.create_node_counter());
    }
    let initial_limit = Limit { max_node_count: Some(SINGLE_THREAD_NODE_COUNT), ..limit.clone() };
    if let Ok(result) = task(None, initial_limit.create_node_counter()) {
        return Ok(result);
    }
    let busy_table = BusyTable(std::array::from_fn(|_| AtomicU64::new(0)));
    let results =
        limit.run_until_first_finishes(thread_count, &|_, node_counter| task(Some(&busy_table), node_counter));
    results.into_iter().flatten().next().ok_or(InterruptedError)
}
