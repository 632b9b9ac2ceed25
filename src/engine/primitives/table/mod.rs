//! A concurrent transposition table that commits memory incrementally.
//!
//! It grows by linear hashing, which avoids long rehashing pauses. A table holds one bucket format at a time:
//! `short_key` for keys of up to 57 bits, or `long_key` for longer keys. It must be cleared before the format changes.

pub(crate) mod long_key;
mod short_key;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use memmap2::{MmapMut, MmapRaw};

/// The base-2 logarithm of the minimum number of cache lines.
const MIN_INDEX_BITS: u32 = 9;

/// The initial size and the growth increment, in cache lines: one 2 MiB huge page.
const GROWTH_LINE_COUNT: usize = (2 << 20) / size_of::<CacheLine>();

/// Only one insertion in this many updates the entry count, to reduce contention.
const SAMPLING_INTERVAL: u64 = 64;

/// The multiplier of Fibonacci hashing, 2^64 divided by the golden ratio. It is odd, so multiplication is invertible.
pub(crate) const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// One cache line of table storage. An empty line is all zeros.
#[repr(align(64))]
struct CacheLine([AtomicU64; 8]);

/// Maps keys to nonzero payloads of `PAYLOAD_BITS` bits. A full bucket evicts its smallest payload, so the high bits of
/// a payload should encode the cost of computing it.
pub struct TranspositionTable<const PAYLOAD_BITS: u32> {
    memory: MmapRaw,
    active_line_count: AtomicUsize,
    entry_count: AtomicUsize,
    growth_lock: Mutex<()>,
}

/// The table of proved results. It stores complete keys, so a probe never returns a false hit.
pub type ExactTable = TranspositionTable<16>;

/// A key of an [`ExactTable`].
pub trait ExactKey: Copy {
    /// Returns a 64-bit hash of the key.
    fn get_hash(&self) -> u64;

    /// Prefetches the key's bucket in `table`.
    fn prefetch_entry(&self, table: &ExactTable);

    /// Returns the key's payload in `table`, or 0 on a miss.
    fn probe_entry(&self, table: &ExactTable) -> u64;

    /// Stores `payload` for the key in `table`, replacing any previous payload.
    fn store_entry(&self, table: &ExactTable, payload: u64);
}

/// The properties of a bucket format that table growth depends on.
struct BucketLayout {
    lines_per_bucket: usize,
    /// The mean number of entries per bucket above which the table grows. Unsplit buckets hold up to twice the mean, so
    /// this is less than half of the bucket capacity.
    max_load: usize,
    /// Moves the entries of `source` whose hash has `bit_index` set to `destination`.
    split_bucket: fn(source: &[CacheLine], destination: &[CacheLine], bit_index: u32),
}

impl<const PAYLOAD_BITS: u32> TranspositionTable<PAYLOAD_BITS> {
    /// Reserves `max_bytes` of address space without committing it.
    ///
    /// # Errors
    /// Returns the operating system's error if the mapping fails.
    pub fn new(max_bytes: usize) -> io::Result<Self> {
        let memory = MmapRaw::from(MmapMut::map_anon(max_bytes.max(size_of::<CacheLine>() << MIN_INDEX_BITS))?);
        // Huge pages only affect speed, so a failure is ignored.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let active_line_count = AtomicUsize::new(GROWTH_LINE_COUNT.min(memory.len() / size_of::<CacheLine>()));
        Ok(TranspositionTable {
            memory,
            active_line_count,
            entry_count: AtomicUsize::new(0),
            growth_lock: Mutex::new(()),
        })
    }

    /// Removes all entries in constant time.
    pub fn clear(&mut self) {
        let initial_lines = &self.as_lines()[..GROWTH_LINE_COUNT.min(self.as_lines().len())];
        initial_lines.iter().flat_map(|line| &line.0).for_each(|word| word.store(0, Relaxed));
        self.active_line_count.store(initial_lines.len(), Relaxed);
        self.entry_count.store(0, Relaxed);
    }

    #[inline(always)]
    fn as_lines(&self) -> &[CacheLine] {
        // SAFETY: the mapping is page-aligned, zero-initialized and owned by `self`. It is accessed only through these
        // atomics, for which every bit pattern is valid.
        unsafe {
            std::slice::from_raw_parts(self.memory.as_mut_ptr().cast(), self.memory.len() / size_of::<CacheLine>())
        }
    }

    /// Returns the index of the first cache line of the bucket that the low bits of `hash` select.
    #[inline(always)]
    fn find_bucket_start(&self, hash: u64, lines_per_bucket: usize) -> usize {
        let bucket_count = self.active_line_count.load(Acquire) / lines_per_bucket;
        let mask = usize::MAX >> (bucket_count - 1).leading_zeros();
        let index = hash as usize & mask;
        lines_per_bucket * std::hint::select_unpredictable(index < bucket_count, index, index & mask >> 1)
    }

    /// Records `SAMPLING_INTERVAL` insertions, and grows the table if the load exceeds `layout.max_load`.
    #[cold]
    fn count_new_entries(&self, layout: BucketLayout) {
        let entry_count = self.entry_count.fetch_add(SAMPLING_INTERVAL as usize, Relaxed);
        let Ok(_growth_guard) = self.growth_lock.try_lock() else { return };
        let lines = self.as_lines();
        let active_line_count = self.active_line_count.load(Relaxed);
        let lines_per_bucket = layout.lines_per_bucket;
        if entry_count > layout.max_load * active_line_count / lines_per_bucket {
            let new_line_count = lines.len().min(active_line_count + GROWTH_LINE_COUNT);
            let get_bucket = |index: usize| &lines[index * lines_per_bucket..][..lines_per_bucket];
            for index in active_line_count / lines_per_bucket..new_line_count / lines_per_bucket {
                let bit_index = index.ilog2();
                (layout.split_bucket)(get_bucket(index - (1 << bit_index)), get_bucket(index), bit_index);
            }
            self.active_line_count.store(new_line_count, Release);
        }
    }
}

/// Hashes `word` by a folded multiply, so that every input bit affects every output bit.
#[inline(always)]
pub(crate) fn mix_bits(word: u64) -> u64 {
    let product = u128::from(word) * u128::from(HASH_MULTIPLIER);
    product as u64 ^ (product >> 64) as u64
}
