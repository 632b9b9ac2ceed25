//! Measures the binary's response times in every game, and at the board sizes around each engine threshold.
//!
//! `cargo bench --bench sweep -- [GAME...]`

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use super_connect_four::engine::{Engine, Level, Limit, Settings};
use super_connect_four::game::{Game, Side};
use super_connect_four::games::GameKind;

const BINARY_PATH: &str = env!("CARGO_BIN_EXE_super-connect-four");
const OTHER_GAMES: [&str; 8] = ["25", "32", "33", "64", "65", "2147483647", "classic", "checkers"];

const GAME_COUNT: u64 = 9;
const RANDOM_PLIES: usize = 4;
const MAX_PLIES: usize = 200;

/// The `solve` benchmark uses the position this many plies before the end of each game.
const PLIES_FROM_END: usize = 9;

fn main() {
    let mut kinds: Vec<GameKind> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    if kinds.is_empty() {
        let names = (4..=20).map(|size| size.to_string()).chain(OTHER_GAMES.map(String::from));
        kinds = names.map(|name| name.parse().unwrap()).collect();
    }
    let directory = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&directory).unwrap();
    println!("The slowest time in ms, except for solve: its median, and how many of {GAME_COUNT} take under 0.5 s");
    println!("      game  to hard  think 20     best     hint     solve  solved  review, a move");
    for kind in kinds {
        let games: Vec<_> = (0..GAME_COUNT).map(|seed| play_game(kind, seed)).collect();
        let midgames: Vec<_> = games.iter().map(|moves| moves[..moves.len() / 4 * 2].join(" ")).collect();
        let endgames: Vec<_> =
            games.iter().map(|moves| moves[..moves.len().saturating_sub(PLIES_FROM_END)].join(" ")).collect();
        let name = kind.to_string();

        let lower_levels = Level::ALL.into_iter().filter(|&level| level < Level::Best);
        let measure_reply = |level: Level, moves| {
            measure_process(&[&name, "--moves", moves, "--vs", level.name(), "--side", "second"], "")
        };
        let lower_level_time =
            lower_levels.flat_map(|level| midgames.iter().map(move |moves| measure_reply(level, moves))).max();
        let find_max_time = |responses: Vec<(Duration, String)>| responses.into_iter().map(|(time, _)| time).max();
        let short_limit_time = find_max_time(measure_queries(&["best", &name, "--think", "20"], &midgames));
        let best_time = find_max_time(measure_queries(&["best", &name], &midgames[..1]));
        let hint_time = Some(measure_process(&[&name, "--moves", &midgames[1]], "hint\n"));
        let mut solve_responses = measure_queries(&["solve", &name, "--think", "500"], &endgames);
        solve_responses.sort();
        let solve_time = Some(solve_responses[solve_responses.len() / 2].0);
        let solved_count = solve_responses.iter().filter(|(_, response)| response != "unknown").count();

        let shortest_game = games.iter().min_by_key(|moves| moves.len()).unwrap();
        let file_name = format!("{name}.game");
        let unfinished_moves = shortest_game[..shortest_game.len() - 1].join(" ");
        measure_process(&[&name, "--moves", &unfinished_moves, "--save", &file_name], "");
        let review_time = measure_process(&["review", &file_name], "") / (shortest_game.len() as u32 - 1);

        print!("{name:>10}");
        for time in [lower_level_time, short_limit_time, best_time, hint_time, solve_time] {
            print!("{:9.1}", time.unwrap_or_default().as_secs_f64() * 1e3);
        }
        println!("{solved_count:9}{:9.1}", review_time.as_secs_f64() * 1e3);
    }
}

/// Returns the moves of a game between the best and hard levels, after [`RANDOM_PLIES`] random moves.
fn play_game(kind: GameKind, seed: u64) -> Vec<String> {
    let mut engine = Engine::new(Settings { seed: Some(seed), ..Settings::default() }).unwrap();
    let mut game = kind.start();
    let mut rng = StdRng::seed_from_u64(seed);
    while game.outcome().is_none() && !game.can_claim_draw() && game.ply_count() < MAX_PLIES {
        let level = if game.turn() == Side::First { Level::Best } else { Level::Hard };
        let limit = Limit { max_node_count: Some(100_000), ..Limit::time(Duration::from_millis(50)) };
        let mv = if game.ply_count() < RANDOM_PLIES {
            game.generate_legal_moves().into_iter().flatten().take(20).choose(&mut rng).unwrap()
        } else {
            engine.choose(&game, level, &limit).unwrap().mv
        };
        game.play(mv).unwrap();
    }
    game.iter_moves().map(|mv| mv.to_string()).collect()
}

/// Returns the wall-clock time of one process with `arguments` and `input`.
fn measure_process(arguments: &[&str], input: &str) -> Duration {
    let start_time = Instant::now();
    let mut child =
        Command::new(BINARY_PATH).args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success(), "{arguments:?} failed");
    start_time.elapsed()
}

/// Sends `lines` to one process, and returns the latency and the text of each response.
fn measure_queries(arguments: &[&str], lines: &[String]) -> Vec<(Duration, String)> {
    let mut child =
        Command::new(BINARY_PATH).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut responses = Vec::new();
    for line in lines {
        let start_time = Instant::now();
        writeln!(input, "{line}").unwrap();
        let response = output.next().unwrap().unwrap();
        responses.push((start_time.elapsed(), response));
    }
    drop(input);
    assert!(child.wait().unwrap().success(), "{arguments:?} failed");
    responses
}
