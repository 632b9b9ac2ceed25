//! Bit-parallel detection of lines of four and of the cells that would complete them.

use super::bitboard::{Bitboard, outline};

/// The offset from one cell of a line to the next.
#[derive(Clone, Copy)]
pub struct LineDirection {
    column_step: i32,
    row_step: i32,
}

pub const VERTICAL: LineDirection = LineDirection { column_step: 0, row_step: 1 };
pub const FALLING_DIAGONAL: LineDirection = LineDirection { column_step: 1, row_step: -1 };
pub const HORIZONTAL: LineDirection = LineDirection { column_step: 1, row_step: 0 };
pub const RISING_DIAGONAL: LineDirection = LineDirection { column_step: 1, row_step: 1 };

impl LineDirection {
    /// Shifts `cells` by `steps` offsets in this direction. A negative count shifts backward. At most 3 columns.
    #[inline(always)]
    pub fn shift<B: Bitboard>(self, cells: B, steps: i32) -> B {
        cells.shift_cells(self.column_step * steps, self.row_step * steps)
    }
}

/// Returns the first cell of each line of four in `cells` along `direction`.
#[inline(always)]
pub fn find_line_starts<B: Bitboard>(cells: B, direction: LineDirection) -> B {
    let pairs = cells & direction.shift(cells, -1);
    pairs & direction.shift(pairs, -2)
}

/// Returns all four cells of each line along `direction` whose first cell is in `starts`.
#[inline(always)]
pub fn expand_lines<B: Bitboard>(starts: B, direction: LineDirection) -> B {
    let pairs = starts | direction.shift(starts, 1);
    pairs | direction.shift(pairs, 2)
}

/// Returns the first cell of each line of four `open` cells along `direction` that contains two or more `checkers`.
#[inline(always)]
pub fn find_lines_with_two<B: Bitboard>(checkers: B, open: B, direction: LineDirection) -> B {
    let next = direction.shift(checkers, -1);
    let (either, both) = (checkers | next, checkers & next);
    find_line_starts(open, direction) & (both | direction.shift(both, -2) | either & direction.shift(either, -2))
}

/// Returns the first cell of each line of four in `checkers`, in any direction.
#[inline(always)]
pub fn find_complete_lines<B: Bitboard>(checkers: B) -> B {
    outline!(B, {
        let straight = find_line_starts(checkers, VERTICAL) | find_line_starts(checkers, HORIZONTAL);
        straight | find_line_starts(checkers, FALLING_DIAGONAL) | find_line_starts(checkers, RISING_DIAGONAL)
    })
}

/// Returns the cells that would complete a line of `checkers`, including occupied and off-board cells.
#[inline(always)]
pub fn find_threats<B: Bitboard>(checkers: B) -> B {
    find_nonvertical_threats(checkers) | find_vertical_threats(checkers)
}

/// Returns the cells directly above three vertically adjacent `checkers`.
#[inline(always)]
pub fn find_vertical_threats<B: Bitboard>(checkers: B) -> B {
    VERTICAL.shift(checkers, 1) & VERTICAL.shift(checkers, 2) & VERTICAL.shift(checkers, 3)
}

/// Returns the horizontal and diagonal threats of `checkers`. Those in a column do not depend on its own contents.
#[inline(always)]
pub fn find_nonvertical_threats<B: Bitboard>(checkers: B) -> B {
    outline!(
        B,
        find_directional_threats(checkers, FALLING_DIAGONAL)
            | find_directional_threats(checkers, HORIZONTAL)
            | find_directional_threats(checkers, RISING_DIAGONAL)
    )
}

#[inline(always)]
fn find_directional_threats<B: Bitboard>(checkers: B, direction: LineDirection) -> B {
    let (before, after) = (direction.shift(checkers, 1), direction.shift(checkers, -1));
    let two_before = before & direction.shift(checkers, 2) & (direction.shift(checkers, 3) | after);
    two_before | after & direction.shift(checkers, -2) & (direction.shift(checkers, -3) | before)
}
