//! The shared implementation of screens that consist of one form.

use std::time::Instant;

use crossterm::event::KeyEvent;
use ratatui_core::layout::Rect;

use super::help::{HelpScreen, KeyContext};
use crate::text::format_sentence;
use crate::tui::compositor::{Context, EventResult, Screen, ScreenMessage};
use crate::tui::widgets::form::{ActionIndex, Field, Form, FormAction, FormKeyResult, FormRow, FormState, IndexedForm};
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text_field::LengthLimitError;
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::{logo, page};

/// A screen that consists of one form. [`FormScreen::into_screen`] adapts it to a [`Screen`], whose methods these
/// mirror.
pub trait FormScreen: Sized + Send + 'static {
    type Action: Clone + 'static;

    /// Whether the form is drawn over the parent screen instead of on a full page.
    const IS_DIALOG: bool = false;

    fn build_form(&self, state: &FormState, context: &Context) -> Form<Self::Action>;

    fn handle_action(&mut self, action: Self::Action, state: &mut FormState, context: &mut Context);

    fn take_reply(&mut self) -> Option<Self::Action> {
        None
    }

    /// Called after each key or paste that a text field has handled.
    fn handle_edit(&mut self, _: &FormState) {}

    fn handle_message(&mut self, _: &ScreenMessage, _: &mut FormState, _: &mut Context) {}

    fn handle_tick(&mut self, _: &mut Context) {}

    fn get_next_tick(&self, _: &Context) -> Option<Instant> {
        None
    }

    fn is_waiting(&self) -> bool {
        false
    }

    fn into_screen(self) -> FormPage<Self> {
        FormPage { inner: self, state: FormState::default(), edit_error: None }
    }
}

pub struct FormPage<S> {
    inner: S,
    state: FormState,
    /// The error of the last field edit. It is displayed inside the form, because the form can cover the notice.
    edit_error: Option<LengthLimitError>,
}

#[derive(Clone, Copy)]
pub enum PageAction {
    Form(FormAction),
    Help,
    Quit,
}

impl<S: FormScreen> FormPage<S> {
    /// Sets the initial `text` of `field`.
    pub fn with_text(mut self, field: Field, text: &str) -> Self {
        self.state.set_text(field, text);
        self
    }

    /// Sets the initial keyboard focus to the control at `focus_index`.
    pub fn with_focus(mut self, focus_index: usize) -> Self {
        self.state.set_focus(focus_index);
        self
    }

    fn build_indexed_form(&self, context: &Context) -> IndexedForm {
        let (mut form, _) = self.inner.build_form(&self.state, context).split_actions();
        if let Some(error) = self.edit_error {
            form.rows.insert(0, FormRow::Text(format_sentence(error), Color::Warning));
        }
        form.width = form.width.min(context.env.area.width);
        form
    }

    /// Executes the action at `index`. The form that produced `index` was built for the current event, so rebuilding it
    /// yields the same actions.
    fn execute_action(&mut self, index: ActionIndex, context: &mut Context) {
        let (_, actions) = self.inner.build_form(&self.state, context).split_actions();
        self.inner.handle_action(actions[index].clone(), &mut self.state, context);
    }

    fn finish_edit(&mut self, result: Result<(), LengthLimitError>) {
        self.edit_error = result.err();
        self.inner.handle_edit(&self.state);
    }
}

impl<S: FormScreen> Screen for FormPage<S> {
    type Action = PageAction;

    const IS_OVERLAY: bool = S::IS_DIALOG;

    fn draw(&self, scene: &mut Scene<Self::Action>, context: &Context) {
        let form = self.build_indexed_form(context);
        let body = page::get_body_area(context.env.area);
        let area = if S::IS_DIALOG { body } else { draw_page(scene, body, &form, context) };
        draw_form(scene, area, &form, &self.state);
    }

    fn handle_action(&mut self, action: Self::Action, context: &mut Context) {
        match action {
            PageAction::Form(FormAction::Activate(index)) => self.execute_action(index, context),
            PageAction::Form(FormAction::Focus(focus_index)) => self.state.set_focus(focus_index),
            PageAction::Form(FormAction::StepSize(step)) => self.state.step_size(step),
            PageAction::Help => open_help(context),
            PageAction::Quit => context.request_quit(),
        }
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        self.edit_error = None;
        match self.build_indexed_form(context).handle_key(key, &mut self.state) {
            FormKeyResult::Ignored => return EventResult::Ignored,
            FormKeyResult::Consumed => {}
            FormKeyResult::Edited(result) => self.finish_edit(result),
            FormKeyResult::Activated(index) => self.execute_action(index, context),
        }
        EventResult::Consumed
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        let result = self.build_indexed_form(context).handle_paste(text, &mut self.state);
        self.finish_edit(result);
    }

    fn handle_reply(&mut self, context: &mut Context) -> bool {
        self.inner.take_reply().map(|action| self.inner.handle_action(action, &mut self.state, context)).is_some()
    }

    fn handle_message(&mut self, message: &ScreenMessage, context: &mut Context) {
        self.inner.handle_message(message, &mut self.state, context);
    }

    fn handle_tick(&mut self, context: &mut Context) {
        self.inner.handle_tick(context);
    }

    fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        self.inner.get_next_tick(context)
    }

    fn is_waiting(&self) -> bool {
        self.inner.is_waiting()
    }
}

/// Opens the help screen with the topics of all games.
pub fn open_help(context: &mut Context) {
    let key_context = if context.caption.is_some() { KeyContext::Online } else { KeyContext::Local };
    context.open_screen(HelpScreen::new(None, key_context));
}

/// Draws `form`. Not generic, so that [`Scene::draw_nested`] is instantiated once for all form screens.
fn draw_form(scene: &mut Scene<PageAction>, area: Rect, form: &IndexedForm, state: &FormState) {
    scene.draw_nested(PageAction::Form, |scene| form.draw(scene, area, state));
}

/// Draws the title bar, the status line and the logo, and returns the area for `form`.
fn draw_page(scene: &mut Scene<PageAction>, body: Rect, form: &IndexedForm, context: &Context) -> Rect {
    let buttons = [Button::new('?', "Help", PageAction::Help), Button::new('q', "Quit", PageAction::Quit)];
    // A main menu has no cancel action, and lists Help and Quit as entries.
    let (buttons, help_text) = if form.cancel_action.is_some() {
        (&buttons[..], "Arrows move, Enter chooses, Esc goes back. Or use the mouse.")
    } else {
        (&[][..], "Arrows move, Enter chooses. Or press a letter, or use the mouse.")
    };
    let help_text = if context.env.is_narrow() { "Arrows move, Enter chooses." } else { help_text };
    page::draw_title_bar(scene, context.env.area, "Super Connect Four", context.caption.as_deref(), buttons);
    scene.add_shortcut('?', PageAction::Help);
    let area = page::draw_status_line(scene, body, context.notice.as_deref(), help_text);
    if form.has_dynamic_rows {
        Rect { y: area.y + area.height / 12, height: form.compute_height(), ..area }.intersection(area)
    } else {
        logo::draw_with_content(scene, area, form.width, form.compute_height())
    }
}
