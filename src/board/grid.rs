//! The sparse board and its three operations: drop, flip and rot.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::stack::ColumnStack;
use super::{Move, MoveError, Rules};
use crate::game::Side;

/// The coordinates of a cell. The origin is the bottom left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The zero-based column index, from the left.
    pub column: u32,
    /// The zero-based row index, from the bottom.
    pub row: u32,
}

/// The checkers on a board. Only nonempty columns are stored, so memory use is independent of the board's size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    rules: Rules,
    pub(super) stacks: BTreeMap<u32, ColumnStack>,
    checker_count: u64,
}

/// A run of adjacent columns of equal height. Column heights are the only information that a rot discards.
///
/// After a rot, the heights are nonincreasing and form few runs, so the undo history of a long game stays small.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnRun {
    first_column: u32,
    last_column: u32,
    height: u32,
}

impl Board {
    /// Creates an empty board with the dimensions of `rules`.
    pub fn new(rules: Rules) -> Board {
        Board { rules, stacks: BTreeMap::new(), checker_count: 0 }
    }

    /// Creates a board whose column *i* is `stacks[i]`.
    pub(super) fn from_stacks(rules: Rules, stacks: Vec<ColumnStack>) -> Board {
        let checker_count = stacks.iter().map(|stack| u64::from(stack.height())).sum();
        let stacks = (0..).zip(stacks).filter(|(_, stack)| stack.height() > 0).collect();
        Board { rules, stacks, checker_count }
    }

    /// Returns the rule variant.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Returns the side of the checker in `cell`, or `None` if `cell` is empty or out of range.
    pub fn get(&self, cell: Cell) -> Option<Side> {
        self.stacks.get(&cell.column)?.get(cell.row)
    }

    /// Returns the number of checkers in `column`.
    pub fn column_height(&self, column: u32) -> u32 {
        self.stacks.get(&column).map_or(0, ColumnStack::height)
    }

    /// Returns the cell of the top checker in `column`, or `None` if `column` is empty.
    pub(super) fn find_top_cell(&self, column: u32) -> Option<Cell> {
        Some(Cell { column, row: self.column_height(column).checked_sub(1)? })
    }

    /// Iterates over the nonempty columns and their indices, from left to right.
    pub fn iter_stacks(&self) -> impl ExactSizeIterator<Item = (u32, &ColumnStack)> {
        self.stacks.iter().map(|(&column, stack)| (column, stack))
    }

    /// Iterates over all checkers, by ascending column and then by ascending row.
    pub fn iter_checkers(&self) -> impl Iterator<Item = (Cell, Side)> {
        let stacks = self.stacks.iter();
        stacks.flat_map(|(&column, stack)| (0..).map(move |row| Cell { column, row }).zip(stack.iter()))
    }

    /// Returns the number of checkers on the board.
    pub fn checker_count(&self) -> u64 {
        self.checker_count
    }

    /// Returns the side to move if the checker counts determine it, as they can in classic, where every move is a drop.
    pub fn infer_turn(&self) -> Option<Side> {
        if self.rules.has_flip_and_rot() {
            return None;
        }
        let count_checkers = |side| self.iter_checkers().filter(|&(_, owner)| owner == side).count();
        match count_checkers(Side::First).checked_sub(count_checkers(Side::Second)) {
            Some(0) => Some(Side::First),
            Some(1) => Some(Side::Second),
            _ => None,
        }
    }

    /// Returns whether every cell is occupied.
    pub fn is_full(&self) -> bool {
        self.checker_count == u64::from(self.rules.width()) * u64::from(self.rules.height())
    }

    /// Iterates over the maximal ranges of columns that are not full, from left to right.
    pub fn iter_open_column_ranges(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        let full_stacks = self.iter_stacks().filter(|(_, stack)| stack.height() == self.rules.height());
        let range_ends = full_stacks.map(|(column, _)| column).chain([self.rules.width()]);
        let mut next_start = 0;
        range_ends.filter_map(move |end| {
            let start = std::mem::replace(&mut next_start, end + 1);
            (start < end).then(|| start..=end - 1)
        })
    }

    /// Checks that `mv` is legal on this board, regardless of whether the game is over.
    ///
    /// # Errors
    /// Returns [`MoveError::ColumnOutOfRange`], [`MoveError::ColumnFull`] or [`MoveError::DropsOnly`].
    pub fn validate_move(&self, mv: Move) -> Result<(), MoveError> {
        match mv {
            Move::Drop(column) if column >= self.rules.width() => {
                Err(MoveError::ColumnOutOfRange { max_column: self.rules.width() - 1 })
            }
            Move::Drop(column) if self.column_height(column) == self.rules.height() => {
                Err(MoveError::ColumnFull(column))
            }
            Move::Flip | Move::Rot if !self.rules.has_flip_and_rot() => Err(MoveError::DropsOnly),
            _ => Ok(()),
        }
    }

    /// Returns a copy of the board after `side` plays `mv`.
    ///
    /// # Errors
    /// Returns the error of [`Board::validate_move`].
    pub fn with_move(&self, mv: Move, side: Side) -> Result<Board, MoveError> {
        self.validate_move(mv)?;
        if mv == Move::Rot {
            return Ok(self.to_rotated());
        }
        let mut next = self.clone();
        match mv {
            Move::Drop(column) => next.drop_checker(column, side),
            _ => next.flip(),
        }
        Ok(next)
    }

    /// Adds a checker of `side` to `column`, which must not be full.
    pub(super) fn drop_checker(&mut self, column: u32, side: Side) {
        self.stacks.entry(column).or_default().push(side);
        self.checker_count += 1;
    }

    pub(super) fn remove_top_checker(&mut self, column: u32) {
        let Some(stack) = self.stacks.get_mut(&column) else { return };
        stack.pop();
        self.checker_count -= 1;
        if stack.height() == 0 {
            self.stacks.remove(&column);
        }
    }

    /// Applies a flip, which reverses the order of the checkers in each column.
    pub(super) fn flip(&mut self) {
        self.stacks.values_mut().for_each(ColumnStack::reverse);
    }

    /// Returns the board after a rot: row *r*, read from right to left without its empty cells, becomes column *r*.
    pub(super) fn to_rotated(&self) -> Board {
        let max_height = self.stacks.values().map(ColumnStack::height).max().unwrap_or(0);
        let mut rotated_stacks = vec![ColumnStack::default(); max_height as usize];
        for stack in self.stacks.values().rev() {
            rotated_stacks.iter_mut().zip(stack.iter()).for_each(|(column, side)| column.push(side));
        }
        Board::from_stacks(self.rules, rotated_stacks)
    }

    /// Appends the run-length encoded heights of the nonempty columns to `runs`, and returns the number of new runs.
    pub(super) fn append_column_runs(&self, runs: &mut Vec<ColumnRun>) -> u32 {
        let start = runs.len();
        for (column, stack) in self.iter_stacks() {
            let height = stack.height();
            match runs[start..].last_mut() {
                Some(run) if run.height == height && run.last_column + 1 == column => run.last_column = column,
                _ => runs.push(ColumnRun { first_column: column, last_column: column, height }),
            }
        }
        (runs.len() - start) as u32
    }

    /// Undoes a rot. `runs` holds the column heights before that rot.
    pub(super) fn undo_rotation(&mut self, runs: &[ColumnRun]) {
        let mut rows: Vec<ColumnStack> = std::mem::take(&mut self.stacks).into_values().collect();
        let columns =
            runs.iter().flat_map(|run| (run.first_column..=run.last_column).map(|column| (column, run.height)));
        let stacks = columns.map(|(column, height)| {
            let mut stack = ColumnStack::default();
            rows.iter_mut().take(height as usize).filter_map(ColumnStack::pop).for_each(|side| stack.push(side));
            (column, stack)
        });
        self.stacks = stacks.collect();
    }
}
