//! Safe move generation. A move is *safe* if the opponent has no immediately winning drop, flip or rot after it.
//!
//! No drop is applied. A drop changes one column of the flipped board and one of the rotated board, so the threats on
//! those two boards determine, for all drops in parallel, which ones would complete a line there.

use super::bitboard::{Bitboard, StoredBitboard};
use super::bitboard_pair::BitboardPair;
use super::lines::{VERTICAL, expand_lines, find_nonvertical_threats, find_threats, find_vertical_threats};
use crate::board::Move;
use crate::engine::primitives::cpu::{Kernel, iter_set_bits};
use crate::engine::primitives::simd::U16x16;

/// The move indices of a rot and a flip. The move index of a drop is its column.
pub(super) const ROT_INDEX: usize = 32;
pub(super) const FLIP_INDEX: usize = 33;

pub(super) fn decode_move_index(move_index: usize) -> Move {
    match move_index {
        ROT_INDEX => Move::Rot,
        FLIP_INDEX => Move::Flip,
        column => Move::Drop(column as u32),
    }
}

/// The safe moves of a position that has no win in one.
#[derive(Clone, Copy)]
pub(super) struct SafeMoves<B> {
    /// Bits 0 to 31 are the drops by column, bit 32 is the rot, and bit 33 is the flip.
    pub mask: u64,
    pub flipped: BitboardPair<B>,
    pub rotated: BitboardPair<B>,
}

impl<B: StoredBitboard> SafeMoves<B> {
    /// Returns the column mask of the safe drops.
    #[inline(always)]
    pub fn drop_mask(&self) -> u32 {
        self.mask as u32
    }

    #[inline(always)]
    pub fn without_flip(self) -> Self {
        SafeMoves { mask: self.mask & !(1 << FLIP_INDEX), ..self }
    }

    #[inline(always)]
    pub fn map<V>(&self, convert: impl Fn(B) -> V) -> SafeMoves<V> {
        SafeMoves { mask: self.mask, flipped: self.flipped.map(&convert), rotated: self.rotated.map(&convert) }
    }

    /// Returns `board` after the move `move_index`, from the opponent's perspective.
    #[inline(always)]
    pub fn apply_move(&self, board: &BitboardPair<B>, move_index: usize) -> BitboardPair<B> {
        match move_index {
            ROT_INDEX => self.rotated.swap_sides(),
            FLIP_INDEX => self.flipped.swap_sides(),
            column => board.apply_drop(column),
        }
    }
}

/// Selects which safe moves to generate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MoveFilter {
    All,
    /// Treats the flip as unsafe.
    ExcludeFlip,
    /// May stop at the first safe move. The result is valid only for testing whether `mask` is 0.
    Any,
}

pub(super) struct SafeMoveKernel<'a, B> {
    pub board: &'a BitboardPair<B>,
    pub cells: &'a B,
    pub filter: MoveFilter,
}

impl<B: StoredBitboard> Kernel for SafeMoveKernel<'_, B> {
    type Output = SafeMoves<B>;

    #[inline(always)]
    fn run<V: U16x16>(self) -> SafeMoves<B> {
        let (board, cells) = (self.board.load_vectors::<V>(), self.cells.load_vectors::<V>());
        let flipped = board.apply_flip();
        let flipped_threats = NonverticalThreats::new(flipped);
        // A second flip restores the board, which has no line.
        let is_flip_safe = self.filter != MoveFilter::ExcludeFlip
            && !flipped_threats.can_opponent_win_by_drop(cells)
            && !flipped.apply_rot().has_line();
        if is_flip_safe && self.filter == MoveFilter::Any {
            return SafeMoves { mask: 1 << FLIP_INDEX, flipped: *self.board, rotated: *self.board };
        }

        let rotated = board.apply_rot();
        let rotated_threats = NonverticalThreats::new(rotated);
        let is_rot_safe = !rotated_threats.can_opponent_win_by_drop(cells)
            && !rotated.apply_flip().has_line()
            && !rotated.apply_rot().has_line();

        let legal_mask = (board.occupied.find_landing_cells() & cells).find_occupied_columns();
        // A drop that fills the board ends the game, so no flip or rot can follow it.
        let is_last_drop = legal_mask.is_power_of_two()
            && (cells & !(board.occupied | board.occupied.find_landing_cells())).is_empty();
        let mut drop_mask = legal_mask;
        if !is_last_drop {
            drop_mask &= !(find_drops_losing_to_drop(board, cells) | flipped_threats.find_drops_losing_to_flip());
            drop_mask &= !rotated_threats.find_drops_losing_to_rot(board, drop_mask);
        }
        SafeMoves {
            mask: u64::from(drop_mask) | u64::from(is_rot_safe) << ROT_INDEX | u64::from(is_flip_safe) << FLIP_INDEX,
            flipped: BitboardPair::store_vectors::<V>(flipped),
            rotated: BitboardPair::store_vectors::<V>(rotated),
        }
    }
}

#[inline(always)]
fn find_drops_losing_to_drop<B: Bitboard>(board: BitboardPair<B>, cells: B) -> u32 {
    let opponent_threats = find_threats(board.opponent()) & cells;
    let landing = board.occupied.find_landing_cells() & cells;
    let block_mask = (opponent_threats & landing).find_occupied_columns();
    let nonblocking_mask = match block_mask {
        0 => 0,
        _ if block_mask.is_power_of_two() => !block_mask,
        _ => u32::MAX,
    };
    nonblocking_mask | (opponent_threats & VERTICAL.shift(landing, 1)).find_occupied_columns()
}

/// The nonvertical threats of both sides on the flipped or the rotated board.
#[derive(Clone, Copy)]
struct NonverticalThreats<B> {
    board: BitboardPair<B>,
    own: B,
    opponent: B,
}

impl<B: Bitboard> NonverticalThreats<B> {
    #[inline(always)]
    fn new(board: BitboardPair<B>) -> Self {
        let own = find_nonvertical_threats(board.own);
        NonverticalThreats { board, own, opponent: find_nonvertical_threats(board.opponent()) }
    }

    #[inline(always)]
    fn can_opponent_win_by_drop(self, cells: B) -> bool {
        let threats = self.opponent | find_vertical_threats(self.board.opponent());
        !(threats & self.board.occupied.find_landing_cells() & cells).is_empty()
    }

    /// Returns the threats that the checker below would fill if its column were shifted up by one row.
    #[inline(always)]
    fn find_threats_filled_by_shift(self) -> B {
        self.own & VERTICAL.shift(self.board.own, 1) | self.opponent & VERTICAL.shift(self.board.opponent(), 1)
    }

    /// On the flipped board, a dropped checker is inserted at the bottom of its column and shifts the rest up.
    #[inline(always)]
    fn find_drops_losing_to_flip(self) -> u32 {
        (self.own & B::from_repeated_column(1) | self.find_threats_filled_by_shift()).find_occupied_columns()
    }

    /// On the rotated board, a dropped checker's row is a column. The checker is inserted above those that were to
    /// its right on the `original` board, and shifts up those that were to its left.
    #[inline(always)]
    fn find_drops_losing_to_rot(self, original: BitboardPair<B>, drop_mask: u32) -> u32 {
        let BitboardPair { own, occupied } = self.board;
        let vertical_lines = expand_lines(own & VERTICAL.shift(own, -1) & VERTICAL.shift(own, -2), VERTICAL);
        let direct_threats = self.own & (occupied | self.board.occupied.find_landing_cells()) | vertical_lines;
        let shift_threats = self.find_threats_filled_by_shift();
        if (direct_threats | shift_threats).is_empty() {
            return 0;
        }
        let mut losing_mask = 0;
        for column in iter_set_bits(drop_mask.into()) {
            let row = original.occupied.get_column(column).trailing_ones();
            let rotated_row = original.occupied.count_row_cells_from(row, column);
            let line_bits = direct_threats.get_column(row as usize) >> rotated_row & 1
                | shift_threats.get_column(row as usize) >> rotated_row >> 1;
            losing_mask |= u32::from(line_bits != 0) << column;
        }
        losing_mask
    }
}
