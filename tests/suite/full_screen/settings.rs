//! Persistence of user settings.

use std::fs;
use std::path::PathBuf;

use super::{create_command, get_board_rows, spawn_app, start_app};
use crate::support::TestDirectory;

pub fn get_settings_path(home: &TestDirectory) -> PathBuf {
    let config = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    home.join(config).join("super-connect-four/settings.toml")
}

fn write_settings(home: &TestDirectory, text: &str) {
    let path = get_settings_path(home);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn checkers_notation_defaults_to_numbers_and_toggle_persists() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers");
    terminal.send_keys_and_wait("f6e5", "1. 11-15");
    terminal.wait_until("each square's number", |screen| {
        let rows = get_board_rows(screen).into_iter().map(|row| row.chars().skip(3).collect::<String>() + " ");
        let board: String = rows.collect();
        board.split(|character: char| !character.is_ascii_digit()).filter_map(|word| word.parse::<u8>().ok()).eq(1..=32)
    });
    terminal.send_keys_and_wait("#", "1. F6-E5");
    terminal.send_keys("q");
    assert!(terminal.wait_for_exit().success());
    assert!(fs::read_to_string(get_settings_path(&home)).unwrap().contains("checkers-notation = \"labels\""));

    start_app(&home, "play checkers").send_keys_and_wait("9-13\r", "1. B6-A5");
}

#[test]
fn corrupt_settings_file_is_reported_and_not_modified() {
    let home = TestDirectory::new();
    write_settings(&home, "# mine\nthis is no setting\n");
    let mut terminal = start_app(&home, "play checkers");
    terminal.wait_for_text("Some settings were not");
    terminal.send_keys_and_wait("9-13\r", "1. 9-13");
    terminal.send_keys_and_wait("#", "Settings and progress");
    terminal.send_keys_and_wait("22-18\r", "1. B6-A5");
    assert_eq!(fs::read_to_string(get_settings_path(&home)).unwrap(), "# mine\nthis is no setting\n");
}

#[test]
fn unwritable_config_directory_is_reported_and_game_continues() {
    let home = TestDirectory::with_file("file", "");
    let mut command = create_command(&home, "play checkers");
    command.env("HOME", home.join("file"));
    let mut terminal = spawn_app(command);
    terminal.send_keys_and_wait("#", "Settings and progress");
    terminal.send_keys_and_wait("b6", "B6 can go to A5 or C5.");
}

#[test]
fn out_of_range_settings_are_reported_at_start() {
    let home = TestDirectory::new();
    write_settings(&home, "puzzle-skill = 200\npuzzle-game = \"checkers\"\n");
    let mut terminal = start_app(&home, "play");
    terminal.wait_for_text("puzzle-game must be");
    terminal.wait_for_text("not 200");
}
