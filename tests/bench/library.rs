//! Measures the loading and searching of long game lists, using the binary in a 160x48 pseudo-terminal.
//!
//! Run it with `cargo bench --bench library`. The games are random and have up to 50 moves.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../suite/support/terminal.rs"]
mod terminal;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use super_connect_four::games::{AnyGame, GameKind};
use super_connect_four::record::{self, library::Library};
use super_connect_four::session::{Session, Tags};
use terminal::Terminal;

const BINARY_PATH: &str = env!("CARGO_BIN_EXE_super-connect-four");
const COLLECTION_GAME_COUNT: usize = 100_000;
const LIBRARY_GAME_COUNT: usize = 10_000;

/// Typed one character at a time. Few games match the complete query.
const SEARCH_QUERY: &str = "müller 123";

fn main() {
    let home = tempfile::tempdir().unwrap();
    let mut rng = StdRng::seed_from_u64(1);
    let collection: String =
        (0..COLLECTION_GAME_COUNT).map(|_| record::write(&generate_game("checkers", &mut rng)) + "\n").collect();
    fs::write(home.path().join("games.pdn"), &collection).unwrap();
    let directory = Library::from_directory(&home.path().join("super-connect-four")).finished_directory;
    fs::create_dir_all(&directory).unwrap();
    for index in 0..LIBRARY_GAME_COUNT {
        let session = generate_game(["checkers", "7", "classic"][index % 3], &mut rng);
        let path = directory.join(format!("{index}.{}", session.game().kind().file_extension()));
        fs::write(path, record::write(&session)).unwrap();
    }
    println!("{:44}{:>14}{:>14}{:>20}", "", "first screen", "whole list", "slowest keystroke");
    let name = format!("a collection of {COLLECTION_GAME_COUNT} games, {} MB", collection.len() >> 20);
    measure_list(&name, home.path(), "play games.pdn", "", COLLECTION_GAME_COUNT);
    measure_list(&format!("a library of {LIBRARY_GAME_COUNT} games"), home.path(), "play", "l", LIBRARY_GAME_COUNT);
}

fn generate_game(kind: &str, rng: &mut StdRng) -> Session {
    let mut session = Session::new(kind.parse::<GameKind>().unwrap().start());
    for (tag, prefix) in [(Tags::EVENT, "Open"), ("Black", "Müller"), ("White", "Smith")] {
        session.tags.set(tag, &format!("{prefix} {}", rng.random_range(0..5000)));
    }
    for _ in 0..50 {
        let mv = match session.game() {
            AnyGame::Checkers(game) => game.position().generate_legal_moves().choose(rng).map(ToString::to_string),
            AnyGame::Four(_) => Some(rng.random_range(0..7).to_string()),
        };
        // An illegal move is skipped, which only shortens the game.
        _ = session.play_text(&mv.unwrap_or_default());
    }
    session
}

/// Prints the load times since process start, and the maximum keystroke latency. `keys` open the list.
fn measure_list(name: &str, home: &Path, arguments: &str, keys: &str, game_count: usize) {
    let mut command = Terminal::create_command(arguments);
    command.cwd(home);
    command.env("XDG_DATA_HOME", home);
    command.env("LC_ALL", "C.UTF-8");
    let start_time = Instant::now();
    let mut terminal = Terminal::spawn(command, 160, 48);
    terminal.wait_until("the full screen", |screen| screen.alternate_screen());
    terminal.send_keys(keys);
    terminal.wait_until("a full page", |screen| screen.contents().matches("Smith").count() > 40);
    let first_page_time = start_time.elapsed();
    terminal.wait_for_text(&format!(" {game_count} games "));
    let total_time = start_time.elapsed();

    terminal.send_keys("/");
    let mut query = String::new();
    let mut max_latency = Duration::ZERO;
    for character in SEARCH_QUERY.chars() {
        query.push(character);
        let caret = terminal.screen().cursor_position();
        let start_time = Instant::now();
        terminal.send_keys(&character.to_string());
        let expected = format!("Search  {}", query.trim_end());
        terminal
            .wait_until(&expected, |screen| screen.cursor_position() != caret && screen.contents().contains(&expected));
        max_latency = max_latency.max(start_time.elapsed());
    }
    println!("{name:44}{first_page_time:>14.0?}{total_time:>14.0?}{max_latency:>20.1?}");
}
