//! The online screens, shared by the native client and plain `ssh` sessions.
//!
//! The screen stack, from bottom to top:
//!
//! ```text
//! native client:  menu, servers, connecting, then the lobby or a room
//! ssh session:    SSH menu, then the lobby or a room
//! ```

mod alerts;
mod archiver;
mod computer;
mod connecting;
mod host;
mod invitation;
mod join;
mod lobby;
mod room;
mod room_list;
mod router;
mod seats;
mod servers;
pub mod ssh_menu;
mod stop_hosting;
mod watch;

use connecting::ConnectTarget;
pub use servers::open_server_menu;

use crate::net::client::Address;
use crate::net::protocol::{MAX_NAME_LENGTH, Request};
use crate::tui::compositor::Context;
use crate::tui::connection::RequestPurpose;
use crate::tui::widgets::form::Field;
use crate::tui::widgets::scene::Button;

const NAME_FIELD: Field = Field { label: "Your name", max_length: MAX_NAME_LENGTH };
const CODE_FIELD: Field = Field { label: "Code", max_length: 60 };

/// A form width that fits a fingerprint or a room description on one row.
const WIDE_FORM_WIDTH: u16 = 78;

/// Opens the server menu, and connects to `address`, if any.
pub fn join_server(address: Option<Address>, context: &mut Context) {
    open_server_menu(context);
    if let Some(address) = address {
        connecting::connect_to_server(address, ConnectTarget::Lobby, context);
    }
}

/// Returns the Resume menu's entry for the last server, if there is one.
pub fn build_resume_entry(context: &Context) -> Option<Button<fn(&mut Context)>> {
    let server = context.connection.last_server.as_ref()?.format_host_port();
    Some(Button::without_key(format!("Your online game at {server}"), resume_on_last_server))
}

/// Sends a `request` whose response needs no handling except displaying its error.
fn send_request(request: Request, context: &mut Context) {
    context.connection.send_request(request, RequestPurpose::Other);
}

fn resume_on_last_server(context: &mut Context) {
    open_server_menu(context);
    if let Some(address) = context.connection.last_server.clone() {
        connecting::connect_to_server(address, ConnectTarget::Resume, context);
    }
}
