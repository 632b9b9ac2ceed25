//! The main menu's logo.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};

use super::boards::four;
use super::canvas::Canvas;
use super::geometry::center_rect;
use super::theme::Color;
use super::tile::{Tile, TileSize};
use crate::game::Side;

/// One character per cell: a space is a hole, and a period is a checker without a letter.
const LOGO_ROWS: [&str; 3] = [" SUPER ", "CONNECT", ".FOUR.."];

/// Horizontal gap between the logo and the content.
const LOGO_GAP: u16 = 2;

/// Draws the logo above or beside content of `width` x `height`, if both fit in `area`. Returns the content area.
pub fn draw_with_content(canvas: &mut Canvas, area: Rect, width: u16, height: u16) -> Rect {
    // A letter is vertically centered only in a tile of odd height.
    for scale in [5, 3, 1].map(TileSize::from_height) {
        let (logo_width, logo_height) = (7 * scale.width + 2, 3 * scale.height + 2);
        let [logo, content] = if logo_width <= area.width && logo_height + 1 + height <= area.height {
            let combined_area = center_rect(area, area.width, logo_height + 1 + height);
            Layout::vertical([Length(logo_height), Fill(1)]).spacing(1).areas(combined_area)
        } else if scale.height == 3 && logo_width + LOGO_GAP + width <= area.width {
            let combined_area = center_rect(area, logo_width + LOGO_GAP + width, area.height);
            Layout::horizontal([Length(logo_width), Fill(1)]).spacing(LOGO_GAP).areas(combined_area)
        } else {
            continue;
        };
        draw_logo(canvas, logo, scale);
        return content;
    }
    area
}

fn draw_logo(canvas: &mut Canvas, area: Rect, scale: TileSize) {
    let outer_area = center_rect(area, 7 * scale.width + 2, 3 * scale.height + 2);
    let grid_area = center_rect(outer_area, outer_area.width - 2, outer_area.height - 2);
    if canvas.theme.has_color() && !canvas.theme.is_ascii {
        canvas.fill_area(Rect { y: grid_area.y, height: grid_area.height, ..outer_area }, Color::Board);
        let width = usize::from(grid_area.width);
        canvas.draw_colored_text(outer_area, format!("▗{}▖", "▄".repeat(width)), Color::Board);
        canvas.draw_colored_text(
            Rect { y: grid_area.bottom(), ..outer_area },
            format!("█{}█", "▀".repeat(width)),
            Color::Board,
        );
    } else {
        canvas.fill_area(outer_area, Color::Board);
    }
    for (row, word) in (0u16..).zip(LOGO_ROWS) {
        for (column, letter) in (0u16..).zip(word.chars()) {
            let checker = four::create_checker_tile(Side::BOTH[usize::from(row % 2)]);
            let tile = match letter {
                ' ' => four::HOLE_TILE,
                // At height 1, a checker without a letter is an unrecognizable rectangle.
                '.' if scale == TileSize::MIN => four::HOLE_TILE,
                '.' => Tile { letter: None, ..four::create_checker_tile(Side::Second) },
                _ => Tile { letter: checker.letter.map(|(_, color)| (letter, color)), ..checker },
            };
            let rect = scale.get_tile_area(grid_area, column.into(), row.into());
            canvas.draw_tile(rect, tile.with_background(Color::Board));
        }
    }
}
