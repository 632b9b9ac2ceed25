//! Server discovery on the local network, using multicast DNS.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use mdns_sd::{IfKind, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};
use tracing::{info, warn};

use super::address::Address;
use super::protocol::SanitizedString;

/// DNS-SD limits a service name to 15 characters.
const SERVICE_TYPE: &str = "_superconnect4._tcp.local.";

/// Maximum number of servers that [`discover_servers`] returns.
const MAX_SERVER_COUNT: usize = 100;

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// A server resolved through mDNS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiscoveredServer {
    /// The server's host name.
    pub name: SanitizedString,
    pub address: Address,
}

/// The mDNS daemon failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot search the local network: {0}")]
pub struct MdnsError(#[from] mdns_sd::Error);

/// Browses the local network, and returns the servers that are resolved within `timeout`, sorted by name.
///
/// # Errors
/// Returns an error if the mDNS daemon cannot start or browse.
pub fn discover_servers(timeout: Duration) -> Result<Vec<DiscoveredServer>, MdnsError> {
    let deadline = Instant::now() + timeout;
    let daemon = MdnsDaemon(ServiceDaemon::new()?);
    let events = daemon.0.browse(SERVICE_TYPE)?;
    let mut servers = BTreeMap::new();
    while servers.len() < MAX_SERVER_COUNT
        && Instant::now() < deadline
        && let Ok(event) = events.recv_deadline(deadline)
    {
        match event {
            ServiceEvent::ServiceResolved(service) => {
                servers.extend(parse_service(&service).map(|server| (service.fullname, server)));
            }
            ServiceEvent::ServiceRemoved(_, name) => _ = servers.remove(&name),
            _ => {}
        }
    }
    Ok(servers.into_values().collect())
}

fn parse_service(service: &ResolvedService) -> Option<DiscoveredServer> {
    // A link-local IPv6 address is unusable without its scope ID.
    let is_usable = |ip: &IpAddr| !matches!(ip, IpAddr::V6(ip) if ip.is_unicast_link_local());
    let ip = service.addresses.iter().map(|ip| ip.to_ip_addr()).filter(is_usable).min()?;
    let name = mdns_sd::instance_name_unescaped(&service.fullname).into();
    Some(DiscoveredServer { name, address: SocketAddr::new(ip, service.port).into() })
}

/// Shuts down the mDNS thread on drop. `ServiceDaemon` alone leaves it running.
pub(super) struct MdnsDaemon(ServiceDaemon);

impl Drop for MdnsDaemon {
    fn drop(&mut self) {
        // Shutdown unregisters the announced service.
        if let Ok(stopped) = self.0.shutdown() {
            _ = stopped.recv_timeout(SHUTDOWN_TIMEOUT);
        }
    }
}

/// Announces the server until the result is dropped, unless `address` is loopback. Errors are only logged.
pub(super) fn announce_server(address: SocketAddr) -> Option<MdnsDaemon> {
    if address.ip().to_canonical().is_loopback() {
        return None;
    }
    let daemon = register_service(address).inspect_err(|error| warn!(%error, "cannot announce the server")).ok()?;
    info!("announced on the local network");
    Some(daemon)
}

fn register_service(address: SocketAddr) -> mdns_sd::Result<MdnsDaemon> {
    let daemon = MdnsDaemon(ServiceDaemon::new()?);
    daemon.0.disable_interface(IfKind::All)?;
    daemon.0.enable_interface(match address.ip() {
        ip if !ip.is_unspecified() => IfKind::Addr(ip),
        IpAddr::V4(_) => IfKind::IPv4,
        IpAddr::V6(_) => IfKind::IPv6,
    })?;
    daemon.0.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
    let host_name = gethostname::gethostname();
    let name = SanitizedString::from_player_name(host_name.to_string_lossy().split('.').next().unwrap_or_default());
    // Use a random host name, since the system's mDNS responder owns the real one.
    let host = format!("superconnect4-{:08x}.local.", rand::random::<u32>());
    daemon.0.register(ServiceInfo::new(SERVICE_TYPE, &name, &host, (), address.port(), None)?.enable_addr_auto())?;
    Ok(daemon)
}
