//! Tests of the checkers tablebase and solver against simple reference implementations.

use std::assert_matches;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use super_connect_four::checkers::{Game, MAX_REVERSIBLE_PLIES, Position};
use super_connect_four::engine::checkers::tablebase::builder::TablebaseBuilder;
use super_connect_four::engine::{Assessment, Engine, Level, Limit, SolverProgress, Value, WinDrawLoss};
use super_connect_four::game::{Game as _, Outcome, Side};
use super_connect_four::games::AnyGame;

use super::{create_checkers_game, create_engine, create_node_limit, play_reversible_moves};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";
const THREE_KINGS_AGAINST_TWO: &str = "B:WK1,K32:BK4,K12,K29";

/// The graph of all positions reachable from a root.
struct PositionGraph {
    positions: Vec<Position>,
    indices: HashMap<Position, usize>,
    /// For each position and move: the index of the successor, and whether the move is reversible.
    successors: Vec<Vec<(usize, bool)>>,
}

impl PositionGraph {
    fn from_root(start: Position) -> PositionGraph {
        let mut positions = vec![start];
        let mut indices = HashMap::from([(start, 0)]);
        let mut successors = Vec::new();
        while let Some(&position) = positions.get(successors.len()) {
            let mut edges = Vec::new();
            position.for_each_move(|mv| {
                let index = *indices.entry(position.with_move(mv)).or_insert(positions.len());
                positions.extend((index == positions.len()).then(|| position.with_move(mv)));
                edges.push((index, position.is_reversible(mv)));
            });
            successors.push(edges);
        }
        PositionGraph { positions, indices, successors }
    }

    /// Returns each position's minimax value, given the values of successors after reversible and irreversible moves.
    fn back_up_values(&self, reversible_values: &[Value], irreversible_values: &[Value]) -> Vec<Value> {
        let value = |&(next, is_reversible): &(usize, bool)| {
            if is_reversible { reversible_values[next] } else { irreversible_values[next] }
        };
        let best = |moves: &Vec<_>| moves.iter().map(value).min().map_or(Value::Loss(0), Value::to_parent_value);
        self.successors.iter().map(best).collect()
    }

    /// Returns the values without draw rules, by iterating [`Self::back_up_values`] to a fixed point.
    fn compute_values(&self) -> Vec<Value> {
        let mut values = vec![Value::Draw; self.positions.len()];
        loop {
            let next = self.back_up_values(&values, &values);
            if next == values {
                return values;
            }
            values = next;
        }
    }
}

fn solve_game(engine: &mut Engine, game: &Game) -> Option<Value> {
    engine.solve(&AnyGame::Checkers(game.clone()), &Limit::default())
}

/// Places pieces at random. Each is a king with probability `king_rate`, or if it is on its crowning row.
fn create_random_game(black_count: usize, red_count: usize, king_rate: f64, rng: &mut StdRng) -> Game {
    let mut squares: Vec<_> =
        (1..=32).map(|square| format!("{}{square}", if rng.random_bool(king_rate) { "K" } else { "" })).collect();
    squares.shuffle(rng);
    let fen = format!("B:B{}:W{}", squares[..black_count].join(","), squares[black_count..][..red_count].join(","));
    create_checkers_game(&fen, "")
}

#[test]
fn repeatedly_interrupted_tablebase_build_matches_backward_induction() {
    for fen in ["W:W29,32:B3", "B:W5,K12:B28,K21"] {
        let graph = PositionGraph::from_root(fen.parse().unwrap());
        let mut builder = TablebaseBuilder::new(usize::MAX);
        let limit = create_node_limit(600);
        let interruptions = (0..).take_while(|_| builder.build_tables(&graph.positions[0], &limit).is_err());
        assert!(interruptions.count() > 10);
        for (position, value) in graph.positions.iter().zip(graph.compute_values()) {
            assert_eq!(builder.tablebase().probe(position), Some(value), "{position}");
        }
    }
}

#[test]
fn solve_near_80_ply_limit_matches_backward_induction() {
    let mut engine = create_engine();
    let graph = PositionGraph::from_root("B:WK32:BK1,21".parse().unwrap());
    let unlimited_values = graph.compute_values();
    let at_limit = |moves: &Vec<_>| if moves.is_empty() { Value::Loss(0) } else { Value::Draw };
    let mut values: Vec<_> = graph.successors.iter().map(at_limit).collect();
    let (mut delayed_count, mut prevented_count, mut unchanged_count) = (0, 0, 0);
    for reversible_plies in (MAX_REVERSIBLE_PLIES - 30..MAX_REVERSIBLE_PLIES).rev() {
        values = graph.back_up_values(&values, &unlimited_values);
        for &start in graph.positions.iter().skip(reversible_plies).step_by(4001) {
            let mut game = Game::new(start);
            if start.empty_squares().len() > 29 || !play_reversible_moves(&mut game, reversible_plies) {
                continue;
            }
            let index = graph.indices[game.position()];
            let value = solve_game(&mut engine, &game);
            assert_eq!(value, Some(values[index]), "{} after {reversible_plies}", game.position());
            match values[index] {
                value if value == unlimited_values[index] => unchanged_count += 1,
                Value::Draw => prevented_count += 1,
                _ => delayed_count += 1,
            }
        }
    }
    let counts = [delayed_count, prevented_count, unchanged_count];
    assert!(!counts.contains(&0), "{counts:?}");
}

#[test]
fn solve_with_available_threefold_repetition_returns_draw() {
    let repeated = create_checkers_game("B:WK32:BK1,K2", "1-5 32-28 5-1 28-32 1-5 32-28 5-1");
    assert_matches!(solve_game(&mut create_engine(), &Game::new(*repeated.position())), Some(Value::Loss(_)));
    assert_eq!(solve_game(&mut create_engine(), &repeated), Some(Value::Draw));
}

#[test]
fn solve_with_partial_tablebase_detects_threefold_repetition() {
    let repeated = AnyGame::Checkers(create_checkers_game("W:BK1:WK31,K32", "32-28 1-5 28-32 5-1 32-28 1-5 28-32"));
    let mut engine = create_engine();
    assert_eq!((0..1_000).find_map(|_| engine.solve(&repeated, &create_node_limit(600))), Some(Value::Draw));
}

#[test]
fn solve_first_position_returns_win_and_reports_progress() {
    let events = Arc::new(Mutex::new(Vec::new()));
    let callback_events = Arc::clone(&events);
    let record_event = move |event| callback_events.lock().unwrap().push(event);
    let limit = Limit { progress_callback: Some(Arc::new(record_event)), ..Limit::default() };
    let game = AnyGame::Checkers(create_checkers_game(FIRST_POSITION, ""));
    assert_eq!(create_engine().solve(&game, &limit), Some(Value::Win(61)));
    assert!(events.lock().unwrap().iter().any(|event| matches!(event, SolverProgress::Tablebase { percent: 50..100 })));
}

#[test]
fn best_play_in_won_endgame_ends_at_solved_distance() {
    let mut engine = create_engine();
    for fen in ["B:WK32:B1,2", "W:WK1:BK21,K29", FIRST_POSITION, THREE_KINGS_AGAINST_TWO, "W:WK28,K32:BK1,K2,K3"] {
        let mut game = AnyGame::Checkers(create_checkers_game(fen, ""));
        let value = engine.solve(&game, &Limit::default()).unwrap();
        while let Some(scored_move) = engine.choose(&game, Level::Best, &Limit::time(Duration::ZERO)) {
            game.play(scored_move.mv).unwrap();
        }
        assert_matches!(game.outcome(), Some(Outcome::Win(_)), "{fen}");
        assert_eq!(value.plies(), Some(game.ply_count() as u16), "{fen}");
    }
    // The five-piece tables are now generated. They are too large for backward induction, so check one-ply consistency.
    let mut rng = StdRng::seed_from_u64(1);
    for (black_count, red_count) in [(3, 2), (2, 3)].repeat(500) {
        let game = create_random_game(black_count, red_count, 1.0, &mut rng);
        let values = engine.solve_each_move(&AnyGame::Checkers(game.clone()), &Limit::default());
        let best = values.into_iter().map(|(_, value)| value.unwrap()).max();
        assert_eq!(solve_game(&mut engine, &game), best.or(Some(Value::Loss(0))), "{game:?}");
    }
}

/// Returns whether `position` ends within `plies`: in a win for the player to move if that is odd, else in a loss.
fn is_decided_within(position: &Position, plies: u16) -> bool {
    let mut children = position.generate_legal_moves().into_iter().map(|mv| position.with_move(mv));
    if plies % 2 == 1 {
        children.any(|child| is_decided_within(&child, plies - 1))
    } else {
        children.all(|child| plies > 0 && is_decided_within(&child, plies - 1))
    }
}

#[test]
fn solve_beyond_tablebase_size_matches_minimax() {
    let mut engine = create_engine();
    let mut rng = StdRng::seed_from_u64(2);
    let mut compared_count = 0;
    for (black_count, red_count) in [(5, 1), (4, 2), (2, 5), (6, 2)].repeat(25) {
        let game = create_random_game(black_count, red_count, 0.3, &mut rng);
        if let Some(plies @ 2..) = (0..=9).find(|&plies| is_decided_within(game.position(), plies)) {
            assert_eq!(solve_game(&mut engine, &game), Some(Value::from_distance(plies)), "{game:?}");
            compared_count += 1;
        }
    }
    assert!(compared_count > 20, "{compared_count}");
}

#[test]
fn solve_seven_piece_position_proves_win_through_tablebase() {
    let value = |moves| solve_game(&mut create_engine(), &create_checkers_game("B:WK32,10,18,26:BK1,K5,K6", moves));
    assert_matches!(value(""), Some(Value::Win(15..)));
    assert_eq!(value(""), value("6x15x22x31").map(Value::to_parent_value));
}

#[test]
fn weak_solve_proves_win_when_exact_solve_exceeds_limit() {
    let mut engine = create_engine();
    let game = AnyGame::Checkers(create_checkers_game("W:WK29,K27,K9:BK30,K21,K4", ""));
    assert_eq!(engine.solve_weakly(&game, &Limit::default()), Some(WinDrawLoss::Win));
    assert_eq!(engine.solve(&game, &create_node_limit(200_000)), None);
}

#[test]
fn three_kings_beat_two_with_incremental_tablebase_build() {
    // This node count corresponds to about 15 ms in a release build.
    let node_limit = create_node_limit(200_000);
    let (mut attacker, mut defender) = (create_engine(), create_engine());
    let mut game = AnyGame::Checkers(create_checkers_game("B:WK5,K28:BK3,K7,K26", ""));
    let mut unproved_count = 0;
    while game.outcome().is_none() {
        let scored_move = if game.turn() == Side::First {
            unproved_count += usize::from(attacker.solve(&game, &node_limit).is_none());
            attacker.choose(&game, Level::Best, &Limit::time(Duration::ZERO))
        } else {
            defender.choose(&game, Level::Best, &Limit::default())
        };
        game.play(scored_move.unwrap().mv).unwrap();
    }
    assert!(unproved_count > 3, "{unproved_count}");
    assert_eq!(game.outcome(), Some(Outcome::Win(Side::First)));
}

#[test]
fn endgame_move_with_zero_timeout_returns_estimate() {
    let mut game = create_checkers_game(THREE_KINGS_AGAINST_TWO, "");
    assert!(play_reversible_moves(&mut game, 20));
    let scored_move =
        create_engine().choose(&AnyGame::Checkers(game), Level::Best, &Limit::time(Duration::ZERO)).unwrap();
    assert_matches!(scored_move.assessment, Assessment::Estimate(_));
}

#[test]
fn node_limited_hint_is_independent_of_tablebase_state() {
    let game = AnyGame::Checkers(create_checkers_game("W:WK19,K23,K10:B12,K28,K1", ""));
    let mut warm_engine = create_engine();
    solve_game(&mut warm_engine, &create_checkers_game(FIRST_POSITION, ""));
    let limit = create_node_limit(100_000);
    assert_eq!(create_engine().choose_hint(&game, &limit), warm_engine.choose_hint(&game, &limit));
}

#[test]
fn builder_skips_tables_over_memory_limit() {
    let position = FIRST_POSITION.parse().unwrap();
    let mut builder = TablebaseBuilder::new(100_000);
    assert_eq!(builder.count_reachable_positions(&position), None);
    builder.build_tables(&position, &Limit::default()).unwrap();
    assert_eq!(builder.tablebase().probe(&position), None);
    assert_eq!(builder.tablebase().probe(&"B:WK32:BK1".parse().unwrap()), Some(Value::Draw));
}
