//! Bitboards of the classic 7x6 board. Cell `(column, row)` is bit `8 * column + row`.
//!
//! ```text
//!  .  .  .  .  .  .  .     bits 6 and 7 of each byte are not cells
//!  5 13 21 29 37 45 53
//!  :  :  :  :  :  :  :
//!  0  8 16 24 32 40 48
//! ```

use crate::engine::four::bitboard::small::{BOTTOM_ROW, create_rectangle_mask};
use crate::engine::four::lines::{FALLING_DIAGONAL, HORIZONTAL, LineDirection, RISING_DIAGONAL, VERTICAL};

pub const COLUMN_COUNT: usize = 7;
pub const ROW_COUNT: usize = 6;

pub const BOARD_MASK: u64 = create_rectangle_mask(COLUMN_COUNT as u32, ROW_COUNT as u32);

pub const BOTTOM_MASK: u64 = BOARD_MASK & BOTTOM_ROW;

/// Rows 1, 3 and 5, and rows 2, 4 and 6, numbered from 1 at the bottom.
pub const ODD_ROWS: u64 = BOTTOM_MASK * 0b01_0101;
pub const EVEN_ROWS: u64 = BOTTOM_MASK * 0b10_1010;

/// One value per column, padded to fill a vector register. Branch-free loops over it are auto-vectorized.
pub type Lanes<T> = [T; LANE_COUNT];
pub const LANE_COUNT: usize = 8;

/// Returns the cells of the column at `column_index`. The padding lane has none.
#[inline(always)]
pub const fn get_column_mask(column_index: usize) -> u64 {
    BOARD_MASK & 0xff << (8 * column_index)
}

/// Splits `cells` into one lane per column.
#[inline(always)]
pub fn split_by_column(cells: u64) -> Lanes<u64> {
    std::array::from_fn(|lane| cells & get_column_mask(lane))
}

/// Returns the union of `find_cells` over all directions. A loop here would be vectorized instead of the caller's loop.
#[inline(always)]
pub fn union_over_directions(find_cells: impl Fn(LineDirection) -> u64) -> u64 {
    find_cells(VERTICAL) | find_cells(FALLING_DIAGONAL) | find_cells(HORIZONTAL) | find_cells(RISING_DIAGONAL)
}

/// Returns the lowest cell of each column that is not in `occupied`.
#[inline(always)]
pub fn find_playable_cells(occupied: u64) -> u64 {
    (occupied + BOTTOM_MASK) & BOARD_MASK
}

#[inline(always)]
pub fn mirror_columns(cells: u64) -> u64 {
    cells.swap_bytes() >> 8
}
