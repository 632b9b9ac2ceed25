//! Rasterization of a tile into character cells.

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::{Margin, Position, Rect, Size};
use ratatui_core::style::{Color as TerminalColor, Modifier, Style};

use super::sprite::{self, DiscRegion, SpriteCell};
use super::{Disc, DiscStyle, Tile};
use crate::tui::widgets::theme::{Color, Theme};

/// Paints tiles, and caches the disc sprite of the most recent tile size.
pub struct TilePainter {
    theme: Theme,
    sprite: (Size, Vec<SpriteCell>),
}

impl TilePainter {
    pub fn new(theme: Theme) -> TilePainter {
        TilePainter { theme, sprite: (Size::ZERO, Vec::new()) }
    }

    pub fn paint_tile(&mut self, tile: &Tile, area: Rect, buffer: &mut Buffer) {
        let theme = self.theme;
        if let Some(background) = tile.background {
            let symbol = if background == Color::LightSquare && !theme.has_color() { "░" } else { " " };
            for position in area.positions() {
                buffer[position].set_symbol(symbol).set_bg(theme.resolve_color(background));
            }
        }
        let face = tile.disc.and_then(|disc| self.paint_disc(tile, disc, area, buffer));
        self.paint_letter(tile, face, area, buffer);
        self.paint_number(tile, face, area, buffer);
        if tile.has_cursor {
            let y = get_center(area).y;
            let style = self.get_square_style(tile, Color::White).bold();
            write_chars(buffer, area.x, y, ['►'], style);
            write_chars(buffer, area.right() - 1, y, ['◄'], style);
        }
    }

    /// Returns the style of text on the background of `tile`: `light_color` on a dark square, dark otherwise.
    fn get_square_style(&self, tile: &Tile, light_color: Color) -> Style {
        let background = tile.background.unwrap_or(Color::Plain);
        self.theme.get_style(if background == Color::DarkSquare { light_color } else { Color::Dark }, background)
    }

    /// Returns the style of the letter of `tile`. `face` is the style of its disc, if it has one.
    fn get_letter_style(&self, tile: &Tile, face: Option<Style>) -> Style {
        face.unwrap_or_default().fg(self.theme.resolve_color(tile.letter.map_or(Color::White, |(_, color)| color)))
    }

    /// Paints the letter, crown, label and marks of `tile`.
    fn paint_letter(&self, tile: &Tile, face: Option<Style>, area: Rect, buffer: &mut Buffer) {
        let Position { x, y } = get_center(area);
        let style = self.get_letter_style(tile, face).bold();
        let gold = style.fg(self.theme.resolve_color(Color::Gold));
        // At height 2 the crown is above the letter, unless the number occupies a row. Otherwise it flanks the letter.
        let is_stacked = tile.is_crowned && area.height == 2 && tile.number.is_none();
        let is_flanked = tile.is_crowned && !is_stacked;
        let letter_y = y + u16::from(is_stacked);
        if face.is_some() && area.height == 2 && has_two_text_rows(tile) {
            write_chars(buffer, x - 1, y, [' '; 3], style);
            write_chars(buffer, x - 1, y + 1, [' '; 3], style);
            let label = tile.label.filter(|_| !is_stacked).into_iter().flatten();
            write_chars(buffer, x - 1, y + 1, label, style.not_bold());
        }
        write_chars(buffer, x, letter_y, tile.letter.map(|(letter, _)| letter), style);
        if is_stacked {
            write_chars(buffer, x, y, ['♛'], gold);
        } else if is_flanked {
            write_chars(buffer, x - 1, letter_y, ['♛'], gold);
            write_chars(buffer, x + 1, letter_y, ['♛'], gold);
        }
        if let Some([left, right]) = tile.marks {
            let offset = 1 + u16::from(is_flanked && area.height > 1);
            write_chars(buffer, x - offset, letter_y, [left], style);
            write_chars(buffer, x + offset, letter_y, [right], style);
        }
    }

    fn paint_number(&self, tile: &Tile, face: Option<Style>, area: Rect, buffer: &mut Buffer) {
        let Some(number) = tile.number else { return };
        let (x, y) = (get_center(area).x - 1, area.bottom() - 1);
        let square_style = self.get_square_style(tile, Color::LightSquare);
        match area.height {
            // At height 1 a letter hides the number. At height 2 no corner is free, so the number is on the piece.
            1 if tile.letter.is_some() => {}
            2 if face.is_some() => {
                write_chars(buffer, x, y, format!("{number:>2} ").chars(), self.get_letter_style(tile, face))
            }
            1 | 2 => write_chars(buffer, x, y, format!("{number:>2}").chars(), square_style),
            _ => write_chars(buffer, area.x, y, number.to_string().chars(), square_style),
        }
    }

    /// Paints `disc`, and returns the style of its face, or `None` if it is a hole painted as one character.
    fn paint_disc(&mut self, tile: &Tile, disc: Disc, area: Rect, buffer: &mut Buffer) -> Option<Style> {
        let theme = self.theme;
        let center = get_center(area);
        let is_plain = theme.is_ascii || !theme.has_color();
        let face = match disc.style {
            DiscStyle::Solid => theme.get_highlight_style(Color::White, disc.face),
            _ => theme.get_style(Color::White, disc.face),
        };
        match disc.style {
            DiscStyle::Hole if is_plain || area.height == 1 => {
                let color = if is_plain && disc.face == Color::Hole { Color::White } else { disc.face };
                buffer[center].set_char(if is_plain { '·' } else { '●' }).set_fg(theme.resolve_color(color));
                return None;
            }
            _ if area.height == 1 => {
                let (edges, style) = match disc.style {
                    DiscStyle::Hollow if is_plain => (['(', ')'], face.fg(theme.resolve_color(Color::Dark))),
                    _ if theme.is_ascii => ([' ', ' '], face),
                    _ => (['▐', '▌'], theme.get_text_style(disc.face)),
                };
                for (x, symbol) in [center.x - 1, center.x + 1].into_iter().zip(edges) {
                    buffer[(x, center.y)].set_char(symbol).set_style(style);
                }
                buffer[center].set_char(' ').set_style(face);
            }
            _ if theme.is_ascii || is_plain && disc.style == DiscStyle::Hollow => {
                self.paint_outline(disc, area, buffer)
            }
            _ if area.height == 2 && has_two_text_rows(tile) => {
                self.paint_sprite(Disc { rim: disc.face, ..disc }, area, buffer)
            }
            _ => self.paint_sprite(disc, area, buffer),
        }
        Some(if theme.is_ascii && area.height > 1 { theme.get_style(Color::White, disc.face) } else { face })
    }

    fn paint_sprite(&mut self, disc: Disc, area: Rect, buffer: &mut Buffer) {
        if self.sprite.0 != area.as_size() {
            self.sprite = (area.as_size(), sprite::rasterize_disc(area.as_size()));
        }
        let (face, rim) = (self.theme.resolve_color(disc.face), self.theme.resolve_color(disc.rim));
        let hole =
            (disc.style == DiscStyle::Hole && area.as_size() == Size::new(5, 2)).then(sprite::create_two_row_hole);
        for (position, sprite_cell) in area.positions().zip(hole.as_ref().map_or(&self.sprite.1[..], |hole| hole)) {
            let cell = &mut buffer[position];
            let colors = [cell.bg, rim, face];
            let (foreground, background) =
                (colors[sprite_cell.foreground as usize], colors[sprite_cell.background as usize]);
            match (sprite_cell.foreground, sprite_cell.background) {
                (DiscRegion::Background, DiscRegion::Background) => cell,
                (DiscRegion::Rim | DiscRegion::Face, DiscRegion::Rim | DiscRegion::Face) if !self.theme.has_color() => {
                    cell.set_char('█')
                }
                // The terminal's default background can be used as a foreground only through reverse video.
                (DiscRegion::Background, _) if foreground == TerminalColor::Reset => {
                    cell.set_char(sprite_cell.symbol).set_fg(background).set_style(Style::new().reversed())
                }
                _ => cell.set_char(sprite_cell.symbol).set_fg(foreground).set_bg(background),
            };
        }
    }

    /// Paints `disc` as a box with rounded corners.
    fn paint_outline(&self, disc: Disc, area: Rect, buffer: &mut Buffer) {
        let area = area.inner(Margin::new(area.width / 7, area.height / 5));
        let fill = if disc.style == DiscStyle::Solid && !self.theme.has_color() { '#' } else { ' ' };
        let edge = if fill == '#' { '#' } else { '─' };
        for position in area.positions() {
            let (is_left, is_right) = (position.x == area.x, position.x + 1 == area.right());
            let (is_top, is_bottom) = (position.y == area.y, position.y + 1 == area.bottom());
            let corners = if self.theme.is_ascii { ['/', '\\', '\\', '/'] } else { ['╭', '╮', '╰', '╯'] };
            let cell = &mut buffer[position];
            match (is_left || is_right, is_top || is_bottom) {
                (true, true) => {
                    let corner = corners[usize::from(is_right) + 2 * usize::from(is_bottom)];
                    cell.set_char(corner).set_fg(self.theme.resolve_color(disc.face));
                    continue;
                }
                (true, false) => cell.set_char('│'),
                (false, true) => cell.set_char(edge),
                (false, false) => cell.set_char(fill),
            }
            .set_style(self.theme.get_style(Color::Dark, disc.face));
        }
    }
}

/// Returns the position of the letter in `area`, rounded upward if the height is even.
fn get_center(area: Rect) -> Position {
    Position::new(area.x + area.width / 2, area.y + (area.height - 1) / 2)
}

/// Returns whether `tile` has text on both rows at height 2.
fn has_two_text_rows(tile: &Tile) -> bool {
    tile.is_crowned || tile.number.is_some() || tile.label.is_some()
}

/// Writes `text` rightward from (`x`, `y`) in `style`, clearing any existing modifiers.
fn write_chars(buffer: &mut Buffer, x: u16, y: u16, text: impl IntoIterator<Item = char>, style: Style) {
    for (x, symbol) in (x..).zip(text) {
        let cell = &mut buffer[(x, y)];
        cell.modifier = Modifier::empty();
        cell.set_char(symbol).set_style(style);
    }
}
