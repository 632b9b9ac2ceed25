//! The status, detail and button rows below the board.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Rect};
use ratatui_core::style::Stylize;
use ratatui_core::text::{Line, Span};

use super::players::PlayersPanel;
use super::regions::{Arrangement, GameRegions};
use crate::tui::widgets::canvas::{Canvas, EnvironmentButton};
use crate::tui::widgets::geometry::get_row;
use crate::tui::widgets::scene::{Button, Scene, arrange_in_rows};
use crate::tui::widgets::text::{measure_width, wrap_text};
use crate::tui::widgets::theme::Color;

/// The key that toggles between the board and the side panel in a narrow window.
pub const PANEL_KEY: char = '=';

pub struct Footer<'a, A> {
    pub status: String,
    pub detail: (Color, String),
    /// If set, displayed instead of `detail`.
    pub notice: Option<&'a str>,
    pub buttons: Vec<Button<A>>,
    /// Index of the button that Enter activates.
    pub focus_index: Option<usize>,
}

impl<A: Clone> Footer<'_, A> {
    /// Draws the footer. Call this after drawing the board and the side panel, since a long message overlaps one.
    pub fn draw(self, scene: &mut Scene<A>, regions: GameRegions) {
        if regions.arrangement == Arrangement::SideBySide {
            draw_wide_status(scene, regions, &self.status, self.get_message());
            let width = self.buttons.iter().map(|button| button.width() + 1).sum::<u16>();
            let width = if width <= regions.board.width { regions.board.width } else { regions.footer.width };
            let buttons_area = Rect { width, ..get_row(regions.footer, 2) };
            scene.add_buttons(buttons_area, &self.buttons, Alignment::Center, self.focus_index);
        } else {
            let text_area = self.draw_narrow_buttons(scene, regions);
            draw_narrow_status(scene, text_area, regions, &self.status, self.get_message());
        }
    }

    /// Like [`Footer::draw`], but adds a row for `players` while the side panel is collapsed.
    ///
    /// A long message replaces the status if `players` indicates the side to move, and replaces `players` otherwise.
    pub fn draw_with_players(self, scene: &mut Scene<A>, regions: GameRegions, players: &PlayersPanel) {
        if regions.arrangement != Arrangement::BoardOnly {
            return self.draw(scene, regions);
        }
        let text_area = self.draw_narrow_buttons(scene, regions);
        let [status_area, players_area] = Layout::vertical([Fill(1), Length(1)]).areas(text_area);
        let message @ (color, text) = self.get_message();
        let max_height = usize::from(status_area.height);
        let message_height = wrap_to_area(text, status_area).len();
        let status_height = wrap_to_area(&self.status, status_area).len();
        let is_overflowing = color != Color::Faint && status_height + message_height > max_height;
        if is_overflowing && players.side_to_move.is_none() {
            return draw_narrow_status(scene, text_area, regions, &self.status, message);
        }
        let status = if is_overflowing && message_height <= max_height { "" } else { &self.status };
        draw_narrow_status(scene, status_area, regions, status, message);
        players.draw_in_row(scene, players_area);
    }

    /// Returns the notice, or the detail if there is no notice.
    fn get_message(&self) -> (Color, &str) {
        self.notice.map_or((self.detail.0, &self.detail.1), |notice| (Color::Warning, notice))
    }

    /// Draws the buttons and the panel toggle at the bottom of the footer, and returns the area above them.
    fn draw_narrow_buttons(&self, scene: &mut Scene<A>, regions: GameRegions) -> Rect {
        let toggle = Button::new(PANEL_KEY, if regions.is_board_visible() { "Panel" } else { "Board" }, ());
        let widths: Vec<_> = self.buttons.iter().map(Button::width).chain([toggle.width()]).collect();
        let (rects, row_count) = arrange_in_rows(regions.footer, &widths);
        let [text_area, _] = Layout::vertical([Fill(1), Length(row_count)]).areas(regions.footer);
        let mut rects = rects.into_iter().map(|rect| Rect { y: rect.y + text_area.height, ..rect });
        for ((index, button), rect) in self.buttons.iter().enumerate().zip(&mut rects) {
            scene.add_focusable_button(rect, button, self.focus_index == Some(index));
        }
        if let Some(area) = rects.next() {
            Scene::new(scene).add_buttons(area, &[toggle], Alignment::Left, None);
            scene.environment_button =
                Some(EnvironmentButton { area, key: PANEL_KEY, update: |env| env.is_panel_expanded ^= true });
        }
        text_area
    }
}

fn draw_wide_status(canvas: &mut Canvas, regions: GameRegions, status: &str, (color, detail): (Color, &str)) {
    let GameRegions { board, panel, footer, .. } = regions;
    // Text is centered below the board, and extends below the panel if it is wider than the board.
    let get_row_area = |index: u16, text: &str| {
        let width = board.width.max(measure_width(text) + 2).min(footer.width);
        Rect { width, ..get_row(footer, index) }
    };
    canvas.draw_centered_text(get_row_area(0, status), Line::from(status.to_owned()).bold());
    if measure_width(detail) <= footer.width {
        canvas.draw_centered_text(get_row_area(1, detail), canvas.create_span(detail, color));
    } else {
        draw_message_box(canvas, panel, detail, color);
    }
}

/// Draws `status` and `detail`. A `detail` that overflows `area` overlaps the board or panel, or is omitted if faint.
fn draw_narrow_status(canvas: &mut Canvas, area: Rect, regions: GameRegions, status: &str, message: (Color, &str)) {
    let (color, detail) = message;
    let mut lines: Vec<Span> = wrap_to_area(status, area).into_iter().map(Stylize::bold).collect();
    let detail_lines = wrap_to_area(detail, area);
    if lines.len() + detail_lines.len() <= area.height.into() {
        lines.extend(canvas.theme.create_spans(detail_lines, color));
    } else if color != Color::Faint {
        draw_message_box(canvas, if regions.is_board_visible() { regions.board } else { regions.panel }, detail, color);
    }
    canvas.draw_centered_lines(area, lines);
}

/// Wraps `text` to the width of `area`. Empty text yields no lines.
fn wrap_to_area(text: &str, area: Rect) -> Vec<String> {
    if text.is_empty() { Vec::new() } else { wrap_text(text, area.width) }
}

/// Draws `text` in a frame at the top of `area`.
fn draw_message_box(canvas: &mut Canvas, area: Rect, text: &str, color: Color) {
    let lines = wrap_text(text, area.width.saturating_sub(4));
    let box_area = Rect { height: (lines.len() + 2).min(area.height.into()) as u16, ..area };
    canvas.fill_area(box_area, Color::Plain);
    let inner_area = canvas.draw_frame(box_area, "", color);
    canvas.draw_lines(inner_area, lines);
}
