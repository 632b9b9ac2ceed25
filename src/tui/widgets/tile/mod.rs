//! The appearance of one board cell and its piece, independent of size and theme.

mod painter;
mod sprite;

pub use painter::TilePainter;
use ratatui_core::layout::Rect;

use super::theme::Color;

/// The size of a tile in character cells. The width is odd, so that a letter can be centered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileSize {
    pub width: u16,
    pub height: u16,
}

impl TileSize {
    pub const MIN: TileSize = TileSize::from_height(1);
    const MAX_HEIGHT: u16 = 13;

    pub const fn from_height(height: u16) -> TileSize {
        TileSize { width: 2 * height + 1, height }
    }

    /// Returns the largest size at which the grid fits in `width` x `height`, or [`TileSize::MIN`] if none does.
    pub fn fit_to_grid(column_count: u32, row_count: u32, width: u16, height: u16) -> TileSize {
        let max_by_width = (u32::from(width) / column_count).saturating_sub(1) / 2;
        TileSize::from_height(
            max_by_width.min(u32::from(height) / row_count).clamp(1, TileSize::MAX_HEIGHT.into()) as u16
        )
    }

    /// Returns the area of the tile that is `x` tiles right of and `y` tiles below `origin`. Both may be fractional.
    pub fn get_tile_area(self, origin: Rect, x: f32, y: f32) -> Rect {
        let to_cells = |tiles: f32, size: u16| (tiles * f32::from(size)).round() as u16;
        Rect::new(origin.x + to_cells(x, self.width), origin.y + to_cells(y, self.height), self.width, self.height)
    }
}

/// Distinguishes discs when color is disabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiscStyle {
    Solid,
    Hollow,
    Hole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Disc {
    pub face: Color,
    pub rim: Color,
    pub style: DiscStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// `None` is transparent, which is used for a moving disc.
    pub background: Option<Color>,
    pub disc: Option<Disc>,
    /// The centered character and its color.
    pub letter: Option<(char, Color)>,
    /// The characters to the left and right of `letter`.
    pub marks: Option<[char; 2]>,
    /// The number of a checkers square.
    pub number: Option<u8>,
    /// The label of a checkers square. Displayed only on a man in a tile of height 2, to balance its letter.
    pub label: Option<[char; 2]>,
    pub is_crowned: bool,
    pub has_cursor: bool,
}

impl Tile {
    pub const EMPTY: Tile = Tile {
        background: None,
        disc: None,
        letter: None,
        marks: None,
        number: None,
        label: None,
        is_crowned: false,
        has_cursor: false,
    };

    pub fn with_background(self, background: Color) -> Tile {
        Tile { background: Some(background), ..self }
    }
}
