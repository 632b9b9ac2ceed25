//! Fuzzes line mode's standard input.

use std::process::ExitCode;
use std::sync::LazyLock;
use std::{env, fs};

use clap::{Args, Command, FromArgMatches};
use super_connect_four::cli::{Console, LineGame, LineOptions};
use super_connect_four::record;

use crate::assertions::assert_plain_lines;
use crate::records::assert_round_trips;

const GAME_COUNT: [&str; 7] =
    ["1", "4", "11", "2147483647", "classic", "checkers", "checkers --fen B:W6,7,14,15,22,23,K32:BK2,12"];

static OPTIONS: LazyLock<[LineOptions; GAME_COUNT.len()]> = LazyLock::new(|| {
    GAME_COUNT.map(|arguments| {
        let command = LineOptions::augment_args(Command::new("fuzz").no_binary_name(true));
        LineOptions::from_arg_matches(&command.get_matches_from(arguments.split(' '))).unwrap()
    })
});

/// The first byte selects the game.
pub fn fuzz_line_mode(bytes: &[u8]) {
    let Some((&game_selector, input)) = bytes.split_first() else { return };
    let lowercase_input = String::from_utf8_lossy(input).to_lowercase();
    let has_save_command = lowercase_input.contains("save");
    // A hint is slow and adds no coverage, and a save must stay inside the temporary directory.
    if lowercase_input.contains("hint") || has_save_command && lowercase_input.contains(['/', '\\', '~', ':']) {
        return;
    }
    let options = &OPTIONS[usize::from(game_selector) % GAME_COUNT.len()];
    if !has_save_command {
        return play_game(options, input);
    }
    let directory = tempfile::tempdir().unwrap();
    let original_directory = env::current_dir().unwrap();
    env::set_current_dir(&directory).unwrap();
    play_game(options, input);
    env::set_current_dir(original_directory).unwrap();
    for entry in fs::read_dir(&directory).unwrap() {
        assert_round_trips(&record::load(&entry.unwrap().path(), None).unwrap().0);
    }
}

fn play_game(options: &LineOptions, input: &[u8]) {
    let mut output = Vec::new();
    let mut game = LineGame::start(options, Console::from_streams(input, &mut output)).unwrap();
    while let Some(player) = game.player_to_move() {
        game.take_turn(player).unwrap();
    }
    assert_eq!(game.finish().unwrap(), ExitCode::SUCCESS);
    assert_plain_lines(str::from_utf8(&output).unwrap());
}
