//! The client-side state of the server connection, shared by all online screens.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::effects::network::{ConnectionAttemptId, DiscoveryError, NetworkCommand, NetworkEvent};
use crate::net::client::{Address, ClientStatus, ClientUpdate};
use crate::net::discovery::DiscoveredServer;
use crate::net::protocol::{
    Event, LeaveReason, Request, RequestError, RoomId, RoomListing, SanitizedString, TimeControl,
};
use crate::net::replica::{IllegalGameError, RoomReplica};
use crate::net::server::BindScope;
use crate::text::{format_sentence, visible};

/// Polling interval of the room listing while a screen displays it.
const LISTING_REFRESH_INTERVAL: Duration = Duration::from_secs(2);

/// The purpose of a request, which determines how its response is handled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RequestPurpose {
    /// An automatic request. Its errors are not displayed.
    Background,
    /// An automatic request that refreshes the room listing.
    Listing,
    /// An automatic request that fetches the last game of this room for the library.
    LastGame(RoomId),
    Resume,
    Move,
    Chat(String),
    Other,
}

/// A network event as broadcast to the screens, after [`ConnectionState`] has applied it.
#[derive(Debug)]
pub enum ServerMessage {
    /// Any event other than a response.
    Event(Event),
    /// The response to a request, with the error if it was rejected.
    Response(RequestPurpose, Option<RequestError>),
    /// The client left the room because the server sent an invalid event.
    RoomLost(IllegalGameError),
    /// The connection failed and will not be retried.
    ConnectionFailed(String),
    /// The servers on the local network.
    ServersDiscovered(Result<Vec<DiscoveredServer>, DiscoveryError>),
}

/// The state that is scoped to the connection to one server.
#[derive(Debug, Default)]
pub struct ServerState {
    /// `None` in a server-side app, and while the hosted server is starting.
    pub address: Option<Address>,
    /// The player name that the server assigned in its welcome event.
    pub name: Option<SanitizedString>,
    pub rejoin_code: Option<SanitizedString>,
    /// Whether the server offers a computer opponent.
    pub has_computer: bool,
    /// The message to display while reconnecting.
    pub outage_message: Option<String>,
    /// The number of other connections to the hosted server.
    pub guest_count: usize,
    /// The host key's fingerprint. `None` in a server-side app, and until the handshake completes.
    pub fingerprint: Option<String>,
    /// Whether the host key was pinned by this connection. It is reset when the user enters a room.
    pub is_newly_pinned: bool,
    /// The commands that connect to the hosted server.
    pub join_commands: Vec<String>,
    pub listing: RoomListing,
    pub room: Option<RoomReplica>,
    listing_deadline: Option<Instant>,
    /// The requests that await a response. The server responds in FIFO order.
    pending_requests: VecDeque<RequestPurpose>,
}

#[derive(Debug, Default)]
pub struct ConnectionState {
    pub player_name: String,
    pub last_server: Option<Address>,
    /// The last address entered, retained so that it can be edited after a failure.
    pub typed_address: String,
    /// The time control that was last selected in a lobby.
    pub time_control: Option<TimeControl>,
    /// Whether the confirmation dialog for stopping the hosted server is open.
    pub is_confirming_stop: bool,
    server: Option<ServerState>,
    attempt_id: ConnectionAttemptId,
    commands: Vec<NetworkCommand>,
}

impl ConnectionState {
    /// Creates the state of an app that runs on the server, which is always connected.
    pub fn new_server_side() -> ConnectionState {
        ConnectionState { server: Some(ServerState::default()), ..ConnectionState::default() }
    }

    pub fn server(&self) -> Option<&ServerState> {
        self.server.as_ref()
    }

    pub fn room(&self) -> Option<&RoomReplica> {
        self.server()?.room.as_ref()
    }

    /// Returns the trimmed `player_name`, or `None` if it is blank.
    pub fn get_login_name(&self) -> Option<String> {
        Some(self.player_name.trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// Formats the connection status for the title bar.
    pub fn format_status(&self) -> Option<String> {
        let server = self.server()?;
        Some(match (&server.rejoin_code, &server.name) {
            _ if server.outage_message.is_some() => "reconnecting…".to_owned(),
            (Some(code), _) if server.room.is_some() => format!("rejoin code {code}"),
            (_, Some(name)) => format!("online as {name}"),
            (_, None) => "connecting…".to_owned(),
        })
    }

    pub fn connect(&mut self, address: Address) {
        let attempt_id = self.begin_attempt(Some(address.clone()));
        self.commands.push(NetworkCommand::Connect(attempt_id, address));
    }

    pub fn start_hosting(&mut self, bind_scope: BindScope, port: u16) {
        let attempt_id = self.begin_attempt(None);
        self.commands.push(NetworkCommand::Host { attempt_id, bind_scope, port, name: self.get_login_name() });
    }

    fn begin_attempt(&mut self, address: Option<Address>) -> ConnectionAttemptId {
        self.attempt_id.0 += 1;
        self.server = Some(ServerState { address, ..ServerState::default() });
        self.attempt_id
    }

    pub fn disconnect(&mut self) {
        self.server = None;
        self.commands.push(NetworkCommand::Disconnect);
    }

    pub fn discover_servers(&mut self) {
        self.commands.push(NetworkCommand::DiscoverServers);
    }

    pub fn send_request(&mut self, request: Request, purpose: RequestPurpose) {
        if let Some(server) = &mut self.server {
            server.pending_requests.push_back(purpose);
            self.commands.push(NetworkCommand::Send(request));
        }
    }

    /// Returns whether a request with `purpose` awaits its response.
    pub fn is_pending(&self, purpose: &RequestPurpose) -> bool {
        self.server().is_some_and(|server| server.pending_requests.contains(purpose))
    }

    pub fn leave_room(&mut self) {
        self.send_request(Request::Leave, RequestPurpose::Background);
        if let Some(server) = &mut self.server {
            server.room = None;
        }
    }

    /// Requests the room listing if it has expired at `now`. Screens that display it call this on every tick.
    pub fn refresh_listing(&mut self, now: Instant) {
        let Some(server) = self.server.as_mut().filter(|server| server.room.is_none()) else { return };
        if server.listing_deadline.is_none_or(|deadline| deadline <= now) {
            server.listing_deadline = Some(now + LISTING_REFRESH_INTERVAL);
            if !self.is_pending(&RequestPurpose::Listing) {
                self.send_request(Request::List, RequestPurpose::Listing);
            }
        }
    }

    /// Expires the room listing, so that the next refresh requests it.
    pub fn expire_listing(&mut self) {
        if let Some(server) = &mut self.server {
            server.listing_deadline = None;
        }
    }

    pub fn listing_deadline(&self) -> Option<Instant> {
        self.server().filter(|server| server.room.is_none())?.listing_deadline
    }

    pub fn take_commands(&mut self) -> Vec<NetworkCommand> {
        std::mem::take(&mut self.commands)
    }

    /// Applies `event`, and returns the message to broadcast to the screens, if any.
    pub fn handle_event(&mut self, event: NetworkEvent, now: Instant) -> Option<ServerMessage> {
        match event {
            NetworkEvent::ServersDiscovered(result) => Some(ServerMessage::ServersDiscovered(result)),
            NetworkEvent::HostingStarted(attempt_id, ..)
            | NetworkEvent::ConnectionCount(attempt_id, _)
            | NetworkEvent::Update(attempt_id, _)
                if attempt_id != self.attempt_id =>
            {
                None
            }
            NetworkEvent::HostingStarted(_, address, join_commands) => {
                let server = self.server.as_mut()?;
                server.address = Some(address);
                server.join_commands = join_commands;
                None
            }
            NetworkEvent::ConnectionCount(_, count) => {
                self.server.as_mut()?.guest_count = count.saturating_sub(1);
                None
            }
            NetworkEvent::Update(_, ClientUpdate::Status(status)) => self.handle_status_change(status),
            NetworkEvent::Update(_, ClientUpdate::Event(event)) => self.handle_server_event(event, now),
        }
    }

    fn handle_status_change(&mut self, status: ClientStatus) -> Option<ServerMessage> {
        let server = self.server.as_mut()?;
        match status {
            ClientStatus::Online { fingerprint, is_first_use } => {
                server.outage_message = None;
                self.last_server.clone_from(&server.address);
                server.fingerprint = Some(fingerprint);
                server.is_newly_pinned |= is_first_use;
            }
            ClientStatus::Reconnecting { reason } => {
                let reason = reason.map_or("The connection is lost.".to_owned(), format_sentence);
                server.outage_message = Some(format!("{reason} Reconnecting…"));
            }
            ClientStatus::Failed { message } => {
                self.disconnect();
                return Some(ServerMessage::ConnectionFailed(format_sentence(visible(&message))));
            }
        }
        None
    }

    fn handle_server_event(&mut self, event: Event, now: Instant) -> Option<ServerMessage> {
        let server = self.server.as_mut()?;
        if matches!(event, Event::Left { reason } if reason != LeaveReason::Unknown) && server.room.is_none() {
            // The event only confirms `leave_room`, which the screens have already handled.
            return None;
        }
        if let Err(error) = RoomReplica::track_event(&mut server.room, &event, now) {
            self.leave_room();
            return Some(ServerMessage::RoomLost(error));
        }
        match event {
            Event::Ok { .. } => return Some(ServerMessage::Response(server.pending_requests.pop_front()?, None)),
            Event::Error { error, .. } => {
                let purpose = server.pending_requests.pop_front().unwrap_or(RequestPurpose::Other);
                return Some(ServerMessage::Response(purpose, Some(error)));
            }
            Event::Welcome { ref name, ref rejoin_code, computer, .. } => {
                server.has_computer = computer;
                server.name = Some(name.clone());
                server.rejoin_code.clone_from(rejoin_code);
            }
            Event::Room(_) => server.is_newly_pinned = false,
            Event::Lobby(ref listing) => server.listing = listing.clone(),
            _ => {}
        }
        Some(ServerMessage::Event(event))
    }
}
