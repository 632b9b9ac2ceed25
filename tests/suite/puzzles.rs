//! Tests puzzles against a reference search that uses only the rules.

use std::collections::{HashMap, HashSet};

use predicates::str::contains;
use super_connect_four::board::{Board, Move};
use super_connect_four::engine::puzzle::{self, Defence, Stipulation};
use super_connect_four::engine::{Engine, Limit, Settings};
use super_connect_four::game::{Game, Side};
use super_connect_four::games::{AnyGame, AnyMove};

use crate::support::{capture_stdout, create_command, create_game};

#[derive(Default)]
struct ReferenceSearch(HashMap<(Board, Side, u8), bool>);

impl ReferenceSearch {
    /// Returns the moves with which the player to move in `game` forces a win within `max_moves` of their moves.
    fn find_keys(&mut self, game: &AnyGame, max_moves: u8) -> Vec<AnyMove> {
        let AnyGame::Four(game) = game else { panic!("expected a Connect Four game") };
        let keys = iter_successors(game.board(), game.turn());
        keys.filter(|(mv, child)| self.is_key(*mv, child, game.turn(), max_moves)).map(|(mv, _)| mv.into()).collect()
    }

    fn is_key(&mut self, mv: Move, child: &Board, side: Side, max_moves: u8) -> bool {
        let mut is_losing_reply = |(reply, grandchild): (Move, Board)| {
            !grandchild.has_line_after_move(reply)
                && !grandchild.is_full()
                && self.can_win_within(grandchild, side, max_moves - 1)
        };
        max_moves > 0
            && (child.has_line_after_move(mv)
                || (max_moves > 1 && !child.is_full() && iter_successors(child, !side).all(&mut is_losing_reply)))
    }

    fn can_win_within(&mut self, board: Board, side: Side, max_moves: u8) -> bool {
        let key = (board, side, max_moves);
        if let Some(&can_win) = self.0.get(&key) {
            return can_win;
        }
        let can_win = (max_moves > 1 && self.can_win_within(key.0.clone(), side, 1))
            || iter_successors(&key.0, side).any(|(mv, child)| self.is_key(mv, &child, side, max_moves));
        self.0.insert(key, can_win);
        can_win
    }

    fn find_shortest_win(&mut self, game: &AnyGame, max_moves: u8) -> Option<u8> {
        (1..=max_moves).find(|&length| game.outcome().is_none() && !self.find_keys(game, length).is_empty())
    }
}

fn iter_all_moves(width: u32) -> impl Iterator<Item = Move> {
    [Move::Flip, Move::Rot].into_iter().chain((0..width).map(Move::Drop))
}

fn iter_successors(board: &Board, side: Side) -> impl Iterator<Item = (Move, Board)> {
    iter_all_moves(board.rules().width()).filter_map(move |mv| Some((mv, board.with_move(mv, side).ok()?)))
}

fn iter_continuations(game: &AnyGame) -> impl Iterator<Item = AnyGame> {
    iter_all_moves(7).filter_map(|mv| game.with_move(mv.into()))
}

/// Runs the `puzzles` command, verifies each puzzle with the reference search, and returns the keys.
fn generate_verified_keys(kind: &str, wins_in: u8, count: usize) -> Vec<String> {
    let mut command = create_command(&format!("puzzles {kind} --wins-in {wins_in} --count {count} --seed 3"));
    let stdout = capture_stdout(&mut command, "");
    let mut search = ReferenceSearch::default();
    let mut positions = HashSet::new();
    let mut keys = Vec::new();
    for line in stdout.lines() {
        let (move_text, key) = line.split_once(" = ").unwrap();
        let game = create_game(kind, move_text);
        assert_eq!(search.find_keys(&game, wins_in), [game.parse_move(key).unwrap()], "{kind}: {line}");
        assert_eq!(search.find_keys(&game, wins_in - 1), [], "{kind}: {line}");
        let AnyGame::Four(game) = game else { panic!("expected a Connect Four game") };
        positions.insert((game.board().clone(), game.turn()));
        keys.push(key.to_owned());
    }
    assert_eq!((keys.len(), positions.len()), (count, count));
    keys
}

#[test]
fn generated_puzzle_has_unique_key_and_exact_requested_length() {
    for (kind, max_length) in [("4", 4), ("5", 5), ("6", 4), ("7", 3), ("10", 2), ("16", 2), ("classic", 4)] {
        for wins_in in 1..=max_length {
            generate_verified_keys(kind, wins_in, [20, 10, 5, 2, 1][usize::from(wins_in) - 1]);
        }
    }
}

#[test]
fn generated_keys_include_drop_flip_and_rot() {
    let contains_key = |keys: &[String], expected: &str| keys.iter().any(|key| key == expected);
    let keys = generate_verified_keys("6", 1, 25);
    assert!(contains_key(&keys, "flip") && contains_key(&keys, "rot") && contains_key(&keys, "2"), "{keys:?}");
    // The opponent can reverse a flip that does not win immediately, so a flip is never the key of a longer win.
    assert!(contains_key(&generate_verified_keys("6", 3, 6), "rot"));
}

#[test]
fn generate_with_same_seed_is_independent_of_engine_state() {
    let stipulation = Stipulation::new("6".parse().unwrap(), 3).unwrap();
    let mut engine = Engine::new(Settings::default()).unwrap();
    let mut format_puzzle = |seed| {
        let puzzle = puzzle::generate(&mut engine, stipulation, seed, &Limit::default()).unwrap();
        format!("{}= {}\n", puzzle.game.iter_moves().map(|mv| format!("{mv} ")).collect::<String>(), puzzle.key)
    };
    let [first, other, repeated] = [5, 6, 5].map(&mut format_puzzle);
    assert!(first == repeated && first != other);
    assert_eq!(capture_stdout(&mut create_command("puzzles 6 --wins-in 3 --count 1 --seed 5"), ""), first);
}

#[test]
fn defend_maximizes_length_after_key_and_refutes_other_moves() {
    let mut engine = Engine::new(Settings::default()).unwrap();
    let limit = Limit::default();
    for (kind, seed) in ["5", "6", "classic"].into_iter().flat_map(|kind| (0..3).map(move |seed| (kind, seed))) {
        let stipulation = Stipulation::new(kind.parse().unwrap(), 3).unwrap();
        let puzzle = puzzle::generate(&mut engine, stipulation, seed, &limit).unwrap();
        let mut search = ReferenceSearch::default();
        for after_move in iter_continuations(&puzzle.game).filter(|after_move| after_move.outcome().is_none()) {
            let mut after_reply = after_move.clone();
            match puzzle::defend(&mut engine, &after_move, 2, &limit).unwrap() {
                Defence::Delays { reply, moves_left, key } => {
                    assert_eq!((after_move.last_move(), moves_left), (Some(puzzle.key), 2));
                    after_reply.play(reply).unwrap();
                    assert_eq!(search.find_shortest_win(&after_reply, 2), Some(2));
                    assert!(search.find_keys(&after_reply, 2).contains(&key));
                }
                Defence::Refutes { reply, wins_in } => {
                    assert_ne!(after_move.last_move(), Some(puzzle.key));
                    assert_eq!(search.find_shortest_win(&after_move, 3), wins_in);
                    assert!(wins_in.is_none_or(|length| search.find_keys(&after_move, length).contains(&reply)));
                    after_reply.play(reply).unwrap();
                    assert_eq!(search.find_shortest_win(&after_reply, 2), None);
                }
            }
        }
    }
}

#[test]
fn puzzles_with_unsupported_game_or_length_exits_with_code_2() {
    for kind in ["3", "17", "checkers"] {
        create_command(&format!("puzzles {kind}")).assert().code(2).stderr(contains("a size from 4 to 16"));
    }
    for length in [0, 6] {
        create_command(&format!("puzzles 6 --wins-in {length}")).assert().code(2).stderr(contains("1 to 5 moves"));
    }
}
