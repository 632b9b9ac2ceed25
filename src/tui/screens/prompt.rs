//! Confirmation and choice dialogs.

use super::form_screen::FormScreen;
use crate::tui::compositor::{Context, Reply, Screen};
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

const MIN_WIDTH: u16 = 46;
const MAX_WIDTH: u16 = 70;

/// The columns that the frame and the margins add to the width of an entry.
const HORIZONTAL_PADDING: u16 = 6;

/// A dialog with a constant form. Each action closes it.
struct PromptDialog(Form<Option<Reply>>);

/// Returns a dialog that displays `prompt`, and sends `on_confirm` or `on_decline`. Esc sends `on_decline`.
pub fn build_confirm_dialog(
    title: &str,
    prompt: String,
    on_confirm: Reply,
    on_decline: Option<Reply>,
) -> impl Screen + use<> {
    let buttons = vec![Button::new('y', "Yes", Some(on_confirm)), Button::new('n', "No", on_decline.clone())];
    let rows = vec![FormRow::from_text(prompt), FormRow::Gap, FormRow::Buttons(buttons)];
    PromptDialog(Form { width: MIN_WIDTH, ..Form::new(title, rows, on_decline) }).into_screen()
}

/// Returns a dialog that lists `entries` under `text`, and sends the reply of the selected entry.
pub fn build_choice_dialog(title: &str, text: Option<String>, entries: Vec<Button<Reply>>) -> impl Screen + use<> {
    let mut entries: Vec<_> = entries.into_iter().map(|entry| entry.map(Some)).collect();
    entries.push(Button::without_key("Esc Cancel", None));
    let max_entry_width = entries.iter().map(Button::width).max().unwrap_or(0);
    let width = (max_entry_width + HORIZONTAL_PADDING).clamp(MIN_WIDTH, MAX_WIDTH);
    let mut rows = text.map_or_default(|text| vec![FormRow::from_text(text), FormRow::Gap]);
    rows.extend(entries.into_iter().map(FormRow::MenuItem));
    PromptDialog(Form { width, ..Form::new(title, rows, None) }).into_screen()
}

impl FormScreen for PromptDialog {
    type Action = Option<Reply>;

    const IS_DIALOG: bool = true;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Option<Reply>> {
        self.0.clone()
    }

    fn handle_action(&mut self, reply: Option<Reply>, _: &mut FormState, context: &mut Context) {
        context.close_with_reply(reply);
    }
}
