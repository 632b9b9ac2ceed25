//! The bitboard representation of a classic position.

use super::bitboard::{
    BOARD_MASK, COLUMN_COUNT, EVEN_ROWS, ODD_ROWS, find_playable_cells, get_column_mask, mirror_columns,
};
use super::key::encode_with_sentinels;
use crate::board::{Board, Move, Rules};
use crate::engine::four::bitboard_pair::BitboardPair;
use crate::engine::four::lines::{
    FALLING_DIAGONAL, HORIZONTAL, RISING_DIAGONAL, VERTICAL, find_complete_lines, find_line_starts,
    find_lines_with_two, find_threats,
};
use crate::engine::four::moves::encode_move;
use crate::engine::primitives::cpu::iter_set_bits;
use crate::engine::primitives::position::{Candidate, LeafEvaluation, MoveKind, Position};
use crate::engine::primitives::value::Value;
use crate::game::Side;

/// A classic position, relative to the player to move. The default is the empty board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Classic {
    pub(super) own: u64,
    pub(super) occupied: u64,
    /// The empty cells that would complete a line for the player to move.
    pub(super) own_threats: u64,
    pub(super) opponent_threats: u64,
}

impl Classic {
    /// Converts `board` with `turn` to move. Returns `None` unless `board` has the classic rules.
    pub fn new(board: &Board, turn: Side) -> Option<Classic> {
        if board.rules() != Rules::Classic {
            return None;
        }
        let BitboardPair { own, occupied } = BitboardPair::from_board(board, turn, |column| Some(column as usize))?;
        Some(Classic::from_checkers(own, occupied))
    }

    pub(super) fn from_checkers(own: u64, occupied: u64) -> Classic {
        let empty = BOARD_MASK & !occupied;
        Classic {
            own,
            occupied,
            own_threats: find_threats(own) & empty,
            opponent_threats: find_threats(own ^ occupied) & empty,
        }
    }

    /// Returns the number of empty cells. Parity is derived from it, because a custom board has no move count.
    #[inline(always)]
    pub fn count_empty_cells(&self) -> i32 {
        self.get_empty_cells().count_ones() as i32
    }

    /// Returns a key that is unique to this position and its mirror image.
    pub fn compute_symmetric_key(&self) -> u64 {
        self.compute_key().min(mirror_columns(self.compute_key()))
    }

    #[inline(always)]
    pub(super) fn opponent(&self) -> u64 {
        self.own ^ self.occupied
    }

    #[inline(always)]
    pub(super) fn get_empty_cells(&self) -> u64 {
        BOARD_MASK & !self.occupied
    }

    #[inline(always)]
    pub(super) fn find_playable_cells(&self) -> u64 {
        find_playable_cells(self.occupied)
    }

    /// Returns the rows that the player to move occupies if the board is filled column by column.
    #[inline(always)]
    pub(super) fn get_own_parity_rows(&self) -> u64 {
        if self.count_empty_cells() % 2 == 0 { ODD_ROWS } else { EVEN_ROWS }
    }

    /// Returns the playable cells that do not allow the opponent a win in one.
    #[inline(always)]
    pub(super) fn find_safe_moves(&self) -> u64 {
        let blocks = self.find_playable_cells() & self.opponent_threats;
        let single_block = if blocks & blocks.wrapping_sub(1) == 0 { blocks } else { 0 };
        (if blocks == 0 { self.find_playable_cells() } else { single_block }) & !(self.opponent_threats >> 1)
    }

    /// Returns the position after a drop into `cell`, relative to the opponent.
    #[inline(always)]
    pub(super) fn apply_drop(&self, cell: u64) -> Classic {
        self.apply_drop_with_threats(cell, find_threats(self.own | cell) & self.get_empty_cells() & !cell)
    }

    /// Returns the position after a drop into `cell`, given the mover's precomputed `threats` in that position.
    #[inline(always)]
    pub(super) fn apply_drop_with_threats(&self, cell: u64, threats: u64) -> Classic {
        let own_threats = self.opponent_threats & !cell;
        Classic { own: self.opponent(), occupied: self.occupied | cell, own_threats, opponent_threats: threats }
    }

    /// Returns the value if the board is full or every move allows the opponent a win in one.
    pub(super) fn find_forced_value(&self) -> Option<Value> {
        if self.occupied == BOARD_MASK {
            Some(Value::Draw)
        } else {
            (self.find_safe_moves() == 0).then_some(Value::Loss(2))
        }
    }

    fn create_candidate(&self, bit_index: usize) -> Candidate<Move> {
        let column = bit_index / 8;
        let child = self.apply_drop(1 << bit_index);
        let ordering_score = 4 * child.opponent_threats.count_ones() as i32 - column.abs_diff(COLUMN_COUNT / 2) as i32;
        let kind =
            if child.opponent_threats & child.find_playable_cells() == 0 { MoveKind::Quiet } else { MoveKind::Forcing };
        Candidate { mv: Move::Drop(column as u32), ordering_score, kind }
    }
}

impl Position for Classic {
    type Move = Move;

    fn list_legal_moves(&self) -> Vec<Candidate<Move>> {
        iter_set_bits(self.find_playable_cells()).map(|bit_index| self.create_candidate(bit_index)).collect()
    }

    fn apply_move(&self, mv: Move) -> Classic {
        match mv {
            Move::Drop(column) => self.apply_drop(self.find_playable_cells() & get_column_mask(column as usize)),
            Move::Flip | Move::Rot => unreachable!("flip and rot are illegal under the classic rules"),
        }
    }

    fn find_immediate_value(&self) -> Option<Value> {
        if find_complete_lines(self.opponent()) != 0 {
            Some(Value::Loss(0))
        } else if self.occupied == BOARD_MASK {
            Some(Value::Draw)
        } else {
            (self.own_threats & self.find_playable_cells() != 0).then_some(Value::Win(1))
        }
    }

    fn append_candidates(&self, moves: &mut Vec<Candidate<Move>>) -> Option<Value> {
        moves.extend(iter_set_bits(self.find_safe_moves()).map(|bit_index| self.create_candidate(bit_index)));
        self.find_forced_value()
    }

    fn evaluate_leaf(&self) -> LeafEvaluation {
        match self.find_forced_value() {
            Some(value) => LeafEvaluation::Decided(value),
            None if self.find_safe_moves().is_power_of_two() => LeafEvaluation::NotQuiet,
            None => LeafEvaluation::Quiet(self.evaluate()),
        }
    }

    fn evaluate(&self) -> i32 {
        evaluate_side(self.own, self.get_empty_cells(), self.own_threats, self.get_own_parity_rows())
            - evaluate_side(self.opponent(), self.get_empty_cells(), self.opponent_threats, !self.get_own_parity_rows())
    }

    fn compute_key(&self) -> u64 {
        encode_with_sentinels(self.own, self.occupied)
    }

    fn count_reversible_plies(&self) -> usize {
        0
    }

    fn encode_move(mv: Move) -> u8 {
        encode_move(mv)
    }
}

/// Scores one player's open lines, lines with two checkers, and `threats`, with a bonus for threats on `parity_rows`.
fn evaluate_side(own: u64, empty: u64, threats: u64, parity_rows: u64) -> i32 {
    const OPEN_LINE_WEIGHT: u32 = 3;
    const TWO_CHECKER_WEIGHT: u32 = 6;
    const THREAT_WEIGHT: u32 = 25;
    const PARITY_THREAT_WEIGHT: u32 = 50;
    let line_scores = [VERTICAL, FALLING_DIAGONAL, HORIZONTAL, RISING_DIAGONAL].map(|direction| {
        OPEN_LINE_WEIGHT * find_line_starts(own | empty, direction).count_ones()
            + TWO_CHECKER_WEIGHT * find_lines_with_two(own, own | empty, direction).count_ones()
    });
    let threat_score =
        THREAT_WEIGHT * threats.count_ones() + PARITY_THREAT_WEIGHT * (threats & parity_rows).count_ones();
    (line_scores.iter().sum::<u32>() + threat_score) as i32
}
