//! The native client, with key generation, host key pinning and automatic reconnection.

mod connection;
mod profile;
mod recovery;

use std::sync::Arc;
use std::time::Duration;

pub use connection::{Connection, ConnectionError};
pub use profile::{NoHomeDirectoryError, Profile};
use recovery::RecoveryState;
use tokio::net::TcpStream;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

pub use super::address::Address;
use super::protocol::{self, Event, Request, SanitizedString};
use crate::record::library::get_user_name;

/// Maximum duration of one connection attempt.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Delay before the first reconnection attempt. It doubles after each failure, up to [`MAX_BACKOFF`].
const INITIAL_BACKOFF: Duration = Duration::from_millis(200);
const MAX_BACKOFF: Duration = Duration::from_secs(5);

/// Maximum time that a dropped client may spend sending its queued requests.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(300);

/// A notification from a [`Client`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientUpdate {
    Event(Event),
    Status(ClientStatus),
}

/// The connection state of a [`Client`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientStatus {
    /// Connected. A `welcome` event follows, then a `room` event if the client was in a room.
    Online {
        /// The fingerprint of the server's host key.
        fingerprint: String,
        /// Whether this connection pinned the host key (trust on first use).
        is_first_use: bool,
    },
    /// The connection was lost, and the client is retrying.
    Reconnecting {
        /// The server's disconnect reason, if it sent one.
        reason: Option<SanitizedString>,
    },
    /// An unrecoverable error occurred. This is the last update.
    Failed {
        /// The complete user-facing error message.
        message: String,
    },
}

/// A reconnecting client that runs on a background thread until it is dropped.
///
/// Each request receives one `ok` or `error` response. After a connection loss, a pending move is resent, and any
/// other pending request fails with [`Offline`](protocol::ErrorCode::Offline).
#[derive(Debug)]
pub struct Client {
    requests: UnboundedSender<Request>,
    // Must be dropped last: it waits for the thread, which exits only after `requests` is dropped.
    _thread: ThreadGuard,
}

/// On drop, waits up to [`CLOSE_TIMEOUT`] for the client thread to exit.
#[derive(Debug)]
struct ThreadGuard(std::sync::mpsc::Receiver<()>);

impl Drop for ThreadGuard {
    fn drop(&mut self) {
        _ = self.0.recv_timeout(CLOSE_TIMEOUT);
    }
}

impl Client {
    /// Starts connecting to `address` without blocking. `notify` is called on the client thread.
    pub fn connect(profile: &Profile, address: Address, notify: impl FnMut(ClientUpdate) + Send + 'static) -> Client {
        let (sender, requests) = unbounded_channel();
        let (exit_sender, exit_receiver) = std::sync::mpsc::channel();
        let notify = Box::new(notify);
        let mut thread =
            ClientThread { profile: profile.clone(), address, requests, notify, recovery: RecoveryState::default() };
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let result = runtime.map_err(ConnectionError::from).and_then(|runtime| runtime.block_on(thread.run()));
            if let Err(error) = result {
                thread.report_status(ClientStatus::Failed { message: thread.format_error(&error) });
            }
            drop(exit_sender);
        });
        Client { requests: sender, _thread: ThreadGuard(exit_receiver) }
    }

    /// Queues `request`. Requests that precede the first connection are sent once it is established.
    pub fn send_request(&self, request: Request) {
        // Sending fails only after `ClientStatus::Failed`, when the thread has exited.
        _ = self.requests.send(request);
    }
}

struct ClientThread {
    profile: Profile,
    address: Address,
    requests: UnboundedReceiver<Request>,
    notify: Box<dyn FnMut(ClientUpdate) + Send>,
    recovery: RecoveryState,
}

impl ClientThread {
    /// Runs until the [`Client`] is dropped.
    ///
    /// # Errors
    /// Returns any error of the first connection attempt, and later only an error that reconnecting cannot resolve.
    async fn run(&mut self) -> Result<(), ConnectionError> {
        // `None` until the first connection is established.
        let mut backoff: Option<Duration> = None;
        loop {
            let profile = self.profile.clone();
            let address = self.address.clone();
            let attempt = async {
                // Jitter prevents all clients of a server from reconnecting simultaneously.
                tokio::time::sleep(backoff.unwrap_or_default().mul_f64(rand::random_range(0.5..1.0))).await;
                let result = timeout(CONNECT_TIMEOUT, open_connection(&profile, &address)).await;
                result.unwrap_or(Err(ConnectionError::Timeout))
            };
            let Some(result) = self.queue_requests_during(attempt, backoff.is_some()).await else { return Ok(()) };
            let (mut connection, status, welcome) = match (result, backoff) {
                (Ok(connected), _) => connected,
                (Err(error @ (ConnectionError::KeyChanged(_) | ConnectionError::Profile(_))), _)
                | (Err(error), None) => return Err(error),
                (Err(_), Some(previous)) => {
                    backoff = Some((previous * 2).min(MAX_BACKOFF));
                    continue;
                }
            };
            self.report_status(status);
            let reason = match self.relay_messages(&mut connection, welcome).await {
                Ok(()) => {
                    _ = timeout(CLOSE_TIMEOUT, connection.close()).await;
                    return Ok(());
                }
                Err(error @ ConnectionError::Incompatible) => return Err(error),
                Err(ConnectionError::Rejected(reason)) => Some(reason),
                Err(_) => None,
            };
            self.report_status(ClientStatus::Reconnecting { reason });
            backoff = Some(INITIAL_BACKOFF);
        }
    }

    /// Queues incoming requests until `attempt` completes. Returns `None` if the [`Client`] is dropped first.
    async fn queue_requests_during<T>(&mut self, attempt: impl Future<Output = T>, is_reconnecting: bool) -> Option<T> {
        let mut attempt = std::pin::pin!(attempt);
        loop {
            if is_reconnecting {
                self.recovery.reject_pending_requests().into_iter().map(ClientUpdate::Event).for_each(&mut self.notify);
            }
            tokio::select! {
                result = &mut attempt => return Some(result),
                request = self.requests.recv() => self.recovery.track_request(request?),
            }
        }
    }

    /// Forwards requests and events until the [`Client`] is dropped or the connection fails.
    async fn relay_messages(&mut self, connection: &mut Connection, welcome: Event) -> Result<(), ConnectionError> {
        (self.notify)(ClientUpdate::Event(welcome));
        for request in self.recovery.build_reconnect_requests() {
            connection.send_request(&request).await?;
        }
        loop {
            tokio::select! {
                event = connection.receive_event() => match event? {
                    Event::Closing(error) => return Err(ConnectionError::Rejected(error.message)),
                    event => {
                        if let Some(event) = self.recovery.filter_event(event) {
                            (self.notify)(ClientUpdate::Event(event));
                        }
                    }
                },
                request = self.requests.recv() => {
                    let Some(request) = request else { return Ok(()) };
                    self.recovery.track_request(request.clone());
                    connection.send_request(&request).await?;
                }
            }
        }
    }

    fn report_status(&mut self, status: ClientStatus) {
        (self.notify)(ClientUpdate::Status(status));
    }

    fn format_error(&self, error: &ConnectionError) -> String {
        let server = self.address.format_host_port();
        match error {
            ConnectionError::KeyChanged(fingerprint) => format!(
                "The host key of {server} has changed, so the server may be impersonated. Its fingerprint is now {fingerprint}. \
                 If its operator confirms that, remove its line from {} and join again.",
                self.profile.known_servers_path().display()
            ),
            _ => format!("Cannot connect to {server}: {error}."),
        }
    }
}

/// Connects to `address`, verifies or pins the host key, and waits for the `welcome` event.
async fn open_connection(
    profile: &Profile,
    address: &Address,
) -> Result<(Connection, ClientStatus, Event), ConnectionError> {
    let key = Arc::new(profile.load_or_create_key()?);
    let pinned_fingerprint = profile.read_pinned_fingerprint(address)?;
    let is_first_use = pinned_fingerprint.is_none();
    let name = address.name.clone().unwrap_or_else(get_user_name);
    let socket = TcpStream::connect((address.host.as_str(), address.port)).await?;
    let mut connection = Connection::log_in(socket, &name, Some(key), pinned_fingerprint).await?;
    connection.start_protocol().await?;
    let welcome @ Event::Welcome { protocol: protocol::VERSION, .. } = connection.receive_event().await? else {
        return Err(ConnectionError::Incompatible);
    };
    if is_first_use {
        profile.pin_fingerprint(address, connection.fingerprint())?;
    }
    profile.save_last_server(address);
    let status = ClientStatus::Online { fingerprint: connection.fingerprint().to_owned(), is_first_use };
    Ok((connection, status, welcome))
}
