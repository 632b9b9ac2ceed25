//! Tests of the full-screen interface. All except `headless` and `paste` run the binary in a pseudo-terminal.

mod autosave;
mod checkers;
mod four;
mod headless;
mod input;
mod learning;
mod library;
mod paste;
mod resume;
mod settings;
mod small_window;
mod study;
mod terminals;

#[cfg(feature = "online")]
pub use checkers::generate_complete_game;
use portable_pty::CommandBuilder;

use crate::support::TestDirectory;
use crate::support::terminal::Terminal;

/// Returns a command that runs the binary with `arguments`, and `home` as its home and working directory.
pub fn create_command(home: &TestDirectory, arguments: &str) -> CommandBuilder {
    let mut command = Terminal::create_command(arguments);
    command.cwd(home.join(""));
    command.env("HOME", home.join(""));
    command.env("LC_ALL", "C.UTF-8");
    ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "WT_SESSION"].iter().for_each(|name| command.env_remove(name));
    command
}

/// Returns the directory under `home` in which the program stores games.
pub fn get_data_directory(home: &TestDirectory) -> std::path::PathBuf {
    let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    home.join(data).join("super-connect-four")
}

/// Writes `text` to the relative path `name` in the data directory, creating parent directories.
fn write_data_file(home: &TestDirectory, name: &str, text: &str) {
    let path = get_data_directory(home).join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// Returns the text of each finished game in the library.
pub fn read_finished_games(home: &TestDirectory) -> Vec<String> {
    let files = std::fs::read_dir(get_data_directory(home).join("library")).into_iter().flatten();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

/// Spawns `command` in an 80x24 terminal, and waits for its first frame.
pub fn spawn_app(command: CommandBuilder) -> Terminal {
    let mut terminal = Terminal::spawn(command, 80, 24);
    terminal.wait_until("the full screen", |screen| screen.alternate_screen() && !screen.contents().trim().is_empty());
    terminal
}

pub fn start_app(home: &TestDirectory, arguments: &str) -> Terminal {
    spawn_app(create_command(home, arguments))
}

#[track_caller]
fn wait_until_absent(terminal: &mut Terminal, text: &str) {
    terminal.wait_until(&format!("no {text}"), |screen| !screen.contents().contains(text));
}

/// Returns the rows of the board region of an 80x24 `screen`.
fn get_board_rows(screen: &vt100::Screen) -> Vec<String> {
    screen.rows(0, 51).skip(1).take(20).collect()
}

/// Returns the row index of a fully visible Connect Four board's column numbers, and the x coordinate of each.
fn find_column_header(screen: &vt100::Screen) -> Option<(usize, Vec<usize>)> {
    let rows = get_board_rows(screen);
    let row = rows.iter().position(|row| row.split_whitespace().take(2).eq(["0", "1"]))?;
    Some((
        row,
        rows[row].chars().enumerate().filter(|(_, character)| character.is_ascii_digit()).map(|(x, _)| x).collect(),
    ))
}

/// Waits until the non-empty board rows, from top to bottom, equal `expected`, such as `X... OX..`.
#[track_caller]
pub fn wait_for_checkers(terminal: &mut Terminal, expected: &str) {
    terminal.wait_until(expected, |screen| {
        let Some((top, columns)) = find_column_header(screen) else { return false };
        let get_cell = |row: &str, x| row.chars().nth(x).filter(|character| "XO".contains(*character)).unwrap_or('.');
        let rows = get_board_rows(screen).into_iter().skip(top + 1);
        let rows = rows.map(|row| columns.iter().map(|&x| get_cell(&row, x)).collect::<String>());
        rows.filter(|row| row.contains(['X', 'O'])).eq(expected.split_whitespace())
    });
}

pub fn click_column(terminal: &mut Terminal, column: usize) {
    terminal.wait_until("the columns", |screen| {
        find_column_header(screen).is_some_and(|(_, columns)| columns.len() > column)
    });
    let (top, columns) = find_column_header(terminal.screen()).unwrap();
    terminal.click_cell((columns[column] as u16, top as u16 + 3));
}

/// Returns the screen position of the checkers square `label`, such as `B6`, based on the displayed labels.
fn find_square(screen: &vt100::Screen, label: &str) -> Option<(u16, u16)> {
    let rows = get_board_rows(screen);
    let (letter, digit) = label.split_at(1);
    let letters = rows.iter().find(|row| row.split_whitespace().filter(|word| word.len() == 1).count() == 8)?;
    let margin = letters.find(|character| character != ' ')? - 2;
    let y = rows.iter().position(|row| row.chars().take(margin).collect::<String>().trim() == digit)?;
    Some((letters.find(letter)? as u16, y as u16 + 1))
}

fn click_square(terminal: &mut Terminal, label: &str) {
    terminal.wait_until(label, |screen| find_square(screen, label).is_some());
    terminal.click_cell(find_square(terminal.screen(), label).unwrap());
}

/// Waits until the letters and marks on the checkers square `label` equal `expected`.
#[track_caller]
fn wait_for_square(terminal: &mut Terminal, label: &str, expected: &str) {
    terminal.wait_until(&format!("{expected} on {label}"), |screen| {
        let Some((x, y)) = find_square(screen, label) else { return false };
        let text: String = screen.rows(x - 2, 5).skip(y.into()).take(2).collect();
        text.chars()
            .filter(|character| !matches!(character, ' ' | '►' | '◄' | '0'..='9' | '▀'..='▟'))
            .eq(expected.chars())
    });
}
