//! Windows: packed positions that represent a subset of the columns of a board wider than 16.
//!
//! In a real game the checkers form a few low clusters. A rot preserves the order of columns but not their distance,
//! so wide gaps between clusters can be narrowed, and the result fits in 16 or 32 columns. A window has artificial
//! side and top edges, so it is a heuristic for the search, and is exact for a proof only within two plies.

use std::ops::Range;

use super::bitboard::StoredBitboard;
use super::bitboard::wide::{Bitboard16x16, Bitboard32x16};
use super::bitboard_pair::BitboardPair;
use super::packed::PackedPosition;
use crate::board::{self, Board, Move};
use crate::engine::algorithms::search::entry::SearchTable;
use crate::engine::algorithms::search::root::{AlphaBetaSearch, RootMove, RootSearch, SearchOptions};
use crate::engine::primitives::limit::Limit;
use crate::engine::primitives::position::{Candidate, Position};
use crate::engine::primitives::value::Value;
use crate::game::Side;

/// The minimum width at which a gap has a column that shares no line with either adjacent cluster.
const MAX_GAP_WIDTH: u32 = 7;

/// The minimum width at which a gap contains every win in three plies from either adjacent cluster.
const MIN_GAP_WIDTH: u32 = 4;

/// The maximum number of checkers in a row or column, so that two more fit after any flip or rot.
const MAX_CHECKERS_PER_ROW_OR_COLUMN: u32 = Bitboard16x16::ROW_COUNT - 2;

/// The maximum total margin of a window wider than 16 columns. Further empty columns would only slow the search.
const MAX_MARGIN_COLUMN_COUNT: u32 = 10;

/// Creates a search of the current position of `game` in a window, or returns `None` if the checkers do not fit.
pub(super) fn create_window_search(game: &board::Game) -> Option<Box<dyn RootSearch<Move>>> {
    let board = game.board();
    if !is_within_row_limit(board) {
        return None;
    }
    if let Some(columns) = select_columns(board, MAX_GAP_WIDTH, Bitboard16x16::COLUMN_COUNT) {
        return create_search::<Bitboard16x16>(game, columns);
    }
    let mut gap_widths = (MIN_GAP_WIDTH..=MAX_GAP_WIDTH).rev();
    let columns = gap_widths.find_map(|gap_width| select_columns(board, gap_width, Bitboard32x16::COLUMN_COUNT))?;
    create_search::<Bitboard32x16>(game, columns)
}

/// A window in which move safety is exact, because no line completed within two plies crosses an artificial edge.
pub(super) struct TwoPlyWindow {
    packed: PackedPosition<Bitboard32x16>,
    columns: Vec<u32>,
    board_width: u32,
}

impl TwoPlyWindow {
    /// Creates the window of `board` with `turn` to move, or returns `None` if the checkers do not fit.
    pub fn new(board: &Board, turn: Side) -> Option<Self> {
        let columns = select_columns(board, MIN_GAP_WIDTH, Bitboard32x16::COLUMN_COUNT)?;
        // A rot turns the tallest column into a row, and a drop next to that row must still be inside the window.
        let is_rot_contained = board.iter_stacks().all(|(_, stack)| stack.height() < columns.len() as u32);
        if !is_rot_contained || !is_within_row_limit(board) {
            return None;
        }
        Some(TwoPlyWindow { packed: pack_columns(board, turn, &columns)?, columns, board_width: board.rules().width() })
    }

    /// Appends all safe moves of the board to `moves`, or returns the value if it is decided within two plies.
    pub fn append_safe_moves(&self, moves: &mut Vec<Candidate<Move>>) -> Option<Value> {
        let mut window_moves = Vec::new();
        let value = self.packed.find_immediate_value().or_else(|| self.packed.append_candidates(&mut window_moves));
        for candidate in window_moves {
            match candidate.mv {
                Move::Drop(index) => moves.extend(
                    self.get_board_columns(index as usize)
                        .map(|column| Candidate { mv: Move::Drop(column), ..candidate }),
                ),
                Move::Flip | Move::Rot => moves.push(candidate),
            }
        }
        value
    }

    /// Returns the board column of the window column `index` and the omitted ones next to it, which adjoin no checker.
    fn get_board_columns(&self, index: usize) -> Range<u32> {
        let end = self.columns.get(index + 1).map_or(self.board_width, |&next| next);
        if index == 0 { 0..end } else { self.columns[index]..end }
    }
}

fn pack_columns<B: StoredBitboard>(board: &Board, turn: Side, columns: &[u32]) -> Option<PackedPosition<B>> {
    let bitboards = BitboardPair::from_board(board, turn, |column| columns.binary_search(&column).ok())?;
    Some(PackedPosition::from_bitboards(bitboards, columns.len() as u32, B::ROW_COUNT))
}

fn is_within_row_limit(board: &Board) -> bool {
    let is_within_limit = |count: u32| count <= MAX_CHECKERS_PER_ROW_OR_COLUMN;
    is_within_limit(board.iter_stacks().len() as u32)
        && board.iter_stacks().all(|(_, stack)| is_within_limit(stack.height()))
}

/// Returns the occupied columns, up to `gap_width` columns from the two ends of each gap, and margins on both sides.
/// Returns `None` if they exceed `capacity`.
fn select_columns(board: &Board, gap_width: u32, capacity: u32) -> Option<Vec<u32>> {
    let mut columns: Vec<u32> = Vec::new();
    for (column, _) in board.iter_stacks() {
        match columns.last() {
            Some(&last) if column - last > gap_width => {
                columns.extend(last + 1..=last + gap_width.div_ceil(2));
                columns.extend(column - gap_width / 2..=column);
            }
            Some(&last) => columns.extend(last + 1..=column),
            None => columns.push(column),
        }
    }
    let (Some(&first), Some(&last)) = (columns.first(), columns.last()) else { return Some((0..capacity).collect()) };
    let (max_left, max_right) = (first, board.rules().width() - 1 - last);
    let spare_count = capacity.checked_sub(columns.len() as u32)?;
    if spare_count < max_left.min(gap_width / 2) + max_right.min(gap_width / 2) {
        return None;
    }
    let spare_count =
        if capacity > Bitboard16x16::COLUMN_COUNT { spare_count.min(MAX_MARGIN_COLUMN_COUNT) } else { spare_count };
    let right = max_right.min(spare_count - max_left.min(spare_count / 2));
    let left = max_left.min(spare_count - right);
    Some((first - left..first).chain(columns).chain(last + 1..=last + right).collect())
}

struct WindowSearch<B> {
    /// The board column of each window column, in ascending order.
    columns: Vec<u32>,
    search: AlphaBetaSearch<PackedPosition<B>>,
}

fn create_search<B: StoredBitboard>(game: &board::Game, columns: Vec<u32>) -> Option<Box<dyn RootSearch<Move>>> {
    let search = PackedPosition::<B>::create_search(game, &|board, turn| pack_columns(board, turn, &columns))?;
    Some(Box::new(WindowSearch { columns, search }))
}

impl<B: StoredBitboard> RootSearch<Move> for WindowSearch<B> {
    /// Omits drops outside the window from the result.
    fn search_root(
        &self,
        moves: &[RootMove<Move>],
        options: SearchOptions,
        table: &mut SearchTable,
        limit: &Limit,
    ) -> Vec<RootMove<Move>> {
        let map_to_window = |root_move: &RootMove<Move>| match root_move.mv {
            Move::Drop(column) => {
                Some(RootMove { mv: Move::Drop(self.columns.binary_search(&column).ok()? as u32), ..*root_move })
            }
            Move::Flip | Move::Rot => Some(*root_move),
        };
        let window_moves: Vec<_> = moves.iter().filter_map(map_to_window).collect();
        let mut results = self.search.search_root(&window_moves, options, table, limit);
        for root_move in &mut results {
            if let Move::Drop(index) = &mut root_move.mv {
                *index = self.columns[*index as usize];
            }
        }
        results
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::board::{Rules, Size};
    use crate::engine::primitives::cpu::Cpu;
    use crate::game::Game;

    /// Only a window uses columns 16 to 31 of this bitboard, so the whole-board tests do not cover them.
    #[test]
    fn bitboard_32x16_across_vector_boundary_matches_sparse_board() {
        let pack = |board: &Board, turn| {
            let bitboards =
                BitboardPair::<Bitboard32x16>::from_board(board, turn, |column| Some(column as usize)).unwrap();
            PackedPosition::from_bitboards(bitboards, 32, 16)
        };
        let moves = || (0..32).map(Move::Drop).chain([Move::Rot, Move::Flip]);
        let can_win =
            |board: &Board, turn| moves().any(|mv| board.with_move(mv, turn).unwrap().has_line_after_move(mv));
        let mut rng = StdRng::seed_from_u64(1);
        let mut unsafe_count = 0;
        for _ in 0..25 {
            let (mut board, mut turn) = (Board::new(Rules::Super(Size::new(32).unwrap())), Side::First);
            let first_column = rng.random_range(11..=15);
            let columns = first_column..first_column + 6;
            for _ in 0..rng.random_range(5..20) {
                let mut candidates = Vec::new();
                pack(&board, turn).append_candidates(&mut candidates);
                candidates.retain(|candidate| matches!(candidate.mv, Move::Drop(column) if columns.contains(&column)));
                let Some(candidate) = candidates.choose(&mut rng) else { break };
                (board, turn) = (board.with_move(candidate.mv, turn).unwrap(), !turn);
            }
            let expected: Vec<_> = moves().filter(|&mv| !can_win(&board.with_move(mv, turn).unwrap(), !turn)).collect();
            unsafe_count += 34 - expected.len();
            for cpu in Cpu::iter_available() {
                let position = pack(&board, turn).with_cpu(cpu);
                let mut candidates = Vec::new();
                position.append_candidates(&mut candidates);
                assert!(candidates.iter().map(|candidate| candidate.mv).eq(expected.iter().copied()), "\n{board}");
                assert!(moves().all(|mv| position.apply_move(mv).compute_key()
                    == pack(&board.with_move(mv, turn).unwrap(), !turn).compute_key()));
            }
        }
        assert!(unsafe_count > 100, "{unsafe_count}");
    }

    #[test]
    fn select_columns_narrows_wide_gaps_and_preserves_board_edges() {
        let mut game = board::Game::new(Rules::Super(Size::new(1000).unwrap()));
        for column in [1, 500] {
            game.play(Move::Drop(column)).unwrap();
        }
        let expected: Vec<u32> = (0..=5).chain(497..=506).collect();
        assert_eq!(select_columns(game.board(), MAX_GAP_WIDTH, 16), Some(expected));
        game.play(Move::Drop(999)).unwrap();
        assert_eq!(select_columns(game.board(), MAX_GAP_WIDTH, 16), None);
    }
}
