//! The form that starts an embedded server.

use super::NAME_FIELD;
use super::connecting::{self, ConnectTarget};
use crate::net::protocol::DEFAULT_PORT;
use crate::net::server::BindScope;
use crate::tui::compositor::Context;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};

const PORT_FIELD: Field = Field { label: "Port", max_length: 5 };

struct HostForm {
    bind_scope: BindScope,
}

#[derive(Clone, Copy)]
enum Action {
    SetBindScope(BindScope),
    Host,
    Back,
}

pub fn open_host_form(context: &mut Context) {
    let screen = HostForm { bind_scope: BindScope::default() }
        .into_screen()
        .with_text(NAME_FIELD, &context.connection.player_name)
        .with_text(PORT_FIELD, &DEFAULT_PORT.to_string());
    context.open_screen(screen);
}

impl FormScreen for HostForm {
    type Action = Action;

    fn build_form(&self, _: &FormState, _: &Context) -> Form<Action> {
        let scopes = [("This computer only", BindScope::Loopback), ("Local network", BindScope::AllInterfaces)];
        let rows = vec![
            FormRow::from_options("Open to", scopes, self.bind_scope, Action::SetBindScope),
            FormRow::Gap,
            FormRow::Field(NAME_FIELD),
            FormRow::Gap,
            FormRow::Field(PORT_FIELD),
            FormRow::Gap,
            FormRow::from_note("The server stops when you leave its lobby or quit."),
        ];
        Form::new("Host a game", rows, Action::Back).with_buttons("Host", Action::Host, "Back")
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        state.get_text(NAME_FIELD).clone_into(&mut context.connection.player_name);
        match (action, state.get_text(PORT_FIELD).trim().parse()) {
            (Action::SetBindScope(scope), _) => self.bind_scope = scope,
            (Action::Host, Ok(port)) => {
                context.connection.start_hosting(self.bind_scope, port);
                context.close_screen();
                connecting::open_connection_screen(ConnectTarget::Lobby, context);
            }
            (Action::Host, Err(_)) => context.set_notice("Invalid port; expected an integer up to 65535."),
            (Action::Back, _) => context.close_screen(),
        }
    }
}
