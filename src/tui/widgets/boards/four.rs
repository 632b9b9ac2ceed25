//! Rendering of the Connect Four board.

use ratatui_core::layout::Rect;
use ratatui_core::text::Line;

use super::LAST_MOVE_MARKS;
use crate::board::{self, Cell, Rules, Viewport, ViewportSize, get_checker_name};
use crate::game::Side;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::geometry::{center_rect, get_row};
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::tile::{Disc, DiscStyle, Tile, TileSize};

const WINNING_MARKS: [char; 2] = ['*', '*'];

pub const HOLE_TILE: Tile = create_hole_tile(Color::Hole);

const fn create_hole_tile(face: Color) -> Tile {
    Tile { disc: Some(Disc { face, rim: face, style: DiscStyle::Hole }), ..Tile::EMPTY }
}

pub fn create_checker_tile(side: Side) -> Tile {
    let (disc, color) = match side {
        Side::First => (Disc { face: Color::Red, rim: Color::RedRim, style: DiscStyle::Solid }, Color::TextOnRed),
        Side::Second => (Disc { face: Color::Yellow, rim: Color::YellowRim, style: DiscStyle::Hollow }, Color::Dark),
    };
    let letter = get_checker_name(side).chars().next().map(|letter| (letter, color));
    Tile { disc: Some(disc), letter, ..Tile::EMPTY }
}

/// Returns the tile of the empty cell in which a drop by `side` would land.
pub fn create_landing_tile(side: Side) -> Tile {
    create_hole_tile([Color::RedShadow, Color::YellowShadow][side.index()])
}

pub fn mark_winning_tile(tile: Tile) -> Tile {
    Tile { marks: Some(WINNING_MARKS), ..tile.with_background(Color::Success) }
}

/// Returns the tile of `cell`, marked if it is in the winning line or equals `last_drop`.
pub fn create_cell_tile(game: &board::Game, last_drop: Option<Cell>, cell: Cell) -> Tile {
    match game.board().get(cell).map(create_checker_tile) {
        None => HOLE_TILE,
        Some(tile) if game.is_winning_cell(cell) => mark_winning_tile(tile),
        Some(tile) => Tile { marks: (last_drop == Some(cell)).then_some(LAST_MOVE_MARKS), ..tile },
    }
}

/// Scrolls `viewport` to the winning line of `game`, or to the last move if there is none.
pub fn scroll_to_last_move(viewport: Viewport, game: &board::Game) -> Viewport {
    let viewport = viewport.scroll_to_last_move(game);
    game.find_winning_line().map_or(viewport, |line| viewport.scroll_to_cell(line.start).scroll_to_cell(line.end))
}

/// The screen coordinates of the visible part of a Connect Four board.
#[derive(Clone, Copy, Debug)]
pub struct FourLayout {
    pub scale: TileSize,
    pub viewport: Viewport,
    /// The cells, excluding the row of column numbers above and the 1-column border on each side.
    pub grid_area: Rect,
    /// The rows above the column numbers.
    pub top_area: Rect,
    /// The rows below `grid_area`.
    pub bottom_area: Rect,
}

impl FourLayout {
    /// Returns the largest layout that fits `area` with a `top_area` of at least `min_top_height` rows.
    /// If the board does not fit, the viewport starts at `corner` and one row is reserved for the scroll bar.
    pub fn fit_to_area(rules: Rules, corner: Cell, area: Rect, min_top_height: u16) -> FourLayout {
        let (width, height) = (area.width.saturating_sub(2), area.height.saturating_sub(min_top_height + 1));
        let scale = TileSize::fit_to_grid(rules.width(), rules.height(), width, height);
        let get_size =
            |height: u16| ViewportSize { columns: (width / scale.width).into(), rows: (height / scale.height).into() };
        let mut viewport = Viewport::from_rules(rules).with_size(get_size(height));
        if !viewport.is_whole_board() {
            viewport = viewport.with_size(get_size(height.saturating_sub(1))).with_corner(corner);
        }
        let grid_width = viewport.columns().len() as u16 * scale.width;
        let grid_height = viewport.rows().len() as u16 * scale.height;
        let spare_height = height.saturating_sub(grid_height);
        let has_full_top_row = min_top_height > 0 && spare_height >= scale.height;
        let top_height = if has_full_top_row { scale.height } else { min_top_height };
        let outer_area = center_rect(area, grid_width, top_height + 1 + grid_height + u16::from(spare_height > 0));
        let grid_area = Rect { y: outer_area.y + top_height + 1, height: grid_height, ..outer_area };
        let bottom_area =
            Rect { y: grid_area.bottom(), height: area.bottom().saturating_sub(grid_area.bottom()), ..area };
        FourLayout { scale, viewport, grid_area, top_area: Rect { height: top_height, ..outer_area }, bottom_area }
    }

    /// Returns the area of the tile at `column` and `row` of the viewport, which may be fractional.
    pub fn get_tile_area(&self, column: f32, row: f32) -> Rect {
        self.scale.get_tile_area(self.grid_area, column, self.viewport.rows().len() as f32 - 1.0 - row)
    }

    /// Returns the area of the visible `column`, from the top of `top_area` to the bottom of `grid_area`.
    pub fn get_column_area(&self, column: u32) -> Rect {
        let x = self.grid_area.x + (column - self.viewport.corner().column) as u16 * self.scale.width;
        Rect::new(x, self.top_area.y, self.scale.width, self.grid_area.bottom() - self.top_area.y)
    }

    /// Draws the frame in `color` and the column numbers, and highlights `selected_column`.
    pub fn draw_frame(&self, canvas: &mut Canvas, color: Color, selected_column: Option<u32>) {
        let theme = canvas.theme;
        let Rect { x, y, width, height } = self.grid_area;
        let frame_area = Rect::new(x.saturating_sub(1), y - 1, width + 2, height + 1);
        canvas.fill_area(frame_area, color);
        let format_row = |[left, right]: [&str; 2], fill: &str| format!("{left}{}{right}", fill.repeat(width.into()));
        let base_area = Rect { y: self.bottom_area.y, height: self.bottom_area.height.min(1), ..frame_area };
        if !theme.has_color() {
            for row_area in self.grid_area.rows() {
                canvas.draw_text(Rect { y: row_area.y, ..frame_area }, format_row(["│", "│"], " "));
            }
            canvas.draw_text(base_area, format_row(["╰", "╯"], "─"));
        } else if self.viewport.is_whole_board() {
            canvas.draw_text(base_area, canvas.create_span(format_row(["█", "█"], "▀"), color));
        }
        for column in self.viewport.columns() {
            let style = if selected_column == Some(column) {
                theme.get_highlight_style(Color::Dark, Color::Gold).bold()
            } else {
                theme.get_style(Color::White, color)
            };
            let label = if column < 100 { column.to_string() } else { format!("{:02}", column % 100) };
            let rect = center_rect(get_row(self.get_column_area(column), self.top_area.height), 3, 1);
            canvas.draw_text(rect, Line::styled(format!("{label:^3}"), style));
        }
    }

    /// Iterates over the visible cells and their screen areas.
    pub fn iter_cells(&self) -> impl Iterator<Item = (Rect, Cell)> {
        (0u16..).zip(self.viewport.columns()).flat_map(move |(x, column)| {
            let rows = (0u16..).zip(self.viewport.rows());
            rows.map(move |(y, row)| (self.get_tile_area(x.into(), y.into()), Cell { column, row }))
        })
    }

    /// Draws the visible cells. `color` is the background of each tile that specifies none.
    pub fn draw_cells(&self, canvas: &mut Canvas, color: Color, get_tile: impl Fn(Cell) -> Tile) {
        for (rect, cell) in self.iter_cells() {
            let tile = get_tile(cell);
            canvas.draw_tile(rect, tile.with_background(tile.background.unwrap_or(color)));
        }
    }
}
