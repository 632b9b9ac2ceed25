//! A multiline text editor.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_core::layout::{Position, Rect};

use super::canvas::Canvas;
use super::text::{measure_width, wrap_at_spaces};
use super::text_field::{LengthLimitError, TextField};

pub struct TextArea {
    field: TextField,
}

impl TextArea {
    pub fn new(text: &str, max_length: usize) -> TextArea {
        let mut field = TextField::new_multiline(max_length);
        field.set_text(text);
        TextArea { field }
    }

    pub fn text(&self) -> &str {
        self.field.text()
    }

    /// # Errors
    /// Returns the error of [`TextField::insert_text`].
    pub fn handle_paste(&mut self, text: &str) -> Result<(), LengthLimitError> {
        self.field.handle_paste(text)
    }

    /// Applies `key` to the text as wrapped to `width`, which must be the width passed to [`TextArea::draw`].
    ///
    /// # Errors
    /// Returns the error of [`TextField::insert_text`].
    pub fn handle_key(&mut self, key: KeyEvent, width: u16) -> Result<(), LengthLimitError> {
        match key.code {
            KeyCode::Char('n') if key.modifiers.contains(KeyModifiers::CONTROL) => self.field.insert_text("\n")?,
            KeyCode::Up => self.move_cursor(-1, width),
            KeyCode::Down => self.move_cursor(1, width),
            _ => self.field.handle_key(key)?,
        }
        Ok(())
    }

    /// Returns the display rows for `width`, each with its start offset in bytes.
    fn wrap_rows(&self, width: u16) -> Vec<(usize, &str)> {
        let mut rows = Vec::new();
        let mut line_start = 0;
        for line in self.text().split('\n') {
            let mut offset = 0;
            // The last column is reserved for the cursor.
            for row in wrap_at_spaces(line, width.saturating_sub(1)) {
                offset += line[offset..].find(&row).unwrap_or(0);
                rows.push((line_start + offset, line.get(offset..offset + row.len()).unwrap_or_default()));
                offset = line.floor_char_boundary(offset + row.len());
            }
            line_start += line.len() + 1;
        }
        rows
    }

    /// Returns the index of the cursor's row in `rows`, and that row's text before the cursor.
    fn locate_cursor<'a>(&'a self, rows: &[(usize, &str)]) -> (usize, &'a str) {
        let cursor = self.field.get_cursor_offset();
        let index = rows.iter().rposition(|&(start, _)| start <= cursor).unwrap_or(0);
        (index, rows.get(index).and_then(|&(start, _)| self.text().get(start..cursor)).unwrap_or_default())
    }

    fn move_cursor(&mut self, row_delta: isize, width: u16) {
        let rows = self.wrap_rows(width);
        let (index, prefix) = self.locate_cursor(&rows);
        if let Some(&(start, row)) = index.checked_add_signed(row_delta).and_then(|index| rows.get(index)) {
            let row_offset = row.char_indices().nth(prefix.chars().count()).map_or(row.len(), |(offset, _)| offset);
            self.field.set_cursor_offset(start + row_offset);
        }
    }

    /// Draws the text in `area`, scrolled so that the cursor is visible.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let rows = self.wrap_rows(area.width);
        let (index, prefix) = self.locate_cursor(&rows);
        let first_row = (index + 1).saturating_sub(area.height.into());
        canvas.draw_lines(area, rows.iter().skip(first_row).map(|&(_, row)| row.to_owned()));
        let column = measure_width(prefix).min(area.width.saturating_sub(1));
        canvas.caret = Some(Position::new(area.x + column, area.y + (index - first_row) as u16));
    }
}
