//! A small per-thread transposition table for results that are cheap to recompute.
//!
//! About 90% of nodes are so close to the end of the game that searching them again costs no more than a few
//! main-memory accesses. They are stored in this always-replace table, which fits in the CPU cache.
//!
//! ```text
//! hash    | slot index: 16 | remainder: 48 |
//! slot    | remainder: 48  | payload: 16   |
//! ```

use super::score::ScoreBounds;
use crate::engine::primitives::table::HASH_MULTIPLIER;

const INDEX_BITS: u32 = 16;
const SLOT_COUNT: usize = 1 << INDEX_BITS;

/// A 512 KiB table of score bounds. Its pages are committed on first access.
pub struct Cache(Box<[u64; SLOT_COUNT]>);

impl Default for Cache {
    fn default() -> Cache {
        Cache(vec![0; SLOT_COUNT].try_into().expect("the vector has SLOT_COUNT elements"))
    }
}

impl Cache {
    /// Returns the [`ScoreBounds`] payload for `key`, or 0 on a miss.
    #[inline(always)]
    pub(super) fn probe_entry(&self, key: u64) -> u64 {
        let (slot_index, remainder) = split_key(key);
        let payload = self.0[slot_index] ^ remainder;
        std::hint::select_unpredictable(payload >> INDEX_BITS == 0, payload, 0)
    }

    #[inline(always)]
    pub(super) fn store_entry(&mut self, key: u64, bounds: ScoreBounds) {
        let (slot_index, remainder) = split_key(key);
        self.0[slot_index] = remainder | bounds.to_payload();
    }
}

/// Returns the slot index and the remainder of `key`. The hash is a bijection, so together they identify the key.
#[inline(always)]
fn split_key(key: u64) -> (usize, u64) {
    let hash = key.wrapping_mul(HASH_MULTIPLIER);
    ((hash >> (64 - INDEX_BITS)) as usize, hash << INDEX_BITS)
}
