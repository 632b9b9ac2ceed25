//! The form that joins a private room by its invitation code.

use super::{CODE_FIELD, send_request};
use crate::net::protocol::Request;
use crate::tui::compositor::Context;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};

struct InvitationForm;

#[derive(Clone, Copy)]
enum Action {
    Join,
    Back,
}

pub fn open_invitation_form(context: &mut Context) {
    context.open_screen(InvitationForm.into_screen());
}

impl FormScreen for InvitationForm {
    type Action = Action;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Action> {
        let prompt = FormRow::from_text("Type the invitation code of a private room.");
        let rows = vec![prompt, FormRow::Gap, FormRow::Field(CODE_FIELD)];
        Form::new("Join a private room", rows, Action::Back).with_buttons("Join", Action::Join, "Back")
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        match (action, state.get_text(CODE_FIELD).trim()) {
            (Action::Join, "") => context.set_notice("Type the code first."),
            (Action::Join, code) => send_request(Request::Join { code: code.to_owned() }, context),
            (Action::Back, _) => context.close_screen(),
        }
    }
}
