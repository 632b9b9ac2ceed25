//! Tests of each bitboard type against the sparse board, on every available instruction set.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use super_connect_four::board::{Board, Move, Rules, Size};
use super_connect_four::engine::four::{
    Bitboard16x16, Bitboard32x16, Bitboard32x32, PackedPosition, Prover, SparsePosition, SparseProver, StoredBitboard,
};
use super_connect_four::engine::primitives::cpu::Cpu;
use super_connect_four::engine::primitives::position::{MoveKind, Position};
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;
use super_connect_four::engine::{Limit, Value};
use super_connect_four::game::Side;

use crate::engine_four::list_legal_moves;

fn pack_board<B: StoredBitboard>(board: &Board, turn: Side) -> PackedPosition<B> {
    PackedPosition::new(board, turn).unwrap()
}

fn iter_winning_moves(board: &Board, turn: Side) -> impl Iterator<Item = Move> {
    let moves = list_legal_moves(board).into_iter().filter(|_| !board.is_full());
    moves.filter(move |&mv| board.with_move(mv, turn).unwrap().has_line_after_move(mv))
}

/// Generates `count` boards of varying density and shape on which the side to move has no win in one.
/// About half are required to have a safe move, which is rare on a dense random board.
fn generate_quiet_boards(sizes: RangeInclusive<u32>, count: usize) -> impl Iterator<Item = (Board, Side)> {
    let mut rng = StdRng::seed_from_u64(1);
    sizes.cycle().take(count).map(move |size| {
        let (mut board, mut turn) = (Board::new(Rules::Super(Size::new(size).unwrap())), Side::First);
        let first_column = rng.random_range(0..size);
        let columns =
            if rng.random() { 0..size } else { first_column..size.min(first_column + rng.random_range(1..=5)) };
        let max_height = size - rng.random_range(0..2);
        let needs_safe_move: bool = rng.random();
        for _ in 0..rng.random_range(0..4 * size * columns.len() as u32) {
            let column = rng.random_range(columns.clone());
            let (mv, side) = (Move::Drop(column), *Side::BOTH.choose(&mut rng).unwrap());
            if board.column_height(column) < max_height
                && let Ok(next) = board.with_move(mv, side)
                && !next.has_line_after_move(mv)
                && let position = pack_board::<Bitboard32x32>(&next, !side)
                && position.find_immediate_value().is_none()
                && (!needs_safe_move || position.append_candidates(&mut Vec::new()).is_none())
            {
                (board, turn) = (next, !side);
            }
        }
        (board, turn)
    })
}

/// Checks every move on `count` boards against the sparse board. Returns the number of moves in each category.
fn check_bitboard<B: StoredBitboard>(sizes: RangeInclusive<u32>, count: usize) -> HashMap<&'static str, u32> {
    let mut category_counts = HashMap::new();
    for (board, turn) in generate_quiet_boards(sizes, count) {
        assert_eq!(iter_winning_moves(&board, turn).next(), None, "\n{board}");
        let mut safe_moves = Vec::new();
        for mv in list_legal_moves(&board) {
            let next = board.with_move(mv, turn).unwrap();
            let winning_replies: Vec<_> = iter_winning_moves(&next, !turn).collect();
            let value = if next.is_full() { Some(Value::Draw) } else { winning_replies.first().map(|_| Value::Win(1)) };
            for cpu in Cpu::iter_available() {
                let child = pack_board::<B>(&board, turn).with_cpu(cpu).apply_move(mv);
                assert_eq!(child.compute_key(), pack_board::<B>(&next, !turn).compute_key(), "{mv}\n{board}");
                assert_eq!(child.find_immediate_value(), value, "{mv}\n{board}");
            }
            let category = match (mv, &winning_replies[..]) {
                (Move::Drop(column), []) if next.column_height(column) == B::ROW_COUNT => "safe drop in the top row",
                (Move::Drop(_), [Move::Flip]) => "drop that loses only to a flip",
                (Move::Drop(_), [Move::Rot]) => "drop that loses only to a rot",
                (Move::Flip | Move::Rot, [_]) => "flip or rot with one winning reply",
                _ => "other",
            };
            *category_counts.entry(category).or_default() += 1;
            if winning_replies.is_empty() {
                let is_forcing = iter_winning_moves(&next, turn).any(|win| matches!(win, Move::Drop(_)));
                safe_moves.push((mv, is_forcing && matches!(mv, Move::Drop(_))));
            }
        }
        for cpu in Cpu::iter_available() {
            let position = pack_board::<B>(&board, turn).with_cpu(cpu);
            assert!(position.list_legal_moves().iter().map(|candidate| candidate.mv).eq(list_legal_moves(&board)));
            let mut candidates = Vec::new();
            let value = position.append_candidates(&mut candidates);
            assert_eq!(value, safe_moves.is_empty().then_some(Value::Loss(2)), "\n{board}");
            assert_eq!(candidates.len(), safe_moves.len(), "{cpu:?}\n{board}");
            for candidate in candidates {
                assert!(safe_moves.contains(&(candidate.mv, candidate.kind == MoveKind::Forcing)), "\n{board}");
            }
        }
    }
    category_counts
}

fn assert_all_categories_covered(category_counts: HashMap<&str, u32>) {
    assert!(category_counts.len() == 5 && category_counts.values().all(|&count| count >= 3), "{category_counts:?}");
}

#[test]
fn bitboard_u64_matches_sparse_board() {
    assert_all_categories_covered(check_bitboard::<u64>(1..=7, 1_400));
}

#[test]
fn bitboard_16x16_matches_sparse_board() {
    check_bitboard::<Bitboard16x16>(4..=15, 180);
    assert_all_categories_covered(check_bitboard::<Bitboard16x16>(16..=16, 150));
}

#[test]
fn bitboard_32x16_matches_sparse_board() {
    assert_all_categories_covered(check_bitboard::<Bitboard32x16>(16..=16, 150));
}

#[test]
fn bitboard_32x32_matches_sparse_board() {
    check_bitboard::<Bitboard32x32>(17..=31, 30);
    assert_all_categories_covered(check_bitboard::<Bitboard32x32>(32..=32, 80));
}

#[test]
fn evaluation_features_are_equal_across_bitboard_types() {
    for (board, turn) in generate_quiet_boards(4..=16, 260) {
        let expected = pack_board::<Bitboard16x16>(&board, turn).extract_features();
        for cpu in Cpu::iter_available() {
            let features_16x16 = pack_board::<Bitboard16x16>(&board, turn).with_cpu(cpu).extract_features();
            let features_32x16 = pack_board::<Bitboard32x16>(&board, turn).with_cpu(cpu).extract_features();
            assert_eq!([features_16x16, features_32x16], [expected; 2], "\n{board}");
            if let Some(position) = PackedPosition::<u64>::new(&board, turn) {
                assert_eq!(position.with_cpu(cpu).extract_features(), expected, "\n{board}");
            }
        }
    }
}

#[test]
fn prover_on_sizes_17_to_32_matches_sparse_prover() {
    let limit = Limit { max_node_count: Some(2_000_000), ..Limit::default() };
    let mut values = Vec::new();
    for (board, turn) in generate_quiet_boards(17..=32, 64) {
        let sparse = SparsePosition::new(board.clone(), turn);
        if let Ok(value) = SparseProver::new(7, 1 << 24).value(&sparse, &limit) {
            let table = ExactTable::new(1 << 20).unwrap();
            let proved = Prover::new(&table).value(&pack_board::<Bitboard32x32>(&board, turn), &Limit::default());
            assert_eq!(proved, Ok(value), "\n{board}");
            values.push(value);
        }
    }
    let deep_values = values.iter().filter(|value| matches!(value, Value::Win(5..) | Value::Loss(4..)));
    assert!(deep_values.count() >= 8, "{values:?}");
}
