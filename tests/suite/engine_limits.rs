//! Tests every engine query in every game with exhausted time, node and memory limits.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super_connect_four::engine::{Assessment, Engine, Level, Limit, Settings, StopFlag, Value};
use super_connect_four::game::Game;
use super_connect_four::games::AnyGame;

use crate::support::create_game;

fn create_engine() -> Engine {
    Engine::new(Settings { seed: Some(1), ..Settings::default() }).unwrap()
}

fn create_games() -> Vec<AnyGame> {
    // With this many checkers, the cost of a single node exceeds the poll interval.
    let scattered_drops: String = (0..400).map(|checker| format!("{} ", checker * 10)).collect();
    let four_games = ["4", "7", "8", "16", "25", "2147483647"].map(|size| create_game(size, "1 2 rot 3"));
    let other_games =
        [("1", ""), ("classic", "3 3 3 3 3 3 2 2 2 2 2 4"), ("checkers", ""), ("2147483647", &scattered_drops)];
    four_games.into_iter().chain(other_games.map(|(kind, moves)| create_game(kind, moves))).collect()
}

#[test]
fn every_query_with_exhausted_limit_returns_legal_result() {
    let stop_flag = StopFlag::default();
    stop_flag.set();
    let limits = [
        Limit::time(Duration::ZERO),
        Limit { max_node_count: Some(0), ..Limit::default() },
        Limit { stop_flag, ..Limit::default() },
    ];
    let mut engine = create_engine();
    for game in create_games() {
        let is_legal = |mv| game.clone().play(mv).is_ok();
        for limit in &limits {
            for level in Level::ALL {
                assert!(is_legal(engine.choose(&game, level, limit).unwrap().mv));
            }
            assert!(is_legal(engine.choose_hint(&game, limit).unwrap().mv));
            assert!(is_legal(engine.best_line(&game, 3, limit)[0].mv));
            // The analysis may be empty, but the last report must equal the result.
            let mut last_report = None;
            let analysis = engine.analyze_moves(&game, limit, |report| last_report = Some(report.to_vec()));
            assert_eq!(last_report, Some(analysis));
            assert!(is_legal(engine.solve_each_move(&game, limit)[0].0));
            // These queries may return any result, but must terminate.
            engine.solve(&game, limit);
            engine.solve_weakly(&game, limit);
            engine.should_accept_draw(&game, limit);
        }
    }
}

#[test]
fn analyze_moves_with_small_node_limit_assesses_legal_moves() {
    let limit = Limit { max_node_count: Some(100_000), ..Limit::default() };
    for game in create_games() {
        let analysis = create_engine().analyze_moves(&game, &limit, |_| {});
        assert!(!analysis.is_empty(), "no move of {} was assessed", game.kind());
        assert!(analysis.iter().take(5).all(|scored_move| game.clone().play(scored_move.mv).is_ok()));
    }
}

#[test]
fn search_calls_poll_callback_of_stop_flag() {
    static POLL_COUNT: AtomicUsize = AtomicUsize::new(0);
    let stop_flag = StopFlag::with_poll_callback(|| _ = POLL_COUNT.fetch_add(1, Ordering::Relaxed));
    let limit = Limit { max_node_count: Some(20_000), stop_flag, ..Limit::default() };
    create_engine().choose_hint(&create_game("checkers", ""), &limit);
    assert!(POLL_COUNT.load(Ordering::Relaxed) >= 10);
}

#[test]
fn best_line_of_won_position_decreases_distance_to_zero() {
    for (kind, moves, plies) in [("5", "1 1 2 2", 15), ("classic", "3 3 4 4", 3)] {
        let mut game = create_game(kind, moves);
        let mut value = Value::Win(plies);
        for scored_move in create_engine().best_line(&game, 99, &Limit::default()) {
            assert_eq!(scored_move.assessment, Assessment::Proved(value));
            game.play(scored_move.mv).unwrap();
            value = value.to_child_value();
        }
        assert!(value == Value::Loss(0) && game.outcome().is_some());
    }
}

#[test]
fn best_line_of_unsolved_position_is_legal_and_has_requested_length() {
    for kind in ["9", "100", "checkers"] {
        let mut game = create_game(kind, "");
        let line = create_engine().best_line(&game, 4, &Limit { max_node_count: Some(5_000), ..Limit::default() });
        assert_eq!(line.len(), 4);
        line.iter().for_each(|scored_move| game.play(scored_move.mv).unwrap());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn address_space_limit_reduces_default_memory_and_rejects_explicit_memory() {
    let run_in_200_mb = |arguments: &str| {
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", &format!("ulimit -v 200000 && exec \"$0\" {arguments}"), crate::support::BINARY_PATH]);
        shell.write_stdin("\n").assert()
    };
    run_in_200_mb("5 --vs easy --side second").success().stdout(predicates::str::contains("(computer) plays"));
    run_in_200_mb("solve 5").success().stdout("draw\n");
    run_in_200_mb("best checkers --think 20").success();
    run_in_200_mb("solve 5 --memory 256").code(1).stderr(predicates::str::contains("cannot reserve 256 MB"));
}
