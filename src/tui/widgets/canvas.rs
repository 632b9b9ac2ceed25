//! A display list of shapes, ordered from back to front.

use ratatui_core::layout::{Margin, Position, Rect};
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::environment::Environment;
use super::geometry::get_row;
use super::text::measure_width;
use super::theme::{Color, Theme};
use super::tile::Tile;

pub enum Shape {
    /// A solid color that overwrites earlier shapes.
    Fill(Color),
    Text(Line<'static>),
    Frame(Color),
    Tile(Tile),
}

/// A widget's button that changes the [`Environment`], and therefore needs no action of the screen that draws it.
#[derive(Clone, Copy)]
pub struct EnvironmentButton {
    pub area: Rect,
    pub key: char,
    pub update: fn(&mut Environment),
}

pub struct Canvas {
    pub theme: Theme,
    pub shapes: Vec<(Rect, Shape)>,
    /// Position of the text cursor.
    pub caret: Option<Position>,
    /// The area of the click target under the mouse.
    pub hovered_area: Option<Rect>,
    pub environment_button: Option<EnvironmentButton>,
}

impl Canvas {
    pub fn new(theme: Theme) -> Canvas {
        Canvas { theme, shapes: Vec::new(), caret: None, hovered_area: None, environment_button: None }
    }

    pub fn fill_area(&mut self, area: Rect, color: Color) {
        self.shapes.push((area, Shape::Fill(color)));
    }

    pub fn draw_tile(&mut self, area: Rect, tile: Tile) {
        self.shapes.push((area, Shape::Tile(tile)));
    }

    /// Draws `line` on the first row of `area`, truncated to its width.
    pub fn draw_text(&mut self, area: Rect, line: impl Into<Line<'static>>) {
        self.shapes.push((get_row(area, 0), Shape::Text(line.into())));
    }

    pub fn draw_colored_text(&mut self, area: Rect, text: impl Into<String>, color: Color) {
        self.draw_text(area, self.create_span(text, color));
    }

    /// Draws `text` on the first row of `area`, with a trailing ellipsis if it is truncated.
    pub fn draw_clipped_text(&mut self, area: Rect, text: &str, style: Style) {
        // Bound the copy, because a record's tag may be megabytes long.
        let prefix: String = text.chars().take(2 * usize::from(area.width) + 1).collect();
        let is_truncated = measure_width(&prefix) > area.width && !area.is_empty();
        self.draw_text(area, Line::styled(prefix, style));
        if is_truncated {
            self.draw_text(Rect { x: area.right() - 1, width: 1, ..area }, Line::styled("…", style));
        }
    }

    /// Draws `line` centered in `area`, or left-aligned if it is wider than `area`.
    pub fn draw_centered_text(&mut self, area: Rect, line: impl Into<Line<'static>>) {
        let line = line.into();
        self.draw_text(area, if line.width() <= area.width.into() { line.centered() } else { line });
    }

    /// Draws one of `lines` on each row of `area`, and discards the excess.
    pub fn draw_lines(&mut self, area: Rect, lines: impl IntoIterator<Item = impl Into<Line<'static>>>) {
        for (row_area, line) in area.rows().zip(lines) {
            self.draw_text(row_area, line);
        }
    }

    /// Like [`Canvas::draw_lines`], but centers each line.
    pub fn draw_centered_lines(&mut self, area: Rect, lines: impl IntoIterator<Item = impl Into<Line<'static>>>) {
        for (row_area, line) in area.rows().zip(lines) {
            self.draw_centered_text(row_area, line);
        }
    }

    pub fn create_span(&self, text: impl Into<String>, color: Color) -> Span<'static> {
        self.theme.create_span(text, color)
    }

    /// Draws a border with `title` on the edges of `area`, and returns the content area.
    pub fn draw_frame(&mut self, area: Rect, title: &str, color: Color) -> Rect {
        self.shapes.push((area, Shape::Frame(color)));
        if !title.is_empty() {
            self.draw_text(area.inner(Margin::new(1, 0)), Span::styled(format!(" {title} "), Style::reset().bold()));
        }
        area.inner(Margin::new(2, 1))
    }
}
