//! Wrapping index arithmetic.

/// Returns `index + delta` modulo `count`. `delta` must be at least `-count`.
pub fn cycle_index(index: usize, delta: isize, count: usize) -> usize {
    (index + count).saturating_add_signed(delta) % count.max(1)
}
