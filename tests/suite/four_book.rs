//! Tests of the opening books for sizes 6 and 7, and of the engine's use of them.

use std::collections::{HashMap, HashSet};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use super_connect_four::board::{Rules, Size};
use super_connect_four::engine::four::FourBook;
use super_connect_four::engine::primitives::book::BookEntry;
use super_connect_four::engine::primitives::position::Position;
use super_connect_four::engine::{Assessment, Engine, Level, Limit, Settings, Value};
use super_connect_four::game::Game;
use super_connect_four::games::AnyGame;

use crate::engine_four::list_legal_moves;
use crate::support::{capture_stdout, create_command, create_game};

fn iter_book_entries(size: u32) -> impl Iterator<Item = BookEntry> {
    FourBook::find_built_in(Rules::Super(Size::new(size).unwrap())).unwrap().iter_entries()
}

fn compute_key(size: u32, moves: &str) -> u64 {
    FourBook::replay_moves(size, moves).unwrap().compute_key()
}

fn create_book_game(size: u32, moves: &str) -> AnyGame {
    let move_text: String = moves.chars().map(|symbol| format!("{} ", FourBook::parse_move(symbol).unwrap())).collect();
    create_game(&size.to_string(), &move_text)
}

fn list_continuations(size: u32, moves: &str) -> Vec<String> {
    ('0'..='6').take(size as usize).chain(['f', 'r']).map(|symbol| format!("{moves}{symbol}")).collect()
}

fn create_engine(seed: u64) -> Engine {
    Engine::new(Settings { seed: Some(seed), thread_count: 1.try_into().ok(), ..Settings::default() }).unwrap()
}

#[test]
fn sampled_book_entries_match_solver_values() {
    // Most entries take seconds to solve, so only the first three that finish within the node limit are compared.
    let limit = Limit { max_node_count: Some(400_000), ..Limit::default() };
    for (size, checker_count) in [(6, 3), (7, 5)] {
        let settings =
            Settings { seed: Some(0), thread_count: 1.try_into().ok(), is_book_enabled: false, ..Settings::default() };
        let mut engine = Engine::new(settings).unwrap();
        let count_checkers = |entry: &BookEntry| entry.moves.chars().filter(char::is_ascii_digit).count();
        let deepest = iter_book_entries(size).filter(|entry| count_checkers(entry) == checker_count);
        let solved = deepest.sample(&mut StdRng::seed_from_u64(1), 20).into_iter().filter(|entry| {
            let child = create_book_game(size, &format!("{}{}", entry.moves, &entry.best_moves[..1]));
            let Some(value) = engine.solve(&create_book_game(size, &entry.moves), &limit) else { return false };
            assert_eq!(value, FourBook::decode_score(entry.score), "{entry}");
            let Some(child_value) = engine.solve(&child, &limit) else { return false };
            assert_eq!(child_value.to_parent_value(), value, "{entry}");
            true
        });
        assert_eq!(solved.take(3).count(), 3);
    }
}

#[test]
fn exhaustive_book_plies_match_minimax_of_children() {
    for size in [6, 7] {
        let entries: HashMap<_, _> =
            iter_book_entries(size).map(|entry| (compute_key(size, &entry.moves), entry)).collect();
        let value = |moves: &str| FourBook::decode_score(entries[&compute_key(size, moves)].score);
        let mut games = vec![String::new()];
        for _ in 0..FourBook::EXHAUSTIVE_PLY_COUNT {
            for moves in &games {
                let best = list_continuations(size, moves).iter().map(|next| value(next).to_parent_value()).max();
                assert_eq!(best, Some(value(moves)), "{size}: {moves}");
                for symbol in entries[&compute_key(size, moves)].best_moves.chars() {
                    assert_eq!(value(&format!("{moves}{symbol}")).to_parent_value(), value(moves), "{size}: {moves}");
                }
            }
            games = games.iter().flat_map(|moves| list_continuations(size, moves)).collect();
        }
    }
}

#[test]
fn book_moves_need_no_search_and_vary_with_seed() {
    let zero_limit = Limit { max_node_count: Some(0), ..Limit::time(std::time::Duration::ZERO) };
    for (size, moves) in [(6, "r05"), (7, ""), (7, "3f3"), (7, "610")] {
        let hint = create_engine(0).choose_hint(&create_book_game(size, moves), &zero_limit).unwrap();
        assert!(hint.assessment.is_proved(), "{size}: {moves}");
    }
    let first_move = |seed| create_engine(seed).choose(&create_book_game(7, ""), Level::Best, &zero_limit).unwrap().mv;
    assert!((0..20).map(first_move).collect::<HashSet<_>>().len() > 1);
}

#[test]
fn best_level_value_never_decreases_in_size_6_game() {
    for seed in 0..4 {
        let mut engine = create_engine(seed);
        let mut rng = StdRng::seed_from_u64(seed);
        let mut game = create_book_game(6, "");
        let mut min_value = Value::Draw;
        while game.outcome().is_none() && !game.can_claim_draw() {
            let mv = match &game {
                AnyGame::Four(four) if game.ply_count() as u64 % 2 != seed % 2 => {
                    (*list_legal_moves(four.board()).choose(&mut rng).unwrap()).into()
                }
                _ => {
                    let scored_move = engine.choose(&game, Level::Best, &Limit::default()).unwrap();
                    let Assessment::Proved(value) = scored_move.assessment else {
                        panic!("{scored_move:?} is not proved")
                    };
                    assert!(value >= min_value, "seed {seed}: {value} after {min_value}");
                    min_value = value.to_child_value().to_child_value();
                    scored_move.mv
                }
            };
            game.play(mv).unwrap();
        }
    }
}

#[test]
fn solve_opening_with_no_book_and_short_timeout_prints_unknown() {
    assert_eq!(capture_stdout(&mut create_command("solve 7 --think 5"), "\n"), "draw\n");
    assert_eq!(capture_stdout(&mut create_command("solve 7 --think 5 --no-book"), "\n"), "unknown\n");
}
