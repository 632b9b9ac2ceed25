//! A bitboard of up to 7 x 7 cells in a `u64`, with one byte per column.
//!
//! ```text
//!  .  .  .  .  .  .  .     the top bit of each byte stays clear,
//!  6 14 22 30 38 46 54     so that no line wraps from one column into the next
//!  5 13 21 29 37 45 53
//!  :  :  :  :  :  :  :
//!  1  9 17 25 33 41 49
//!  0  8 16 24 32 40 48
//! ```
//!
//! With a sentinel bit above the top checker, one byte of the mover's checkers encodes a whole column. Flip and rot
//! use that byte as a lookup table index, which is as fast as bit-gather instructions and does not require them.

use super::{Bitboard, StoredBitboard};
use crate::engine::primitives::simd::U16x16;

/// The bottom cell of all eight bytes.
pub const BOTTOM_ROW: u64 = 0x0101_0101_0101_0101;

/// Returns the mask of all cells of a `width` x `height` board.
pub const fn create_rectangle_mask(width: u32, height: u32) -> u64 {
    (BOTTOM_ROW >> (64 - 8 * width)) * ((1 << height) - 1)
}

/// Lookup tables for flip and rot, indexed by a sentinel-encoded column.
struct TransformTables {
    /// The mover's checkers in reverse order.
    flipped: [u8; 256],
    /// The column transposed to a row: byte `r` is `0xff` if row `r` is occupied.
    occupied_as_row: [u64; 256],
    /// The column transposed to a row: byte `r` is 1 if row `r` holds the mover's checker.
    own_as_row: [u64; 256],
}

static TRANSFORM_TABLES: TransformTables = {
    let mut tables = TransformTables { flipped: [0; 256], occupied_as_row: [0; 256], own_as_row: [0; 256] };
    let mut encoded = 1usize;
    while encoded < 256 {
        let height = encoded.ilog2();
        let mut row = 0;
        while row < height {
            let own_bit = encoded >> row & 1;
            tables.flipped[encoded] |= (own_bit as u8) << (height - 1 - row);
            tables.occupied_as_row[encoded] |= 0xff << (8 * row);
            tables.own_as_row[encoded] |= (own_bit as u64) << (8 * row);
            row += 1;
        }
        encoded += 1;
    }
    tables
};

impl Bitboard for u64 {
    const IS_SCALAR: bool = true;

    #[inline(always)]
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R {
        function()
    }

    #[inline(always)]
    fn from_repeated_column(column: u32) -> u64 {
        BOTTOM_ROW * u64::from(column)
    }

    #[inline(always)]
    fn shift_cells(self, column_offset: i32, row_offset: i32) -> u64 {
        let bit_offset = 8 * column_offset + row_offset;
        if bit_offset >= 0 { self << bit_offset } else { self >> -bit_offset }
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self == 0
    }

    #[inline(always)]
    fn count_cells(self) -> u32 {
        self.count_ones()
    }

    #[inline(always)]
    fn get_column(self, index: usize) -> u32 {
        u32::from((self >> (8 * index)) as u8)
    }

    #[inline(always)]
    fn find_occupied_columns(self) -> u32 {
        // The multiplication gathers bit 0 of each byte into the top byte, in order.
        (self.mark_occupied_columns().wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    }

    #[inline(always)]
    fn mark_occupied_columns(self) -> u64 {
        const ALL_CELLS: u64 = BOTTOM_ROW * 0x7f;
        ((self & ALL_CELLS) + ALL_CELLS) >> 7 & BOTTOM_ROW
    }

    #[inline(always)]
    fn add_columns(self, other: u64) -> u64 {
        self + other
    }

    #[inline(always)]
    fn count_row_cells_from(self, row: u32, column: usize) -> u32 {
        // The multiplication sums all bytes into the top byte.
        ((self >> (8 * column as u32 + row) & BOTTOM_ROW).wrapping_mul(BOTTOM_ROW) >> 56) as u32
    }

    #[inline(always)]
    fn flip_checkers(own: u64, occupied: u64) -> u64 {
        let encoded = own | occupied.find_landing_cells();
        let mut flipped = 0;
        for index in 0..Self::COLUMN_COUNT as usize {
            flipped |= u64::from(TRANSFORM_TABLES.flipped[encoded.get_column(index) as usize]) << (8 * index);
        }
        flipped
    }

    #[inline(always)]
    fn rotate_checkers(own: u64, occupied: u64) -> (u64, u64) {
        // From left to right, each column is inserted as the bottom row, which shifts up the checkers and sentinels.
        let encoded = own | occupied.find_landing_cells();
        let mut rotated = BOTTOM_ROW;
        for index in 0..Self::COLUMN_COUNT as usize {
            let column = encoded.get_column(index) as usize;
            rotated += (rotated & TRANSFORM_TABLES.occupied_as_row[column]) + TRANSFORM_TABLES.own_as_row[column];
        }
        let mut occupied = rotated >> 1 & (BOTTOM_ROW * 0x7f);
        for row_offset in [1, 2, 4] {
            occupied |= occupied >> row_offset & (BOTTOM_ROW * (0xff >> row_offset));
        }
        (rotated & occupied, occupied)
    }
}

impl StoredBitboard for u64 {
    const COLUMN_COUNT: u32 = 7;
    const ROW_COUNT: u32 = 7;
    const NODE_COST: u64 = 1;

    type Loaded<V: U16x16> = u64;

    #[inline(always)]
    fn load_vectors<V: U16x16>(self) -> u64 {
        self
    }

    #[inline(always)]
    fn store_vectors<V: U16x16>(loaded: u64) -> u64 {
        loaded
    }

    #[inline(always)]
    fn from_column(index: usize, cells: u32) -> u64 {
        u64::from(cells) << (8 * index)
    }

    /// Returns the low seven bytes, so the hash has no collisions.
    #[inline(always)]
    fn hash_cells(self) -> u64 {
        self & u64::MAX >> 8
    }
}
