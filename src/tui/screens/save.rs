//! The dialog that saves a game to a file.

use std::path::PathBuf;

use super::clipboard;
use super::form_screen::FormScreen;
use crate::record;
use crate::session::Session;
use crate::text::visible;
use crate::tui::compositor::{Context, Reply, ScreenMessage};
use crate::tui::effects::storage::{GameId, StorageCommand, StorageEvent};
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};
use crate::tui::widgets::theme::Color;

const FILE_NAME_FIELD: Field = Field { label: "File", max_length: 1000 };

struct SaveDialog {
    id: GameId,
    session: Session,
    /// Sent after a successful save.
    on_saved: Option<Reply>,
    /// The error of the last save attempt.
    error_message: Option<String>,
    is_waiting: bool,
}

#[derive(Clone, Copy)]
enum Action {
    Save,
    Cancel,
}

/// Opens the Save dialog for `session`. An SSH session has no file access, so it prints and copies the record instead.
pub fn open_save_dialog(id: GameId, session: &Session, on_saved: Option<Reply>, context: &mut Context) {
    if context.is_remote {
        context.push_storage_command(StorageCommand::Export(id, session.clone(), PathBuf::new()));
        clipboard::copy_and_display(record::write(session), context);
        context.set_notice("Copy this text into a file. It is also printed on your terminal, for after you quit.");
    } else {
        context.push_storage_command(StorageCommand::SuggestFileName(id, session.clone()));
        let dialog = SaveDialog { id, session: session.clone(), on_saved, error_message: None, is_waiting: true };
        context.open_screen(dialog.into_screen());
    }
}

impl FormScreen for SaveDialog {
    type Action = Action;

    const IS_DIALOG: bool = true;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Action> {
        let mut rows = vec![FormRow::Field(FILE_NAME_FIELD)];
        if let Some(error) = &self.error_message {
            rows.extend([FormRow::Gap, FormRow::Text(format!("Could not save to {error}"), Color::Warning)]);
        }
        Form::new("Save to a file", rows, Action::Cancel).with_buttons("Save", Action::Save, "Cancel")
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        let name = state.get_text(FILE_NAME_FIELD).trim();
        match action {
            Action::Save if name.is_empty() => {}
            Action::Save => {
                context.push_storage_command(StorageCommand::Export(self.id, self.session.clone(), name.into()));
                self.is_waiting = true;
            }
            Action::Cancel => context.close_screen(),
        }
    }

    fn handle_message(&mut self, message: &ScreenMessage, state: &mut FormState, context: &mut Context) {
        match message {
            ScreenMessage::Storage(StorageEvent::SuggestedFileName(path)) => {
                state.set_text(FILE_NAME_FIELD, &path.to_string_lossy())
            }
            ScreenMessage::Storage(StorageEvent::Exported(Ok(path))) => {
                context.set_notice(format!("Saved to {}", visible(&path.to_string_lossy())));
                context.close_with_reply(self.on_saved.take());
            }
            ScreenMessage::Storage(StorageEvent::Exported(Err(error))) => {
                self.error_message = Some(error.to_string());
                state.set_focus(0);
            }
            _ => return,
        }
        self.is_waiting = false;
    }

    fn is_waiting(&self) -> bool {
        self.is_waiting
    }
}
