//! Tests of checkers move selection and evaluation.

use proptest::prelude::*;
use super_connect_four::checkers::{Game, Position, Square};
use super_connect_four::engine::algorithms::search::root::SearchOptions;
use super_connect_four::engine::checkers::CheckersPosition;
use super_connect_four::engine::checkers::network::Network;
use super_connect_four::engine::primitives::cpu::Cpu;
use super_connect_four::engine::primitives::position::Position as _;
use super_connect_four::engine::{Engine, Level, Settings};
use super_connect_four::game::Side;
use super_connect_four::games::AnyGame;

use super::{create_checkers_game, create_engine, create_node_limit, generate_position};
use crate::engine_four::{FULL_WIDTH, search_negamax, search_root_score};
use crate::support::create_seeded_config;

#[test]
fn hard_and_best_levels_find_two_for_one_sacrifice() {
    let game = AnyGame::Checkers(create_checkers_game("B:W19,20,29,30:B4,8,11,12", ""));
    for level in [Level::Hard, Level::Best] {
        assert_eq!(create_engine().choose(&game, level, &create_node_limit(50_000)).unwrap().mv.to_string(), "11-16");
    }
}

#[test]
fn evaluation_is_near_0_at_start_and_near_100_with_extra_man() {
    let evaluate = |position| CheckersPosition::new(position).evaluate();
    assert!(evaluate(Position::START).abs() < 15);
    let scores = (21..=32).map(|missing| {
        let red: Vec<_> = (21..=32).filter(|&number| number != missing).map(|number| number.to_string()).collect();
        evaluate(format!("B:W{}:B1-12", red.join(",")).parse().unwrap())
    });
    assert!((75..=125).contains(&(scores.sum::<i32>() / 12)));
}

#[test]
fn best_level_first_move_varies_with_seed() {
    let first_move = |seed| {
        let mut engine = Engine::new(Settings { seed: Some(seed), ..Settings::default() }).unwrap();
        let game = AnyGame::Checkers(Game::new(Position::START));
        engine.choose(&game, Level::Best, &create_node_limit(5_000)).unwrap().mv
    };
    assert!((1..20).any(|seed| first_move(seed) != first_move(0)));
}

/// Returns `position` rotated by 180 degrees, with the colors and the side to move swapped.
fn swap_colors(position: &Position) -> Position {
    let format_pieces = |side| {
        let get_prefix = |square| if position.kings(side).contains(square) { "K" } else { "" };
        let format_piece = |square| format!("{}{},", get_prefix(square), 33 - Square::number(square));
        position.pieces(side).map(format_piece).collect::<String>()
    };
    let turn = if position.turn() == Side::First { 'W' } else { 'B' };
    format!("{turn}:W{}:B{}", format_pieces(Side::First), format_pieces(Side::Second)).parse().unwrap()
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn evaluation_is_invariant_under_color_swap(position in generate_position()) {
        let evaluate = |position| CheckersPosition::new(position).evaluate();
        prop_assert_eq!(evaluate(position), evaluate(swap_colors(&position)));
    }

    #[test]
    fn evaluation_is_equal_on_every_instruction_set(position in generate_position()) {
        let network = Network::get_built_in();
        let scores: Vec<_> = Cpu::iter_available().map(|cpu| network.evaluate_position(&position, cpu)).collect();
        prop_assert!(scores.iter().all(|&score| score == scores[0]));
    }

    #[test]
    fn nonselective_search_matches_negamax(position in generate_position(), max_depth in 1..5u8) {
        let root = CheckersPosition::new(position);
        prop_assume!(root.find_immediate_value().is_none());
        let score = search_root_score(&root, SearchOptions { max_depth, ..FULL_WIDTH });
        let expected = search_negamax(&root, max_depth.into(), &mut Vec::new());
        // The search terminates early if the game is decided.
        prop_assert!(score == expected || (expected.abs() > 20_000 && score.signum() == expected.signum()));
    }
}
