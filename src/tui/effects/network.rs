//! Network commands and their events.

use std::io;

use crate::net::client::{Address, ClientUpdate};
use crate::net::discovery::{DiscoveredServer, MdnsError};
use crate::net::protocol::Request;
use crate::net::server::BindScope;

/// The sequence number of a connection attempt, used to discard events of earlier attempts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ConnectionAttemptId(pub u64);

#[derive(Debug)]
pub enum NetworkCommand {
    Connect(ConnectionAttemptId, Address),
    /// Start a server and connect to it as `name`. A `port` of 0 selects a free port.
    Host {
        attempt_id: ConnectionAttemptId,
        bind_scope: BindScope,
        port: u16,
        name: Option<String>,
    },
    Send(Request),
    /// Disconnect, and stop the hosted server, if any.
    Disconnect,
    /// Search the local network for servers.
    DiscoverServers,
}

#[derive(Debug)]
pub enum NetworkEvent {
    Update(ConnectionAttemptId, ClientUpdate),
    /// The hosted server is listening, with its local address and the commands that connect to it.
    HostingStarted(ConnectionAttemptId, Address, Vec<String>),
    /// The hosted server's connection count, including the host's connection.
    ConnectionCount(ConnectionAttemptId, usize),
    /// The result of [`NetworkCommand::DiscoverServers`].
    ServersDiscovered(Result<Vec<DiscoveredServer>, DiscoveryError>),
}

/// An error of [`NetworkCommand::DiscoverServers`].
#[derive(Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error(transparent)]
    Search(#[from] MdnsError),
    #[error("cannot start the search thread: {0}")]
    Spawn(#[from] io::Error),
}
