//! The dialog that edits multi-line text.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Margin, Rect};

use crate::games::GameKind;
use crate::session::{Session, Study};
use crate::tui::compositor::{Context, EventResult, Reply, Screen};
use crate::tui::effects::storage::{ChangeKind, GameId, StorageCommand};
use crate::tui::widgets::geometry::center_rect;
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::wrap_at_spaces;
use crate::tui::widgets::text_area::TextArea;
use crate::tui::widgets::text_field::LengthLimitError;
use crate::tui::widgets::theme::Color;

const DIALOG_WIDTH: u16 = 70;
const DIALOG_HEIGHT: u16 = 16;

/// The minimum height of the text area below a preface.
const MIN_TEXT_HEIGHT: u16 = 3;

/// The maximum text length, in characters.
const MAX_TEXT_LENGTH: usize = 20_000;

pub struct TextEditorDialog {
    title: String,
    /// Read-only text that is displayed above `text_area`.
    preface: String,
    text_area: TextArea,
    /// Receives the confirmed text.
    reply: Reply<String>,
    /// The text to restore on Cancel, if `reply` is also sent after each edit.
    original_text: Option<String>,
    /// The record whose comment holds the text until the dialog closes, if no other record does.
    backup: Option<(GameId, Study)>,
}

#[derive(Clone, Copy)]
pub enum Action {
    Confirm,
    Cancel,
}

impl TextEditorDialog {
    pub fn new(title: impl Into<String>, text: &str, reply: Reply<String>) -> TextEditorDialog {
        let text_area = TextArea::new(text, MAX_TEXT_LENGTH);
        TextEditorDialog {
            title: title.into(),
            preface: String::new(),
            text_area,
            reply,
            original_text: None,
            backup: None,
        }
    }

    /// Sends the reply after each edit, so that a record includes unconfirmed text. Cancel sends the original text.
    pub fn with_live_updates(self) -> TextEditorDialog {
        TextEditorDialog { original_text: Some(self.text_area.text().to_owned()), ..self }
    }

    /// Autosaves the unconfirmed text as the comment of a new game of `kind`, so that an exit does not lose it.
    pub fn with_backup(self, kind: GameKind, context: &mut Context) -> TextEditorDialog {
        let study = Study::new(Session::new(kind.start()));
        TextEditorDialog { backup: Some((context.allocate_game_id(), study)), ..self }
    }

    fn edit_text(&mut self, context: &mut Context, edit: impl FnOnce(&mut TextArea) -> Result<(), LengthLimitError>) {
        let previous_text = self.text_area.text().to_owned();
        context.report_error(edit(&mut self.text_area));
        let text = self.text_area.text();
        if text == previous_text {
            return;
        }
        if self.original_text.is_some() {
            self.reply.send(text.to_owned());
        }
        if let Some((id, study)) = &mut self.backup {
            context.report_error(study.try_set_comment(text));
            context.push_storage_command(StorageCommand::Autosave(*id, study.session().clone(), ChangeKind::Study));
        }
    }

    /// Displays `preface` above the text area.
    pub fn with_preface(self, preface: &str) -> TextEditorDialog {
        TextEditorDialog { preface: preface.replace('\n', " "), ..self }
    }
}

fn compute_frame_area(context: &Context) -> Rect {
    center_rect(page::get_body_area(context.env.area), DIALOG_WIDTH, DIALOG_HEIGHT)
}

/// Returns the areas of the text and of the buttons.
fn compute_layout(context: &Context) -> [Rect; 2] {
    Layout::vertical([Fill(1), Length(1)]).spacing(1).areas(compute_frame_area(context).inner(Margin::new(2, 1)))
}

impl Screen for TextEditorDialog {
    type Action = Action;

    const IS_OVERLAY: bool = true;

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        scene.fill_area(compute_frame_area(context), Color::Plain);
        scene.draw_frame(compute_frame_area(context), &self.title, Color::Accent);
        let [text, footer] = compute_layout(context);
        // The notice replaces the preface, because the dialog can cover the parent screen's notice.
        let (preface, color) =
            context.notice.as_ref().map_or((&self.preface, Color::Faint), |notice| (notice, Color::Warning));
        let preface = if preface.is_empty() { Vec::new() } else { wrap_at_spaces(preface, text.width) };
        let height = preface.len().min(text.height.saturating_sub(MIN_TEXT_HEIGHT).into()) as u16;
        let [preface_area, text] = Layout::vertical([Length(height), Fill(1)]).areas(text);
        scene.draw_lines(preface_area, context.env.theme.create_spans(preface, color));
        self.text_area.draw(scene, text);
        let help_area = if context.env.is_narrow() { Rect { y: text.bottom(), ..footer } } else { footer };
        scene.draw_colored_text(help_area, "Ctrl-N starts a new line", Color::Faint);
        let buttons =
            [Button::without_key("Enter Done", Action::Confirm), Button::without_key("Esc Cancel", Action::Cancel)];
        scene.add_buttons(footer, &buttons, Alignment::Right, None);
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        match action {
            Action::Confirm => self.reply.send(self.text_area.text().to_owned()),
            Action::Cancel if let Some(text) = self.original_text.take() => self.reply.send(text),
            Action::Cancel => {}
        }
        if let Some((id, _)) = self.backup {
            context.push_storage_command(StorageCommand::Discard(id));
        }
        context.close_screen();
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        match key.code {
            KeyCode::Enter => self.handle_action(Action::Confirm, context),
            KeyCode::Esc => self.handle_action(Action::Cancel, context),
            _ => {
                let width = compute_layout(context)[0].width;
                self.edit_text(context, |text_area| text_area.handle_key(key, width));
            }
        }
        EventResult::Consumed
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        self.edit_text(context, |text_area| text_area.handle_paste(text));
    }
}
