//! Tests each of the solver's optimizations against unoptimized minimax.

use std::collections::HashMap;

use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::bitboard::{BOARD_MASK, find_playable_cells, mirror_columns, split_by_column};
use super::cache::Cache;
use super::key::compute_canonical_key;
use super::ordering::DEFAULT_WEIGHTS;
use super::pairing::Pairing;
use super::position::Classic;
use super::score::{INFINITE_SCORE, ScoreBounds};
use super::search::{NullWindowSearch, evaluate_children};
use crate::engine::four::lines::find_complete_lines;
use crate::engine::primitives::cpu::{Cpu, iter_set_bits};
use crate::engine::primitives::limit::Limit;
use crate::engine::primitives::position::Position;
use crate::engine::primitives::table::ExactTable;
use crate::engine::primitives::value::Value;

/// Minimax, memoized on the full position.
#[derive(Default)]
struct ReferenceSolver(HashMap<(u64, u64), i32>);

impl ReferenceSolver {
    fn solve_position(&mut self, position: &Classic) -> i32 {
        self.search_node(position.own, position.occupied)
    }

    fn search_node(&mut self, own: u64, occupied: u64) -> i32 {
        let moves = || iter_set_bits(find_playable_cells(occupied)).map(|bit_index| 1 << bit_index);
        if moves().any(|cell| find_complete_lines(own | cell) != 0) {
            return ((BOARD_MASK & !occupied).count_ones() as i32 + 1) / 2;
        }
        if let Some(&score) = self.0.get(&(own, occupied)) {
            return score;
        }
        let score = moves().map(|cell| -self.search_node(own ^ occupied, occupied | cell)).max().unwrap_or(0);
        self.0.insert((own, occupied), score);
        score
    }
}

/// Generates `count` positions that need a search. Random passes vary the checker counts, as on a custom board.
fn generate_positions(count: usize, max_empty_count: i32) -> impl Iterator<Item = Classic> {
    let mut rng = StdRng::seed_from_u64(7);
    let attempts = std::iter::repeat_with(move || {
        let mut position = Classic::default();
        let empty_count = rng.random_range(1..=max_empty_count);
        while position.count_empty_cells() > empty_count {
            let after_pass = Classic::from_checkers(position.opponent(), position.occupied);
            if rng.random_ratio(1, 12) && after_pass.find_immediate_value().is_none() {
                position = after_pass;
            }
            position = position.apply_drop(1 << iter_set_bits(position.find_safe_moves()).choose(&mut rng)?);
        }
        position.find_forced_value().is_none().then_some(position)
    });
    attempts.flatten().take(count)
}

#[test]
fn find_safe_moves_excludes_exactly_the_moves_that_allow_win_in_one() {
    for position in generate_positions(2_000, 36) {
        for cell in iter_set_bits(position.find_playable_cells()).map(|bit_index| 1 << bit_index) {
            let child = position.apply_drop(cell);
            assert_eq!(child, Classic::from_checkers(position.opponent(), position.occupied | cell));
            let is_losing = iter_set_bits(child.find_playable_cells())
                .any(|bit_index| find_complete_lines(child.own | 1 << bit_index) != 0);
            assert_eq!(position.find_safe_moves() & cell == 0, is_losing, "{position:?}");
        }
    }
}

#[test]
fn pairing_lower_bound_never_exceeds_minimax_score() {
    let mut reference = ReferenceSolver::default();
    // The number of tight bounds for each parity and score.
    let mut exact_counts = HashMap::<_, u32>::new();
    for leader in generate_positions(6_000, 16) {
        let is_odd = leader.count_empty_cells() % 2 == 1;
        let pairing =
            if is_odd { Pairing::from_position::<true>(&leader) } else { Pairing::from_position::<false>(&leader) };
        if pairing.get_lower_bound() > -INFINITE_SCORE {
            let score = -reference.solve_position(&leader);
            assert!(pairing.get_lower_bound() <= score, "{leader:?}");
            *exact_counts.entry((is_odd, score)).or_default() += u32::from(pairing.get_lower_bound() == score);
        }
    }
    for case in [(false, 0), (false, 1), (false, 2), (false, 3), (true, 1), (true, 2), (true, 3)] {
        assert!(exact_counts[&case] > 0, "{case:?} is not tested");
    }
}

#[test]
fn evaluate_children_returns_lower_bound_that_is_exact_for_win_in_three() {
    let mut reference = ReferenceSolver::default();
    for position in generate_positions(1_000, 13) {
        let moves = split_by_column(position.find_safe_moves());
        let is_child_odd = position.count_empty_cells() % 2 == 0;
        let evaluate = if is_child_odd { evaluate_children::<true> } else { evaluate_children::<false> };
        let (_, static_bound) = evaluate(&position, &moves);
        let score = reference.solve_position(&position);
        assert!(static_bound <= score && position.encode_score(Value::Loss(4)) <= score, "{position:?}");
        assert!(score <= position.encode_score(Value::Win(5)) || static_bound == score, "{position:?}");
    }
}

#[test]
fn positions_with_equal_canonical_key_have_equal_score() {
    let mut reference = ReferenceSolver::default();
    let mut recoloring_count = 0;
    for position in generate_positions(300, 11) {
        let Classic { own, occupied, .. } = position;
        let key = compute_canonical_key(own, occupied);
        assert_eq!(compute_canonical_key(mirror_columns(own), mirror_columns(occupied)), key);
        let iter_cells = || iter_set_bits(occupied).map(|bit_index| 1 << bit_index);
        let recolorings = iter_cells().flat_map(|first| iter_cells().map(move |second| own ^ (first | second)));
        for recolored in recolorings.filter(|&cells| compute_canonical_key(cells, occupied) == key).step_by(7) {
            if find_complete_lines(recolored) | find_complete_lines(recolored ^ occupied) == 0 {
                let expected = reference.solve_position(&position);
                assert_eq!(reference.search_node(recolored, occupied), expected, "{position:?} {recolored}");
                recoloring_count += 1;
            }
        }
    }
    assert!(recoloring_count > 1_000, "{recoloring_count}");
}

#[test]
fn test_score_on_every_instruction_set_bounds_minimax_score() {
    let mut reference = ReferenceSolver::default();
    let limit = Limit::default();
    let cases: Vec<_> =
        generate_positions(400, 15).map(|position| (position, reference.solve_position(&position))).collect();
    for cpu in Cpu::iter_available() {
        let (table, cache) = (&ExactTable::new(0).unwrap(), &mut Cache::default());
        let node_counter = limit.create_node_counter();
        let mut search =
            NullWindowSearch { table, cache, busy_table: None, node_counter, weights: &DEFAULT_WEIGHTS, cpu };
        for &(position, score) in &cases {
            for target in [1, 0, -8, 8, 3, -2, score, score + 1] {
                let result = search.test_score(&position, target).unwrap();
                let bounds = ScoreBounds::UNKNOWN.with_search_result(result, target);
                assert!((bounds.lower..=bounds.upper).contains(&score), "{position:?} {target}");
            }
        }
    }
}

#[test]
fn score_bounds_payload_round_trip_preserves_bounds() {
    assert_eq!(ScoreBounds::from_payload(0), ScoreBounds::UNKNOWN);
    for lower in (-21..=21).chain([-INFINITE_SCORE]) {
        for upper in (-21..=21).chain([INFINITE_SCORE]) {
            let bounds = ScoreBounds { lower, upper };
            assert_eq!(ScoreBounds::from_payload(bounds.to_payload() as u32), bounds);
        }
    }
}
