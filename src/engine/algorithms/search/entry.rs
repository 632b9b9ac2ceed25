//! The entries of the alpha-beta search's transposition table.

use crate::engine::primitives::table::TranspositionTable;
use crate::engine::primitives::value::MAX_ESTIMATE;

/// The transposition table of the search. It stores truncated fingerprints, so a probe may return a false hit.
pub type SearchTable = TranspositionTable<34>;

/// Whether a stored score is a lower bound on the search result, an upper bound or exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BoundKind {
    Lower = 1,
    Upper = 2,
    Exact = 3,
}

/// A search result, packed into a 34-bit payload. A bound field of 0 denotes a table miss.
///
/// ```text
/// | depth: 8 | bound: 2 | move code: 8 | score: 16 |
/// ```
#[derive(Clone, Copy, Debug)]
pub(super) struct SearchEntry {
    pub depth: i32,
    pub bound: BoundKind,
    pub move_code: u8,
    pub score: i32,
}

impl SearchEntry {
    /// Returns the entry for `key`, with a decisive score rebased to a root that is `ply` plies above the position.
    pub fn probe_table(table: &SearchTable, key: u64, ply: i32) -> Option<SearchEntry> {
        let payload = table.probe_entry(key);
        let bound_kinds = [None, Some(BoundKind::Lower), Some(BoundKind::Upper), Some(BoundKind::Exact)];
        let bound = bound_kinds[(payload >> 24 & 3) as usize]?;
        let score = adjust_win_distance(i32::from(payload as i16), -ply);
        Some(SearchEntry { depth: (payload >> 26) as i32, bound, move_code: (payload >> 16) as u8, score })
    }

    pub fn store_in_table(self, table: &SearchTable, key: u64, ply: i32) {
        let header = (self.depth.clamp(0, 255) as u64) << 10 | (self.bound as u64) << 8 | u64::from(self.move_code);
        table.store_entry(key, header << 16 | u64::from(adjust_win_distance(self.score, ply) as u16));
    }

    /// Returns whether this entry can replace a search to `depth` with the window `(alpha, beta)`.
    pub fn can_cut_off(self, depth: i32, alpha: i32, beta: i32) -> bool {
        let is_bound_sufficient = match self.bound {
            BoundKind::Lower => self.score >= beta,
            BoundKind::Upper => self.score <= alpha,
            BoundKind::Exact => true,
        };
        is_bound_sufficient && self.depth >= depth
    }
}

/// Shortens a decisive `score`'s distance by `plies`. Search scores are root-relative; stored ones are node-relative.
fn adjust_win_distance(score: i32, plies: i32) -> i32 {
    if score.abs() > MAX_ESTIMATE { score + score.signum() * plies } else { score }
}
