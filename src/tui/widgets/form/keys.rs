//! Keyboard and paste handling for forms.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{ActionIndex, Field, FormKeyResult, FormRow, FormState, IndexedForm};
use crate::tui::widgets::cycle::cycle_index;
use crate::tui::widgets::text_field::LengthLimitError;

impl IndexedForm {
    pub fn handle_key(&self, key: KeyEvent, state: &mut FormState) -> FormKeyResult {
        match (key.code, self.get_focused_stop(state)) {
            (KeyCode::Esc, _) => return self.cancel_action.map_or(FormKeyResult::Consumed, FormKeyResult::Activated),
            (KeyCode::Down | KeyCode::Tab, _) => self.move_focus(state, 1),
            (KeyCode::Up | KeyCode::BackTab, _) => self.move_focus(state, -1),
            (KeyCode::Enter | KeyCode::Char(' '), Some((FormRow::MenuItem(button), _))) => {
                return FormKeyResult::Activated(button.action);
            }
            (KeyCode::Enter | KeyCode::Char(' '), Some((FormRow::Buttons(buttons), index))) => {
                return FormKeyResult::Activated(buttons[index].action);
            }
            (KeyCode::Enter, _) => return self.submit_action.map_or(FormKeyResult::Consumed, FormKeyResult::Activated),
            (_, Some((FormRow::Field(field), _))) if *field != Field::SIZE => {
                return FormKeyResult::Edited(state.get_or_insert_field(*field).handle_key(key));
            }
            _ => return self.handle_command_key(key, state),
        }
        FormKeyResult::Consumed
    }

    /// Inserts `text` into the focused text field, or else its digits into [`Field::SIZE`]. Never activates a button.
    ///
    /// # Errors
    /// Returns [`LengthLimitError`] if `text` does not fit in the focused text field.
    pub fn handle_paste(&self, text: &str, state: &mut FormState) -> Result<(), LengthLimitError> {
        match self.get_focused_stop(state) {
            Some((FormRow::Field(field), _)) if *field != Field::SIZE => {
                state.get_or_insert_field(*field).handle_paste(text)?
            }
            _ => {
                for digit in text.chars().filter(char::is_ascii_digit).take(Field::SIZE.max_length) {
                    self.edit_size_field(KeyCode::Char(digit).into(), state);
                }
            }
        }
        Ok(())
    }

    fn handle_command_key(&self, key: KeyEvent, state: &mut FormState) -> FormKeyResult {
        if let Some(action) = self.find_shortcut_action(key) {
            return FormKeyResult::Activated(action);
        }
        match key.code {
            KeyCode::Char('0'..='9') | KeyCode::Backspace => self.edit_size_field(key, state),
            KeyCode::Char('j') => self.move_focus(state, 1),
            KeyCode::Char('k') => self.move_focus(state, -1),
            KeyCode::Left | KeyCode::Char('h' | '-') => return self.step_horizontally(state, -1),
            KeyCode::Right | KeyCode::Char('l' | '+') => return self.step_horizontally(state, 1),
            _ => return FormKeyResult::Ignored,
        }
        FormKeyResult::Consumed
    }

    fn find_shortcut_action(&self, key: KeyEvent) -> Option<ActionIndex> {
        let character = key.code.as_char().filter(|_| !key.modifiers.contains(KeyModifiers::CONTROL))?;
        let mut buttons = self.rows.iter().flat_map(FormRow::as_buttons);
        let button = buttons.find(|button| button.key.is_some_and(|key| key.eq_ignore_ascii_case(&character)))?;
        Some(button.action)
    }

    fn move_focus(&self, state: &mut FormState, delta: isize) {
        state.set_focus(cycle_index(self.get_focus_index(state), delta, self.iter_tab_stops().count()));
    }

    fn step_horizontally(&self, state: &mut FormState, delta: isize) -> FormKeyResult {
        match self.get_focused_stop(state) {
            Some((FormRow::Choice(_, options, selected_index), _)) => {
                return FormKeyResult::Activated(options[cycle_index(*selected_index, delta, options.len())].action);
            }
            Some((FormRow::Field(_), _)) => state.step_size(delta as i32),
            Some((FormRow::Buttons(_), _)) => self.move_focus(state, delta),
            _ => {}
        }
        FormKeyResult::Consumed
    }

    fn edit_size_field(&self, key: KeyEvent, state: &mut FormState) {
        let is_size_field = |(row, _)| matches!(row, &FormRow::Field(Field::SIZE));
        let Some(index) = self.iter_tab_stops().position(is_size_field) else { return };
        if key.code != KeyCode::Backspace && !state.is_typing_size {
            state.set_text(Field::SIZE, "");
        }
        // The length error can be ignored: a size with `max_length` digits is rejected on submission.
        _ = state.get_or_insert_field(Field::SIZE).handle_key(key);
        state.focus_index = index;
        state.is_typing_size = true;
    }
}
