//! Position keys, including a canonical key that merges strategically equivalent positions.

use super::bitboard::{BOARD_MASK, BOTTOM_MASK, mirror_columns, union_over_directions};
use crate::engine::four::lines::{expand_lines, find_line_starts};

/// Returns `own` with a sentinel bit above the top checker of each column. The 55-bit result identifies the position.
#[inline(always)]
pub(super) fn encode_with_sentinels(own: u64, occupied: u64) -> u64 {
    own | (occupied + BOTTOM_MASK)
}

/// Returns a key that is invariant under mirroring and under recoloring of irrelevant checkers.
///
/// The outcome depends only on the column heights and on the lines that each player can still complete. An `own`
/// checker is therefore encoded as the opponent's if that neither blocks an own line nor unblocks an opponent line.
#[inline(always)]
pub(super) fn compute_canonical_key(own: u64, occupied: u64) -> u64 {
    let reachable = own | BOARD_MASK & !occupied;
    let relevant =
        own & union_over_directions(|direction| expand_lines(find_line_starts(reachable, direction), direction));
    // A line without an empty cell can never be completed, regardless of its colors.
    let blocking = union_over_directions(|direction| {
        let starts = find_line_starts(BOARD_MASK & !relevant, direction) & !find_line_starts(occupied, direction);
        expand_lines(starts, direction)
    });
    let key = encode_with_sentinels(relevant | own & blocking, occupied);
    key.min(mirror_columns(key))
}
