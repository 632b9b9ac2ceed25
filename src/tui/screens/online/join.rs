//! The form that connects to a server by its address.

use super::NAME_FIELD;
use super::connecting::{self, ConnectTarget};
use crate::net::client::Address;
use crate::tui::compositor::Context;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};

const ADDRESS_FIELD: Field = Field { label: "Address", max_length: 300 };

struct JoinForm;

#[derive(Clone, Copy)]
enum Action {
    Join,
    Back,
}

pub fn open_join_form(context: &mut Context) {
    let connection = &context.connection;
    let screen = JoinForm
        .into_screen()
        .with_text(ADDRESS_FIELD, &connection.typed_address)
        .with_text(NAME_FIELD, &connection.player_name);
    context.open_screen(screen);
}

impl FormScreen for JoinForm {
    type Action = Action;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Action> {
        let rows =
            vec![FormRow::Field(ADDRESS_FIELD), FormRow::from_caption("HOST or HOST:PORT"), FormRow::Field(NAME_FIELD)];
        Form::new("Join a server", rows, Action::Back).with_buttons("Join", Action::Join, "Back")
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        state.get_text(NAME_FIELD).clone_into(&mut context.connection.player_name);
        state.get_text(ADDRESS_FIELD).clone_into(&mut context.connection.typed_address);
        match (action, state.get_text(ADDRESS_FIELD).parse::<Address>()) {
            (Action::Join, Ok(mut address)) => {
                address.name = address.name.or_else(|| context.connection.get_login_name());
                context.close_screen();
                connecting::connect_to_server(address, ConnectTarget::Lobby, context);
            }
            (Action::Join, Err(error)) => context.set_error_notice(error),
            (Action::Back, _) => context.close_screen(),
        }
    }
}
