//! Shared test helpers.

pub mod drop_only_player;
pub mod grid;
pub mod terminal;

use std::path::PathBuf;

use assert_cmd::Command;
use proptest::test_runner::{Config, RngSeed};
use super_connect_four::game::Game;
use super_connect_four::games::{AnyGame, GameKind};
use tempfile::TempDir;
#[allow(unused_imports, reason = "only some feature sets use both")]
pub use terminal::{TEST_TIMEOUT, wait_until};

pub const BINARY_PATH: &str = env!("CARGO_BIN_EXE_super-connect-four");

/// Creates a command that runs the binary with the space-separated `arguments`.
pub fn create_command(arguments: &str) -> Command {
    let mut command = Command::new(BINARY_PATH);
    command.args(arguments.split_whitespace());
    command
}

/// Runs `command` with `input` on stdin and returns its stdout. Asserts success and an empty stderr.
pub fn capture_stdout(command: &mut Command, input: impl Into<Vec<u8>>) -> String {
    let assertion = command.write_stdin(input).assert().success().stderr("");
    String::from_utf8(assertion.get_output().stdout.clone()).unwrap()
}

/// Runs the binary with `arguments`, pipes in the space-separated `moves` one per line, and returns its stdout.
pub fn capture_transcript(arguments: &str, moves: &str) -> String {
    capture_stdout(&mut create_command(arguments), words_to_lines(moves))
}

pub fn words_to_lines(words: &str) -> String {
    words.split_whitespace().map(|word| format!("{word}\n")).collect()
}

/// Creates a game of `kind` and plays the space-separated `moves`.
pub fn create_game(kind: &str, moves: &str) -> AnyGame {
    let mut game = kind.parse::<GameKind>().unwrap().start();
    for mv in moves.split_whitespace() {
        game.play_text(mv).unwrap();
    }
    game
}

/// Creates a proptest configuration with a fixed seed that runs `cases` cases.
pub fn create_seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

/// A temporary directory that is deleted on drop.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> TestDirectory {
        TestDirectory(TempDir::new().unwrap())
    }

    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> TestDirectory {
        let directory = TestDirectory::new();
        directory.write_file(name, content);
        directory
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.join(name), content).unwrap();
    }

    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.join(name)).unwrap()
    }

    /// Creates a command that runs the binary with `arguments` in this directory.
    pub fn create_command(&self, arguments: &str) -> Command {
        let mut command = create_command(arguments);
        command.current_dir(self.0.path());
        command
    }
}
