//! The SSH server. It offers the JSON protocol as a subsystem, and a terminal interface to the same rooms.

mod admission;
mod channel;
mod computer;
mod connection;
mod cpu_time;
mod daemon;
mod data;
mod engine_pool;
mod hub;
mod hub_client;
mod listener;
mod login;
mod message;
mod meter;
mod outbox;
mod repoll;
mod settings;
mod signals;
mod storage;
mod subsystem;
mod terminal;

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use computer::ComputerScheduler;
use connection::ServerContext;
pub use daemon::run_server;
use data::ServerData;
pub use data::{DataError, STORE_FILE, back_up_data};
use engine_pool::EnginePool;
use hub::Hub;
pub use login::create_ssh_config;
use message::HubMessage;
pub use settings::{BindScope, ServerSettings};
use storage::QuotaStore;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tracing::{info, warn};

use super::address::Address;
use super::limits::ServerLimits;
use super::screen::ScreenFactory;
use super::{discovery, keys};
use crate::engine::AllocationError;

/// File descriptors reserved for rejected connections, the store, the listener and other non-client uses.
const RESERVED_FILE_COUNT: usize = listener::MAX_CONCURRENT_REJECTIONS + 64;

/// Maximum time that shutdown waits for the connections to close.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Sized for all clients reconnecting at once after a restart.
const LISTEN_BACKLOG: u32 = 4096;

/// An error that prevents a server from starting, or terminates it.
#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    /// The data directory cannot be opened.
    #[error(transparent)]
    Data(#[from] DataError),
    /// Binding or listening on `address` failed.
    #[error("cannot listen on {address}: {error}")]
    Listen { address: SocketAddr, error: io::Error },
    /// The engine's memory cannot be allocated.
    #[error("{0}; --thinking 0 disables it")]
    Memory(#[from] AllocationError),
    /// Spawning a thread or registering a signal handler failed.
    #[error(transparent)]
    System(#[from] io::Error),
    /// The hub thread exited unexpectedly.
    #[error("the server failed; every acknowledged move is stored")]
    HubFailed,
}

/// A handle to a server that runs on background threads. Dropping it shuts the server down.
pub struct Server {
    address: SocketAddr,
    fingerprint: String,
    hub: mpsc::Sender<HubMessage>,
    hub_thread: Option<JoinHandle<()>>,
    listener_task: JoinHandle<()>,
    shutdown_receiver: mpsc::Receiver<()>,
    announcement: Option<discovery::MdnsDaemon>,
    stop_reason: &'static str,
    // Dropping the runtime waits for the hub, so `_lock` must be dropped after it.
    runtime: Runtime,
    _lock: File,
}

impl Server {
    /// Starts a server with the rooms in its data directory. Without `screen_factory`, it serves only the protocol.
    ///
    /// # Errors
    /// Returns an error if the data directory, the listen address, engine memory or a thread is unavailable.
    pub fn start(settings: ServerSettings, screen_factory: Option<ScreenFactory>) -> Result<Server, ServerError> {
        let ServerSettings { listen_address, data_directory, limits } = settings;
        let limits = ServerLimits { max_connections: raise_file_limit(limits.max_connections), ..limits };
        let ServerData { lock, host_key, store, lobby } = ServerData::open(&data_directory, limits)?;
        let fingerprint = keys::compute_fingerprint(host_key.public_key());
        let engine_pool = limits.engine_budget.map(EnginePool::start).transpose()?.map(Arc::new);

        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let listener = runtime.block_on(async { bind_listener(listen_address) });
        let listener = listener.map_err(|error| ServerError::Listen { address: listen_address, error })?;
        let address = listener.local_addr()?;
        let (sender, messages) = mpsc::channel();
        let (shutdown_guard, shutdown_receiver) = mpsc::channel();
        let computer = engine_pool.clone().map(|pool| ComputerScheduler::new(pool, sender.clone()));
        let hub = Hub::new(lobby, QuotaStore::new(store, &limits), computer);
        let context = Arc::new(ServerContext {
            limits,
            ssh_config: Arc::new(create_ssh_config(host_key)),
            screen_factory,
            engine_pool,
            hub: sender.clone(),
            _shutdown_guard: shutdown_guard,
        });
        info!(%address, fingerprint, "listening");
        Ok(Server {
            address,
            hub: sender,
            hub_thread: Some(runtime.spawn_blocking(move || hub.run(&messages))),
            listener_task: runtime.spawn(listener::accept_connections(listener, context)),
            shutdown_receiver,
            announcement: discovery::announce_server(address),
            stop_reason: "the server is stopping",
            fingerprint,
            runtime,
            _lock: lock,
        })
    }

    /// Returns the bound socket address.
    pub fn listen_address(&self) -> SocketAddr {
        self.address
    }

    /// Returns the address at which a client on the same host connects.
    pub fn to_local_address(&self) -> Address {
        settings::to_local_address(self.address)
    }

    /// Returns the fingerprint of the host key.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Returns the `ssh` and `join` command lines that connect to this server.
    pub fn format_connect_commands(&self) -> Vec<String> {
        settings::format_connect_commands(self.address)
    }

    /// Marks the server as hosted by a player, which changes the shutdown message that clients receive.
    /// `on_change` is called with the connection count whenever it changes.
    pub fn attach_host(&mut self, on_change: impl FnMut(usize) + Send + 'static) {
        self.stop_reason = "the host has stopped the server";
        _ = self.hub.send(HubMessage::SetObserver(Box::new(on_change)));
    }

    /// Registers the signal handlers, calls `on_ready`, and blocks until a shutdown signal arrives.
    fn run_until_signal(mut self, on_ready: impl FnOnce(&Server)) -> Result<(), ServerError> {
        let shutdown_signal = self.runtime.block_on(async { signals::register_shutdown_signals() })?;
        on_ready(&self);
        let Some(hub_thread) = self.hub_thread.take() else { return Ok(()) };
        self.runtime.block_on(async {
            tokio::select! {
                () = shutdown_signal => Ok(()),
                _ = hub_thread => Err(ServerError::HubFailed),
            }
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener_task.abort();
        _ = self.hub.send(HubMessage::Stop(self.stop_reason));
        self.announcement = None;
        _ = self.shutdown_receiver.recv_timeout(SHUTDOWN_TIMEOUT);
        info!("stopped");
    }
}

/// Raises the open file limit to fit `max_connections`, and returns the connection count that the limit allows.
fn raise_file_limit(max_connections: usize) -> usize {
    let requested_limit = max_connections.saturating_add(RESERVED_FILE_COUNT) as u64;
    let file_limit = rlimit::increase_nofile_limit(requested_limit).unwrap_or(requested_limit).min(requested_limit);
    let allowed_count = (file_limit as usize).saturating_sub(RESERVED_FILE_COUNT).max(1);
    if allowed_count < max_connections {
        warn!(
            files = file_limit,
            connections = allowed_count,
            "the open file limit allows fewer connections than requested"
        );
    }
    allowed_count
}

fn bind_listener(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Unix, SO_REUSEADDR allows an immediate restart. On Windows, it would let another process bind the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}
