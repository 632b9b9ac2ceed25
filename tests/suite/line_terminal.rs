//! Line mode behavior that is specific to a terminal.

use vt100::Color;

use crate::support::terminal::Terminal;

fn start_terminal(arguments: &str) -> Terminal {
    Terminal::spawn(Terminal::create_command(arguments), 80, 24)
}

/// Sends each of `moves` after its prompt has appeared.
fn play_moves(terminal: &mut Terminal, moves: &str) {
    for (mv, player) in moves.split(' ').zip(["X", "O"].iter().cycle()) {
        let prompt = format!("Player {player}, enter move >");
        terminal.wait_until(&prompt, |screen| screen.contents().trim_end().ends_with(&prompt));
        terminal.send_keys(&format!("{mv}\r"));
    }
}

/// Returns the cell in `column` that is `row_offset` lines above the cursor.
fn get_cell_above_cursor(terminal: &Terminal, column: u16, row_offset: u16) -> &vt100::Cell {
    terminal.screen().cell(terminal.screen().cursor_position().0 - row_offset, column).unwrap()
}

#[test]
fn terminal_prints_help_hint_and_echoes_move_once() {
    let mut terminal = start_terminal("4");
    play_moves(&mut terminal, "2");
    terminal.wait_for_text("Player O, enter move >");
    let contents = terminal.screen().contents();
    assert!(contents.starts_with("Type 'help' for the rules and commands.\n0123\n"));
    assert!(contents.contains("Player X, enter move > 2\n0123\n"));
    terminal.send_keys("quit\r");
    assert!(terminal.wait_for_exit().success());
}

#[test]
fn sides_differ_in_color_and_last_drop_is_underlined() {
    let mut terminal = start_terminal("4");
    play_moves(&mut terminal, "0 1");
    terminal.wait_for_text("XO..\nPlayer X, enter move >");
    let x_cell = get_cell_above_cursor(&terminal, 0, 1);
    let o_cell = get_cell_above_cursor(&terminal, 1, 1);
    assert!(x_cell.fgcolor() != o_cell.fgcolor() && x_cell.bold() != o_cell.bold());
    assert!(o_cell.underline() && !x_cell.underline());
}

#[test]
fn win_with_opponent_line_is_highlighted_and_explained() {
    let mut terminal = start_terminal("5");
    play_moves(&mut terminal, "0 0 1 1 2 2 4 rot");
    terminal.wait_for_text("Player O won!");
    terminal.wait_until("the final newline", |screen| screen.cursor_position().1 == 0);
    assert!(terminal.screen().contents().contains("The line is X's, but O made it, and the mover wins."));
    assert!((3..7).all(|row_offset| get_cell_above_cursor(&terminal, 0, row_offset).inverse()));
    assert!(!get_cell_above_cursor(&terminal, 1, 3).inverse());
}

#[test]
fn win_without_color_prints_line_coordinates() {
    let mut no_color_command = Terminal::create_command("4");
    no_color_command.env("NO_COLOR", "1");
    for mut terminal in [Terminal::spawn(no_color_command, 80, 24), start_terminal("4 --color never")] {
        play_moves(&mut terminal, "0 1 0 1 0 1 0");
        terminal.wait_for_text("The line runs from column 0, row 0 to column 0, row 3.\nPlayer X won!");
        assert_eq!(get_cell_above_cursor(&terminal, 0, 3).fgcolor(), Color::Default);
    }
}

#[test]
fn board_wider_than_terminal_prints_terminal_sized_window() {
    let mut terminal = start_terminal("100");
    terminal.wait_for_text("Player X, enter move >");
    assert!(terminal.screen().contents().starts_with("Columns 0-79, rows 0-20 of 100\n"));
}

#[test]
fn long_solve_displays_progress_and_stops_on_ctrl_c() {
    let mut terminal = start_terminal("solve 7 --no-book --threads 1 --memory 8");
    terminal.send_keys("\r");
    terminal.wait_for_text("no win within");
    terminal.send_keys("\x03");
    assert!(!terminal.wait_for_exit().success());
}

#[test]
fn invalid_move_prints_reason_or_suggestion() {
    let mut terminal = start_terminal("2");
    play_moves(&mut terminal, "0 0 0");
    terminal.wait_for_text("0 is an invalid move.\nColumn 0 is full.\nPlease enter");
    for (input, suggestion) in [("rotate", "rot"), ("Exit", "quit"), ("filp", "flip")] {
        terminal.send_keys(&format!("{input}\r"));
        terminal.wait_for_text(&format!("{input} is an invalid move.\nDid you mean '{suggestion}'?\nPlease enter"));
    }
}
