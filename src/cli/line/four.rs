//! Line mode output for Connect Four.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::board::{self, Cell, Game, Move, Viewport, ViewportSize, WinningLine};
use crate::cli::console::Console;
use crate::game::Side;

/// Wider boards are displayed through a viewport.
const MAX_FULL_BOARD_WIDTH: u32 = 1000;

const PIPED_VIEWPORT_SIZE: ViewportSize = ViewportSize { columns: 60, rows: 20 };

/// The terminal lines reserved for the viewport title, the column header and the prompt.
const RESERVED_LINE_COUNT: u16 = 3;

/// The response to `view` if the whole board is visible.
pub const WHOLE_BOARD_MESSAGE: &str = "The whole board is in view.";

pub fn get_rules_help(game: &Game) -> &'static str {
    if game.board().rules().has_flip_and_rot() {
        "\
Make four alike in a line: across, up or diagonal. Whoever makes the move wins,
whatever the colour of the line.
Moves:
  COLUMN             drop a checker; the header shows each column's last digit
  flip               turn the board upside down; the checkers fall
  rot                turn the board a quarter clockwise; the checkers fall"
    } else {
        "\
Make four of your checkers in a line: across, up or diagonal.
Moves:
  COLUMN             drop a checker into a column from 0 to 6"
    }
}

/// Returns the help text that is printed after an invalid move.
pub fn get_invalid_move_help(game: &Game) -> &'static str {
    if game.board().rules().has_flip_and_rot() {
        "\
Please enter one of the following:
1. A valid column number
2. 'flip' to flip the board
3. 'rot' to rotate the board"
    } else {
        "Please enter a valid column number"
    }
}

/// Formats the legal moves of `game`, as in `0-2, 4, flip, rot`.
pub fn format_legal_moves(game: &Game) -> String {
    let board = game.board();
    let drops = board.iter_open_column_ranges().map(|range| match range.into_inner() {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    });
    let transforms = [Move::Flip, Move::Rot].into_iter().filter(|&mv| board.validate_move(mv).is_ok());
    drops.chain(transforms.map(|mv| mv.to_string())).collect::<Vec<_>>().join(", ")
}

/// The scroll position of the viewport on a large board.
#[derive(Default)]
pub struct ScrollPosition {
    corner: Cell,
}

impl ScrollPosition {
    pub fn scroll_to_last_move(&mut self, game: &Game, console: &Console) {
        self.corner = self.compute_viewport(game, console).scroll_to_last_move(game).corner();
    }

    /// Executes `view COLUMN [ROW]`, where `arguments` is the text after `view`.
    pub fn execute_view_command(&mut self, arguments: &str, game: &Game, console: &mut Console) -> io::Result<()> {
        let rules = game.board().rules();
        let numbers: Option<Vec<u32>> = arguments.split_whitespace().map(board::parse_number).collect();
        let corner = match numbers.as_deref() {
            Some(&[column]) => Some(Cell { column, row: 0 }),
            Some(&[column, row]) => Some(Cell { column, row }),
            _ => None,
        };
        match corner.filter(|cell| cell.column < rules.width() && cell.row < rules.height()) {
            None => {
                let column = rules.width() - 1;
                let row = rules.height() - 1;
                writeln!(console, "Use view COLUMN [ROW], with a column from 0 to {column} and a row from 0 to {row}.")
            }
            Some(_) if self.compute_viewport(game, console).is_whole_board() => {
                writeln!(console, "{WHOLE_BOARD_MESSAGE}")
            }
            Some(corner) => {
                self.corner = corner;
                Ok(())
            }
        }
    }

    pub fn print_board(&self, game: &Game, console: &mut Console) -> io::Result<()> {
        let viewport = self.compute_viewport(game, console);
        if !viewport.is_whole_board() {
            writeln!(console, "{viewport}")?;
        }
        writeln!(console, "{}", viewport.format_header())?;
        viewport.for_each_row(game.board(), |row, line| {
            if console.is_color_enabled {
                print_colored_row(game, Cell { column: viewport.corner().column, row }, line.trim_ascii_end(), console)
            } else {
                console.write_all(line)
            }
        })?;
        if console.is_output_terminal { print_win_explanation(game, viewport, console) } else { Ok(()) }
    }

    fn compute_viewport(&self, game: &Game, console: &Console) -> Viewport {
        let rules = game.board().rules();
        let available_size = console.query_terminal_size().map(|(columns, rows)| ViewportSize {
            columns: columns.into(),
            rows: rows.saturating_sub(RESERVED_LINE_COUNT).into(),
        });
        let full_board = Viewport::from_rules(rules);
        if rules.width() <= available_size.map_or(u32::MAX, |size| size.columns).min(MAX_FULL_BOARD_WIDTH) {
            full_board
        } else {
            full_board.with_size(available_size.unwrap_or(PIPED_VIEWPORT_SIZE)).with_corner(self.corner)
        }
    }
}

/// Prints `cells`, starting at `first_cell`, with the last drop underlined and a winning line in reverse video.
fn print_colored_row(game: &Game, first_cell: Cell, cells: &[u8], console: &mut Console) -> io::Result<()> {
    let last_drop = game.find_last_drop_cell();
    for (column, &symbol) in (first_cell.column..).zip(cells) {
        let cell = Cell { column, ..first_cell };
        let mut style = match game.board().get(cell) {
            None => Style::new(),
            Some(Side::First) => AnsiColor::Red.on_default().bold(),
            Some(Side::Second) => AnsiColor::Cyan.on_default(),
        };
        if last_drop == Some(cell) {
            style = style.underline();
        }
        if game.is_winning_cell(cell) {
            style = style.invert();
        }
        write!(console, "{style}{}{style:#}", char::from(symbol))?;
    }
    writeln!(console)
}

fn print_win_explanation(game: &Game, viewport: Viewport, console: &mut Console) -> io::Result<()> {
    let Some(WinningLine { start, end, .. }) = game.find_winning_line() else { return Ok(()) };
    let is_highlighted = console.is_color_enabled && viewport.scroll_to_cell(start).scroll_to_cell(end) == viewport;
    if !is_highlighted {
        let format_cell = |cell: Cell| format!("column {}, row {}", cell.column, cell.row);
        writeln!(console, "The line runs from {} to {}.", format_cell(start), format_cell(end))?;
    }
    game.describe_opponent_line_win().map_or(Ok(()), |explanation| writeln!(console, "{explanation}"))
}
