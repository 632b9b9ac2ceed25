//! The server menu: reconnect, enter an address, discover servers on the local network, or host.

use super::connecting::{self, ConnectTarget};
use super::{host, join};
use crate::net::client::Address;
use crate::net::discovery::DiscoveredServer;
use crate::text::visible;
use crate::tui::compositor::{Context, ScreenMessage};
use crate::tui::connection::ServerMessage;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

struct ServerMenu {
    discovery: DiscoveryState,
}

enum DiscoveryState {
    Idle,
    Running,
    Finished(Vec<DiscoveredServer>),
}

#[derive(Clone)]
enum Action {
    Connect(Address),
    EnterAddress,
    Discover,
    OpenHostForm,
    Back,
}

pub fn open_server_menu(context: &mut Context) {
    context.open_screen(ServerMenu { discovery: DiscoveryState::Idle }.into_screen());
}

impl FormScreen for ServerMenu {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let build_entry = |key, label: &str, action| FormRow::MenuItem(Button::new(key, label, action));
        let mut rows = Vec::new();
        if let Some(address) = &context.connection.last_server {
            let label = format!("Last server: {}", address.format_host_port());
            rows.push(build_entry('l', &label, Action::Connect(address.clone())));
        }
        rows.push(build_entry('a', "Join by address", Action::EnterAddress));
        rows.push(build_entry('f', "Find servers on the local network", Action::Discover));
        match &self.discovery {
            DiscoveryState::Idle => {}
            DiscoveryState::Running => rows.push(FormRow::from_note("    Searching…")),
            DiscoveryState::Finished(servers) if servers.is_empty() => {
                rows.push(FormRow::from_note("    No server was found."))
            }
            DiscoveryState::Finished(servers) => rows.extend(servers.iter().map(|server| {
                let label = format!("    {} at {}", visible(&server.name), server.address.format_host_port());
                let address = Address { name: context.connection.get_login_name(), ..server.address.clone() };
                FormRow::MenuItem(Button::without_key(label, Action::Connect(address)))
            })),
        }
        rows.push(build_entry('h', "Host a game", Action::OpenHostForm));
        rows.extend([FormRow::Gap, build_entry('b', "Back", Action::Back)]);
        Form { width: 56, ..Form::new("Online", rows, Action::Back) }
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        match action {
            Action::Connect(address) => connecting::connect_to_server(address, ConnectTarget::Lobby, context),
            Action::EnterAddress => join::open_join_form(context),
            Action::Discover if matches!(self.discovery, DiscoveryState::Running) => {}
            Action::Discover => {
                self.discovery = DiscoveryState::Running;
                context.connection.discover_servers();
            }
            Action::OpenHostForm => host::open_host_form(context),
            Action::Back => context.close_screen(),
        }
    }

    fn handle_message(&mut self, message: &ScreenMessage, _: &mut FormState, context: &mut Context) {
        match message {
            ScreenMessage::Server(ServerMessage::ServersDiscovered(Ok(servers))) => {
                self.discovery = DiscoveryState::Finished(servers.clone())
            }
            ScreenMessage::Server(ServerMessage::ServersDiscovered(Err(error))) => {
                self.discovery = DiscoveryState::Idle;
                context.set_error_notice(error);
            }
            _ => {}
        }
    }
}
