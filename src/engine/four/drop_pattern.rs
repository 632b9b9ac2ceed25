//! Evaluation of a drop on a board of any size, from the cells around its landing cell.

use super::bitboard::small::{BOTTOM_ROW, create_rectangle_mask};
use super::lines::find_threats;
use super::moves::create_candidate;
use crate::board::{ColumnStack, Move, Rules};
use crate::engine::primitives::position::Candidate;
use crate::game::Side;

pub const WIN_ORDERING_SCORE: i32 = 1 << 20;
const BLOCK_ORDERING_SCORE: i32 = 1 << 16;

/// The 7 x 7 cells centered on a drop's landing cell, in the `u64` bitboard layout. The center is bit 27.
pub struct DropPattern {
    column: u32,
    own: u64,
    opponent: u64,
    empty: u64,
}

impl DropPattern {
    const LANDING_CELL: u64 = 1 << 27;
    /// The cells in the same row, column or diagonal as the landing cell.
    const ALIGNED_CELLS: u64 = ((BOTTOM_ROW >> 8) << 3 | 0x7f << 24 | 0x0040_2010_0804_0201 | 0x0001_0204_0810_2040)
        & !DropPattern::LANDING_CELL;

    /// Creates the pattern of a drop by `turn` in `column`, or returns `None` if the column is full.
    /// `nearby` lists the occupied columns in ascending order, starting at `column - 3` or later.
    pub fn new(rules: Rules, turn: Side, column: u32, nearby: &[(u32, &ColumnStack)]) -> Option<DropPattern> {
        let (width, height) = (rules.width(), rules.height());
        let nearby = nearby.iter().take_while(|&&(other, _)| other <= column + 3);
        let row = nearby.clone().find(|&&(other, _)| other == column).map_or(0, |(_, stack)| stack.height());
        if row == height {
            return None;
        }
        let (left, below) = (3u32.saturating_sub(column), 3u32.saturating_sub(row));
        let on_board = create_rectangle_mask((width - column + 3).min(7) - left, (height - row + 3).min(7) - below)
            << (8 * left + below);
        let mut checkers = [0; 2];
        for &(other, stack) in nearby {
            for (bitboard, row_mask) in checkers.iter_mut().zip(stack.extract_row_masks(row + below - 3)) {
                *bitboard |= (row_mask << below & 0x7f) << (8 * (other + 3 - column));
            }
        }
        let (own, opponent) = (checkers[turn.index()], checkers[(!turn).index()]);
        Some(DropPattern { column, own, opponent, empty: on_board & !(own | opponent) })
    }

    /// Returns whether the drop wins for the side to move.
    pub fn is_winning(&self) -> bool {
        DropPattern::is_line_completed(self.own)
    }

    /// Returns the score of the column for the side to move, minus that for the opponent.
    pub fn evaluate_column(&self) -> i32 {
        self.score_checkers(self.own) - self.score_checkers(self.opponent)
    }

    /// Returns whether the column is empty and the pattern contains at most one checker.
    pub fn is_isolated(&self) -> bool {
        let occupied = self.own | self.opponent;
        !has_multiple_checkers(occupied) && occupied & DropPattern::LANDING_CELL >> 1 == 0
    }

    fn is_line_completed(checkers: u64) -> bool {
        has_multiple_checkers(checkers) && find_threats(checkers) & DropPattern::LANDING_CELL != 0
    }

    /// Returns the number of threats that a checker on the landing cell would add to `checkers`.
    fn count_new_threats(&self, checkers: u64) -> i32 {
        if !has_multiple_checkers(checkers) {
            return 0;
        }
        let new_threats = find_threats(checkers | DropPattern::LANDING_CELL) & !find_threats(checkers);
        (new_threats & self.empty & !DropPattern::LANDING_CELL).count_ones() as i32
    }

    /// Scores `checkers`: 2 per aligned checker, 8 per new threat, and 30 per threat on or just above the landing cell.
    fn score_checkers(&self, checkers: u64) -> i32 {
        if checkers == 0 {
            return 0;
        }
        let column_threats = find_threats(checkers) & self.empty & 0x3f << 24 & !(DropPattern::LANDING_CELL - 1);
        2 * (checkers & DropPattern::ALIGNED_CELLS).count_ones() as i32
            + 8 * self.count_new_threats(checkers)
            + 30 * column_threats.count_ones() as i32
    }

    /// Returns the drop as a candidate, scored by the threats that it creates or prevents and by its aligned cells.
    pub fn to_candidate(&self) -> Candidate<Move> {
        let ordering_score = if self.is_winning() {
            WIN_ORDERING_SCORE
        } else if DropPattern::is_line_completed(self.opponent) {
            BLOCK_ORDERING_SCORE
        } else {
            let empty_count = (self.empty & DropPattern::ALIGNED_CELLS).count_ones() as i32;
            let neighbor_count = ((self.own | self.opponent) & DropPattern::ALIGNED_CELLS).count_ones() as i32;
            let threat_score = 48 * self.count_new_threats(self.own) + 32 * self.count_new_threats(self.opponent);
            threat_score + 3 * neighbor_count + empty_count
        };
        let is_forcing = ordering_score >= BLOCK_ORDERING_SCORE || self.count_new_threats(self.own) > 0;
        create_candidate(Move::Drop(self.column), ordering_score, is_forcing)
    }
}

fn has_multiple_checkers(checkers: u64) -> bool {
    checkers & checkers.wrapping_sub(1) != 0
}
