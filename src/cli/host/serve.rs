//! The arguments of `serve`.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, value_parser};

use crate::net::client::{NoHomeDirectoryError, Profile};
use crate::net::limits::{EngineBudget, ServerLimits};
use crate::net::protocol::DEFAULT_PORT;
use crate::net::server::{self, BindScope, ServerSettings};
use crate::text::MIB;
use crate::tui::ssh::create_app_factory;

#[derive(Debug, Args)]
pub struct ServeArgs {
    /// Where to listen: HOST, HOST:PORT or PORT; 0.0.0.0 lets other computers in
    #[arg(long, value_name = "ADDRESS", value_parser = parse_listen_address)]
    #[arg(default_value_t = BindScope::default().to_socket_address())]
    listen: SocketAddr,
    #[command(flatten)]
    data: DataDirectory,
    /// The most connections in all [default: 12000]
    #[arg(long, value_name = "N")]
    max_connections: Option<NonZero<usize>>,
    /// The most connections from one address [default: 64]
    #[arg(long, value_name = "N")]
    max_per_address: Option<NonZero<usize>>,
    /// The computer player's share of the processor, in percent of one core; 0 turns it off
    #[arg(long, value_name = "PERCENT", default_value_t = EngineBudget::default().cpu_percent.get())]
    thinking: u16,
    /// The computer player's share of memory
    #[arg(long, value_name = "MB", default_value_t = EngineBudget::default().memory_bytes as u32 >> 20)]
    #[arg(value_parser = value_parser!(u32).range(EngineBudget::MIN_MEMORY_BYTES as i64 >> 20..=1 << 20))]
    thinking_memory: u32,
}

#[derive(Debug, Args)]
pub(super) struct DataDirectory {
    /// Where the server keeps its host key and its games [default: in the user's data directory]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl DataDirectory {
    pub fn resolve_path(self) -> Result<PathBuf, NoHomeDirectoryError> {
        match self.data {
            Some(path) => Ok(path),
            None => Ok(Profile::locate_default()?.server_data_directory()),
        }
    }
}

impl ServeArgs {
    /// Runs the server until it receives a termination signal.
    pub(super) fn run(self) -> anyhow::Result<()> {
        let default = ServerLimits::default();
        let memory_bytes = (self.thinking_memory as usize).saturating_mul(MIB as usize);
        let limits = ServerLimits {
            max_connections: self.max_connections.map_or(default.max_connections, NonZero::get),
            max_connections_per_address: self.max_per_address.map_or(default.max_connections_per_address, NonZero::get),
            engine_budget: NonZero::new(self.thinking).map(|cpu_percent| EngineBudget { cpu_percent, memory_bytes }),
            ..default
        };
        let data_directory = self.data.resolve_path()?;
        let settings = ServerSettings { listen_address: self.listen, data_directory, limits };
        Ok(server::run_server(settings, create_app_factory())?)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected HOST, HOST:PORT or PORT, as in 0.0.0.0:2323")]
struct ListenAddressError;

fn parse_listen_address(text: &str) -> Result<SocketAddr, ListenAddressError> {
    if let Ok(port) = text.trim_prefix(':').parse() {
        return Ok(SocketAddr::new(BindScope::default().to_socket_address().ip(), port));
    }
    if let Ok(ip) = text.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(SocketAddr::new(ip, DEFAULT_PORT));
    }
    // The resolver would parse a number that is too large for a port as an IPv4 address.
    if text.chars().all(|c| c.is_ascii_digit()) {
        return Err(ListenAddressError);
    }
    let resolved = text.to_socket_addrs().or_else(|_| (text, DEFAULT_PORT).to_socket_addrs());
    resolved.ok().and_then(Iterator::min).ok_or(ListenAddressError)
}
