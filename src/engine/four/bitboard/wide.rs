//! A bitboard of 16 rows in SIMD vectors: column `c` is the 16-bit lane `c % 16` of vector `c / 16`.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::{Bitboard, StoredBitboard};
use crate::engine::primitives::cpu::iter_set_bits;
use crate::engine::primitives::simd::U16x16;
use crate::engine::primitives::simd::portable::PortableU16x16;
use crate::engine::primitives::table::mix_bits;

pub type Bitboard16x16 = VectorBitboard<PortableU16x16, 1>;
pub type Bitboard32x16 = VectorBitboard<PortableU16x16, 2>;

/// A bitboard of `N` vectors of 16 columns each, from left to right. `N` is 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorBitboard<V, const N: usize>([V; N]);

/// Builds a [`VectorBitboard`] by evaluating `$vector` for each vector `$index`. A closure would not always be inlined,
/// and a loop would be slow to compile.
macro_rules! map_vectors {
    ($index:ident => $vector:expr) => {{
        const { assert!(N <= 2) };
        let $index = 0usize;
        let mut vectors = [$vector; N];
        if N > 1 {
            let $index = N - 1;
            vectors[$index] = $vector;
        }
        VectorBitboard(vectors)
    }};
}

macro_rules! impl_bitwise_operator {
    ($name:ident, $method:ident) => {
        impl<V: U16x16, const N: usize> $name for VectorBitboard<V, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                map_vectors!(index => self.0[index].$method(other.0[index]))
            }
        }
    };
}

impl_bitwise_operator!(BitAnd, bitand);
impl_bitwise_operator!(BitOr, bitor);
impl_bitwise_operator!(BitXor, bitxor);

impl<V: U16x16, const N: usize> Not for VectorBitboard<V, N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        map_vectors!(index => !self.0[index])
    }
}

impl<V: U16x16, const N: usize> VectorBitboard<V, N> {
    /// Creates a bitboard with every cell set in the columns of `column_mask`.
    #[inline(always)]
    pub(super) fn from_column_mask(column_mask: u32) -> Self {
        map_vectors!(index => V::from_lane_mask((column_mask >> (16 * index)) as u16))
    }

    /// Returns each vector as four `u64` words of four columns each, with the leftmost column in the lowest bits.
    #[inline(always)]
    pub(in crate::engine::four) fn to_words(self) -> [[u64; 4]; N] {
        map_vectors!(index => self.0[index].to_words()).0
    }
}

impl<V: U16x16, const N: usize> Bitboard for VectorBitboard<V, N> {
    const IS_SCALAR: bool = false;

    #[inline(always)]
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R {
        V::call_outlined(function)
    }

    #[inline(always)]
    fn from_repeated_column(column: u32) -> Self {
        VectorBitboard([V::splat(column as u16); N])
    }

    #[inline(always)]
    fn shift_cells(self, column_offset: i32, row_offset: i32) -> Self {
        let mut shifted = self;
        if column_offset != 0 {
            shifted = map_vectors!(index => {
                let adjacent = index.wrapping_add_signed(-column_offset.signum() as isize);
                self.0[index].shift_lanes(if adjacent < N { self.0[adjacent] } else { V::splat(0) }, column_offset)
            });
        }
        if row_offset == 0 { shifted } else { map_vectors!(index => shifted.0[index].shift_bits(row_offset)) }
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        (self.0[0] | self.0[N - 1]).is_zero()
    }

    #[inline(always)]
    fn count_cells(self) -> u32 {
        let VectorBitboard(counts): VectorBitboard<u32, N> = map_vectors!(index => {
            let [a, b, c, d] = self.0[index].to_words();
            a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
        });
        counts.iter().sum()
    }

    #[inline(always)]
    fn get_column(self, index: usize) -> u32 {
        self.0[index / 16 % N].get_lane(index).into()
    }

    #[inline(always)]
    fn find_occupied_columns(self) -> u32 {
        let left = u32::from(self.0[0].to_lane_mask());
        if N > 1 { left | u32::from(self.0[N - 1].to_lane_mask()) << 16 } else { left }
    }

    #[inline(always)]
    fn mark_occupied_columns(self) -> Self {
        map_vectors!(index => self.0[index].clamp_to_one())
    }

    #[inline(always)]
    fn add_columns(self, other: Self) -> Self {
        map_vectors!(index => self.0[index].add_lanes(other.0[index]))
    }

    #[inline(always)]
    fn flip_checkers(own: Self, occupied: Self) -> Self {
        map_vectors!(index => own.0[index].reverse_masked_bits(occupied.0[index]))
    }

    /// Truncates a row of more than 16 checkers, which only a window can have, to the lowest 16 of its new column.
    #[inline(always)]
    fn rotate_checkers(own: Self, occupied: Self) -> (Self, Self) {
        // From left to right, each column is inserted as the bottom row, which shifts up the checkers above it.
        let (empty, bottom_row) = (V::splat(0), V::splat(1));
        let (mut rotated_own, mut rotated_occupied) = (empty, empty);
        for index in iter_set_bits(occupied.find_occupied_columns().into()) {
            let selected = V::from_lane_mask(occupied.get_column(index) as u16);
            let inserted = V::from_lane_mask(own.get_column(index) as u16) & bottom_row;
            rotated_own = (rotated_own & !selected) | (rotated_own.shift_bits(1) & selected) | inserted;
            rotated_occupied = rotated_occupied | ((rotated_occupied.shift_bits(1) | bottom_row) & selected);
        }
        (
            map_vectors!(index => if index == 0 { rotated_own } else { empty }),
            map_vectors!(index => if index == 0 { rotated_occupied } else { empty }),
        )
    }
}

impl<const N: usize> StoredBitboard for VectorBitboard<PortableU16x16, N> {
    const COLUMN_COUNT: u32 = 16 * N as u32;
    const ROW_COUNT: u32 = 16;
    const NODE_COST: u64 = 3 * N as u64;

    type Loaded<V: U16x16> = VectorBitboard<V, N>;

    #[inline(always)]
    fn load_vectors<V: U16x16>(self) -> Self::Loaded<V> {
        map_vectors!(index => V::from_words(self.0[index].to_words()))
    }

    #[inline(always)]
    fn store_vectors<V: U16x16>(loaded: Self::Loaded<V>) -> Self {
        map_vectors!(index => PortableU16x16::from_words(loaded.0[index].to_words()))
    }

    #[inline]
    fn from_column(column: usize, cells: u32) -> Self {
        let column_bits = u64::from(cells as u16) << (16 * (column % 4));
        let word = |index: usize| if index == column / 4 { column_bits } else { 0 };
        map_vectors!(index => PortableU16x16::from_words([0, 1, 2, 3].map(|offset| word(4 * index + offset))))
    }

    #[inline]
    fn hash_cells(self) -> u64 {
        let words = self.0.into_iter().flat_map(U16x16::to_words);
        words.fold(0, |hash, word| mix_bits(hash ^ word))
    }
}
