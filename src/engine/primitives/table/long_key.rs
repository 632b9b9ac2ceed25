//! Buckets of three entries under a sequence lock, for keys of `WORDS` words plus 17 bits. With four words:
//!
//! ```text
//! word    0         1  2  3    4-7    8-11   12-15
//!         version   headers    key 0  key 1  key 2
//!
//! header  | low hash bits: 31 | extra key bits: 17 | payload: 16 |
//! ```
//!
//! The version is odd during a write. No thread blocks: a concurrent writer discards its entry, and a read that
//! overlaps a write returns a miss. A race can therefore lose an entry, but never return an incorrect one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::{BucketLayout, CacheLine, ExactKey, ExactTable, SAMPLING_INTERVAL, mix_bits};
use crate::engine::primitives::cpu::prefetch;

const SLOT_COUNT: usize = 3;
const FIRST_KEY_INDEX: usize = 1 + SLOT_COUNT;
const PAYLOAD_MASK: u64 = 0xffff;
const EXTRA_SHIFT: u32 = 16;
const HASH_SHIFT: u32 = 33;

/// A table key of several words, with its precomputed hash.
#[derive(Clone, Copy)]
pub struct LongKey<const WORDS: usize> {
    words: [u64; WORDS],
    extra: u32,
    hash: u64,
}

impl<const WORDS: usize> LongKey<WORDS> {
    const LINES_PER_BUCKET: usize = (FIRST_KEY_INDEX + SLOT_COUNT * WORDS).div_ceil(8);

    /// Creates a key from `words` and `extra`, which must be less than 2^17.
    #[inline(always)]
    pub fn new(words: [u64; WORDS], extra: u32) -> Self {
        debug_assert!(extra >> (HASH_SHIFT - EXTRA_SHIFT) == 0);
        LongKey {
            words,
            extra,
            hash: words.into_iter().fold(mix_bits(extra.into()), |hash, word| mix_bits(hash ^ word)),
        }
    }

    /// Returns the key's header with a payload of 0.
    #[inline(always)]
    fn encode_header(&self) -> u64 {
        self.hash << HASH_SHIFT | u64::from(self.extra) << EXTRA_SHIFT
    }

    #[inline(always)]
    fn get_bucket<'a>(&self, table: &'a ExactTable) -> Bucket<'a, WORDS> {
        Bucket(
            &table.as_lines()[table.find_bucket_start(self.hash, Self::LINES_PER_BUCKET)..][..Self::LINES_PER_BUCKET],
        )
    }
}

impl<const WORDS: usize> ExactKey for LongKey<WORDS> {
    #[inline(always)]
    fn get_hash(&self) -> u64 {
        self.hash
    }

    #[inline(always)]
    fn prefetch_entry(&self, table: &ExactTable) {
        // Most probes miss at the headers, and never read the later cache lines of a large bucket.
        self.get_bucket(table).0.iter().take(2).for_each(prefetch);
    }

    #[inline]
    fn probe_entry(&self, table: &ExactTable) -> u64 {
        let bucket = self.get_bucket(table);
        let version = bucket.get_version().load(Acquire);
        let Some(slot) = bucket.find_slot(self) else { return 0 };
        let header = bucket.get_header(slot).load(Relaxed);
        fence(Acquire);
        let is_consistent = version.is_multiple_of(2) && bucket.get_version().load(Relaxed) == version;
        if is_consistent { header & PAYLOAD_MASK } else { 0 }
    }

    fn store_entry(&self, table: &ExactTable, payload: u64) {
        debug_assert!(payload != 0 && payload <= PAYLOAD_MASK);
        let bucket = self.get_bucket(table);
        let mut is_new = false;
        bucket.try_write(|| {
            let existing_slot = bucket.find_slot(self);
            is_new = existing_slot.is_none();
            let find_cheapest_slot =
                || (0..SLOT_COUNT).min_by_key(|&slot| bucket.get_header(slot).load(Relaxed) & PAYLOAD_MASK);
            bucket.store_slot(
                existing_slot.or_else(find_cheapest_slot).unwrap_or(0),
                self.encode_header() | payload,
                self.words,
            );
        });
        if is_new && (self.hash >> 56).is_multiple_of(SAMPLING_INTERVAL) {
            table.count_new_entries(BucketLayout {
                lines_per_bucket: Self::LINES_PER_BUCKET,
                max_load: 1,
                split_bucket: split_bucket::<WORDS>,
            });
        }
    }
}

#[derive(Clone, Copy)]
struct Bucket<'a, const WORDS: usize>(&'a [CacheLine]);

impl<const WORDS: usize> Bucket<'_, WORDS> {
    #[inline(always)]
    fn get_word(&self, index: usize) -> &AtomicU64 {
        &self.0[index / 8].0[index % 8]
    }

    #[inline(always)]
    fn get_version(&self) -> &AtomicU64 {
        self.get_word(0)
    }

    #[inline(always)]
    fn get_header(&self, slot: usize) -> &AtomicU64 {
        self.get_word(1 + slot)
    }

    #[inline(always)]
    fn load_key(&self, slot: usize) -> [u64; WORDS] {
        std::array::from_fn(|index| self.get_word(FIRST_KEY_INDEX + WORDS * slot + index).load(Relaxed))
    }

    // An explicit loop: `Iterator::find` is not reliably inlined here, which costs the prover about 5%.
    #[inline(always)]
    fn find_slot(&self, key: &LongKey<WORDS>) -> Option<usize> {
        for slot in 0..SLOT_COUNT {
            let has_header = self.get_header(slot).load(Relaxed) & !PAYLOAD_MASK == key.encode_header();
            if has_header && self.load_key(slot) == key.words {
                return Some(slot);
            }
        }
        None
    }

    fn store_slot(&self, slot: usize, header: u64, key: [u64; WORDS]) {
        self.get_header(slot).store(header, Relaxed);
        for (index, word) in key.into_iter().enumerate() {
            self.get_word(FIRST_KEY_INDEX + WORDS * slot + index).store(word, Relaxed);
        }
    }

    /// Runs `update` under the sequence lock. Does nothing if another thread holds the lock.
    fn try_write(&self, update: impl FnOnce()) {
        let version = self.get_version().load(Relaxed) & !1;
        if self.get_version().compare_exchange(version, version + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            update();
            self.get_version().store(version + 2, Release);
        }
    }
}

fn split_bucket<const WORDS: usize>(source: &[CacheLine], destination: &[CacheLine], bit_index: u32) {
    // `destination` is not yet visible to other threads, and may contain stale data from before the last `clear`.
    destination[0].0.iter().for_each(|word| word.store(0, Relaxed));
    let (source, destination) = (Bucket::<WORDS>(source), Bucket::<WORDS>(destination));
    source.try_write(|| {
        for slot in 0..SLOT_COUNT {
            let header = source.get_header(slot).load(Relaxed);
            if header >> HASH_SHIFT >> bit_index & 1 != 0 {
                destination.store_slot(slot, header, source.load_key(slot));
                source.get_header(slot).store(0, Relaxed);
            }
        }
    });
}
