//! Server settings, and the addresses at which clients connect.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use crate::net::address::Address;
use crate::net::limits::ServerLimits;
use crate::net::protocol::DEFAULT_PORT;

#[derive(Clone, Debug)]
pub struct ServerSettings {
    /// A server on a non-loopback address also announces itself through mDNS.
    pub listen_address: SocketAddr,
    /// Contains the host key and the store. It is created if it does not exist.
    pub data_directory: PathBuf,
    pub limits: ServerLimits,
}

/// The network interfaces on which a server listens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BindScope {
    #[default]
    Loopback,
    AllInterfaces,
}

impl BindScope {
    /// Returns the IPv4 listen address for this scope, with [`DEFAULT_PORT`].
    pub fn to_socket_address(self) -> SocketAddr {
        match self {
            BindScope::Loopback => (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            BindScope::AllInterfaces => (Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into(),
        }
    }
}

pub(super) fn to_local_address(listen_address: SocketAddr) -> Address {
    let ip = match listen_address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    SocketAddr::new(ip, listen_address.port()).into()
}

pub(super) fn format_connect_commands(listen_address: SocketAddr) -> Vec<String> {
    let ip = if listen_address.ip().is_unspecified() { find_interface_ip(listen_address) } else { None };
    let address = ip.map_or(to_local_address(listen_address), |ip| SocketAddr::new(ip, listen_address.port()).into());
    vec![format!("ssh -p {} NAME@{}", address.port, address.host), format!("{} join {address}", env!("CARGO_PKG_NAME"))]
}

/// Returns a non-loopback, non-link-local IP in the family of `listen_address`, preferring an interface that is up.
fn find_interface_ip(listen_address: SocketAddr) -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    let usable = interfaces.filter(|interface| !interface.is_loopback() && !interface.is_link_local());
    let same_family = usable.filter(|interface| interface.ip().is_ipv4() == listen_address.is_ipv4());
    same_family.min_by_key(|interface| !interface.is_oper_up()).map(|interface| interface.ip())
}
