//! Rendering of the checkers board, its labels and the trays of captured pieces.

use ratatui_core::layout::Rect;
use ratatui_core::text::Line;

use super::LAST_MOVE_MARKS;
use crate::checkers::{Move, Piece, Position, Square};
use crate::game::Side;
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::geometry::center_rect;
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::tile::{Disc, DiscStyle, Tile, TileSize};

/// Width reserved for the row labels.
const LEFT_MARGIN: u16 = 3;

/// Each tray holds 2 pieces per row.
const MAX_TRAY_ROW_COUNT: u16 = 6;

/// Returns the letter of `piece`: lowercase for a man, uppercase for a king.
pub fn get_piece_letter(piece: Piece) -> char {
    let letter = ['b', 'r'][piece.side.index()];
    if piece.is_king { letter.to_ascii_uppercase() } else { letter }
}

pub fn create_piece_tile(piece: Piece) -> Tile {
    let disc = match piece.side {
        Side::First => Disc { face: Color::Black, rim: Color::BlackRim, style: DiscStyle::Solid },
        Side::Second => Disc { face: Color::Red, rim: Color::RedRim, style: DiscStyle::Hollow },
    };
    let disc = if piece.is_king { Disc { rim: Color::Gold, ..disc } } else { disc };
    let letter_color = [Color::White, Color::TextOnRed][piece.side.index()];
    Tile {
        disc: Some(disc),
        letter: Some((get_piece_letter(piece), letter_color)),
        is_crowned: piece.is_king,
        ..Tile::EMPTY
    }
}

/// Returns the tile of the dark `square` that holds `piece`, highlighted if it is on the route of `last_move`.
pub fn create_square_tile(piece: Option<Piece>, last_move: Option<Move>, square: Square) -> Tile {
    let tile = piece.map_or(Tile::EMPTY, create_piece_tile);
    match last_move {
        Some(mv) if mv.to() == square => Tile { marks: Some(LAST_MOVE_MARKS), ..tile.with_background(Color::Trail) },
        Some(mv) if mv.iter_route().any(|visited| visited == square) => {
            Tile { letter: tile.letter.or(Some(('·', Color::White))), ..tile.with_background(Color::Trail) }
        }
        _ => tile.with_background(Color::DarkSquare),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trays {
    Hidden,
    Visible,
}

/// The screen coordinates of a checkers board.
#[derive(Clone, Copy, Debug)]
pub struct CheckersLayout {
    scale: TileSize,
    squares_area: Rect,
    outer_area: Rect,
    /// Tile size of a captured piece, or `None` if the trays are hidden.
    tray_scale: Option<TileSize>,
    bottom_side: Side,
}

impl CheckersLayout {
    /// Returns the largest layout that fits `area`. Omits the trays if they alone force
    /// [`TileSize::MIN`], at which a piece hides its square's number.
    pub fn fit_to_area(area: Rect, bottom_side: Side) -> CheckersLayout {
        let without_trays = Self::find_largest(area, bottom_side, Trays::Hidden);
        let with_trays = Self::find_largest(area, bottom_side, Trays::Visible);
        let is_min_due_to_trays = with_trays.scale == TileSize::MIN && without_trays.scale != TileSize::MIN;
        if is_min_due_to_trays { without_trays } else { with_trays }
    }

    pub fn find_largest(area: Rect, bottom_side: Side, trays: Trays) -> CheckersLayout {
        let get_tray =
            |scale: TileSize| (trays == Trays::Visible).then(|| TileSize::from_height(scale.height.div_ceil(2)));
        let get_width =
            |scale: TileSize| LEFT_MARGIN + 8 * scale.width + 1 + get_tray(scale).map_or(1, |tray| 2 * tray.width + 1);
        let max_scale = TileSize::fit_to_grid(8, 8, area.width, area.height.saturating_sub(2));
        let mut scales = (1..=max_scale.height).rev().map(TileSize::from_height);
        let scale = scales.find(|&scale| get_width(scale) <= area.width).unwrap_or(TileSize::MIN);
        let outer_area = center_rect(area, get_width(scale), 8 * scale.height + 2);
        let squares_area = Rect::new(outer_area.x + LEFT_MARGIN, outer_area.y + 1, 8 * scale.width, 8 * scale.height);
        CheckersLayout { scale, squares_area, outer_area, tray_scale: get_tray(scale), bottom_side }
    }

    /// Returns the area of the tile at `row` and `column`, which may be fractional during an animation.
    pub fn get_tile_area(&self, row: f32, column: f32) -> Rect {
        let orient = |index: f32| if self.bottom_side == Side::First { 7.0 - index } else { index };
        self.scale.get_tile_area(self.squares_area, orient(column), orient(row))
    }

    pub fn get_square_area(&self, square: Square) -> Rect {
        self.get_tile_area(square.row().into(), square.column().into())
    }

    /// Draws the frame, the labels and all squares. `cursor` is a `(row, column)` pair.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        cursor: Option<(u8, u8)>,
        notation: SquareNotation,
        get_dark_tile: impl Fn(Square) -> Tile,
    ) {
        let get_labeled_tile = |square: Square| Tile {
            number: (notation == SquareNotation::Numbers).then_some(square.number()),
            label: (notation == SquareNotation::Labels)
                .then(|| [Square::get_column_label(square.column()), Square::get_row_label(square.row())]),
            ..get_dark_tile(square)
        };
        let get_tile = |row, column| Tile {
            has_cursor: cursor == Some((row, column)),
            ..Square::from_coordinates(row, column)
                .map_or(Tile::EMPTY.with_background(Color::LightSquare), get_labeled_tile)
        };
        canvas.fill_area(self.outer_area, Color::Border);
        let format_label =
            |text: char| Line::styled(text.to_string(), canvas.theme.get_style(Color::White, Color::Border)).centered();
        let labels: [_; 8] = std::array::from_fn(|index| {
            [Square::get_column_label(index as u8), Square::get_row_label(index as u8)].map(format_label)
        });
        for (index, [letter, digit]) in (0..8u8).zip(labels) {
            let tile = self.get_tile_area(index.into(), index.into());
            canvas.draw_text(Rect { y: self.outer_area.y, ..tile }, letter);
            canvas.draw_text(Rect::new(self.outer_area.x, tile.y + (tile.height - 1) / 2, LEFT_MARGIN, 1), digit);
            for column in 0..8u8 {
                canvas.draw_tile(self.get_tile_area(index.into(), column.into()), get_tile(index, column));
            }
        }
    }

    /// Draws the pieces captured between `start` and `position`, at the capturing side's end of the board.
    pub fn draw_trays(&self, canvas: &mut Canvas, start: &Position, position: &Position) {
        let Some(scale) = self.tray_scale else { return };
        let row_count = MAX_TRAY_ROW_COUNT.min(self.squares_area.height / 2 / scale.height);
        for side in Side::BOTH {
            let captured_count = start.pieces(side).len().saturating_sub(position.pieces(side).len()) as u16;
            let (width, height) = (2 * scale.width, row_count * scale.height);
            let y = if side == self.bottom_side { self.squares_area.y } else { self.squares_area.bottom() - height };
            let tray = Rect::new(self.squares_area.right() + 1, y, width, height);
            let man = create_piece_tile(Piece { side, is_king: false });
            let background = Color::LightSquare;
            canvas.fill_area(tray, background);
            let is_overflowing = captured_count > 2 * row_count;
            for index in 0..if is_overflowing { 1 } else { captured_count } {
                let row = if side == self.bottom_side { index / 2 } else { row_count - 1 - index / 2 };
                let rect = scale.get_tile_area(tray, (index % 2).into(), row.into());
                match (man.disc, man.letter) {
                    // Adjacent tiles of the minimum size would merge visually.
                    (Some(disc), Some((letter, _))) if scale == TileSize::MIN => {
                        let style = canvas.theme.get_style(disc.face, background);
                        canvas.draw_text(rect, Line::styled(format!("●{letter}"), style).right_aligned());
                    }
                    _ => canvas.draw_tile(rect, man),
                }
                if is_overflowing {
                    let count =
                        Line::styled(format!("x{captured_count}"), canvas.theme.get_style(Color::Dark, background));
                    canvas.draw_text(Rect { x: rect.right(), ..rect }, count);
                }
            }
        }
    }
}
