//! The two bitboards of a packed position, and move application on them.

use super::bitboard::{Bitboard, StoredBitboard, outline};
use super::lines::find_complete_lines;
use crate::board::Board;
use crate::engine::primitives::simd::U16x16;
use crate::game::Side;

/// The checkers of the side to move (`own`) and of both sides (`occupied`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitboardPair<B> {
    pub(in crate::engine) own: B,
    pub(in crate::engine) occupied: B,
}

impl<B: Bitboard> BitboardPair<B> {
    #[inline(always)]
    pub(super) fn opponent(self) -> B {
        self.own ^ self.occupied
    }

    /// Returns the same board from the opponent's perspective.
    #[inline(always)]
    pub(super) fn swap_sides(self) -> Self {
        BitboardPair { own: self.opponent(), occupied: self.occupied }
    }

    #[inline(always)]
    pub(super) fn map<V>(self, convert: impl Fn(B) -> V) -> BitboardPair<V> {
        BitboardPair { own: convert(self.own), occupied: convert(self.occupied) }
    }

    #[inline(always)]
    pub(super) fn apply_flip(self) -> Self {
        outline!(B, BitboardPair { own: B::flip_checkers(self.own, self.occupied), occupied: self.occupied })
    }

    #[inline(always)]
    pub(super) fn apply_rot(self) -> Self {
        outline!(B, {
            let (own, occupied) = B::rotate_checkers(self.own, self.occupied);
            BitboardPair { own, occupied }
        })
    }

    /// Returns `own` with a sentinel bit above the top checker of each column that does not fill the bitboard.
    #[inline(always)]
    pub(super) fn encode_with_sentinels(self) -> B {
        self.own | self.occupied.find_landing_cells()
    }

    /// Returns whether either side has four in a line.
    #[inline(always)]
    pub(super) fn has_line(self) -> bool {
        !(find_complete_lines(self.own) | find_complete_lines(self.opponent())).is_empty()
    }
}

impl<B: StoredBitboard> BitboardPair<B> {
    /// Packs `board` from the perspective of `side`. `map_column` maps a board column to a bitboard column.
    /// Returns `None` if an occupied column is unmapped or does not fit.
    pub(in crate::engine) fn from_board(
        board: &Board,
        side: Side,
        map_column: impl Fn(u32) -> Option<usize>,
    ) -> Option<Self> {
        let (mut own, mut occupied) = (B::from_repeated_column(0), B::from_repeated_column(0));
        for (column, stack) in board.iter_stacks() {
            let index = map_column(column)
                .filter(|&index| index < B::COLUMN_COUNT as usize && stack.height() <= B::ROW_COUNT)?;
            let side_masks = stack.extract_row_masks(0);
            own = own | B::from_column(index, side_masks[side.index()] as u32);
            occupied = occupied | B::from_column(index, (side_masks[0] | side_masks[1]) as u32);
        }
        Some(BitboardPair { own, occupied })
    }

    /// Returns the board after a drop in `column`, from the opponent's perspective.
    #[inline(always)]
    pub(super) fn apply_drop(self, column: usize) -> Self {
        let landing = B::from_column(column, self.occupied.get_column(column) + 1);
        BitboardPair { own: self.opponent(), occupied: self.occupied | landing }
    }

    #[inline(always)]
    pub(super) fn load_vectors<V: U16x16>(self) -> BitboardPair<B::Loaded<V>> {
        BitboardPair { own: self.own.load_vectors::<V>(), occupied: self.occupied.load_vectors::<V>() }
    }

    #[inline(always)]
    pub(super) fn store_vectors<V: U16x16>(loaded: BitboardPair<B::Loaded<V>>) -> Self {
        BitboardPair { own: B::store_vectors::<V>(loaded.own), occupied: B::store_vectors::<V>(loaded.occupied) }
    }
}
