//! Lessons, puzzles, problem files, the coach, and persistence of progress.

use std::fs;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::settings::get_settings_path;
use super::{create_command, spawn_app, start_app, wait_for_checkers};
use crate::support::TestDirectory;
use crate::support::terminal::Terminal;

/// Requests a hint, and returns the keys that play the hinted move.
fn request_hint_keys(terminal: &mut Terminal) -> String {
    terminal.send_keys_and_wait("i", "Hint: ");
    let contents = terminal.screen().contents();
    match contents.split("Hint: ").nth(1).unwrap().split_whitespace().next().unwrap() {
        turn @ ("flip" | "rot") => turn[..1].to_owned(),
        column if column.len() == 1 => column.to_owned(),
        route => format!("{route}\r"),
    }
}

fn quit_app(mut terminal: Terminal) {
    terminal.send_keys("\x03");
    assert!(terminal.wait_for_exit().success());
}

#[test]
fn menu_displays_lesson_progress_until_all_lessons_are_complete() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play");
    terminal.click_text("Lessons: start here");
    terminal.send_keys_and_wait("\r", "Task 1 of 3");
    terminal.send_keys_and_wait("0", "Not that one");
    terminal.wait_for_text("Your three on the floor");
    terminal.send_keys_and_wait("\r3", "Right!");
    terminal.send_keys_and_wait("\r2\r", "Task 3 of 3");
    terminal.send_keys_and_wait("0", "O then wins in column 3.");
    terminal.send_keys_and_wait("\r3", "Right!");
    quit_app(terminal);

    let mut terminal = start_app(&home, "play");
    terminal.wait_for_text("Lessons: 1 of 8 done");
    terminal.send_keys("e");
    for keys in ["f", "f", "r", "r", "f", "r", "0", "f", "9x18\r", "11-15\r", "10x26\r", "1x26\r", "26-30\r", "19x1\r"]
    {
        terminal.send_keys_and_wait("\r", "to move. Task");
        terminal.send_keys_and_wait(keys, "Right!");
    }
    terminal.send_keys_and_wait("\r", "That was the last");
    terminal.send_keys_and_wait("\rb", "Puzzles");
    assert!(!terminal.screen().contents().contains("Lessons:"));
}

#[test]
fn wrong_puzzle_move_is_refuted_and_shortens_next_puzzle() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("tl", "[high-contrast]");
    quit_app(terminal);
    let settings_path = get_settings_path(&home);
    fs::write(
        &settings_path,
        fs::read_to_string(&settings_path).unwrap().replace("puzzle-skill = 0", "puzzle-skill = 6"),
    )
    .unwrap();

    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("p", "Solve: a win in 3");
    terminal.send_keys_and_wait("s", "to move. Win in 3");
    // A flip is never the first move of a puzzle longer than one move.
    terminal.send_keys_and_wait("f", "Not that one");
    terminal.send_keys_and_wait("t", "to move. Win in 3");
    for expected_text in ["to move. Win in 2", "to move. Win in 1", "You won."] {
        let keys = request_hint_keys(&mut terminal);
        terminal.send_keys_and_wait(&keys, expected_text);
    }
    terminal.send_keys_and_wait("\r", "to move. Win in 2");
    quit_app(terminal);
    let settings = fs::read_to_string(&settings_path).unwrap();
    assert!(
        ["puzzle-skill = 4", "puzzles-solved = 1", "= \"high-contrast\""].iter().all(|line| settings.contains(line))
    );
}

#[test]
fn daily_puzzle_uses_utc_date_in_every_time_zone() {
    let format_title = || format!("Puzzle of {}", TimeZone::UTC.to_datetime(Timestamp::now()).date());
    let capture_daily_puzzle = |zone| {
        let home = TestDirectory::new();
        let mut command = create_command(&home, "play");
        command.env("TZ", zone);
        let title_at_start = format_title();
        let mut terminal = spawn_app(command);
        terminal.send_keys_and_wait("pd", "to move. Win in");
        let screen = terminal.screen().contents();
        assert!(screen.contains(&title_at_start) || screen.contains(&format_title()), "{screen}");
        screen
    };
    // The two zones never share a local date. UTC midnight may fall between one pair of runs, but not both.
    let [first, second, third] = ["EAST-14", "WEST+12", "EAST-14"].map(capture_daily_puzzle);
    assert!(first == second || second == third, "{first}\n{second}");
}

#[test]
fn problem_file_is_playable_with_titles_and_goals() {
    let format_problem =
        |title: &str, fen: &str, result: &str| format!("[Event \"{title}\"]\n[FEN \"{fen}\"]\n{result}\n\n");
    let problems =
        [format_problem("A shot", "B:W17,19:B3,7,11", "1-0"), format_problem("A corner", "W:WK1:BK32", "1/2-1/2")];
    let home = TestDirectory::with_file("problems.pdn", problems.concat());
    let mut terminal = start_app(&home, "play problems.pdn");
    terminal.wait_for_text("A corner");
    terminal.send_keys_and_wait("\r", "Black to move. Win");
    terminal.wait_for_text("A shot");
    terminal.send_keys_and_wait("11-15\r", "A capture is due");
    terminal.send_keys_and_wait("7x21\r", "Right!");
    terminal.send_keys_and_wait("n", "Red to move. Draw");
    terminal.wait_for_text("A corner");
}

#[test]
fn losing_move_triggers_coach_warning_and_becomes_puzzle() {
    let home = TestDirectory::with_file("board.txt", ".....\nX....\nX....\nO....\nOXOOX\n");
    let mut terminal = start_app(&home, "play 5 --vs easy --board board.txt");
    terminal.wait_for_text("coach on");
    terminal.send_keys_and_wait("1", "O then wins by rot.");
    terminal.send_keys_and_wait("\r", "your turn");
    wait_for_checkers(&mut terminal, "X.... X.... O.... OXOOX");
    terminal.send_keys_and_wait("1p", "You lost.");
    terminal.wait_for_text("Press v to study it.");
    terminal.send_keys_and_wait("w", "O won by rot.");
    terminal.send_keys_and_wait("\rx", "You played 1");
    terminal.send_keys_and_wait("1", "Not that one");
    let keys = request_hint_keys(&mut terminal);
    terminal.send_keys_and_wait(&keys, "Right!");
}

#[test]
fn coach_at_medium_level_is_disabled_until_toggled() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 5 --vs medium");
    terminal.wait_for_text("your turn");
    assert!(!terminal.screen().contents().contains("coach on"));
    terminal.send_keys_and_wait("t", "coach on");
}

#[test]
fn last_game_kind_and_opponent_persist_across_restarts() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("s", "[Computer]");
    terminal.send_keys_and_wait("5\x1b[B\x1b[Bl\r", "Computer (easy)");
    quit_app(terminal);
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("s\r", "Computer (easy)");
    terminal.wait_for_text("5x5");
    let mut terminal = start_app(&home, "play --vs hard");
    terminal.wait_for_text("Computer (hard)");
    terminal.wait_for_text("5x5");
    start_app(&home, "play 6").wait_for_text("Player O");
}
