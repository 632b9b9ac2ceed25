//! Static move ordering: scores each drop by the lines through its landing cell.

use super::bitboard::{Bitboard, StoredBitboard, outline};
use super::bitboard_pair::BitboardPair;
use super::lines::{
    FALLING_DIAGONAL, HORIZONTAL, LineDirection, RISING_DIAGONAL, VERTICAL, expand_lines, find_line_starts,
    find_lines_with_two, find_nonvertical_threats,
};
use crate::engine::primitives::cpu::Kernel;
use crate::engine::primitives::simd::U16x16;

/// The ordering score of a flip or a rot: about that of a drop that neither creates nor blocks a threat.
pub(super) const TRANSFORM_ORDERING_SCORE: i32 = 12;

pub(super) struct DropScores<B> {
    /// The value of each column is the score of a drop in that column.
    scores: B,
    /// The column mask of the drops that threaten a winning drop.
    pub forcing_mask: u32,
}

impl<B: Bitboard> DropScores<B> {
    #[inline(always)]
    pub fn get_score(&self, column: usize) -> i32 {
        self.scores.get_column(column) as i32
    }

    #[inline(always)]
    pub fn is_forcing(&self, column: usize) -> bool {
        u64::from(self.forcing_mask) >> column & 1 != 0
    }
}

pub(super) struct DropScoringKernel<'a, B> {
    pub board: &'a BitboardPair<B>,
    pub cells: &'a B,
}

impl<B: StoredBitboard> Kernel for DropScoringKernel<'_, B> {
    type Output = DropScores<B>;

    #[inline(always)]
    fn run<V: U16x16>(self) -> DropScores<B> {
        let (board, cells) = (self.board.load_vectors::<V>(), self.cells.load_vectors::<V>());
        let straight = score_direction(board, cells, VERTICAL).add_columns(score_direction(board, cells, HORIZONTAL));
        let diagonal =
            score_direction(board, cells, FALLING_DIAGONAL).add_columns(score_direction(board, cells, RISING_DIAGONAL));
        let scores = B::store_vectors::<V>(straight.add_columns(diagonal));
        DropScores { scores, forcing_mask: find_forcing_drops(board, cells) }
    }
}

/// Scores each drop along `direction`: 16 if it makes three in an open line, 8 if it blocks the opponent's three,
/// 4 if it lands in a line open to the mover, and 2 if it lands in a line open to the opponent.
#[inline(always)]
fn score_direction<B: Bitboard>(board: BitboardPair<B>, cells: B, direction: LineDirection) -> B {
    let (own_open, opponent_open) = (cells & !board.opponent(), cells & !board.own);
    let landing = board.occupied.find_landing_cells();
    let makes_three = mark_drops_in_lines(find_lines_with_two(board.own, own_open, direction), direction, landing);
    let blocks_three =
        mark_drops_in_lines(find_lines_with_two(board.opponent(), opponent_open, direction), direction, landing);
    let in_own_line = mark_drops_in_lines(find_line_starts(own_open, direction), direction, landing);
    let in_opponent_line = mark_drops_in_lines(find_line_starts(opponent_open, direction), direction, landing);
    VERTICAL.shift(makes_three, 4)
        | VERTICAL.shift(blocks_three, 3)
        | VERTICAL.shift(in_own_line, 2)
        | VERTICAL.shift(in_opponent_line, 1)
}

/// Returns the value 1 in each column whose `landing` cell is in a line along `direction` that begins in `starts`.
#[inline(always)]
fn mark_drops_in_lines<B: Bitboard>(starts: B, direction: LineDirection, landing: B) -> B {
    (expand_lines(starts, direction) & landing).mark_occupied_columns()
}

/// Returns the column mask of the drops that threaten a winning drop.
#[inline(always)]
pub(super) fn find_forcing_drops<B: Bitboard>(board: BitboardPair<B>, cells: B) -> u32 {
    outline!(B, {
        let own = board.own;
        let landing = board.occupied.find_landing_cells() & cells;
        let playable = own | landing;
        let adjacent = expand_lines(find_lines_with_two(own, playable, FALLING_DIAGONAL), FALLING_DIAGONAL)
            | expand_lines(find_lines_with_two(own, playable, HORIZONTAL), HORIZONTAL)
            | expand_lines(find_lines_with_two(own, playable, RISING_DIAGONAL), RISING_DIAGONAL);
        let above = cells
            & VERTICAL.shift(landing, 1)
            & (find_nonvertical_threats(own) | VERTICAL.shift(own, 2) & VERTICAL.shift(own, 3));
        (adjacent & landing | above).find_occupied_columns()
    })
}
