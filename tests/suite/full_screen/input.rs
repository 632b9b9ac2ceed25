//! Filtering of non-keyboard input, and suspension of the process.

use super::terminals::{wait_until_restored, wait_until_restored_by_job};
use super::{create_command, spawn_app, start_app, wait_for_checkers};
use crate::support::terminal::Terminal;
use crate::support::{BINARY_PATH, TestDirectory};

/// Starts an interactive shell with job control, which reports a job's change of state immediately.
pub fn start_shell(home: &TestDirectory) -> Terminal {
    let mut shell = create_command(home, "");
    *shell.get_argv_mut() = ["bash", "--norc", "-b", "-i"].map(Into::into).to_vec();
    shell.env("PS1", "ready> ");
    shell.env("GAME", BINARY_PATH);
    let mut terminal = Terminal::spawn(shell, 80, 24);
    terminal.wait_for_text("ready>");
    terminal
}

#[test]
fn mouse_report_preceded_by_or_split_after_escape_plays_no_move() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 7");
    terminal.send_keys("\x1b\x1b[<35;12;14M");
    // The help closing proves that the escape byte was parsed as the Esc key.
    terminal.send_keys_and_wait("?", "How to Play");
    terminal.send_keys_and_wait("\x1b", "Player X to move");
    terminal.send_keys("[<35;12;14M");
    terminal.send_keys_and_wait("6", "1. X 6");
    wait_for_checkers(&mut terminal, "......X");
}

#[test]
fn terminal_reply_plays_no_move() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 7");
    terminal.send_keys("\x1b]11;rgb:2020/2121/3030\x1b\\\x1bP1$r0m\x07\x1b_Gi=31;OK\x18");
    terminal.send_keys_and_wait("6", "1. X 6");
    wait_for_checkers(&mut terminal, "......X");
}

#[test]
fn paste_during_game_plays_no_move_and_runs_no_command() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 7");
    terminal.paste_text("3 f r z y q\n");
    terminal.wait_for_text("The paste was rejected: move 2, 'f'");
    terminal.paste_text("3344");
    terminal.wait_for_text("Show it on the study board as");
    terminal.send_keys("\x1b");
    terminal.wait_until("the dialog to close", |screen| !screen.contents().contains("Pasted"));
    terminal.send_keys_and_wait("6", "1. X 6");
    wait_for_checkers(&mut terminal, "......X");
}

#[test]
fn digits_pasted_into_classic_use_selected_column_base() {
    for (option_key, expected_board) in [("a", "...O... ..OXX.."), ("b", "....O.. ...OXX.")] {
        let home = TestDirectory::new();
        let mut terminal = start_app(&home, "play classic");
        terminal.paste_text("4453");
        terminal.wait_for_text("a A game with columns from 1");
        terminal.wait_for_text("b Moves, with columns from 0");
        terminal.send_keys(option_key);
        wait_for_checkers(&mut terminal, expected_board);
    }
}

#[test]
fn ctrl_z_suspends_to_shell_and_fg_resumes_game() {
    let home = TestDirectory::new();
    let mut terminal = start_shell(&home);
    terminal.send_keys_and_wait("\"$GAME\" play 5\n", "Player X to move");
    terminal.send_keys_and_wait("2", "Player O to move");
    terminal.send_keys_and_wait("\x1a", "Stopped");
    wait_until_restored_by_job(&mut terminal);
    terminal.resize(100, 30);
    terminal.send_keys_and_wait("fg\n", "Player O to move");
    assert!(terminal.is_raw() && terminal.screen().bracketed_paste());
    assert_eq!(terminal.find_text("q Quit").0, 93, "the layout must use the new window size");
    terminal.send_keys_and_wait("3", "O 3");
    terminal.send_keys("q");
    wait_until_restored_by_job(&mut terminal);
}

#[test]
fn suspension_without_shell_ends_on_sigcont_or_enter() {
    type Step = fn(&mut Terminal);
    let cases: [(Step, Step); 2] = [
        (|terminal| terminal.send_signal("TSTP"), |terminal| terminal.send_signal("CONT")),
        (|terminal| terminal.send_keys("\x1a"), |terminal| terminal.send_keys("\n")),
    ];
    for (suspend, resume) in cases {
        let home = TestDirectory::new();
        let mut terminal = spawn_app(create_command(&home, "play 5"));
        suspend(&mut terminal);
        terminal.wait_for_text("Suspended. Press Enter to go on.");
        wait_until_restored(&mut terminal);
        assert!(!terminal.is_raw());
        resume(&mut terminal);
        terminal.wait_for_text("Player X to move");
        terminal.send_keys_and_wait("2", "X 2");
    }
}
