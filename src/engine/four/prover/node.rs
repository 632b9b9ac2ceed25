//! A node of the proof search.

use crate::engine::four::bitboard_pair::BitboardPair;
use crate::engine::four::safe_moves::SafeMoves;

/// A position to search for a win by the attacker within `plies`.
pub(super) struct ProofNode<'a, B> {
    pub board: &'a BitboardPair<B>,
    pub safe_moves: &'a SafeMoves<B>,
    pub empty_count: u32,
    pub plies: u16,
}

impl<B> ProofNode<'_, B> {
    #[inline(always)]
    pub fn is_attacker_turn(&self) -> bool {
        self.plies % 2 == 1
    }

    /// Returns the approximate number of drops remaining in the search.
    #[inline(always)]
    pub fn estimate_depth(&self) -> u32 {
        self.empty_count.min(self.plies.into())
    }
}
