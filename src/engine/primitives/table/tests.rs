//! Tests both bucket formats under growth, clearing and concurrent access.

use super::long_key::LongKey;
use super::*;

fn compute_payload(index: u64) -> u64 {
    index % 65_535 + 1
}

fn create_short_key(index: u64) -> u64 {
    index * 0x1_0001_0001
}

/// Creates a key such that keys with nearby indices differ in only one word, or only in the extra bits.
fn create_4_word_key(index: u64) -> LongKey<4> {
    LongKey::new([index >> 1 & 1, index >> 2 & 3, index >> 4 & 3, index >> 6], (index as u32 & 1) << 16)
}

/// Creates a key whose bucket occupies seven cache lines, which does not divide the table size.
fn create_17_word_key(index: u64) -> LongKey<17> {
    LongKey::new(std::array::from_fn(|word_index| index >> (2 * word_index) & 3), 0)
}

/// Stores and probes `key_count` keys from four threads, and returns the number of keys that are missing afterward.
fn count_lost_concurrent_stores<K: ExactKey>(table: &ExactTable, key_count: u64, create_key: fn(u64) -> K) -> usize {
    std::thread::scope(|scope| {
        for thread_index in 0..4 {
            scope.spawn(move || {
                for index in (thread_index..key_count).step_by(4) {
                    create_key(index).store_entry(table, compute_payload(index));
                    for other_index in [index / 2, index ^ 1, index ^ 2] {
                        assert!(
                            [0, compute_payload(other_index)].contains(&create_key(other_index).probe_entry(table))
                        );
                    }
                    assert_eq!(create_key(key_count + index).probe_entry(table), 0);
                }
            });
        }
    });
    (0..key_count).filter(|&index| create_key(index).probe_entry(table) != compute_payload(index)).count()
}

#[test]
fn concurrent_growth_retains_most_entries_without_false_hits() {
    let mut table = ExactTable::new(64 << 20).unwrap();
    assert!(count_lost_concurrent_stores(&table, 400_000, create_short_key) < 100_000);
    assert!((3 * GROWTH_LINE_COUNT..8 * GROWTH_LINE_COUNT).contains(&table.active_line_count.load(Relaxed)));
    table.clear();
    assert!(count_lost_concurrent_stores(&table, 100_000, create_4_word_key) < 40_000);
    assert!((3 * GROWTH_LINE_COUNT..9 * GROWTH_LINE_COUNT).contains(&table.active_line_count.load(Relaxed)));
}

#[test]
fn concurrent_overwrites_never_produce_torn_reads() {
    let create_min_table = || ExactTable::new(0).unwrap();
    assert!(count_lost_concurrent_stores(&create_min_table(), 100_000, create_short_key) > 95_000);
    assert!(count_lost_concurrent_stores(&create_min_table(), 100_000, create_4_word_key) > 99_000);
    assert!(count_lost_concurrent_stores(&create_min_table(), 100_000, create_17_word_key) > 99_000);
}

#[test]
fn growth_after_clear_does_not_restore_old_entries() {
    fn assert_cleared<K: ExactKey>(key_count: u64, create_key: fn(u64) -> K) {
        let mut table = ExactTable::new(8 << 20).unwrap();
        (0..key_count).for_each(|index| create_key(index).store_entry(&table, 1));
        table.clear();
        (key_count..2 * key_count).for_each(|index| create_key(index).store_entry(&table, 2));
        assert!((0..key_count).all(|index| create_key(index).probe_entry(&table) == 0));
    }
    assert_cleared(300_000, create_short_key);
    assert_cleared(60_000, create_4_word_key);
    assert_cleared(20_000, create_17_word_key);
}
