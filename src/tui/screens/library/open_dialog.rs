//! The dialog that prompts for a file or directory to open.

use std::path::PathBuf;

use crate::record::library::EntryLocation;
use crate::text::format_sentence;
use crate::tui::compositor::{Context, Reply, Screen, ScreenMessage};
use crate::tui::effects::storage::{OpenedItem, StorageCommand, StorageEvent};
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};
use crate::tui::widgets::theme::Color;

const PATH_FIELD: Field = Field { label: "File", max_length: 1000 };

/// Closes when the path has been loaded, and sends the loaded item to `reply`.
struct OpenDialog {
    reply: Reply<OpenedItem>,
    /// The error of the last attempt to open a path.
    error_message: Option<String>,
    is_waiting: bool,
}

#[derive(Clone, Copy)]
enum Action {
    Open,
    Cancel,
}

pub fn build_dialog(reply: Reply<OpenedItem>) -> impl Screen {
    OpenDialog { reply, error_message: None, is_waiting: false }.into_screen()
}

impl FormScreen for OpenDialog {
    type Action = Action;

    const IS_DIALOG: bool = true;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Action> {
        let message_row = match &self.error_message {
            Some(message) => FormRow::Text(message.clone(), Color::Warning),
            None => FormRow::from_note("Name a file or a folder, or nothing to look in the current folder."),
        };
        let rows = vec![FormRow::Field(PATH_FIELD), FormRow::Gap, message_row];
        Form::new("Open", rows, Action::Cancel).with_buttons("Open", Action::Open, "Cancel")
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        match action {
            Action::Open => {
                // Terminals quote the path of a dragged-and-dropped file.
                let name = state.get_text(PATH_FIELD).trim().trim_matches(['"', '\'']);
                let path = PathBuf::from(if name.is_empty() { "." } else { name });
                context.push_storage_command(StorageCommand::Open(EntryLocation::Path(path)));
                self.is_waiting = true;
            }
            Action::Cancel => context.close_screen(),
        }
    }

    fn handle_message(&mut self, message: &ScreenMessage, state: &mut FormState, context: &mut Context) {
        match message {
            ScreenMessage::Storage(StorageEvent::Opened(Ok(item))) => {
                self.reply.send(item.clone());
                context.close_screen();
            }
            ScreenMessage::Storage(StorageEvent::Opened(Err(error))) => {
                self.error_message = Some(format_sentence(format_args!("could not open {error}")));
                self.is_waiting = false;
                state.set_focus(0);
            }
            _ => {}
        }
    }

    fn is_waiting(&self) -> bool {
        self.is_waiting
    }
}
