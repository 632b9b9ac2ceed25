//! Verifies independently of the solver that an empty board is a draw: `cargo bench --bench certify -- [SIZE]`.
//!
//! It builds a set of positions that is closed under the defender's strategy and contains no winning move for the
//! attacker. A reference board applies all moves and detects all lines, and is cross-checked against the game's board.
//! The solver only proposes the defender's replies, so a solver bug can fail the check but cannot make it pass.

use std::collections::HashSet;

use super_connect_four::board::{Board, Move, Rules, Size};
use super_connect_four::engine::Limit;
use super_connect_four::engine::four::{PackedPosition, Prover};
use super_connect_four::engine::primitives::position::Position;
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;
use super_connect_four::engine::primitives::value::Player;
use super_connect_four::game::Side;

const ATTACKER: Side = Side::First;
const DEFENDER: Side = Side::Second;

/// The number of positions between cross-checks against the game's board.
const CROSS_CHECK_INTERVAL: usize = 256;

fn main() {
    let size = std::env::args().find_map(|argument| argument.parse().ok().filter(|size| (1..=7).contains(size)));
    let empty = ReferenceBoard { size: size.unwrap_or(6), heights: [0; 8], defender_bits: [0; 8] };
    let table = ExactTable::new(2 << 30).unwrap();
    let mut prover = Prover::new(&table);
    let root = PackedPosition::new(&empty.to_board(), ATTACKER).unwrap();
    assert_eq!(prover.can_force_win(&root, Player::Mover, &Limit::default()), Ok(false));

    // A flip of the empty board is a pass, so if the first player cannot win, neither can the second.
    let mut safe_keys = HashSet::from([empty.compute_key()]);
    let mut pending = vec![(empty, root)];
    let mut checked_count = 0usize;
    while let Some((board, packed)) = pending.pop() {
        if checked_count.is_multiple_of(CROSS_CHECK_INTERVAL) {
            board.assert_matches_game_board();
        }
        checked_count += 1;
        for mv in board.iter_legal_moves() {
            let after_attack = board.apply_move(mv, ATTACKER);
            assert!(!after_attack.has_line(), "the attacker wins by {mv} on\n{}", board.to_board());
            if let Some(reply) = find_new_defense(&after_attack, &packed.apply_move(mv), &safe_keys, &mut prover) {
                let after_defense = after_attack.apply_move(reply, DEFENDER);
                safe_keys.insert(after_defense.compute_key());
                pending.push((after_defense, packed.apply_move(mv).apply_move(reply)));
            }
        }
    }
    println!("Size {} is a draw: the attacker has no win from a closed set of {checked_count} positions.", empty.size);
}

/// Returns a non-losing reply on `board`, or `None` if some reply ends the game or leads to a position in `safe_keys`.
fn find_new_defense(
    board: &ReferenceBoard,
    packed: &PackedPosition<u64>,
    safe_keys: &HashSet<u64>,
    prover: &mut Prover,
) -> Option<Move> {
    let replies = || board.iter_legal_moves().map(|mv| board.apply_move(mv, DEFENDER));
    if board.is_full() || replies().any(|next| next.has_line() || next.is_full()) {
        return None;
    }
    let mut candidates = Vec::new();
    packed.append_candidates(&mut candidates);
    let moves = || {
        candidates.iter().map(|candidate| candidate.mv).filter(|&mv| board.iter_legal_moves().any(|legal| legal == mv))
    };
    if moves().any(|mv| safe_keys.contains(&board.apply_move(mv, DEFENDER).compute_key())) {
        return None;
    }
    let stored = moves().find(|&mv| prover.has_stored_no_win(&packed.apply_move(mv)));
    let proved = || {
        moves().find(|&mv| prover.can_force_win(&packed.apply_move(mv), Player::Mover, &Limit::default()) == Ok(false))
    };
    Some(stored.or_else(proved).unwrap_or_else(|| panic!("no defense on\n{}", board.to_board())))
}

/// A simple board: the height of each column, and a bit per row that is set for the defender's checkers.
#[derive(Clone, Copy)]
struct ReferenceBoard {
    size: usize,
    heights: [u8; 8],
    defender_bits: [u8; 8],
}

impl ReferenceBoard {
    fn iter_legal_moves(&self) -> impl Iterator<Item = Move> {
        let open_columns = (0..self.size).filter(|&column| usize::from(self.heights[column]) < self.size);
        open_columns.map(|column| Move::Drop(column as u32)).chain([Move::Flip, Move::Rot])
    }

    fn push_checker(&mut self, column: usize, owner: u8) {
        self.defender_bits[column] |= owner << self.heights[column];
        self.heights[column] += 1;
    }

    fn apply_move(&self, mv: Move, side: Side) -> ReferenceBoard {
        let mut next = *self;
        match mv {
            Move::Drop(column) => next.push_checker(column as usize, u8::from(side == DEFENDER)),
            Move::Flip => {
                for (column, height) in next.defender_bits.iter_mut().zip(self.heights) {
                    *column = column.reverse_bits().unbounded_shr(8 - u32::from(height));
                }
            }
            Move::Rot => {
                (next.heights, next.defender_bits) = ([0; 8], [0; 8]);
                for column in (0..self.size).rev() {
                    for row in 0..self.heights[column] {
                        next.push_checker(row.into(), self.defender_bits[column] >> row & 1);
                    }
                }
            }
        }
        next
    }

    fn has_line(&self) -> bool {
        let occupied = u64::from_le_bytes(self.heights.map(|height| (1 << height) - 1));
        let defender = u64::from_le_bytes(self.defender_bits);
        let has_four = |cells: u64, step: u32| cells & cells >> step & cells >> (2 * step) & cells >> (3 * step) != 0;
        [1, 7, 8, 9].into_iter().any(|step| has_four(defender, step) || has_four(occupied ^ defender, step))
    }

    fn is_full(&self) -> bool {
        self.heights[..self.size].iter().all(|&height| usize::from(height) == self.size)
    }

    /// Returns a unique key: one byte per column, with the defender's checkers below a sentinel bit.
    fn compute_key(&self) -> u64 {
        u64::from_le_bytes(self.defender_bits) | u64::from_le_bytes(self.heights.map(|height| 1 << height))
    }

    fn to_board(self) -> Board {
        let mut board = Board::new(Rules::Super(Size::new(self.size as u32).unwrap()));
        for column in 0..self.size {
            for row in 0..self.heights[column] {
                let owner = if self.defender_bits[column] >> row & 1 == 1 { DEFENDER } else { ATTACKER };
                board = board.with_move(Move::Drop(column as u32), owner).unwrap();
            }
        }
        board
    }

    /// Asserts that every move by either side produces the same board and lines as on the game's board.
    fn assert_matches_game_board(&self) {
        let board = self.to_board();
        assert_eq!(self.iter_legal_moves().count(), board.iter_open_column_ranges().flatten().count() + 2);
        for (mv, side) in self.iter_legal_moves().flat_map(|mv| Side::BOTH.map(|side| (mv, side))) {
            let (actual, expected) = (self.apply_move(mv, side), board.with_move(mv, side).unwrap());
            assert_eq!((actual.has_line(), actual.is_full()), (expected.has_line_after_move(mv), expected.is_full()));
            assert_eq!(actual.to_board(), expected);
        }
    }
}
