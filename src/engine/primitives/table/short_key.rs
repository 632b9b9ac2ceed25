//! Lock-free buckets for keys of up to 57 bits. A bucket is one cache line of eight single-word entries.
//!
//! ```text
//! hash    | fingerprint: 64 - PAYLOAD_BITS | 9 bits |     the low bits select the bucket
//! entry   | fingerprint: 64 - PAYLOAD_BITS | payload: PAYLOAD_BITS |
//! ```
//!
//! The hash is a permutation of the keys below 2^57, and the bucket index determines its low 9 bits at every table
//! size. With a 16-bit payload, an entry therefore identifies its key uniquely. A race between threads can lose an
//! entry, but never return an incorrect one.

use std::sync::atomic::Ordering::Relaxed;

use super::{
    BucketLayout, CacheLine, ExactKey, ExactTable, HASH_MULTIPLIER, MIN_INDEX_BITS, SAMPLING_INTERVAL,
    TranspositionTable,
};
use crate::engine::primitives::cpu::prefetch;

const KEY_BITS: u32 = 57;

impl<const PAYLOAD_BITS: u32> TranspositionTable<PAYLOAD_BITS> {
    const PAYLOAD_MASK: u64 = (1 << PAYLOAD_BITS) - 1;

    #[inline(always)]
    pub fn prefetch_entry(&self, key: u64) {
        prefetch(self.get_bucket(hash_key(key)));
    }

    /// Returns the payload for `key`, or 0 on a miss.
    #[inline(always)]
    pub fn probe_entry(&self, key: u64) -> u64 {
        let hash = hash_key(key);
        let payloads =
            self.get_bucket(hash).0.iter().map(|entry| entry.load(Relaxed) ^ Self::extract_fingerprint(hash));
        // The XOR clears all bits above the payload only if the fingerprint matches.
        let min_payload = payloads.fold(u64::MAX, u64::min);
        if min_payload <= Self::PAYLOAD_MASK { min_payload } else { 0 }
    }

    /// Stores `payload` for `key`, replacing any previous payload.
    #[inline(always)]
    pub fn store_entry(&self, key: u64, payload: u64) {
        debug_assert!(payload != 0 && payload <= Self::PAYLOAD_MASK);
        let hash = hash_key(key);
        let bucket = &self.get_bucket(hash).0;
        let fingerprint = Self::extract_fingerprint(hash);
        // Computes `retention priority << 3 | slot`. A slot that holds `key` has priority 0, so it is replaced first.
        let priorities = bucket.iter().zip(0..).map(|(entry, slot)| {
            let entry = entry.load(Relaxed);
            let is_match = entry ^ fingerprint <= Self::PAYLOAD_MASK;
            (if is_match { 0 } else { (entry & Self::PAYLOAD_MASK) + 1 }) << 3 | slot
        });
        let min_priority = priorities.fold(u64::MAX, u64::min);
        bucket[min_priority as usize & 7].store(fingerprint | payload, Relaxed);
        if min_priority >> 3 != 0 && (hash >> (KEY_BITS - 8)).is_multiple_of(SAMPLING_INTERVAL) {
            self.count_new_entries(BucketLayout { lines_per_bucket: 1, max_load: 3, split_bucket: Self::split_bucket });
        }
    }

    #[inline(always)]
    fn extract_fingerprint(hash: u64) -> u64 {
        hash >> MIN_INDEX_BITS << PAYLOAD_BITS
    }

    #[inline(always)]
    fn get_bucket(&self, hash: u64) -> &CacheLine {
        &self.as_lines()[self.find_bucket_start(hash, 1)]
    }

    fn split_bucket(source: &[CacheLine], destination: &[CacheLine], bit_index: u32) {
        for (source, destination) in source[0].0.iter().zip(&destination[0].0) {
            let entry = source.load(Relaxed);
            let moved_entry = entry * (entry >> PAYLOAD_BITS >> (bit_index - MIN_INDEX_BITS) & 1);
            destination.store(moved_entry, Relaxed);
            source.store(entry - moved_entry, Relaxed);
        }
    }
}

impl ExactKey for u64 {
    #[inline(always)]
    fn get_hash(&self) -> u64 {
        *self
    }

    #[inline(always)]
    fn prefetch_entry(&self, table: &ExactTable) {
        table.prefetch_entry(*self);
    }

    #[inline(always)]
    fn probe_entry(&self, table: &ExactTable) -> u64 {
        table.probe_entry(*self)
    }

    #[inline(always)]
    fn store_entry(&self, table: &ExactTable, payload: u64) {
        table.store_entry(*self, payload);
    }
}

/// Hashes `key`. Every step is invertible, so distinct keys below 2^57 have distinct hashes.
#[inline(always)]
fn hash_key(key: u64) -> u64 {
    let mixed = (key ^ key >> 29).wrapping_mul(HASH_MULTIPLIER) & ((1 << KEY_BITS) - 1);
    mixed ^ mixed >> 30
}
