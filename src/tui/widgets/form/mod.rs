//! Menus and dialogs: rows of buttons, choices and fields, with keyboard focus.
//!
//! A screen rebuilds its [`Form`] on demand; only the [`FormState`] persists between events.
//! Drawing and key handling work on an [`IndexedForm`], so they are compiled once and not for each action type.

mod draw;
mod keys;

use std::collections::HashMap;

use super::scene::Button;
use super::text_field::{LengthLimitError, TextField};
use super::theme::Color;
use crate::board::{Size, parse_number};

const LABEL_WIDTH: u16 = 12;
const DIALOG_WIDTH: u16 = 68;
const MAIN_MENU_WIDTH: u16 = 25;

/// Identifies a single-line text field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub label: &'static str,
    /// Maximum length in characters.
    pub max_length: usize,
}

impl Field {
    /// The only numeric field. Left and Right step its value, and it receives digits typed outside any text field.
    pub const SIZE: Field = Field { label: "Size", max_length: 10 };
}

/// The focus and the contents of each field.
#[derive(Debug, Default)]
pub struct FormState {
    /// Index of the focused tab stop, counted from the top.
    focus_index: usize,
    /// Whether the next digit is inserted into the size field instead of replacing its contents.
    is_typing_size: bool,
    fields: HashMap<Field, TextField>,
}

impl FormState {
    pub fn focus_index(&self) -> usize {
        self.focus_index
    }

    pub fn set_focus(&mut self, index: usize) {
        self.focus_index = index;
        self.is_typing_size = false;
    }

    pub fn get_text(&self, field: Field) -> &str {
        self.fields.get(&field).map_or("", TextField::text)
    }

    pub fn set_text(&mut self, field: Field, text: &str) {
        self.get_or_insert_field(field).set_text(text);
    }

    fn get_or_insert_field(&mut self, field: Field) -> &mut TextField {
        self.fields.entry(field).or_insert_with(|| TextField::new(field.max_length))
    }

    pub fn step_size(&mut self, delta: i32) {
        let size = parse_number(self.get_text(Field::SIZE)).unwrap_or(0).saturating_add_signed(delta);
        self.set_text(Field::SIZE, &size.clamp(1, Size::MAX.get()).to_string());
        self.is_typing_size = false;
    }
}

/// An index into the actions that [`Form::split_actions`] returns.
pub type ActionIndex = usize;

pub type IndexedForm = Form<ActionIndex>;

/// The action of a click on a form.
#[derive(Clone, Copy)]
pub enum FormAction {
    Activate(ActionIndex),
    Focus(usize),
    StepSize(i32),
}

pub enum FormKeyResult {
    Ignored,
    Consumed,
    /// A text field handled the key with this result.
    Edited(Result<(), LengthLimitError>),
    Activated(ActionIndex),
}

#[derive(Clone)]
pub enum FormRow<A> {
    Gap,
    Text(String, Color),
    /// A button as wide as the form.
    MenuItem(Button<A>),
    Buttons(Vec<Button<A>>),
    /// The label, the options and the index of the selected option.
    Choice(&'static str, Vec<Button<A>>, usize),
    Field(Field),
}

impl<A> FormRow<A> {
    pub fn from_text(text: impl Into<String>) -> Self {
        FormRow::Text(text.into(), Color::Plain)
    }

    pub fn from_note(text: impl Into<String>) -> Self {
        FormRow::Text(text.into(), Color::Faint)
    }

    /// Creates a note that is aligned like a field, for a read-only `value`.
    pub fn from_read_only(label: &str, value: &str) -> Self {
        FormRow::from_note(format!("{:1$} {value}", format!("  {label}"), usize::from(LABEL_WIDTH)))
    }

    /// Creates a note that describes the preceding field or choice.
    pub fn from_caption(text: &str) -> Self {
        FormRow::from_read_only("", text)
    }

    /// Creates a choice among `(name, value)` options. `create_action` maps a value to the action that selects it.
    pub fn from_options<T: PartialEq>(
        label: &'static str,
        options: impl IntoIterator<Item = (impl Into<String>, T)>,
        selected: T,
        create_action: impl Fn(T) -> A,
    ) -> Self {
        let options: Vec<_> = options.into_iter().collect();
        let index = options.iter().position(|(_, value)| *value == selected).unwrap_or(0);
        let buttons = options.into_iter().map(|(name, value)| Button::without_key(name, create_action(value)));
        FormRow::Choice(label, buttons.collect(), index)
    }

    fn as_buttons(&self) -> &[Button<A>] {
        match self {
            FormRow::MenuItem(button) => std::slice::from_ref(button),
            FormRow::Buttons(buttons) | FormRow::Choice(_, buttons, _) => buttons,
            FormRow::Gap | FormRow::Text(..) | FormRow::Field(_) => &[],
        }
    }

    fn count_tab_stops(&self) -> usize {
        match self {
            FormRow::Gap | FormRow::Text(..) => 0,
            FormRow::Buttons(buttons) => buttons.len(),
            FormRow::MenuItem(_) | FormRow::Choice(..) | FormRow::Field(_) => 1,
        }
    }
}

#[derive(Clone)]
pub struct Form<A> {
    /// If empty, the form has no frame.
    pub title: String,
    pub width: u16,
    pub rows: Vec<FormRow<A>>,
    /// The action of Enter on a choice or a field.
    pub submit_action: Option<A>,
    /// The action of Esc.
    pub cancel_action: Option<A>,
    /// Whether rows change without user input. Such a form is top-aligned, so that its buttons do not move.
    pub has_dynamic_rows: bool,
}

impl<A: Clone> Form<A> {
    pub fn new(title: impl Into<String>, rows: Vec<FormRow<A>>, cancel_action: A) -> Self {
        Form {
            title: title.into(),
            width: DIALOG_WIDTH,
            cancel_action: Some(cancel_action),
            rows,
            submit_action: None,
            has_dynamic_rows: false,
        }
    }

    /// Creates a form with no frame and no cancel action.
    pub fn new_main_menu(rows: Vec<FormRow<A>>) -> Self {
        let title = String::new();
        Form { title, width: MAIN_MENU_WIDTH, rows, submit_action: None, cancel_action: None, has_dynamic_rows: false }
    }

    pub fn with_submit_action(self, submit_action: A) -> Self {
        Form { submit_action: Some(submit_action), ..self }
    }

    /// Appends a Back button that triggers the cancel action.
    pub fn with_back_button(mut self) -> Self {
        let back = self.cancel_action.clone().map(|cancel_action| Button::new('b', "Back", cancel_action));
        self.rows.extend([FormRow::Gap, FormRow::Buttons(back.into_iter().collect())]);
        self
    }

    /// Sets `submit_action`, and appends a submit button and a cancel button.
    pub fn with_buttons(mut self, submit_label: &str, submit_action: A, cancel_label: &str) -> Self {
        let cancel_button = self.cancel_action.clone().map(|action| Button::without_key(cancel_label, action));
        let buttons = std::iter::once(Button::without_key(submit_label, submit_action.clone())).chain(cancel_button);
        self.rows.extend([FormRow::Gap, FormRow::Buttons(buttons.collect())]);
        self.with_submit_action(submit_action)
    }

    /// Returns the form with each action replaced by its index, and the actions.
    pub fn split_actions(&self) -> (IndexedForm, Vec<A>) {
        let mut actions = Vec::new();
        let mut add_action = |action: &A| {
            actions.push(action.clone());
            actions.len() - 1
        };
        let mut rows = Vec::new();
        for row in &self.rows {
            let mut buttons = Vec::new();
            for Button { key, label, action } in row.as_buttons() {
                buttons.push(Button { key: *key, label: label.clone(), action: add_action(action) });
            }
            rows.push(match row {
                FormRow::Gap => FormRow::Gap,
                FormRow::Text(text, color) => FormRow::Text(text.clone(), *color),
                FormRow::MenuItem(_) => FormRow::MenuItem(buttons.remove(0)),
                FormRow::Buttons(_) => FormRow::Buttons(buttons),
                FormRow::Choice(label, _, selected) => FormRow::Choice(label, buttons, *selected),
                FormRow::Field(field) => FormRow::Field(*field),
            });
        }
        let submit_action = self.submit_action.as_ref().map(&mut add_action);
        let cancel_action = self.cancel_action.as_ref().map(&mut add_action);
        let Form { width, has_dynamic_rows, .. } = *self;
        (Form { title: self.title.clone(), width, rows, submit_action, cancel_action, has_dynamic_rows }, actions)
    }
}

impl IndexedForm {
    /// Iterates over the tab stops, each as its row and its index within that row.
    fn iter_tab_stops(&self) -> impl Iterator<Item = (&FormRow<ActionIndex>, usize)> {
        self.rows.iter().flat_map(|row| (0..row.count_tab_stops()).map(move |index| (row, index)))
    }

    fn get_focused_stop(&self, state: &FormState) -> Option<(&FormRow<ActionIndex>, usize)> {
        self.iter_tab_stops().nth(self.get_focus_index(state))
    }

    /// Returns the focus index of `state`, clamped because rows may have been removed since it was set.
    fn get_focus_index(&self, state: &FormState) -> usize {
        state.focus_index.min(self.iter_tab_stops().count().saturating_sub(1))
    }
}
