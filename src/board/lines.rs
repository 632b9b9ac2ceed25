//! Detection of winning lines.

use std::array;

use super::stack::ColumnStack;
use super::{Board, Cell, Move};
use crate::game::Side;

/// The number of steps from the first cell of a line to the last.
const LINE_SPAN: u32 = 3;

/// The (column, row) step of each line direction: vertical, horizontal, rising diagonal and falling diagonal.
const DIRECTIONS: [(i32, i32); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];

/// Four consecutive checkers of one side in a row, a column or a diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WinningLine {
    /// The side that owns the checkers. After a flip or a rot, it may differ from the winner.
    pub side: Side,
    /// The leftmost cell, or the bottom cell of a vertical line.
    pub start: Cell,
    /// The cell at the opposite end.
    pub end: Cell,
}

/// A bitboard of four adjacent columns and 64 rows.
///
/// Tiles overlap so that every line is contained in one tile. Each bitwise operation tests 61 start rows in parallel.
#[derive(Clone, Copy, Debug)]
struct BitboardTile {
    /// The bottom cell of the first column.
    origin: Cell,
    /// Bit *r* of `column_masks[side][column]` is set if `side` has a checker *r* rows above `origin`.
    column_masks: [[u64; 4]; 2],
}

impl BitboardTile {
    /// The row offset between consecutive tiles. A line that starts in a higher row would exceed the word.
    const ROW_STRIDE: u32 = u64::BITS - LINE_SPAN;

    /// Shifts four column masks, per direction, so that the line whose lowest row is *r* occupies bit *r* of each.
    fn align_directions([a, b, c, d]: [u64; 4]) -> [[u64; 4]; 4] {
        [[a, a >> 1, a >> 2, a >> 3], [a, b, c, d], [a, b >> 1, c >> 2, d >> 3], [a >> 3, b >> 2, c >> 1, d]]
    }

    fn find_line(&self, side: Side) -> Option<WinningLine> {
        let aligned_masks = BitboardTile::align_directions(self.column_masks[side.index()]);
        aligned_masks.into_iter().zip(DIRECTIONS).find_map(|([a, b, c, d], (column_step, row_step))| {
            let lowest_row = self.origin.row + (a & b & c & d).lowest_one()?;
            let start = Cell { row: if row_step < 0 { lowest_row + LINE_SPAN } else { lowest_row }, ..self.origin };
            let column = start.column + LINE_SPAN * column_step as u32;
            let row = start.row.wrapping_add_signed(LINE_SPAN as i32 * row_step);
            Some(WinningLine { side, start, end: Cell { column, row } })
        })
    }
}

impl Board {
    /// Returns whether `mv`, which must be the last move applied, produced a line. A drop checks only its own cell.
    pub fn has_line_after_move(&self, mv: Move) -> bool {
        match mv {
            Move::Drop(column) => self.find_top_cell(column).is_some_and(|cell| self.is_in_line(cell)),
            Move::Flip | Move::Rot => self.find_any_line().is_some(),
        }
    }

    /// Returns whether the checker in `cell` is part of a winning line.
    pub fn is_in_line(&self, cell: Cell) -> bool {
        // Index `LINE_SPAN` is the column of `cell`.
        let mut nearby_stacks = [None::<&ColumnStack>; 2 * LINE_SPAN as usize + 1];
        let nearby_columns = cell.column.saturating_sub(LINE_SPAN)..=cell.column.saturating_add(LINE_SPAN);
        for (&column, stack) in self.stacks.range(nearby_columns) {
            nearby_stacks[column.wrapping_sub(cell.column).wrapping_add(LINE_SPAN) as usize] = Some(stack);
        }
        let span = LINE_SPAN as i32;
        let get_side = |dx: i32, dy: i32| nearby_stacks[(span + dx) as usize]?.get(cell.row.checked_add_signed(dy)?);
        let Some(side) = get_side(0, 0) else { return false };
        let count_run = |dx: i32, dy: i32| (1..=span).take_while(|n| get_side(n * dx, n * dy) == Some(side)).count();
        DIRECTIONS.into_iter().any(|(dx, dy)| count_run(dx, dy) + count_run(-dx, -dy) >= LINE_SPAN as usize)
    }

    /// Returns a line of the checkers of `side`, if there is one.
    pub(super) fn find_line(&self, side: Side) -> Option<WinningLine> {
        self.iter_tiles().find_map(|tile| tile.find_line(side))
    }

    /// Returns a line of either side's checkers, if there is one.
    pub fn find_any_line(&self) -> Option<WinningLine> {
        self.iter_tiles().find_map(|tile| tile.find_line(Side::First).or_else(|| tile.find_line(Side::Second)))
    }

    /// Iterates over the tiles whose first column contains a checker.
    fn iter_tiles(&self) -> impl Iterator<Item = BitboardTile> {
        let mut remaining_stacks = self.stacks.iter();
        let mut window: [_; 4] = array::from_fn(|_| remaining_stacks.next());
        let column_groups = std::iter::from_fn(move || {
            let (&first_column, first_stack) = window[0]?;
            // A line cannot cross an empty column, so the columns after one are treated as empty.
            let group: [_; 4] =
                array::from_fn(|index| window[index].filter(|&(&column, _)| column == first_column + index as u32));
            window = [window[1], window[2], window[3], remaining_stacks.next()];
            Some((first_column, first_stack.height(), group))
        });
        column_groups.flat_map(|(column, height, group)| {
            (0..height).step_by(BitboardTile::ROW_STRIDE as usize).map(move |row| {
                let masks = group.map(|entry| entry.map_or_default(|(_, stack)| stack.extract_row_masks(row)));
                let column_masks = Side::BOTH.map(|side| masks.map(|side_masks| side_masks[side.index()]));
                BitboardTile { origin: Cell { column, row }, column_masks }
            })
        })
    }
}
