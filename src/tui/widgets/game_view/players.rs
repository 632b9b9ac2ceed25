//! The panel that displays both players' names and pieces.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};
use ratatui_core::style::Style;
use ratatui_core::text::Span;

use crate::game::Side;
use crate::games::GameKind;
use crate::session::{Session, format_computer_name};
use crate::tui::widgets::boards;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::measure_width;
use crate::tui::widgets::theme::{Color, Theme};

/// Widths of the side-to-move indicator, and of a piece with its trailing gap.
const POINTER_WIDTH: u16 = 1;
const PIECE_WIDTH: u16 = 4;

#[derive(Clone, Debug, Default)]
pub struct PlayerLabel {
    pub name: String,
    /// Displayed after `name`, even if `name` is truncated.
    pub suffix: &'static str,
    /// Right-aligned text, such as a clock.
    pub badge: Span<'static>,
}

impl PlayerLabel {
    /// Returns the width of `badge`, including its leading gap.
    fn measure_badge(&self) -> u16 {
        measure_width(&self.badge.content) + u16::from(!self.badge.content.is_empty())
    }
}

/// Returns the labels for a local game, indexed by side.
pub fn create_local_labels(session: &Session) -> [PlayerLabel; 2] {
    Side::BOTH.map(|side| {
        let name = match (session.get_computer_level(side), session.opponent) {
            (Some(level), _) => format_computer_name(level),
            (None, Some(_)) => "You".to_owned(),
            (None, None) => session.format_player_name(side),
        };
        PlayerLabel { name, ..PlayerLabel::default() }
    })
}

/// Returns labels with the names in the tags of `session`. Each has a side badge, since old books call Black "Red".
pub fn create_record_labels(session: &Session, theme: Theme) -> [PlayerLabel; 2] {
    let mut labels = create_local_labels(session);
    for side in Side::BOTH {
        if let Some(name) = session.tags.find_player_name(side) {
            let badge = theme.create_span(session.game().kind().side_name(side), Color::Faint);
            labels[side.index()] = PlayerLabel { name: name.to_owned(), suffix: "", badge };
        }
    }
    labels
}

pub struct PlayersPanel {
    pub kind: GameKind,
    pub labels: [PlayerLabel; 2],
    pub side_to_move: Option<Side>,
}

impl PlayersPanel {
    /// Draws both players in a frame at the top of `area`, and returns the remaining area.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, title: &str) -> Rect {
        let [top, rest] = Layout::vertical([Length(4), Fill(1)]).areas(area);
        let inner_area = canvas.draw_frame(top, title, Color::Faint);
        for (row, side) in inner_area.rows().zip(Side::BOTH) {
            let player_area = Rect { x: row.x - POINTER_WIDTH, width: row.width + POINTER_WIDTH, ..row };
            self.draw_player(canvas, player_area, side);
        }
        rest
    }

    /// Draws the players at opposite ends of the single row `area`.
    pub fn draw_in_row(&self, canvas: &mut Canvas, area: Rect) {
        let [first_width, second_width] = self.labels.each_ref().map(|player| {
            let text_width = measure_width(&player.name) + measure_width(player.suffix) + player.measure_badge();
            POINTER_WIDTH + PIECE_WIDTH + text_width
        });
        // Each player may use half of the width, plus any width that the other does not use.
        let first_width = first_width.min(area.width - second_width.min(area.width / 2));
        let second_width = second_width.min(area.width - first_width);
        self.draw_player(canvas, Rect { width: first_width, ..area }, Side::First);
        self.draw_player(canvas, Rect { x: area.right() - second_width, width: second_width, ..area }, Side::Second);
    }

    fn draw_player(&self, canvas: &mut Canvas, area: Rect, side: Side) {
        let player = &self.labels[side.index()];
        let [pointer, piece, text, badge] =
            Layout::horizontal([Length(POINTER_WIDTH), Length(PIECE_WIDTH), Fill(1), Length(player.measure_badge())])
                .areas(area);
        canvas.draw_tile(Rect { width: PIECE_WIDTH - 1, ..piece }, boards::create_side_tile(self.kind, side));
        let name_width = measure_width(&player.name).min(text.width.saturating_sub(measure_width(player.suffix)));
        let [name, suffix] = Layout::horizontal([Length(name_width), Fill(1)]).areas(text);
        if self.side_to_move == Some(side) {
            canvas.draw_colored_text(pointer, "►", Color::Accent);
            canvas.draw_clipped_text(name, &player.name, Style::new().bold());
        } else {
            canvas.draw_clipped_text(name, &player.name, Style::new());
        }
        canvas.draw_colored_text(suffix, player.suffix, Color::Faint);
        canvas.draw_text(badge, player.badge.clone().into_right_aligned_line());
    }
}
