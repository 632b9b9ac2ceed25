//! Parsing and formatting of server addresses.

use std::fmt;
use std::net::{Ipv6Addr, SocketAddr};
use std::num::NonZero;
use std::str::FromStr;

use crate::net::protocol::DEFAULT_PORT;
use crate::text::is_terminal_control;

/// A server's host and port, with an optional player name.
///
/// ```
/// use super_connect_four::net::address::Address;
///
/// let address: Address = "ann@Games.example.org".parse().unwrap();
/// assert_eq!((address.name.as_deref(), &*address.host, address.port), (Some("ann"), "games.example.org", 2323));
/// assert_eq!("[::1]:22".parse::<Address>().unwrap().to_string(), "[::1]:22");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The player name. `None` selects the user's login name.
    pub name: Option<String>,
    /// A lowercase host name, or an IP address without brackets.
    pub host: String,
    pub port: u16,
}

/// The text does not match `[NAME@]HOST[:PORT]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected HOST, HOST:PORT or NAME@HOST:PORT, as in ann@192.168.1.20:2323")]
pub struct ParseAddressError;

impl Address {
    /// Formats the address as `HOST:PORT`, with an IPv6 host in brackets.
    pub fn format_host_port(&self) -> String {
        let Address { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl FromStr for Address {
    type Err = ParseAddressError;

    fn from_str(text: &str) -> Result<Address, ParseAddressError> {
        let text = text.trim();
        let text = text.strip_prefix("ssh://").map_or(text, |url| url.trim_end_matches('/'));
        let (name, server) = text.rsplit_once('@').unwrap_or(("", text));
        let (host, port) = match server.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
                (host, port.parse::<NonZero<u16>>().map_err(|_| ParseAddressError)?.get())
            }
            _ => (server, DEFAULT_PORT),
        };
        let is_host_name = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        let host = match host.strip_circumfix('[', ']').unwrap_or(host).parse() {
            Ok(ip) => Ipv6Addr::to_string(&ip),
            Err(_) if is_host_name => host.to_ascii_lowercase(),
            Err(_) => return Err(ParseAddressError),
        };
        if name.contains(is_terminal_control) {
            return Err(ParseAddressError);
        }
        Ok(Address { name: (!name.is_empty()).then(|| name.to_owned()), host, port })
    }
}

impl From<SocketAddr> for Address {
    fn from(socket: SocketAddr) -> Address {
        Address { name: None, host: socket.ip().to_string(), port: socket.port() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "{name}@"))?;
        f.write_str(&self.format_host_port())
    }
}
