//! The SSH handler. It records the client's identity and requested service, and rejects all other requests.

use std::time::Duration;

use russh::keys::{Algorithm, Certificate, PrivateKey, PublicKey};
use russh::server::{Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, MethodKind, Pty, SshId, cipher};
use tokio::sync::oneshot;

use super::terminal::clamp_window_size;
use crate::net::keys::compute_fingerprint;
use crate::net::protocol::{SUBSYSTEM, SanitizedString};
use crate::net::screen::{TerminalInfo, WindowSize};

/// The SSH identification string.
pub(super) const BANNER: &str = "SSH-2.0-SuperConnectFour";

/// The environment variables that describe terminal capabilities.
const ACCEPTED_VARIABLES: [&str; 5] = ["COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE"];

/// Maximum length of the value of `TERM` or of an accepted variable.
const MAX_VALUE_BYTES: usize = 100;

/// Includes the CTR modes because some libraries, such as paramiko, support no AEAD cipher.
const CIPHERS: &[cipher::Name] = &[
    cipher::CHACHA20_POLY1305,
    cipher::AES_256_GCM,
    cipher::AES_128_GCM,
    cipher::AES_256_CTR,
    cipher::AES_192_CTR,
    cipher::AES_128_CTR,
];

/// Returns the SSH configuration of a server with `host_key`.
pub fn create_ssh_config(host_key: PrivateKey) -> Config {
    let mut config = Config::default();
    config.server_id = SshId::Standard(BANNER.into());
    config.keys = vec![host_key];
    config.methods = [MethodKind::PublicKey, MethodKind::KeyboardInteractive].as_slice().into();
    // OpenSSH's initial `none` method is always rejected, and there is no secret that a delay would protect.
    config.auth_rejection_time = Duration::ZERO;
    // The window bounds the buffered input of one connection.
    config.window_size = 16 * 1024;
    config.maximum_packet_size = 8 * 1024;
    config.max_channels = 1;
    // `run_session` enforces its own timeouts, which differ before and after login.
    config.keepalive_interval = None;
    config.inactivity_timeout = None;
    config.preferred.cipher = CIPHERS.into();
    // Do not advertise RSA signatures with SHA-1.
    config.preferred.key.to_mut().retain(|algorithm| *algorithm != Algorithm::Rsa { hash: None });
    config
}

/// The service that a client requested.
pub(super) enum Service {
    Protocol,
    Terminal(TerminalInfo),
    Unavailable(ServiceError),
}

/// The reason why a requested service is unavailable. The message is written to the client's standard error.
#[derive(Debug, thiserror::Error)]
pub(super) enum ServiceError {
    #[error("Playing needs a terminal: use 'ssh -t'. Programs use 'ssh -s' with {SUBSYSTEM}.")]
    NoTerminal,
    #[error("The window is too large: the limit is {} columns by {} rows.", .0.columns, .0.rows)]
    WindowTooLarge(WindowSize),
    #[error("The only subsystem here is {SUBSYSTEM}.")]
    UnknownSubsystem,
    #[error("This server runs no commands. Connect without one to play.")]
    Command,
    #[error("This server has no interface of its own. Use 'super-connect-four join'.")]
    NoInterface,
}

/// An authenticated client and its requested service.
pub(super) struct CompletedLogin {
    pub name: SanitizedString,
    /// The fingerprint of the client key, or `None` for a guest.
    pub fingerprint: Option<String>,
    pub service: Service,
    pub channel: Channel<Msg>,
}

pub(super) struct LoginHandler {
    completion_sender: Option<oneshot::Sender<CompletedLogin>>,
    max_window_size: WindowSize,
    name: SanitizedString,
    fingerprint: Option<String>,
    channel: Option<Channel<Msg>>,
    /// The terminal's type, columns and rows.
    terminal: Option<(String, u32, u32)>,
    environment: Vec<(String, String)>,
}

type HandlerResult<T = ()> = Result<T, russh::Error>;

impl LoginHandler {
    pub fn new(sender: oneshot::Sender<CompletedLogin>, max_window_size: WindowSize) -> LoginHandler {
        LoginHandler {
            completion_sender: Some(sender),
            max_window_size,
            name: SanitizedString::default(),
            fingerprint: None,
            channel: None,
            terminal: None,
            environment: Vec::new(),
        }
    }

    /// Completes the login with `service`. Any later service request on the connection fails.
    fn start_service(&mut self, service: Service, id: ChannelId, session: &mut Session) -> HandlerResult {
        let Some((channel, sender)) = self.channel.take().zip(self.completion_sender.take()) else {
            return session.channel_failure(id);
        };
        let login = CompletedLogin { name: self.name.clone(), fingerprint: self.fingerprint.take(), service, channel };
        _ = sender.send(login);
        session.channel_success(id)
    }

    /// Accepts any user. `key` is `None` for a guest.
    fn accept_user(&mut self, user: &str, key: Option<&PublicKey>) -> Auth {
        self.name = SanitizedString::from_player_name(user);
        self.fingerprint = key.map(compute_fingerprint);
        Auth::Accept
    }
}

impl Handler for LoginHandler {
    type Error = russh::Error;

    async fn auth_publickey(&mut self, user: &str, key: VerifiedPublicKey<'_>) -> HandlerResult<Auth> {
        Ok(self.accept_user(user, Some(key.public_key)))
    }

    /// Ignores the certificate's signer: any key is accepted, and the client has proved possession of this one.
    async fn auth_openssh_certificate(&mut self, user: &str, certificate: &Certificate) -> HandlerResult<Auth> {
        Ok(self.accept_user(user, Some(&certificate.public_key().clone().into())))
    }

    async fn auth_keyboard_interactive(&mut self, user: &str, _: &str, _: Option<Response<'_>>) -> HandlerResult<Auth> {
        Ok(self.accept_user(user, None))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> HandlerResult {
        // Dropping `reply` rejects the channel. The default handlers likewise reject all forwarding.
        if self.completion_sender.is_some() {
            self.channel = Some(channel);
            reply.accept().await;
        }
        Ok(())
    }

    async fn pty_request(
        &mut self,
        id: ChannelId,
        term: &str,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> HandlerResult {
        self.terminal = Some((term[..term.floor_char_boundary(MAX_VALUE_BYTES)].to_owned(), columns, rows));
        session.channel_success(id)
    }

    async fn env_request(&mut self, id: ChannelId, name: &str, value: &str, session: &mut Session) -> HandlerResult {
        if !ACCEPTED_VARIABLES.contains(&name) || value.len() > MAX_VALUE_BYTES {
            return session.channel_failure(id);
        }
        self.environment.retain(|(existing_name, _)| existing_name != name);
        self.environment.push((name.to_owned(), value.to_owned()));
        session.channel_success(id)
    }

    async fn shell_request(&mut self, id: ChannelId, session: &mut Session) -> HandlerResult {
        let WindowSize { columns: max_columns, rows: max_rows } = self.max_window_size;
        let service = match self.terminal.take() {
            None => Service::Unavailable(ServiceError::NoTerminal),
            Some((_, columns, rows)) if columns > max_columns.into() || rows > max_rows.into() => {
                Service::Unavailable(ServiceError::WindowTooLarge(self.max_window_size))
            }
            Some((term, columns, rows)) => {
                let environment = std::mem::take(&mut self.environment);
                let window_size = clamp_window_size(columns, rows, self.max_window_size);
                Service::Terminal(TerminalInfo { window_size, term, environment })
            }
        };
        self.start_service(service, id, session)
    }

    async fn subsystem_request(&mut self, id: ChannelId, name: &str, session: &mut Session) -> HandlerResult {
        let service = match name {
            SUBSYSTEM => Service::Protocol,
            _ => Service::Unavailable(ServiceError::UnknownSubsystem),
        };
        self.start_service(service, id, session)
    }

    async fn exec_request(&mut self, id: ChannelId, _: &[u8], session: &mut Session) -> HandlerResult {
        self.start_service(Service::Unavailable(ServiceError::Command), id, session)
    }

    async fn x11_request(
        &mut self,
        id: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> HandlerResult {
        session.channel_failure(id)
    }
}
