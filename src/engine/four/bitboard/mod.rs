//! Bitboards: sets of cells with one bit per cell. All packed-board logic is generic over [`Bitboard`].
//!
//! | Type | Columns | Rows | Use |
//! |---|---|---|---|
//! | `u64` | 7 | 7 | Sizes up to 7 |
//! | `Bitboard16x16` | 16 | 16 | Sizes 8 to 16, and a narrow window of a larger board |
//! | `Bitboard32x16` | 32 | 16 | A wide window of a larger board |
//! | `Bitboard32x32` | 32 | 32 | Proofs on sizes 17 to 32 |

pub mod small;
pub mod tall;
pub mod wide;

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::engine::primitives::simd::U16x16;

/// Evaluates `$body`, which operates on the type `$bitboard`. A release build inlines it. A debug build passes it to
/// [`Bitboard::call_outlined`], because inlining every copy for the vector types would dominate the build time.
macro_rules! outline {
    ($bitboard:ty, $body:expr) => {
        if cfg!(debug_assertions) {
            <$bitboard>::call_outlined(
                #[inline(always)]
                || $body,
            )
        } else {
            $body
        }
    };
}
pub(super) use outline;

/// A set of cells. In a column value, bit `r` is row `r`, counted from the bottom. In a column mask, bit `c` is
/// column `c`, counted from the left.
pub trait Bitboard:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Whether the type is a scalar integer, so that a loop over several values can be auto-vectorized.
    const IS_SCALAR: bool;

    /// Calls `function`: inline for a scalar type, and through [`U16x16::call_outlined`] for a vector type.
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R;

    /// Creates a bitboard in which every column has the value `column`.
    fn from_repeated_column(column: u32) -> Self;

    /// Shifts the cells right by `column_offset` (-3 to 3) and up by `row_offset`. Cells shifted off the board may wrap
    /// into another column, but a contiguous line never wraps.
    fn shift_cells(self, column_offset: i32, row_offset: i32) -> Self;

    /// Returns whether no cell is set.
    fn is_empty(self) -> bool;

    /// Returns the number of set cells.
    fn count_cells(self) -> u32;

    /// Returns the value of the column at `index`.
    fn get_column(self, index: usize) -> u32;

    /// Returns the column mask of the nonempty columns.
    fn find_occupied_columns(self) -> u32;

    /// Returns a bitboard with the value 1 in each nonempty column and 0 in the others.
    fn mark_occupied_columns(self) -> Self;

    /// Adds the column values of `other` to those of `self`. No sum may exceed 255.
    fn add_columns(self, other: Self) -> Self;

    /// Returns the column mask of the set cells in the row at `index`.
    #[inline(always)]
    fn get_row(self, index: u32) -> u32 {
        (self & Self::from_repeated_column(1 << index)).find_occupied_columns()
    }

    /// Returns the number of set cells in `row` whose column index is at least `column`.
    #[inline(always)]
    fn count_row_cells_from(self, row: u32, column: usize) -> u32 {
        (self.get_row(row) >> column).count_ones()
    }

    /// Returns the lowest empty cell of each column, given that `self` holds all checkers. It may be off the board.
    #[inline(always)]
    fn find_landing_cells(self) -> Self {
        (self.shift_cells(0, 1) | Self::from_repeated_column(1)) ^ self
    }

    /// Returns `own` after the checkers of each column of `occupied` are reversed.
    fn flip_checkers(own: Self, occupied: Self) -> Self;

    /// Returns `(own, occupied)` after a rot: row *r*, read right to left with its gaps closed, becomes column *r*.
    fn rotate_checkers(own: Self, occupied: Self) -> (Self, Self);
}

/// The in-memory form of a bitboard, which a kernel loads into the registers of its instruction set.
pub trait StoredBitboard: Bitboard + Debug + Eq + Send + Sync + 'static {
    /// The maximum board width.
    const COLUMN_COUNT: u32;
    /// The maximum board height.
    const ROW_COUNT: u32;
    /// The cost of one search node, relative to 1 for `u64`.
    const NODE_COST: u64;

    /// The in-register form for the vector type `V`.
    type Loaded<V: U16x16>: Bitboard;

    /// Converts `self` to its in-register form.
    fn load_vectors<V: U16x16>(self) -> Self::Loaded<V>;

    /// Converts `loaded` back to its in-memory form.
    fn store_vectors<V: U16x16>(loaded: Self::Loaded<V>) -> Self;

    /// Creates a bitboard with the value `cells` in the column at `index`, and no other cell set.
    fn from_column(index: usize, cells: u32) -> Self;

    /// Returns a 64-bit hash of the cells.
    fn hash_cells(self) -> u64;
}
