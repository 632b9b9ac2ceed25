//! The dialog that edits the player, event, site and date tags of a game.

use crate::game::{Game, Side};
use crate::session::{Session, Tags};
use crate::tui::compositor::{Context, Reply, Screen};
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};

const MAX_TAG_LENGTH: usize = 255;

struct DetailsDialog {
    original_tags: Tags,
    /// The name, the form field and the original value of each tag.
    fields: Vec<(&'static str, Field, String)>,
    reply: Reply<Tags>,
}

#[derive(Clone, Copy)]
enum Action {
    Confirm,
    Cancel,
}

/// Returns the dialog for `session`. `reply` receives the tags after each edit, and the original tags on Cancel.
pub fn build_dialog(session: &Session, reply: Reply<Tags>) -> impl Screen + use<> {
    let tags = &session.tags;
    let player_tags = Side::BOTH
        .map(|side| (tags.find_player_tag(side), session.game().side_name(side), tags.find_player_name(side)));
    let other_tags = [Tags::EVENT, Tags::SITE, Tags::DATE].map(|name| (name, name, tags.get(name)));
    let mut fields = Vec::new();
    for (name, label, value) in player_tags.into_iter().chain(other_tags) {
        fields.push((name, Field { label, max_length: MAX_TAG_LENGTH }, value.unwrap_or_default().to_owned()));
    }
    let screen = DetailsDialog { original_tags: tags.clone(), fields: fields.clone(), reply }.into_screen();
    fields.iter().fold(screen, |screen, (_, field, value)| screen.with_text(*field, value))
}

impl FormScreen for DetailsDialog {
    type Action = Action;

    const IS_DIALOG: bool = true;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Action> {
        let mut rows: Vec<_> =
            self.fields.iter().flat_map(|&(_, field, _)| [FormRow::Field(field), FormRow::Gap]).collect();
        rows.pop();
        rows.push(FormRow::from_caption("such as 1946.07.21"));
        Form::new("Names, event and date", rows, Action::Cancel).with_buttons("Done", Action::Confirm, "Cancel")
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        if let Action::Cancel = action {
            self.reply.send(self.original_tags.clone());
        }
        context.close_screen();
    }

    fn handle_edit(&mut self, state: &FormState) {
        let mut tags = self.original_tags.clone();
        for (name, field, original_value) in &self.fields {
            match state.get_text(*field).trim() {
                value if value == original_value => {}
                "" => tags.remove(name),
                value => tags.set(name, value),
            }
        }
        self.reply.send(tags);
    }
}
