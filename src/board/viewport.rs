//! The visible region of a board, and its text rendering.

use std::fmt;
use std::ops::Range;

use super::{Board, Cell, Game, Move, Rules, get_checker_name};
use crate::game::Game as _;

/// The dimensions of a [`Viewport`], in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewportSize {
    /// The number of columns.
    pub columns: u32,
    /// The number of rows.
    pub rows: u32,
}

/// A nonempty rectangle of cells within the bounds of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    rules: Rules,
    corner: Cell,
    size: ViewportSize,
}

impl Viewport {
    /// Creates a viewport that covers the entire board of `rules`.
    pub fn from_rules(rules: Rules) -> Viewport {
        Viewport { rules, corner: Cell::default(), size: ViewportSize { columns: rules.width(), rows: rules.height() } }
    }

    /// Returns this viewport resized to `size`, clamped to the board.
    pub fn with_size(self, size: ViewportSize) -> Viewport {
        let columns = size.columns.clamp(1, self.rules.width());
        let rows = size.rows.clamp(1, self.rules.height());
        Viewport { size: ViewportSize { columns, rows }, ..self }.with_corner(self.corner)
    }

    /// Returns this viewport with its bottom left cell at `corner`, clamped to the board.
    pub fn with_corner(self, corner: Cell) -> Viewport {
        let column = corner.column.min(self.rules.width() - self.size.columns);
        let row = corner.row.min(self.rules.height() - self.size.rows);
        Viewport { corner: Cell { column, row }, ..self }
    }

    /// Returns this viewport, centered on `cell` along each axis on which `cell` is out of view.
    pub fn scroll_to_cell(self, cell: Cell) -> Viewport {
        let scroll_axis = |visible: Range<u32>, target: u32| {
            if visible.contains(&target) { visible.start } else { target.saturating_sub(visible.len() as u32 / 2) }
        };
        let column = scroll_axis(self.columns(), cell.column);
        let row = scroll_axis(self.rows(), cell.row);
        self.with_corner(Cell { column, row })
    }

    /// Returns this viewport scrolled to the last move of `game`: to the cell of a drop, or to the origin after a rot.
    pub fn scroll_to_last_move(self, game: &Game) -> Viewport {
        match game.find_last_drop_cell() {
            Some(cell) => self.scroll_to_cell(cell),
            None if game.last_move() == Some(Move::Rot) => self.with_corner(Cell::default()),
            None => self,
        }
    }

    /// Returns whether the viewport covers the entire board.
    pub fn is_whole_board(self) -> bool {
        self == Viewport::from_rules(self.rules)
    }

    /// Returns the bottom left cell.
    pub fn corner(self) -> Cell {
        self.corner
    }

    /// Returns the range of visible column indices.
    pub fn columns(self) -> Range<u32> {
        self.corner.column..self.corner.column + self.size.columns
    }

    /// Returns the range of visible row indices.
    pub fn rows(self) -> Range<u32> {
        self.corner.row..self.corner.row + self.size.rows
    }

    /// Formats the column header: the last decimal digit of each visible column index.
    pub fn format_header(self) -> String {
        let first_digit = self.corner.column as usize % 10;
        let column_count = self.size.columns as usize;
        "0123456789".repeat(column_count / 10 + 2)[first_digit..][..column_count].to_owned()
    }

    /// Calls `visit` with the index and text (`X`, `O`, `.` and a newline) of each visible row of `board`, top first.
    ///
    /// # Errors
    /// Stops at the first error from `visit` and returns it.
    pub fn for_each_row<E>(self, board: &Board, mut visit: impl FnMut(u32, &[u8]) -> Result<(), E>) -> Result<(), E> {
        let stacks: Vec<_> = board.stacks.range(self.columns()).collect();
        let mut text = vec![b'.'; self.size.columns as usize + 1];
        text[self.size.columns as usize] = b'\n';
        for row in self.rows().rev() {
            // Every cell below a checker is occupied, so the buffer never needs clearing.
            for &(column, stack) in &stacks {
                if let Some(side) = stack.get(row) {
                    text[(column - self.corner.column) as usize] = get_checker_name(side).as_bytes()[0];
                }
            }
            visit(row, &text)?;
        }
        Ok(())
    }
}

/// Formats as `Columns 0-59, rows 0-19 of 2147483647`.
impl fmt::Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (columns, rows) = (self.columns(), self.rows());
        write!(f, "Columns {}-{}, ", columns.start, columns.end - 1)?;
        write!(f, "rows {}-{} of {}", rows.start, rows.end - 1, self.rules.width())
    }
}
