//! A canvas with click targets and shortcut keys. One layout pass produces all three, so they are always consistent.

use std::ops::{Deref, DerefMut};

use ratatui_core::layout::{Alignment, Position, Rect};
use ratatui_core::text::{Line, Span};

use super::canvas::Canvas;
use super::geometry::get_row;
use super::text::measure_width;
use super::theme::Color;

/// A clickable label with an optional shortcut key.
#[derive(Clone, Debug)]
pub struct Button<A> {
    pub key: Option<char>,
    pub label: String,
    pub action: A,
}

impl<A> Button<A> {
    pub fn new(key: char, label: impl Into<String>, action: A) -> Self {
        Button { key: Some(key), label: label.into(), action }
    }

    pub fn without_key(label: impl Into<String>, action: A) -> Self {
        Button { key: None, label: label.into(), action }
    }

    pub fn map<B>(self, map_action: impl FnOnce(A) -> B) -> Button<B> {
        Button { key: self.key, label: self.label, action: map_action(self.action) }
    }

    pub fn width(&self) -> u16 {
        compute_button_width(self.key, &self.label)
    }

    /// Returns the number of rows that `buttons` occupy when wrapped to `width`.
    pub fn count_rows(buttons: &[Button<A>], width: u16) -> u16 {
        arrange_in_rows(Rect::new(0, 0, width, 1), &buttons.iter().map(Button::width).collect::<Vec<_>>()).1
    }
}

/// The drawing target of a screen or widget with actions of type `A`. Dereferences to its [`Canvas`].
pub struct Scene<'a, A> {
    canvas: &'a mut Canvas,
    targets: Vec<(Rect, A)>,
    shortcuts: Vec<(char, A)>,
}

impl<'a, A: Clone> Scene<'a, A> {
    pub fn new(canvas: &'a mut Canvas) -> Self {
        Scene { canvas, targets: Vec::new(), shortcuts: Vec::new() }
    }

    /// Returns the area and action of the topmost click target at `position`.
    pub fn find_target(&self, position: Position) -> Option<(Rect, A)> {
        self.targets.iter().rfind(|(area, _)| area.contains(position)).cloned()
    }

    /// Returns the action of the shortcut `key`, ignoring case.
    pub fn find_shortcut_action(&self, key: char) -> Option<A> {
        self.shortcuts
            .iter()
            .rfind(|(shortcut, _)| shortcut.eq_ignore_ascii_case(&key))
            .map(|(_, action)| action.clone())
    }

    pub fn add_target(&mut self, area: Rect, action: A) {
        self.targets.push((area, action));
    }

    pub fn add_shortcut(&mut self, key: char, action: A) {
        self.shortcuts.push((key, action));
    }

    /// Runs `draw` on a scene with action type `B`, and merges its targets and shortcuts through `map_action`.
    pub fn draw_nested<B: Clone>(&mut self, map_action: impl Fn(B) -> A, draw: impl FnOnce(&mut Scene<B>)) {
        let mut inner = Scene::new(self.canvas);
        draw(&mut inner);
        self.targets.extend(inner.targets.into_iter().map(|(area, action)| (area, map_action(action))));
        self.shortcuts.extend(inner.shortcuts.into_iter().map(|(key, action)| (key, map_action(action))));
    }

    /// Draws `button` across the first row of `area`, and registers its click target and shortcut.
    pub fn add_focusable_button(&mut self, area: Rect, button: &Button<A>, is_focused: bool) {
        let area = get_row(area, 0);
        draw_button(self.canvas, area, button.key, &button.label, is_focused);
        self.add_target(area, button.action.clone());
        if let Some(key) = button.key {
            self.add_shortcut(key, button.action.clone());
        }
    }

    /// Adds a `button` that never has the keyboard focus.
    pub fn add_button(&mut self, area: Rect, button: &Button<A>) {
        let is_focused = false;
        self.add_focusable_button(area, button, is_focused);
    }

    /// Adds `buttons` in one row, separated by gaps if these fit in `area`.
    pub fn add_buttons(&mut self, area: Rect, buttons: &[Button<A>], alignment: Alignment, focus_index: Option<usize>) {
        let widths: Vec<_> = buttons.iter().map(Button::width).collect();
        for (index, rect) in arrange_in_row(area, &widths, alignment).into_iter().enumerate() {
            self.add_focusable_button(rect, &buttons[index], focus_index == Some(index));
        }
    }

    /// Adds `buttons` centered in `area`, wrapped onto as many rows as necessary.
    pub fn add_wrapped_buttons(&mut self, area: Rect, buttons: &[Button<A>], focus_index: Option<usize>) {
        let widths: Vec<_> = buttons.iter().map(Button::width).collect();
        for (index, rect) in arrange_in_rows(area, &widths).0.into_iter().enumerate() {
            self.add_focusable_button(rect.intersection(area), &buttons[index], focus_index == Some(index));
        }
    }
}

impl<A> Deref for Scene<'_, A> {
    type Target = Canvas;

    fn deref(&self) -> &Canvas {
        self.canvas
    }
}

impl<A> DerefMut for Scene<'_, A> {
    fn deref_mut(&mut self) -> &mut Canvas {
        self.canvas
    }
}

fn compute_button_width(key: Option<char>, label: &str) -> u16 {
    2 + measure_width(label) + key.map_or(0, |_| 1 + u16::from(!label.is_empty()))
}

/// Wraps items of `widths` into centered rows from the top of `area`. Returns their rectangles and the row count.
pub fn arrange_in_rows(area: Rect, mut widths: &[u16]) -> (Vec<Rect>, u16) {
    let mut rects = Vec::new();
    let mut row_count = 0;
    while !widths.is_empty() {
        let can_fit = |&count: &usize| widths[..count].iter().sum::<u16>() <= area.width;
        let (row, rest) = widths.split_at((2..=widths.len()).take_while(can_fit).last().unwrap_or(1));
        rects.extend(arrange_in_row(Rect { y: area.y + row_count, height: 1, ..area }, row, Alignment::Center));
        widths = rest;
        row_count += 1;
    }
    (rects, row_count)
}

fn arrange_in_row(area: Rect, widths: &[u16], alignment: Alignment) -> Vec<Rect> {
    let total_width = widths.iter().sum::<u16>();
    let gap_count = widths.len().saturating_sub(1) as u16;
    let gap = u16::from(total_width + gap_count <= area.width);
    let spare_width = area.width.saturating_sub(total_width + gap * gap_count);
    let mut x = match alignment {
        Alignment::Left => area.x,
        Alignment::Center => area.x + spare_width / 2,
        Alignment::Right => area.x + spare_width,
    };
    let mut rects = Vec::new();
    for &width in widths {
        rects.push(Rect::new(x, area.y, width, 1).intersection(area));
        x += width + gap;
    }
    rects
}

fn draw_button(canvas: &mut Canvas, area: Rect, key: Option<char>, label: &str, is_focused: bool) {
    let theme = canvas.theme;
    let (label_style, key_style) = if is_focused || canvas.hovered_area == Some(area) {
        let style = theme.get_highlight_style(Color::Dark, Color::Gold);
        (style, style.bold())
    } else {
        (theme.get_style(Color::White, Color::Button), theme.get_style(Color::Gold, Color::Button).bold())
    };
    let (open, close) = match (is_focused, theme.has_color()) {
        (true, _) => ('>', '<'),
        (false, true) => (' ', ' '),
        (false, false) => ('[', ']'),
    };
    let spare_width = usize::from(area.width.saturating_sub(compute_button_width(key, label)));
    let left_padding = usize::min(spare_width / 2, 1);
    let right_padding = spare_width - left_padding;
    let key = key.map_or_default(|key| if label.is_empty() { key.to_string() } else { format!("{key} ") });
    let line = Line::from_iter([
        Span::styled(format!("{open}{:left_padding$}", ""), label_style),
        Span::styled(key, key_style),
        Span::styled(format!("{label}{:right_padding$}{close}", ""), label_style),
    ]);
    canvas.draw_text(area, line);
}
