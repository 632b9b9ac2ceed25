//! A 32 x 32 bitboard, stored as two vertically stacked halves of 16 rows.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::wide::{Bitboard32x16, VectorBitboard};
use super::{Bitboard, StoredBitboard};
use crate::engine::primitives::cpu::iter_set_bits;
use crate::engine::primitives::simd::U16x16;
use crate::engine::primitives::simd::portable::PortableU16x16;
use crate::engine::primitives::table::mix_bits;

pub type Bitboard32x32 = StackedBitboard<PortableU16x16>;

const HALF_ROW_COUNT: u32 = 16;

/// A bitboard with rows 0 to 15 in `lower` and rows 16 to 31 in `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackedBitboard<V> {
    pub(in crate::engine::four) lower: VectorBitboard<V, 2>,
    pub(in crate::engine::four) upper: VectorBitboard<V, 2>,
}

macro_rules! impl_bitwise_operator {
    ($name:ident, $method:ident) => {
        impl<V: U16x16> $name for StackedBitboard<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                StackedBitboard { lower: self.lower.$method(other.lower), upper: self.upper.$method(other.upper) }
            }
        }
    };
}

impl_bitwise_operator!(BitAnd, bitand);
impl_bitwise_operator!(BitOr, bitor);
impl_bitwise_operator!(BitXor, bitxor);

impl<V: U16x16> Not for StackedBitboard<V> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        StackedBitboard { lower: !self.lower, upper: !self.upper }
    }
}

impl<V: U16x16> StackedBitboard<V> {
    #[inline(always)]
    fn from_lower(lower: VectorBitboard<V, 2>) -> Self {
        Self { lower, upper: VectorBitboard::from_repeated_column(0) }
    }

    /// Creates a bitboard with every cell set in the columns of `column_mask`.
    #[inline(always)]
    fn from_column_mask(column_mask: u32) -> Self {
        let half = VectorBitboard::from_column_mask(column_mask);
        Self { lower: half, upper: half }
    }

    /// Shifts the columns of `column_mask` up by one row, and sets the bottom cell of those in `cell_mask`.
    #[inline(always)]
    fn insert_row(self, column_mask: u32, cell_mask: u32) -> Self {
        let selected = Self::from_column_mask(column_mask);
        let inserted = Self::from_column_mask(cell_mask) & Self::from_repeated_column(1);
        (self & !selected) | (self.shift_cells(0, 1) & selected) | inserted
    }
}

impl<V: U16x16> Bitboard for StackedBitboard<V> {
    const IS_SCALAR: bool = false;

    #[inline(always)]
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R {
        V::call_outlined(function)
    }

    #[inline(always)]
    fn from_repeated_column(column: u32) -> Self {
        let lower = Bitboard::from_repeated_column(column);
        Self { lower, upper: Bitboard::from_repeated_column(column >> HALF_ROW_COUNT) }
    }

    #[inline(always)]
    fn shift_cells(self, column_offset: i32, row_offset: i32) -> Self {
        let (lower, upper) = (self.lower.shift_cells(column_offset, 0), self.upper.shift_cells(column_offset, 0));
        let mut shifted = Self { lower: lower.shift_cells(0, row_offset), upper: upper.shift_cells(0, row_offset) };
        if row_offset > 0 {
            shifted.upper = shifted.upper | lower.shift_cells(0, row_offset - HALF_ROW_COUNT as i32);
        } else if row_offset < 0 {
            shifted.lower = shifted.lower | upper.shift_cells(0, row_offset + HALF_ROW_COUNT as i32);
        }
        shifted
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        (self.lower | self.upper).is_empty()
    }

    #[inline(always)]
    fn count_cells(self) -> u32 {
        self.lower.count_cells() + self.upper.count_cells()
    }

    #[inline(always)]
    fn get_column(self, index: usize) -> u32 {
        self.lower.get_column(index) | self.upper.get_column(index) << HALF_ROW_COUNT
    }

    #[inline(always)]
    fn find_occupied_columns(self) -> u32 {
        (self.lower | self.upper).find_occupied_columns()
    }

    #[inline(always)]
    fn mark_occupied_columns(self) -> Self {
        Self::from_lower((self.lower | self.upper).mark_occupied_columns())
    }

    #[inline(always)]
    fn add_columns(self, other: Self) -> Self {
        Self::from_lower(self.lower.add_columns(other.lower))
    }

    #[inline(always)]
    fn flip_checkers(own: Self, occupied: Self) -> Self {
        let mut flipped = Self::from_lower(VectorBitboard::flip_checkers(own.lower, occupied.lower));
        for row in HALF_ROW_COUNT..2 * HALF_ROW_COUNT {
            let column_mask = occupied.get_row(row);
            if column_mask == 0 {
                break;
            }
            flipped = flipped.insert_row(column_mask, own.get_row(row));
        }
        flipped
    }

    #[inline(always)]
    fn rotate_checkers(own: Self, occupied: Self) -> (Self, Self) {
        let column_mask = occupied.lower.find_occupied_columns();
        if occupied.upper.is_empty() && column_mask.count_ones() <= HALF_ROW_COUNT {
            let (rotated_own, rotated_occupied) = VectorBitboard::rotate_checkers(own.lower, occupied.lower);
            return (Self::from_lower(rotated_own), Self::from_lower(rotated_occupied));
        }
        let (mut rotated_own, mut rotated_occupied) = (Self::from_repeated_column(0), Self::from_repeated_column(0));
        for index in iter_set_bits(column_mask.into()) {
            let column = occupied.get_column(index);
            rotated_own = rotated_own.insert_row(column, own.get_column(index));
            rotated_occupied = rotated_occupied.insert_row(column, column);
        }
        (rotated_own, rotated_occupied)
    }
}

impl StoredBitboard for Bitboard32x32 {
    const COLUMN_COUNT: u32 = Bitboard32x16::COLUMN_COUNT;
    const ROW_COUNT: u32 = 2 * HALF_ROW_COUNT;
    const NODE_COST: u64 = 2 * Bitboard32x16::NODE_COST;

    type Loaded<V: U16x16> = StackedBitboard<V>;

    #[inline(always)]
    fn load_vectors<V: U16x16>(self) -> Self::Loaded<V> {
        StackedBitboard { lower: self.lower.load_vectors::<V>(), upper: self.upper.load_vectors::<V>() }
    }

    #[inline(always)]
    fn store_vectors<V: U16x16>(loaded: Self::Loaded<V>) -> Self {
        let StackedBitboard { lower, upper } = loaded;
        Self { lower: Bitboard32x16::store_vectors::<V>(lower), upper: Bitboard32x16::store_vectors::<V>(upper) }
    }

    #[inline]
    fn from_column(index: usize, cells: u32) -> Self {
        let lower = VectorBitboard::from_column(index, cells);
        Self { lower, upper: VectorBitboard::from_column(index, cells >> HALF_ROW_COUNT) }
    }

    #[inline]
    fn hash_cells(self) -> u64 {
        self.lower.hash_cells() ^ mix_bits(self.upper.hash_cells())
    }
}
