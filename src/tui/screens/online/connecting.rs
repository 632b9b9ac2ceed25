//! The screen that waits for the server's `Welcome` event. It then remains on the stack, below the lobby or the room,
//! until the connection ends.

use super::archiver::OnlineGameArchiver;
use super::router::MessageRouter;
use super::{lobby, seats, stop_hosting};
use crate::net::client::Address;
use crate::net::protocol::Event;
use crate::tui::compositor::{Context, ScreenMessage};
use crate::tui::connection::ServerMessage;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

/// The destination after the `Welcome` event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConnectTarget {
    Lobby,
    Resume,
}

struct ConnectionScreen {
    /// `None` after the `Welcome` event.
    target: Option<ConnectTarget>,
    router: MessageRouter,
    archiver: OnlineGameArchiver,
}

#[derive(Clone, Copy)]
struct CancelAction;

pub fn connect_to_server(address: Address, target: ConnectTarget, context: &mut Context) {
    context.connection.connect(address);
    open_connection_screen(target, context);
}

/// Opens the screen for a connection that has already been requested.
pub fn open_connection_screen(target: ConnectTarget, context: &mut Context) {
    let router = MessageRouter::default();
    let archiver = OnlineGameArchiver::default();
    context.open_screen(ConnectionScreen { target: Some(target), router, archiver }.into_screen());
}

impl FormScreen for ConnectionScreen {
    type Action = CancelAction;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<CancelAction> {
        let text = match context.connection.server().and_then(|server| server.address.as_ref()) {
            Some(address) => format!("Connecting to {}…", address.format_host_port()),
            None => "Starting the server…".to_owned(),
        };
        let buttons = vec![Button::without_key("Cancel", CancelAction)];
        Form::new("Online", vec![FormRow::from_text(text), FormRow::Gap, FormRow::Buttons(buttons)], CancelAction)
    }

    fn handle_action(&mut self, _: CancelAction, _: &mut FormState, context: &mut Context) {
        context.connection.disconnect();
    }

    fn handle_message(&mut self, message: &ScreenMessage, _: &mut FormState, context: &mut Context) {
        self.archiver.handle_message(message, context);
        let ScreenMessage::Server(message) = message else { return };
        if let ServerMessage::Event(Event::Welcome { .. }) = message
            && let Some(target) = self.target.take()
        {
            if target == ConnectTarget::Resume {
                seats::request_seats(context);
            }
            context.close_screens_above();
            lobby::open_lobby(context);
        }
        self.router.handle_message(message, context);
    }

    fn handle_tick(&mut self, context: &mut Context) {
        if context.connection.server().is_none() {
            context.close_screen();
        } else if self.router.poll_room_exit(context) {
            context.close_screens_above();
            lobby::open_lobby(context);
        }
        self.router.update_status(context);
        stop_hosting::update_quit_handler(context);
    }
}
