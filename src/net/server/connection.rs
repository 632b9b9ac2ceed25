//! The lifecycle of one connection: handshake, login, service and shutdown.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use russh::server::Handle;
use tokio::io::BufReader;
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout, timeout_at};
use tracing::info;

use super::admission::{ConnectionPermit, EvictionReceiver};
use super::channel::{DisconnectError, ServiceChannel};
use super::engine_pool::EnginePool;
use super::hub_client::HubClient;
use super::login::{CompletedLogin, LoginHandler, Service, ServiceError};
use super::message::HubMessage;
use super::meter::UsageMeter;
use super::repoll::repoll_on_wake;
use super::{subsystem, terminal};
use crate::net::limits::ServerLimits;
use crate::net::protocol::{ErrorCode, RequestError};
use crate::net::rooms::Identity;
use crate::net::screen::ScreenFactory;

/// Maximum time that the server waits for a rejected client to close its connection.
pub(super) const LINGER_TIMEOUT: Duration = Duration::from_secs(2);

/// Fixed CPU charge per connection, which offsets the fresh burst allowance that each connection receives.
const CONNECTION_CPU_COST: Duration = Duration::from_millis(5);

/// Fits a typical request. Without a buffer, russh makes three read system calls per packet.
const READ_BUFFER_BYTES: usize = 256;

/// Number of consecutive unanswered keepalives after which a client is disconnected.
const MAX_MISSED_KEEPALIVES: u32 = 3;

/// State shared by all connections.
pub(super) struct ServerContext {
    pub limits: ServerLimits,
    pub ssh_config: Arc<russh::server::Config>,
    pub screen_factory: Option<ScreenFactory>,
    pub engine_pool: Option<Arc<EnginePool>>,
    pub hub: mpsc::Sender<HubMessage>,
    /// Dropped with the last connection, which unblocks the server's shutdown.
    pub _shutdown_guard: mpsc::Sender<()>,
}

/// Serves `socket`, throttled to its CPU share, until the session ends or `eviction` resolves.
pub(super) async fn serve_connection(
    socket: TcpStream,
    context: Arc<ServerContext>,
    permit: ConnectionPermit,
    eviction: EvictionReceiver,
) {
    _ = socket.set_nodelay(true);
    permit.meter.add_cpu_time(CONNECTION_CPU_COST);
    let session = pin!(repoll_on_wake(Box::pin(run_session(socket, &context, &permit))));
    tokio::select! {
        () = permit.meter.run_throttled(session, |cpu_time| permit.charge_cpu_time(cpu_time)) => {}
        Ok(()) = eviction => {}
    }
}

/// Runs the SSH session inside this future, so that dropping the future closes the socket in any state.
async fn run_session(socket: TcpStream, context: &ServerContext, permit: &ConnectionPermit) {
    let deadline = Instant::now() + context.limits.login_timeout;
    let (login_sender, login_receiver) = oneshot::channel();
    let handler = LoginHandler::new(login_sender, context.limits.max_window_size);
    let socket = BufReader::with_capacity(READ_BUFFER_BYTES, permit.meter.wrap_socket(socket));
    let handshake = Box::pin(russh::server::start_stream(Arc::clone(&context.ssh_config), socket, handler));
    let Ok(Ok((handle, mut ssh))) =
        timeout_at(deadline, handshake).await.map(|result| result.map(|(handle, ssh)| (handle, Box::pin(ssh))))
    else {
        return;
    };
    let login = tokio::select! {
        _ = &mut ssh => return,
        login = timeout_at(deadline, login_receiver) => login,
    };
    let Ok(Ok(CompletedLogin { name, fingerprint, service, channel })) = login else {
        if let Some(suppressed_count) = permit.try_log_connection() {
            info!(unlogged = suppressed_count, "the login timed out");
        }
        return;
    };
    if !permit.try_complete_login() {
        return;
    }
    let suppressed_count = permit.try_log_connection();
    if let Some(suppressed_count) = suppressed_count {
        info!(name = &*name, guest = fingerprint.is_none(), unlogged = suppressed_count, "connected");
    }
    let identity = match fingerprint {
        Some(fingerprint) => Identity::with_key(&fingerprint, name, permit.address),
        None => Identity::new_guest(name, permit.address, &mut rand::rng()),
    };
    let mut channel = ServiceChannel::new(channel, context.limits.write_timeout);
    let result = tokio::select! {
        biased;
        result = run_service(service, &mut channel, identity, context, permit) => result,
        _ = &mut ssh => Err(DisconnectError::Closed),
        () = send_keepalives(&handle, &permit.meter, context.limits.idle_timeout) => Err(DisconnectError::IdleTimeout),
    };
    match &result {
        _ if suppressed_count.is_none() => {}
        Ok(()) | Err(DisconnectError::Closed) => info!("disconnected"),
        Err(error) => info!(%error, "dropped"),
    }
    let (exit_status, linger_timeout) = match result {
        Ok(()) => (0, context.limits.write_timeout),
        Err(DisconnectError::Rejected(_)) => (1, LINGER_TIMEOUT),
        Err(_) => return,
    };
    _ = timeout(linger_timeout, async { tokio::join!(channel.close(exit_status), ssh) }).await;
}

async fn run_service(
    service: Service,
    channel: &mut ServiceChannel,
    identity: Identity,
    context: &ServerContext,
    permit: &ConnectionPermit,
) -> Result<(), DisconnectError> {
    let error = match (service, &context.screen_factory) {
        (Service::Protocol, _) => {
            return subsystem::serve_protocol(channel, HubClient::connect(&context.hub, permit, identity)).await;
        }
        (Service::Terminal(info), Some(create_screen)) => {
            let hub = HubClient::connect(&context.hub, permit, identity);
            let engine = terminal::EngineClient::new(context.engine_pool.clone(), permit.address);
            let max_size = context.limits.max_window_size;
            return Box::pin(terminal::serve_terminal(channel, hub, create_screen(info), engine, max_size)).await;
        }
        (Service::Terminal(_), None) => ServiceError::NoInterface,
        (Service::Unavailable(error), _) => error,
    };
    channel.write_stderr(format!("{error}\r\n")).await?;
    Err(RequestError::new(ErrorCode::NotAllowed, error).into())
}

/// Sends keepalives while the client is idle, and returns once it has been idle for `idle_timeout`.
///
/// russh's built-in keepalives start before authentication, when OpenSSH treats them as a protocol error.
async fn send_keepalives(ssh: &Handle, meter: &UsageMeter, idle_timeout: Duration) {
    let interval = idle_timeout / (MAX_MISSED_KEEPALIVES + 1);
    loop {
        meter.wait_until_idle(interval).await;
        if meter.compute_idle_time() >= idle_timeout {
            return;
        }
        // Any global request with `want reply` acts as a keepalive (RFC 4254, section 4). Of the two that russh lets
        // a server send, this one has no effect and clients reject it. The future is large and rare, so it is boxed.
        _ = Box::pin(timeout(interval, ssh.cancel_forward_tcpip(String::new(), 0))).await;
    }
}
