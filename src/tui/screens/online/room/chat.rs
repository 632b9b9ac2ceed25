//! The chat panel: the message history and the input box.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Margin, Rect};
use ratatui_core::style::{Style, Stylize};
use ratatui_core::text::Line;

use crate::net::protocol::{ChatLine, MAX_CHAT_LENGTH, Request};
use crate::tui::compositor::Context;
use crate::tui::connection::RequestPurpose;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::game_view::regions::GameRegions;
use crate::tui::widgets::text::wrap_text;
use crate::tui::widgets::text_field::TextField;
use crate::tui::widgets::theme::{Color, Theme};

/// The height of the input box, including its frame.
const INPUT_BOX_HEIGHT: u16 = 3;

pub struct ChatPanel {
    pub has_focus: bool,
    pub input: TextField,
    /// The number of messages received while the side panel was hidden.
    pub unread_count: usize,
    /// The number of rows scrolled back from the newest message.
    scroll_offset: usize,
}

/// Splits the side panel into the area for the players and moves, and the area for the chat.
pub fn split_panel(env: &Environment) -> [Rect; 2] {
    let panel = GameRegions::from_env(env).panel;
    Layout::vertical([Length(2 + panel.height * 2 / 5), Fill(1)]).areas(panel)
}

/// Returns the areas of the history and the input box, including their frames.
fn compute_layout(env: &Environment) -> [Rect; 2] {
    Layout::vertical([Fill(1), Length(INPUT_BOX_HEIGHT)]).areas(split_panel(env)[1])
}

impl ChatPanel {
    pub fn new() -> ChatPanel {
        ChatPanel { has_focus: false, input: TextField::new(MAX_CHAT_LENGTH), unread_count: 0, scroll_offset: 0 }
    }

    pub fn handle_key(&mut self, key: KeyEvent, context: &mut Context) {
        let text = self.input.text().trim().to_owned();
        match key.code {
            KeyCode::Enter if !text.is_empty() => {
                self.input.set_text("");
                self.scroll_offset = 0;
                context.connection.send_request(Request::Chat { text: text.clone() }, RequestPurpose::Chat(text));
            }
            KeyCode::Enter | KeyCode::Esc | KeyCode::Tab => self.has_focus = false,
            KeyCode::Up | KeyCode::PageUp => self.scroll_by(1, context),
            KeyCode::Down | KeyCode::PageDown => self.scroll_by(-1, context),
            _ => context.report_error(self.input.handle_key(key)),
        }
    }

    pub fn mark_read_if_visible(&mut self, env: &Environment) {
        if !GameRegions::from_env(env).panel.is_empty() {
            self.unread_count = 0;
        }
    }

    /// Restores the `text` of a message that the server rejected, unless the input is non-empty.
    pub fn restore_input(&mut self, text: &str) {
        if self.input.text().is_empty() {
            self.input.set_text(text);
        }
    }

    pub fn scroll_by(&mut self, delta_rows: isize, context: &Context) {
        let inner_area = compute_layout(&context.env)[0].inner(Margin::new(2, 1));
        let max_offset = iter_history_rows(inner_area.width, context).count().saturating_sub(inner_area.height.into());
        self.scroll_offset = self.scroll_offset.saturating_add_signed(delta_rows).min(max_offset);
    }

    pub fn draw(&self, canvas: &mut Canvas, context: &Context) {
        let [history_area, input_area] = compute_layout(&context.env);
        let title = match context.connection.room().map_or(0, |room| room.state().spectators) {
            0 => "Chat".to_owned(),
            spectators => format!("Chat, {spectators} watching"),
        };
        let inner_area = canvas.draw_frame(history_area, &title, Color::Faint);
        let rows: Vec<_> = iter_history_rows(inner_area.width, context)
            .skip(self.scroll_offset)
            .take(inner_area.height.into())
            .collect();
        canvas.draw_lines(inner_area, rows.into_iter().rev());

        let inner_area = canvas.draw_frame(input_area, "", if self.has_focus { Color::Accent } else { Color::Faint });
        if self.input.text().is_empty() && !self.has_focus {
            canvas.draw_colored_text(inner_area, "Press t to chat", Color::Faint);
        }
        self.input.draw(canvas, inner_area, Style::new(), self.has_focus);
    }
}

/// Iterates over the history rows, newest first. The rejoin code and the join command follow the oldest message.
fn iter_history_rows(width: u16, context: &Context) -> impl Iterator<Item = Line<'static>> {
    let server = context.connection.server();
    let theme = context.env.theme;
    let messages = context.connection.room().into_iter().flat_map(|room| &room.state().chat);
    let messages = messages.rev().flat_map(move |line| wrap_message(line, width, theme).into_iter().rev());
    let code = server.and_then(|server| server.rejoin_code.as_ref()).map(|code| format!("Your rejoin code:\n{code}"));
    let command =
        server.and_then(|server| server.join_commands.first()).map(|line| format!("Others join with\n{line}"));
    let notes = code.into_iter().chain(command).flat_map(move |note| wrap_text(&note, width).into_iter().rev());
    messages.chain(notes.map(move |note| theme.create_span(note, Color::Faint).into()))
}

/// Wraps `line` to `width`. Continuation rows are indented, so that a sender cannot forge another user's message.
fn wrap_message(line: &ChatLine, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let prefix = format!("{}{}:", line.name, if line.spectator { " (watching)" } else { "" });
    let options = textwrap::Options::new(width.into()).subsequent_indent(" ");
    let mut rows = Vec::new();
    for row in textwrap::wrap(&format!("{prefix} {}", line.text), options) {
        rows.push(match row.strip_prefix(&prefix) {
            Some(text) if rows.is_empty() => {
                Line::from_iter([theme.create_span(&prefix, Color::Accent).bold(), text.to_owned().into()])
            }
            _ => Line::from(row.into_owned()),
        });
    }
    rows
}
