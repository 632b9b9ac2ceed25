//! Side-by-side view of the board before and after a move.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};
use ratatui_core::style::Stylize;
use ratatui_core::text::{Line, Span};

use super::boards::{checkers, four};
use super::canvas::Canvas;
use super::geometry::{center_rect, get_row};
use super::text::{elide_middle, measure_width};
use super::theme::{Color, Theme};
use super::tile::{DiscStyle, Tile, TileSize};
use crate::board::{self, Cell, Viewport, ViewportSize};
use crate::checkers::Square;
use crate::game::{Game, Side};
use crate::games::AnyGame;
use crate::tui::settings::SquareNotation;

const MIN_ARROW_WIDTH: u16 = 7;
const MAX_ARROW_WIDTH: u16 = 9;

/// Minimum width of a checkers board, including its labels.
const MIN_CHECKERS_WIDTH: u16 = 29;

/// Draws `before` and `after` in `area`, separated by an arrow that is labeled with `caption`.
pub fn draw_boards(canvas: &mut Canvas, area: Rect, [before, after]: &[AnyGame; 2], caption: &str) {
    let arrow_width = (area.width / 8).max(measure_width(caption)).clamp(MIN_ARROW_WIDTH, MAX_ARROW_WIDTH);
    let board_width = Length(area.width.saturating_sub(arrow_width) / 2);
    let [left, arrow, right] = Layout::horizontal([board_width, Fill(1), board_width]).areas(area);
    let arrow = center_rect(arrow, arrow.width, 2);
    canvas.draw_centered_text(arrow, Line::from(elide_middle(caption.to_owned(), arrow.width.into())).bold());
    canvas.draw_centered_text(get_row(arrow, 1), "───►");
    for (area, game) in [(left, before), (right, after)] {
        match game {
            AnyGame::Four(game) => draw_four(canvas, area, game),
            AnyGame::Checkers(game) => draw_checkers(canvas, area, game),
        }
    }
}

fn draw_four(canvas: &mut Canvas, area: Rect, game: &board::Game) {
    let last_drop = game.find_last_drop_cell();
    let rules = game.board().rules();
    let get_tile = |cell| four::create_cell_tile(game, last_drop, cell);
    let board_area = Rect { height: area.height.saturating_sub(1), ..area };
    let layout = four::FourLayout::fit_to_area(rules, Cell::default(), board_area, 0);
    if layout.viewport.is_whole_board() {
        layout.draw_frame(canvas, Color::Board, None);
        return layout.draw_cells(canvas, Color::Board, get_tile);
    }
    let size = ViewportSize { columns: (area.width / 2).into(), rows: area.height.saturating_sub(1).into() };
    let viewport = four::scroll_to_last_move(Viewport::from_rules(rules).with_size(size), game);
    let header: String = viewport.columns().map(|column| format!("{} ", column % 10)).collect();
    let format_row = |row| {
        viewport.columns().map(|column| create_compact_span(canvas.theme, get_tile(Cell { column, row }))).collect()
    };
    let lines: Vec<Line> = std::iter::once(header.into()).chain(viewport.rows().rev().map(format_row)).collect();
    canvas.draw_lines(center_rect(area, 2 * viewport.columns().len() as u16, lines.len() as u16), lines);
}

fn draw_checkers(canvas: &mut Canvas, area: Rect, game: &crate::checkers::Game) {
    let get_dark_tile =
        |square| checkers::create_square_tile(game.position().get_piece(square), game.last_move(), square);
    let get_tile = |row, column| {
        Square::from_coordinates(row, column).map_or(Tile::EMPTY.with_background(Color::LightSquare), get_dark_tile)
    };
    if area.width >= MIN_CHECKERS_WIDTH && area.height >= 8 * TileSize::MIN.height + 2 {
        let layout = checkers::CheckersLayout::find_largest(area, Side::First, checkers::Trays::Hidden);
        // The caption contains no square numbers, so the board omits them.
        return layout.draw(canvas, None, SquareNotation::Labels, get_dark_tile);
    }
    let format_row =
        |row| (0..8).rev().map(|column| create_compact_span(canvas.theme, get_tile(row, column))).collect();
    let lines: Vec<Line> = (0..8).rev().map(format_row).collect();
    canvas.draw_lines(center_rect(area, 16, 8), lines);
}

/// Formats `tile` in 2 columns, for areas too narrow for the 3 columns of [`TileSize::MIN`].
fn create_compact_span(theme: Theme, tile: Tile) -> Span<'static> {
    let mark = if tile.background == Some(Color::Success) { '*' } else { ' ' };
    match (tile.disc.filter(|disc| disc.style != DiscStyle::Hole), tile.letter) {
        (Some(disc), Some((letter, color))) => {
            Span::styled(format!("{letter}{mark}"), theme.get_style(color, disc.face).bold())
        }
        _ if tile.background == Some(Color::LightSquare) => {
            Span::styled("  ", theme.get_style(Color::Dark, Color::LightSquare))
        }
        _ => Span::styled("· ", theme.get_style(Color::White, tile.background.unwrap_or(Color::Board))),
    }
}
