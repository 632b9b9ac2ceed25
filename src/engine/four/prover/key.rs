//! The bitboard types that the prover supports, and their collision-free transposition table keys.

use crate::engine::four::bitboard::StoredBitboard;
use crate::engine::four::bitboard::tall::Bitboard32x32;
use crate::engine::four::bitboard::wide::{Bitboard16x16, Bitboard32x16};
use crate::engine::four::bitboard_pair::BitboardPair;
use crate::engine::primitives::table::ExactKey;
use crate::engine::primitives::table::long_key::LongKey;

/// A bitboard that holds a whole board, so that a proof on it is valid for the game.
pub trait ProofBitboard: StoredBitboard {
    type Key: ExactKey;

    /// The bitboard for move ordering. Ordering cannot change a value, so it may omit rarely used rows.
    type Ordering: StoredBitboard;

    /// Returns the cells that move ordering uses.
    fn to_ordering_bitboard(self) -> Self::Ordering;

    /// Returns a key that uniquely identifies `board` and `is_attacker_turn`.
    fn compute_exact_key(board: &BitboardPair<Self>, is_attacker_turn: bool) -> Self::Key;
}

impl ProofBitboard for u64 {
    type Key = u64;
    type Ordering = u64;

    #[inline(always)]
    fn to_ordering_bitboard(self) -> u64 {
        self
    }

    #[inline(always)]
    fn compute_exact_key(board: &BitboardPair<u64>, is_attacker_turn: bool) -> u64 {
        board.encode_with_sentinels().hash_cells() << 1 | u64::from(is_attacker_turn)
    }
}

impl ProofBitboard for Bitboard16x16 {
    type Key = LongKey<4>;
    type Ordering = Bitboard16x16;

    #[inline(always)]
    fn to_ordering_bitboard(self) -> Bitboard16x16 {
        self
    }

    #[inline(always)]
    fn compute_exact_key(board: &BitboardPair<Bitboard16x16>, is_attacker_turn: bool) -> Self::Key {
        let [words] = board.encode_with_sentinels().to_words();
        LongKey::new(words, find_columns_without_sentinel(board) << 1 | u32::from(is_attacker_turn))
    }
}

impl ProofBitboard for Bitboard32x32 {
    type Key = LongKey<17>;
    type Ordering = Bitboard32x16;

    #[inline(always)]
    fn to_ordering_bitboard(self) -> Bitboard32x16 {
        self.lower
    }

    #[inline]
    fn compute_exact_key(board: &BitboardPair<Bitboard32x32>, is_attacker_turn: bool) -> Self::Key {
        let encoded = board.encode_with_sentinels();
        // Words 0 to 7 are the lower half, words 8 to 15 the upper half, and word 16 the columns without a sentinel.
        let mut words = [find_columns_without_sentinel(board).into(); 17];
        words[..8].copy_from_slice(encoded.lower.to_words().as_flattened());
        words[8..16].copy_from_slice(encoded.upper.to_words().as_flattened());
        LongKey::new(words, is_attacker_turn.into())
    }
}

/// Returns the column mask of the columns that fill the bitboard, and therefore have no sentinel bit.
#[inline(always)]
fn find_columns_without_sentinel<B: StoredBitboard>(board: &BitboardPair<B>) -> u32 {
    let top_row = board.occupied & B::from_repeated_column(1 << (B::ROW_COUNT - 1));
    if top_row.is_empty() { 0 } else { top_row.find_occupied_columns() }
}
