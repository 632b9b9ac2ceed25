//! A client's SSH connection, used by the native client, the tests and the load generator.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use russh::client::{Config, DisconnectReason, Handle, Handler, KeyboardInteractiveAuthResponse, Msg};
use russh::keys::{PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate};
use russh::{Channel, ChannelMsg};
use tokio::net::TcpStream;

use crate::net::keys::compute_fingerprint;
use crate::net::protocol::{Event, LineDecoder, Request, SUBSYSTEM, SanitizedString, encode_message};
use crate::text::FileError;

/// Maximum length of an event line. It is several times the size of the largest `room` event.
const MAX_EVENT_BYTES: usize = 1 << 20;

/// Longer than the server's keepalive interval, so the client sends keepalives only if the server is unresponsive.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(12);

/// An error that prevents or terminates a connection.
#[derive(Debug, thiserror::Error)]
pub enum ConnectionError {
    /// A transport or SSH error occurred.
    #[error("{}", SanitizedString::from(.0.to_string()))]
    Ssh(#[from] russh::Error),
    /// The host key has this fingerprint instead of the expected one.
    #[error("the server's host key has changed to {0}")]
    KeyChanged(String),
    /// The server disconnected with this reason.
    #[error("{0}")]
    Rejected(SanitizedString),
    /// The peer does not implement this protocol version.
    #[error("incompatible server; expected a game server that supports this protocol version")]
    Incompatible,
    /// The server closed the connection.
    #[error("the connection was lost")]
    Closed,
    /// The connection timeout expired before the server's welcome arrived.
    #[error("the connection timed out")]
    Timeout,
    /// Reading or writing the client key or `known_servers` failed.
    #[error(transparent)]
    Profile(#[from] FileError),
}

impl From<std::io::Error> for ConnectionError {
    fn from(error: std::io::Error) -> ConnectionError {
        ConnectionError::Ssh(error.into())
    }
}

struct HostKeyVerifier {
    expected_fingerprint: Option<String>,
    actual_fingerprint: Arc<OnceLock<String>>,
}

impl Handler for HostKeyVerifier {
    type Error = ConnectionError;

    async fn check_server_key(&mut self, key: &PublicKeyOrCertificate) -> Result<bool, ConnectionError> {
        let actual = self.actual_fingerprint.get_or_init(|| compute_fingerprint(&key.public_key()));
        match &self.expected_fingerprint {
            Some(expected) if expected != actual => Err(ConnectionError::KeyChanged(actual.clone())),
            _ => Ok(true),
        }
    }

    async fn disconnected(&mut self, reason: DisconnectReason<ConnectionError>) -> Result<(), ConnectionError> {
        match reason {
            DisconnectReason::ReceivedDisconnect(notice) => Err(ConnectionError::Rejected(notice.message.into())),
            DisconnectReason::Error(error) => Err(error),
        }
    }
}

/// An authenticated connection with one session channel. Dropping it disconnects.
pub struct Connection {
    ssh: Handle<HostKeyVerifier>,
    channel: Channel<Msg>,
    decoder: LineDecoder,
    fingerprint: String,
}

impl Connection {
    /// Authenticates as `name` with `key`, or as a guest if `key` is `None`.
    ///
    /// # Errors
    /// Returns `KeyChanged` if the host key differs from `expected_fingerprint`, or any other handshake error.
    pub async fn log_in(
        socket: TcpStream,
        name: &str,
        key: Option<Arc<PrivateKey>>,
        expected_fingerprint: Option<String>,
    ) -> Result<Connection, ConnectionError> {
        socket.set_nodelay(true)?;
        let mut config = Config::default();
        config.keepalive_interval = Some(KEEPALIVE_INTERVAL);
        config.keepalive_max = 1;
        let fingerprint = Arc::default();
        let verifier = HostKeyVerifier { expected_fingerprint, actual_fingerprint: Arc::clone(&fingerprint) };
        let mut ssh = russh::client::connect_stream(Arc::new(config), socket, verifier).await?;
        let is_authenticated = match key {
            Some(key) => ssh.authenticate_publickey(name, PrivateKeyWithHashAlg::new(key, None)).await?.success(),
            None => {
                let response = ssh.authenticate_keyboard_interactive_start(name, None).await?;
                matches!(response, KeyboardInteractiveAuthResponse::Success)
            }
        };
        if !is_authenticated {
            return Err(if ssh.is_closed() { ConnectionError::Closed } else { ConnectionError::Incompatible });
        }
        let channel = ssh.channel_open_session().await?;
        Ok(Connection {
            ssh,
            channel,
            decoder: LineDecoder::new(MAX_EVENT_BYTES),
            fingerprint: fingerprint.get().cloned().unwrap_or_default(),
        })
    }

    /// Requests the protocol subsystem. The first event that follows is `welcome`.
    ///
    /// # Errors
    /// Returns `Ssh` if the channel is closed.
    pub async fn start_protocol(&self) -> Result<(), ConnectionError> {
        Ok(self.channel.request_subsystem(true, SUBSYSTEM).await?)
    }

    /// Returns the fingerprint of the server's host key.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Returns the SSH channel, for requesting a service other than the protocol subsystem.
    pub fn channel_mut(&mut self) -> &mut Channel<Msg> {
        &mut self.channel
    }

    /// Sends `request` as one JSON line.
    ///
    /// # Errors
    /// Returns `Ssh` if the channel is closed.
    pub async fn send_request(&self, request: &Request) -> Result<(), ConnectionError> {
        let mut line = Vec::new();
        encode_message(request, &mut line);
        Ok(self.channel.data_bytes(line).await?)
    }

    /// Waits for the next event. This method is cancel safe.
    ///
    /// # Errors
    /// Returns `Closed` if the channel closes, and `Incompatible` if the server's output is not a valid event.
    pub async fn receive_event(&mut self) -> Result<Event, ConnectionError> {
        loop {
            if let Some(line) = self.decoder.pop_line().map_err(|_| ConnectionError::Incompatible)? {
                return Event::parse(&line).ok_or(ConnectionError::Incompatible);
            }
            match self.channel.wait().await {
                Some(ChannelMsg::Data { data }) => self.decoder.push_bytes(&data),
                Some(ChannelMsg::Failure | ChannelMsg::ExtendedData { .. }) => {
                    return Err(ConnectionError::Incompatible);
                }
                Some(ChannelMsg::Close) | None => return Err(ConnectionError::Closed),
                Some(_) => {}
            }
        }
    }

    /// Flushes queued data, disconnects, and waits for the session to end.
    pub async fn close(self) {
        _ = self.ssh.disconnect(russh::Disconnect::ByApplication, "", "").await;
        drop(self.channel);
        _ = self.ssh.await;
    }
}
