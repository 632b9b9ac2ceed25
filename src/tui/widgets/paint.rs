//! Rasterization of a canvas into character cells.

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::Style;
use ratatui_core::widgets::Widget;

use super::canvas::{Canvas, Shape};
use super::tile::TilePainter;

/// Paints the shapes of `canvas` into `buffer`, which must be blank.
pub fn paint_canvas(canvas: &Canvas, buffer: &mut Buffer) {
    let mut painter = TilePainter::new(canvas.theme);
    for (area, shape) in &canvas.shapes {
        let visible = area.intersection(buffer.area);
        match shape {
            _ if visible.is_empty() => {}
            Shape::Fill(color) => {
                visible.positions().for_each(|position| buffer[position].reset());
                buffer.set_style(visible, Style::new().bg(canvas.theme.resolve_color(*color)));
            }
            Shape::Text(line) => line.render(visible, buffer),
            Shape::Frame(color) => paint_frame(visible, canvas.theme.get_text_style(*color), buffer),
            Shape::Tile(tile) if visible == *area => painter.paint_tile(tile, visible, buffer),
            Shape::Tile(_) => {}
        }
    }
    if canvas.theme.is_ascii {
        for cell in buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
            cell.set_char(cell.symbol().chars().next().map_or('?', to_ascii_symbol));
        }
    }
}

/// Paints a border with rounded corners on the edges of `area`, which must not be empty.
fn paint_frame(area: Rect, style: Style, buffer: &mut Buffer) {
    let (left, right) = (area.left(), area.right() - 1);
    let (top, bottom) = (area.top(), area.bottom() - 1);
    let vertical = (top..=bottom).flat_map(|y| [(left, y, '│'), (right, y, '│')]);
    let horizontal = (left..=right).flat_map(|x| [(x, top, '─'), (x, bottom, '─')]);
    let corners = [(right, bottom, '╯'), (right, top, '╮'), (left, bottom, '╰'), (left, top, '╭')];
    for (x, y, symbol) in vertical.chain(horizontal).chain(corners) {
        buffer[(x, y)].set_char(symbol).set_style(style);
    }
}

fn to_ascii_symbol(symbol: char) -> char {
    match symbol {
        '─' => '-',
        '│' => '|',
        '╭' | '╮' | '·' => '.',
        '╰' | '╯' => '\'',
        '░' => ':',
        '▼' | '↓' => 'v',
        '▲' | '↑' => '^',
        '◄' | '←' => '<',
        '►' | '→' => '>',
        '●' => '*',
        '♛' => 'K',
        '…' => '~',
        '▀'..='▟' => ' ',
        _ => '?',
    }
}
