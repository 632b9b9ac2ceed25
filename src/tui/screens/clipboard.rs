//! Copies text to the clipboard, and displays it for terminals without clipboard support.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui_core::layout::Margin;

use crate::text::visible;
use crate::tui::compositor::{Context, EventResult, Screen};
use crate::tui::effects::Effect;
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::wrap_at_spaces;

const HELP_TEXT: &str = "It is on the clipboard if the terminal allows. Or select it with Shift held.";

/// Displays copied text without a frame, so that a mouse selection contains only the text.
struct ClipboardScreen {
    text: String,
    rows: Vec<String>,
    /// The width to which `rows` is wrapped.
    wrap_width: u16,
    scroll_offset: usize,
}

#[derive(Clone, Copy)]
struct CloseAction;

pub fn copy_and_display(text: String, context: &mut Context) {
    context.push_effect(Effect::CopyToClipboard(text.clone()));
    context.open_screen(ClipboardScreen { text, rows: Vec::new(), wrap_width: 0, scroll_offset: 0 });
}

impl Screen for ClipboardScreen {
    type Action = CloseAction;

    fn draw(&self, scene: &mut Scene<CloseAction>, context: &Context) {
        let window = context.env.area;
        page::draw_title_bar(scene, window, "Copied", None, &[Button::without_key("Esc Close", CloseAction)]);
        let area = page::draw_status_line(scene, page::get_body_area(window), context.notice.as_deref(), HELP_TEXT);
        scene.draw_lines(area.inner(Margin::new(0, 1)), self.rows.iter().skip(self.scroll_offset).cloned());
    }

    fn handle_action(&mut self, _: CloseAction, context: &mut Context) {
        context.close_screen();
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        match key.code {
            KeyCode::Up => self.scroll_offset = self.scroll_offset.saturating_sub(1),
            KeyCode::Down if self.scroll_offset + 1 < self.rows.len() => self.scroll_offset += 1,
            KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q') => context.close_screen(),
            _ => return EventResult::Ignored,
        }
        EventResult::Consumed
    }

    fn handle_tick(&mut self, context: &mut Context) {
        if self.wrap_width != context.env.area.width {
            self.wrap_width = context.env.area.width;
            self.rows = self.text.lines().flat_map(|line| wrap_at_spaces(&visible(line), self.wrap_width)).collect();
        }
    }
}
