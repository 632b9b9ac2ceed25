//! Line mode output and prompts for checkers.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::checkers::{Game, Move, MoveError, Piece, Square};
use crate::cli::console::{Console, InputLine};
use crate::game::{Game as _, Side};

const BOARD_SIZE: u8 = 8;

pub const RULES_HELP: &str = "\
Take all the other side's pieces, or leave them no move. Black is b, Red is r.
Men step diagonally forward. On the far row they become kings (B, R), which also
step back. Jump a piece to take it. A capture must be made, and be finished.
The third occurrence of a position is a draw, and so are 40 moves each with no
capture and no man moved.
Moves, by the numbers beside the board or by its labels:
  11-15, F6-E5       a step
  9x18x25, 9x25      a capture; its two ends are enough where one route fits";

/// Formats the legal moves of `game`, as in `9x18x25, 12x19`.
pub fn format_legal_moves(game: &Game) -> String {
    game.position().generate_legal_moves().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Prompts for a route while `line` is an ambiguous capture. A response other than a route number replaces `line`.
pub fn prompt_for_route(
    game: &Game,
    mut line: Option<InputLine>,
    console: &mut Console,
) -> io::Result<Option<InputLine>> {
    while let Some(InputLine::Text(text)) = &line
        && let Err(MoveError::Ambiguous(routes)) = game.parse_move(text)
    {
        writeln!(console, "More than one route fits:")?;
        for (number, route) in (1..).zip(&routes) {
            writeln!(console, "{number}. {route}")?;
        }
        line = console.prompt_line(format_args!("Player {}, which route?", game.side_name(game.turn())))?;
        if let Some(InputLine::Text(response)) = &line
            && let Some(route) = select_route(&routes, response)
        {
            return Ok(Some(InputLine::Text(route.to_string())));
        }
    }
    Ok(line)
}

/// Returns the element of `routes` whose 1-based number is `response`.
fn select_route(routes: &[Move], response: &str) -> Option<Move> {
    routes.get(response.trim_end_matches('.').parse::<usize>().ok()?.checked_sub(1)?).copied()
}

/// Prints the board of `game`, with the square numbers to its right.
pub fn print_board(game: &Game, console: &mut Console) -> io::Result<()> {
    let header: String = (0..BOARD_SIZE).flat_map(|column| [' ', Square::get_column_label(column)]).collect();
    writeln!(console, " {header}")?;
    for row in 0..BOARD_SIZE {
        let iter_squares = || (0..BOARD_SIZE).map(|column| Square::from_coordinates(row, column));
        write!(console, "{}", Square::get_row_label(row))?;
        for square in iter_squares() {
            let (symbol, style) = square.map_or((' ', Style::new()), |square| style_square(game, square));
            let style = if console.is_color_enabled { style } else { Style::new() };
            write!(console, " {style}{symbol}{style:#}")?;
        }
        let format_number = |square: Option<Square>| square.map_or("  ".into(), |square| format!("{square:2}"));
        let numbers: String = iter_squares().map(format_number).collect();
        writeln!(console, "     {}", numbers.trim_end())?;
    }
    Ok(())
}

/// Returns the symbol and style of `square`. Squares on the route of the last move are underlined.
fn style_square(game: &Game, square: Square) -> (char, Style) {
    let (symbol, style) = match game.position().get_piece(square) {
        None => ('.', Style::new()),
        Some(Piece { side: Side::First, is_king }) => (if is_king { 'B' } else { 'b' }, Style::new().bold()),
        Some(Piece { side: Side::Second, is_king }) => {
            (if is_king { 'R' } else { 'r' }, AnsiColor::Red.on_default().bold())
        }
    };
    let is_on_route = game.last_move().is_some_and(|mv| mv.iter_route().any(|visited| visited == square));
    (symbol, if is_on_route { style.underline() } else { style })
}
