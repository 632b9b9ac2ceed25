//! Messages to the hub from connections, engine jobs and the server handle.

use std::sync::Arc;

use super::meter::UsageMeter;
use super::outbox::Outbox;
use crate::net::protocol::RequestEnvelope;
use crate::net::rooms::{ComputerDecision, ComputerTurn, ConnectionId, Identity};

/// Each connection has at most one request in flight, which bounds the hub's queue.
pub(super) enum HubMessage {
    Connect(ConnectionId, Identity, ClientHandle),
    Request(ConnectionId, RequestEnvelope),
    Disconnect(ConnectionId),
    ComputerDecision(ComputerTurn, ComputerDecision),
    /// Registers a callback that receives the connection count whenever it changes.
    SetObserver(Box<dyn FnMut(usize) + Send>),
    /// Stops the hub, and sends this reason to every client.
    Stop(&'static str),
}

/// The hub's handle to a connection.
pub(super) struct ClientHandle {
    pub outbox: Outbox,
    pub meter: Arc<UsageMeter>,
}
