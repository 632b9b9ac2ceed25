//! Tests the classic solver, its opening book and the engine's move selection.

use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use super_connect_four::board::{self, Move, Rules};
use super_connect_four::engine::classic::{Cache, Classic, ClassicBook, ClassicSolver};
use super_connect_four::engine::primitives::book::BookEntry;
use super_connect_four::engine::primitives::position::Position;
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;
use super_connect_four::engine::{Assessment, Engine, Level, Limit, Settings, Value, get_terminal_value};
use super_connect_four::game::{Game, Side};
use super_connect_four::games::AnyGame;

use crate::support::{TestDirectory, capture_stdout, create_command, create_game, create_seeded_config};

fn pack_game(game: &board::Game) -> Classic {
    Classic::new(game.board(), game.turn()).unwrap()
}

fn iter_successors(game: &board::Game) -> impl Iterator<Item = (Move, board::Game)> {
    (0..7).map(Move::Drop).filter_map(|mv| {
        let mut child = game.clone();
        child.play(mv).is_ok().then_some((mv, child))
    })
}

/// Generates games with a length in `plies` (or shorter, if no move qualifies) in which no player has a win in one.
fn arbitrary_game(plies: std::ops::Range<usize>) -> impl Strategy<Value = board::Game> {
    prop::collection::vec(any::<prop::sample::Index>(), plies).prop_map(|choices| {
        choices.iter().fold(board::Game::new(Rules::Classic), |game, choice| {
            let is_quiet = |child: &board::Game| pack_game(child).find_immediate_value().is_none();
            let quiet_children: Vec<_> = iter_successors(&game).map(|(_, child)| child).filter(is_quiet).collect();
            if quiet_children.is_empty() { game } else { choice.get(&quiet_children).clone() }
        })
    })
}

/// Returns the value of `game` by memoized minimax on the reference board.
fn compute_minimax_value(game: &board::Game, memo: &mut HashMap<Classic, Value>) -> Value {
    if let Some(value) = get_terminal_value(&AnyGame::Four(game.clone())).or(memo.get(&pack_game(game)).copied()) {
        return value;
    }
    let value =
        iter_successors(game).map(|(_, child)| compute_minimax_value(&child, memo).to_parent_value()).max().unwrap();
    memo.insert(pack_game(game), value);
    value
}

fn create_engine(seed: u64) -> Engine {
    Engine::new(Settings { seed: Some(seed), ..Settings::default() }).unwrap()
}

proptest! {
    #![proptest_config(create_seeded_config(150))]

    #[test]
    fn packed_position_matches_reference_board(game in arbitrary_game(0..42)) {
        let position = pack_game(&game);
        let legal_moves: Vec<_> = position.list_legal_moves().iter().map(|candidate| candidate.mv).collect();
        prop_assert_eq!(legal_moves, iter_successors(&game).map(|(mv, _)| mv).collect::<Vec<_>>());
        for (mv, child) in iter_successors(&game) {
            prop_assert_eq!(position.apply_move(mv), pack_game(&child));
            for (_, grandchild) in iter_successors(&child) {
                let can_win = iter_successors(&grandchild).any(|(_, game)| game.find_winning_line().is_some());
                let actual = pack_game(&grandchild).find_immediate_value();
                let expected = get_terminal_value(&AnyGame::Four(grandchild)).or(can_win.then_some(Value::Win(1)));
                prop_assert_eq!(actual, expected);
            }
        }
    }

    #[test]
    fn endgame_values_and_moves_match_minimax(game in arbitrary_game(31..42)) {
        prop_assume!(game.ply_count() > 30);
        let mut memo = HashMap::new();
        let expected_value = compute_minimax_value(&game, &mut memo);
        let expected_moves: Vec<_> = iter_successors(&game)
            .map(|(mv, child)| (mv.into(), Some(compute_minimax_value(&child, &mut memo).to_parent_value())))
            .collect();
        let mut engine = create_engine(0);
        let game = AnyGame::Four(game);
        let scored_move = engine.choose(&game, Level::Best, &Limit::default()).unwrap();
        prop_assert_eq!(scored_move.assessment, Assessment::Proved(expected_value));
        prop_assert!(expected_moves.contains(&(scored_move.mv, Some(expected_value))));
        prop_assert_eq!(engine.solve_each_move(&game, &Limit::default()), expected_moves);
    }
}

proptest! {
    #![proptest_config(create_seeded_config(12))]

    /// Only opening positions are deep enough to use the shared table and additional threads.
    #[test]
    fn multithreaded_opening_value_matches_single_threaded_child_values(game in arbitrary_game(13..17)) {
        let solve_with = |position: &Classic, thread_count, table_bytes| {
            let (table, mut cache) = (ExactTable::new(table_bytes).unwrap(), Cache::default());
            let mut solver = ClassicSolver::new(&table, &mut cache);
            solver.thread_count = thread_count;
            solver.solve(position, &Limit::default()).unwrap()
        };
        let child_values = iter_successors(&game).map(|(_, child)| solve_with(&pack_game(&child), 1, 0));
        let expected = child_values.map(Value::to_parent_value).max();
        prop_assert_eq!(Some(solve_with(&pack_game(&game), 3, 8 << 20)), expected);
    }
}

/// Computes the book entry for the position after `moves`.
fn solve_entry(solver: &mut ClassicSolver, moves: &str) -> BookEntry {
    let mut solve_moves = |moves: &str| solver.solve(&Classic::from_digits(moves).ok()?, &Limit::default()).ok();
    let value = solve_moves(moves).unwrap();
    let is_optimal =
        |column: &char| solve_moves(&format!("{moves}{column}")).map(Value::to_parent_value) == Some(value);
    let best_moves = ('1'..='7').filter(is_optimal).collect();
    BookEntry { moves: moves.to_owned(), score: Classic::from_digits(moves).unwrap().encode_score(value), best_moves }
}

#[test]
fn sampled_book_entries_match_solver_values() {
    let (table, mut cache) = (ExactTable::new(64 << 20).unwrap(), Cache::default());
    let mut solver = ClassicSolver::new(&table, &mut cache);
    let deepest_entries =
        ClassicBook::get_built_in().iter_entries().filter(|entry| entry.moves.len() == ClassicBook::MAX_PLIES);
    let sample = deepest_entries.sample(&mut StdRng::seed_from_u64(1), 4);
    assert_eq!(sample.len(), 4);
    for entry in sample {
        assert_eq!(solve_entry(&mut solver, &entry.moves), entry);
    }
}

#[test]
fn shallow_book_entries_match_minimax_of_children() {
    let (table, mut cache) = (ExactTable::new(0).unwrap(), Cache::default());
    let mut solver = ClassicSolver::new(&table, &mut cache);
    solver.book = Some(ClassicBook::get_built_in());
    let scores: HashMap<_, _> =
        ClassicBook::get_built_in().iter_entries().map(|entry| (compute_key(&entry.moves), entry.score)).collect();
    for entry in ClassicBook::get_built_in().iter_entries().filter(|entry| entry.moves.len() < 4) {
        let score_child = |column: char| -scores[&compute_key(&format!("{}{column}", entry.moves))];
        assert_eq!(('1'..='7').map(score_child).max(), Some(entry.score), "{entry}");
        assert_eq!(solve_entry(&mut solver, &entry.moves), entry);
    }
    assert_eq!(solver.node_count, 0);
}

fn compute_key(moves: &str) -> u64 {
    Classic::from_digits(moves).unwrap().compute_symmetric_key()
}

#[test]
fn solver_with_book_resolves_entries_and_mirror_images_without_search() {
    let (table, mut cache) = (ExactTable::new(0).unwrap(), Cache::default());
    let mut solver = ClassicSolver::new(&table, &mut cache);
    solver.book = Some(ClassicBook::get_built_in());
    let mirror_digits = |digits: &str| digits.bytes().map(|digit| char::from(b'1' + b'7' - digit)).collect::<String>();
    for BookEntry { moves, score, best_moves } in ClassicBook::get_built_in().iter_entries() {
        for (moves, best_moves) in [(mirror_digits(&moves), mirror_digits(&best_moves)), (moves, best_moves)] {
            let position = Classic::from_digits(&moves).unwrap();
            let value = solver.value(&position, &Limit::default()).unwrap();
            assert_eq!(position.encode_score(value), score);
            for column in ('1'..='7').map(String::from) {
                if let Ok(child) = position.apply_digits(&column)
                    && child.find_immediate_value().is_none()
                {
                    let is_worse = solver.is_value_greater(&child, value.to_child_value(), &Limit::default());
                    assert_eq!(is_worse, Ok(!best_moves.contains(&column)), "{moves} {column}");
                }
            }
        }
    }
    assert_eq!(solver.node_count, 0);
}

#[test]
fn book_contains_every_reply_to_its_best_moves() {
    let entries: HashMap<_, _> =
        ClassicBook::get_built_in().iter_entries().map(|entry| (compute_key(&entry.moves), entry)).collect();
    let mut pending_lines: Vec<_> = ["", "1", "2", "3", "4"].map(String::from).into();
    let mut seen_keys = HashSet::new();
    while let Some(moves) = pending_lines.pop() {
        let needs_search = Classic::from_digits(&moves).is_ok_and(|position| position.find_immediate_value().is_none());
        if needs_search && moves.len() <= ClassicBook::MAX_PLIES && seen_keys.insert(compute_key(&moves)) {
            let BookEntry { moves, best_moves, .. } = &entries[&compute_key(&moves)];
            pending_lines
                .extend(best_moves.chars().flat_map(|mv| ('1'..='7').map(move |reply| format!("{moves}{mv}{reply}"))));
        }
    }
    assert!(seen_keys.len() > 1_000);
}

#[test]
fn best_level_value_never_decreases_during_game() {
    for (seed, side) in (0..6).zip([Side::First, Side::Second].into_iter().cycle()) {
        let mut engine = create_engine(seed);
        let mut rng = StdRng::seed_from_u64(seed);
        let mut game = board::Game::new(Rules::Classic);
        let mut min_value = Value::Loss(0);
        while game.outcome().is_none() {
            if game.turn() != side {
                let mut replies: Vec<_> = iter_successors(&game).map(|(_, child)| child).collect();
                replies.sort_by_key(|child| pack_game(child).find_immediate_value() == Some(Value::Win(1)));
                game = replies[..replies.len().min(4)].choose(&mut rng).unwrap().clone();
                continue;
            }
            let scored_move = engine.choose(&AnyGame::Four(game.clone()), Level::Best, &Limit::default()).unwrap();
            let Assessment::Proved(value) = scored_move.assessment else { panic!("{scored_move:?} is not proved") };
            assert!(value >= min_value, "seed {seed}: {value} after {min_value}");
            min_value = value.to_child_value().to_child_value();
            game.play_text(&scored_move.mv.to_string()).unwrap();
        }
        assert_eq!(game.find_winning_line().map(|line| line.side), Some(side));
    }
}

#[test]
fn best_level_choice_among_equal_moves_varies_with_seed() {
    let game = create_game("classic", "3 3 3 3 3 3");
    let choose_move = |seed| create_engine(seed).choose(&game, Level::Best, &Limit::default()).unwrap().mv;
    assert!((0..12).map(choose_move).collect::<HashSet<_>>().len() > 1);
}

#[test]
fn solve_with_custom_board_derives_parity_from_empty_cell_count() {
    let directory = TestDirectory::with_file("b", ".......\n.......\n.......\n.......\n.......\n..OO...\n");
    assert_eq!(capture_stdout(&mut directory.create_command("solve classic --board b --turn o"), "\n"), "win 3\n");
    let mut pons_command = directory.create_command("solve classic --board b --turn o --pons");
    assert_eq!(capture_stdout(&mut pons_command, "\n5\n"), " 19\n5 -19\n");
}

#[test]
fn solve_opening_with_no_book_and_short_timeout_prints_unknown() {
    assert_eq!(capture_stdout(&mut create_command("solve classic --think 5"), "\n"), "win 41\n");
    assert_eq!(capture_stdout(&mut create_command("solve classic --think 5 --no-book"), "\n"), "unknown\n");
    assert_eq!(capture_stdout(&mut create_command("solve classic --think 5 --no-book --pons"), "4\n"), "4 unknown\n");
}

#[test]
fn pons_option_with_non_classic_game_exits_with_code_2() {
    create_command("solve 5 --pons").assert().code(2).stderr(predicates::str::contains("--pons is only for 'classic'"));
}
