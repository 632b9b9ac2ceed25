//! Connect Four in the full-screen interface.

use super::{click_column, start_app, wait_for_checkers};
use crate::support::TestDirectory;

#[test]
fn game_played_by_mouse_reaches_win_and_rematch() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play");
    ["Start", "Resume", "How to Play", "Quit"].iter().for_each(|entry| terminal.wait_for_text(entry));
    terminal.click_text("Start");
    terminal.wait_for_text("New game");
    terminal.click_text(" - ");
    terminal.click_text("Person at this keyboard");
    terminal.click_text("s Start");
    terminal.wait_for_text("Super Connect Four 5x5");
    [0, 0, 1, 1, 2, 2].into_iter().for_each(|column| click_column(&mut terminal, column));
    wait_for_checkers(&mut terminal, "OOO.. XXX..");
    terminal.wait_for_text("[O]");
    click_column(&mut terminal, 3);
    terminal.wait_for_text("Player X won!");
    terminal.wait_until("the winning line", |screen| screen.contents().matches("*X*").count() == 4);
    terminal.click_text("Rematch");
    terminal.wait_for_text("Player X to move");
    wait_for_checkers(&mut terminal, "");
    terminal.click_text("Quit");
    assert!(terminal.wait_for_exit().success());
}

#[test]
fn keys_typed_during_animation_are_played_and_win_is_explained() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 4");
    terminal.send_keys_and_wait("hh\r\r\x1b[C\r\r2322f", "Player X won!");
    terminal.wait_for_text("The line is O's, but X made it, and the mover wins.");
    wait_for_checkers(&mut terminal, "..X. XXX. OOOO");
}

#[test]
fn hover_over_flip_or_rot_previews_resulting_board() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 4 --no-animation");
    terminal.send_keys("0013");
    terminal.hover_text("Flip");
    terminal.wait_for_text("Preview of flip");
    wait_for_checkers(&mut terminal, "X... OX.O");
    terminal.hover_text("Undo");
    wait_for_checkers(&mut terminal, "O... XX.O");
    terminal.send_keys_and_wait("\t\t", "Preview of rot");
    wait_for_checkers(&mut terminal, "X... X... OO..");
    terminal.send_keys_and_wait("\r", "X played rot.");
    terminal.click_text("Flip");
    terminal.wait_for_text("O played flip.");
    wait_for_checkers(&mut terminal, "O... X... XO..");
}

#[test]
fn board_of_max_size_accepts_typed_columns_and_scrolls() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 2147483647");
    terminal.wait_for_text("Columns 0-15, rows 0-16 of 2147483647");
    terminal.send_keys_and_wait("2147483647\r", "The columns are 0 to 2147483646.");
    terminal.send_keys_and_wait("2147483646\r", "Columns 2147483631-2147483646");
    terminal.wait_for_text("[X]");
    terminal.send_keys_and_wait("r", "Columns 0-15");
    terminal.send_keys_and_wait(">\x1b[5~", "Columns 8-23, rows 9-25");
    terminal.send_keys_and_wait("99\r0\r99\r0\r99\r0\r99\r", "Player X won!");
}

#[test]
fn classic_game_and_help_omit_flip_and_rot() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play classic");
    terminal.send_keys_and_wait("fr\t3333333", "Column 3 is full.");
    let has_flip_or_rot_text =
        |screen: &vt100::Screen| ["flip", "Flip", "Rot"].iter().any(|word| screen.contents().contains(word));
    assert!(!has_flip_or_rot_text(terminal.screen()));
    for (keys, text) in [("?", "seven columns of six"), ("l", "this help")] {
        terminal.send_keys_and_wait(keys, text);
        assert!(!has_flip_or_rot_text(terminal.screen()));
    }
    terminal.send_keys_and_wait("q0101010", "Player X won!");
}

#[test]
fn help_next_button_displays_rules_of_both_games() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play");
    terminal.click_text("How to Play");
    for page_text in
        ["upside down, and", "quarter clockwise", "whatever the colour", "seven columns", "must", "crowned"]
    {
        terminal.click_text("Next");
        terminal.wait_for_text(page_text);
    }
    terminal.click_text("Close");
    terminal.wait_for_text("Resume");
}

#[test]
fn solved_position_displays_exact_values_and_review_marks_blunder() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 4");
    terminal.send_keys_and_wait("001122i", "Hint: 3 (wins in 1)");
    terminal.send_keys_and_wait("v", "W1");
    ["Analysis for X ", "W3 wins in 3  L3 loses", "= draw  +0.5 estimate"]
        .iter()
        .for_each(|text| terminal.wait_for_text(text));
    terminal.send_keys_and_wait("v3", "Player X won!");
    terminal.send_keys_and_wait("h", "Move 3 of 4, by O");
    terminal.wait_for_text("O 2??");
    terminal.wait_for_text("2: a blunder (loses in 1); better was");
    wait_for_checkers(&mut terminal, "OOO. XXX.");
    terminal.send_keys_and_wait("l", "Player X won!");
}

#[test]
fn undo_after_computer_reply_reverts_both_moves() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("s4\x1b[B\x1b[Blll\r", "Computer (hard)");
    terminal.send_keys_and_wait("0", "X 0       O ");
    terminal.send_keys_and_wait("u", "Player X to move: your turn");
    wait_for_checkers(&mut terminal, "");
    terminal.send_keys_and_wait("z", "resign this game?");
    terminal.send_keys_and_wait("y", "You lost.");
    terminal.wait_for_text("Player X resigned.");
}

#[test]
fn user_move_is_displayed_during_engine_search() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 9 --vs best --think 600000 --threads 1");
    terminal.send_keys_and_wait("4", "[X]");
    terminal.wait_for_text("the computer is thinking");
    terminal.send_keys_and_wait("4", "It is not your turn.");
    terminal.send_keys("q");
    assert!(terminal.wait_for_exit().success());
}

#[test]
fn draw_offer_ends_game_only_on_acceptance_or_repetition() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 5");
    terminal.send_keys_and_wait("o", "Player O, accept a draw?");
    terminal.send_keys_and_wait("n", "Player O declines the draw.");
    terminal.send_keys_and_wait("oy", "A draw was agreed.");
    assert!(!terminal.screen().contents().contains("tie"), "the outcome must be displayed only once");
    terminal.send_keys_and_wait("nffffo", "It's a tie");
    terminal.wait_for_text("The same position has stood three times.");
}
