//! Saving games and resuming them in a later process.

use std::path::PathBuf;

use super::{create_command, get_data_directory, spawn_app, start_app, wait_for_checkers, wait_for_square};
use crate::support::{TestDirectory, capture_stdout, wait_until};

fn list_autosaves(home: &TestDirectory) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(get_data_directory(home).join("autosave")).into_iter().flatten();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "txt" || extension == "pdn"))
        .collect()
}

/// Polls the autosave files for `text`, because the screen does not indicate that a save has completed.
fn wait_until_saved(home: &TestDirectory, text: &str) {
    wait_until(&format!("an autosave containing {text:?}"), || {
        list_autosaves(home).iter().any(|path| std::fs::read_to_string(path).is_ok_and(|saved| saved.contains(text)))
    });
}

#[test]
fn game_is_resumable_after_sigkill_until_finished() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 5");
    terminal.send_keys("00112");
    wait_until_saved(&home, "1 1\n2");
    terminal.send_signal("KILL");
    assert!(!terminal.wait_for_exit().success());

    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("r", "Player O to move");
    wait_for_checkers(&mut terminal, "OO... XXX..");
    terminal.send_keys_and_wait("23", "Player X won!");
    terminal.send_keys_and_wait("mr", "There is no game to resume.");
    assert_eq!(list_autosaves(&home), Vec::<PathBuf>::new());
}

#[test]
fn checkers_against_computer_resumes_after_sighup() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers --vs easy");
    terminal.send_keys_and_wait("b6a5", "9-13");
    terminal.send_signal("HUP");
    assert!(terminal.wait_for_exit().success());

    let mut terminal = start_app(&home, "play");
    terminal.click_text("Resume");
    terminal.wait_for_text("Player Black to move: your turn");
    terminal.wait_for_text("Computer (easy)");
    wait_for_square(&mut terminal, "A5", "b");
}

#[test]
fn game_resumed_by_two_processes_produces_separate_autosaves() {
    let home = TestDirectory::new();
    let mut first = start_app(&home, "play 5");
    first.send_keys("2");
    wait_until_saved(&home, "moves:\n2");
    let mut second = start_app(&home, "play");
    second.send_keys_and_wait("r", "X 2");
    for (terminal, keys) in [(&mut first, "0q"), (&mut second, "44q")] {
        terminal.send_keys(keys);
        assert!(terminal.wait_for_exit().success());
    }
    let mut third = start_app(&home, "play");
    third.send_keys_and_wait("r", "2 moves");
    third.click_text("1 move");
    wait_for_checkers(&mut third, "O.X..");
    third.send_keys_and_wait("mr", "Resume a game");
    third.send_keys("dybq");
    assert!(third.wait_for_exit().success());
    assert_eq!(list_autosaves(&home).len(), 1);
}

#[test]
fn unwritable_home_is_reported_once_and_game_continues() {
    let home = TestDirectory::with_file("file", "");
    let mut command = create_command(&home, "play 5");
    command.env("HOME", home.join("file"));
    let mut terminal = spawn_app(command);
    terminal.send_keys_and_wait("0", "Games cannot be saved");
    terminal.send_keys("0m");
    terminal.send_keys_and_wait("r", "Player X to move");
    wait_for_checkers(&mut terminal, "O.... X....");
    assert!(!terminal.screen().contents().contains("Games cannot be saved"));
    terminal.send_keys_and_wait("11223", "Player X won!");
}

#[test]
fn save_writes_named_file_without_overwriting_unrelated_file() {
    let home = TestDirectory::with_file("game.txt", "notes");
    let mut terminal = start_app(&home, "play 5");
    terminal.send_keys_and_wait("01s", "game-2.txt");
    terminal.send_keys_and_wait("\x15game.txt\r", "Could not save to game.txt: it exists");
    terminal.send_keys_and_wait("\x15mine.txt\r", "Saved to mine.txt");
    assert_eq!(home.read_file("game.txt"), "notes");
    assert_eq!(capture_stdout(&mut home.create_command("check mine.txt"), ""), "1 game, 0 refused\n");

    let mut terminal = start_app(&home, "play --resume mine.txt");
    terminal.send_keys_and_wait("4s\r", "Saved to mine.txt");
    assert!(home.read_file("mine.txt").ends_with("0 1\n4\n"));
}
