//! A single-line text editor.

use crossterm::event::{Event, KeyEvent};
use ratatui_core::layout::{Position, Rect};
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::canvas::Canvas;
use super::text::measure_width;
use crate::text::is_terminal_control;

/// An insertion that would make a field longer than `limit` characters. The field is unchanged.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("nothing was inserted: the limit is {limit} characters")]
pub struct LengthLimitError {
    limit: usize,
}

/// Editable text that contains no terminal control characters and accepts input up to `max_length` characters.
#[derive(Clone, Debug)]
pub struct TextField {
    input: Input,
    max_length: usize,
    is_multiline: bool,
}

impl TextField {
    pub fn new(max_length: usize) -> TextField {
        TextField { input: Input::default(), max_length, is_multiline: false }
    }

    /// Creates a field that preserves line breaks, for use in a text area.
    pub fn new_multiline(max_length: usize) -> TextField {
        TextField { is_multiline: true, ..TextField::new(max_length) }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn set_text(&mut self, text: &str) {
        self.input = Input::new(self.sanitize_text(text).collect());
    }

    /// Returns the cursor's offset in the text, in bytes.
    pub fn get_cursor_offset(&self) -> usize {
        self.text().chars().take(self.input.cursor()).map(char::len_utf8).sum()
    }

    pub fn set_cursor_offset(&mut self, offset: usize) {
        let char_index = self.text().char_indices().take_while(|&(start, _)| start < offset).count();
        self.input.handle(InputRequest::SetCursor(char_index));
    }

    /// # Errors
    /// Returns the error of [`TextField::insert_text`].
    pub fn handle_key(&mut self, key: KeyEvent) -> Result<(), LengthLimitError> {
        match to_input_request(&Event::Key(key)) {
            Some(InputRequest::InsertChar(character)) => self.insert_text(&character.to_string())?,
            Some(request) => _ = self.input.handle(request),
            None => {}
        }
        Ok(())
    }

    /// # Errors
    /// Returns the error of [`TextField::insert_text`].
    pub fn handle_paste(&mut self, text: &str) -> Result<(), LengthLimitError> {
        self.insert_text(&text.trim().replace("\r\n", "\n"))
    }

    /// Inserts `text` at the cursor.
    ///
    /// # Errors
    /// Returns [`LengthLimitError`] if the result would exceed `max_length`.
    pub fn insert_text(&mut self, text: &str) -> Result<(), LengthLimitError> {
        let inserted: String = self.sanitize_text(text).collect();
        if self.text().chars().count() + inserted.chars().count() > self.max_length {
            return Err(LengthLimitError { limit: self.max_length });
        }
        let (before, after) = self.text().split_at(self.get_cursor_offset());
        let cursor = self.input.cursor() + inserted.chars().count();
        self.input = Input::new([before, &inserted, after].concat()).with_cursor(cursor);
        Ok(())
    }

    fn sanitize_text(&self, text: &str) -> impl Iterator<Item = char> {
        text.chars().filter_map(|character| match character {
            '\n' | '\r' if self.is_multiline => Some('\n'),
            _ if !is_terminal_control(character) => Some(character),
            _ => character.is_whitespace().then_some(' '),
        })
    }

    /// Draws the text in `area`, scrolled so that the cursor is visible.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, style: Style, is_focused: bool) {
        let scroll = self.input.visual_scroll(area.width.saturating_sub(1).into());
        let span = Span::raw(self.text());
        let mut column = 0;
        let visible = span.styled_graphemes(style).skip_while(|grapheme| {
            let is_hidden = column < scroll;
            column += usize::from(measure_width(grapheme.symbol));
            is_hidden
        });
        canvas.draw_text(area, Line::styled(visible.map(|grapheme| grapheme.symbol).collect::<String>(), style));
        if is_focused {
            let column = self.input.visual_cursor().saturating_sub(scroll) as u16;
            canvas.caret = Some(Position::new(area.x + column, area.y));
        }
    }
}
