//! Admission control and per-address resource accounting.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;
use tracing::warn;

use super::meter::UsageMeter;
use crate::net::leaky_bucket::LeakyBucket;
use crate::net::limits::{RateLimit, ServerLimits};
use crate::net::protocol::{ErrorCode, RequestError};
use crate::net::rooms::ConnectionId;
use crate::net::system::get_uptime;

/// Burst capacity of the CPU bucket of a connection, an address or the server, as a duration at its share.
const CPU_BURST: Duration = Duration::from_secs(1);

/// Burst capacity for an address's logins. It is larger because all clients reconnect at once after a restart.
const LOGIN_BURST: Duration = Duration::from_secs(20);

/// Rate limit on connection log lines per address, and on rejection log lines per server.
const LOG_RATE: RateLimit = RateLimit { burst: 200, period: Duration::from_secs(15) };

/// A connection that has not yet requested a service.
struct HalfOpenConnection {
    meter: Arc<UsageMeter>,
    eviction_sender: oneshot::Sender<()>,
}

/// Rate-limits one category of log line.
#[derive(Default)]
struct LogLimiter {
    bucket: LeakyBucket,
    suppressed_count: u64,
}

impl LogLimiter {
    /// Returns the number of lines suppressed since the last logged one, or `None` if this line must be suppressed.
    fn try_acquire(&mut self, rate: RateLimit) -> Option<u64> {
        if self.bucket.try_acquire(get_uptime(), rate) {
            return Some(std::mem::take(&mut self.suppressed_count));
        }
        self.suppressed_count += 1;
        None
    }
}

#[derive(Default)]
struct AddressUsage {
    logged_in_count: usize,
    half_open: BTreeMap<ConnectionId, HalfOpenConnection>,
    cpu_bucket: LeakyBucket,
    login_cpu_bucket: LeakyBucket,
    invalid_code_bucket: LeakyBucket,
    log_limiter: LogLimiter,
}

impl AddressUsage {
    fn count_connections(&self) -> usize {
        self.logged_in_count + self.half_open.len()
    }

    /// Returns whether the address has no connections and only empty buckets, so that removing it resets no limit.
    fn is_idle(&self, now: Duration) -> bool {
        let buckets = [self.cpu_bucket, self.login_cpu_bucket, self.invalid_code_bucket, self.log_limiter.bucket];
        self.count_connections() == 0 && buckets.iter().all(|bucket| bucket.compute_level(now).is_zero())
    }
}

#[derive(Default)]
struct ServerUsage {
    connection_count: usize,
    addresses: HashMap<IpAddr, AddressUsage>,
    cpu_bucket: LeakyBucket,
    rejection_log_limiter: LogLimiter,
}

impl ServerUsage {
    fn address_mut(&mut self, address: IpAddr) -> &mut AddressUsage {
        self.addresses.entry(address).or_default()
    }

    /// Evicts the oldest half-open connection of `address`, preferring one without input. Returns whether it had one.
    fn evict_half_open(&mut self, address: IpAddr) -> bool {
        let half_open = &mut self.address_mut(address).half_open;
        let victim = half_open.iter().min_by_key(|(_, connection)| connection.meter.last_read_time().is_some());
        let Some(evicted) = victim.map(|(&id, _)| id).and_then(|id| half_open.remove(&id)) else { return false };
        _ = evicted.eviction_sender.send(());
        self.connection_count -= 1;
        true
    }

    fn find_eviction_address(&self) -> Option<IpAddr> {
        let rank = |entry: &AddressUsage| (entry.half_open.len(), Reverse(entry.half_open.keys().next().copied()));
        self.addresses.iter().max_by_key(|(_, entry)| rank(entry)).map(|(&address, _)| address)
    }
}

pub(super) struct AdmissionControl {
    limits: ServerLimits,
    core_count: f64,
    usage: Mutex<ServerUsage>,
}

/// A connection's slot in the connection limits, released on drop.
pub(super) struct ConnectionPermit {
    admission: Arc<AdmissionControl>,
    pub id: ConnectionId,
    /// The peer's IPv4 address or IPv6 /64 prefix.
    pub address: IpAddr,
    pub meter: Arc<UsageMeter>,
    /// `None` until the login completes.
    cpu_bucket: Mutex<Option<LeakyBucket>>,
}

/// The connection limit that a new connection would exceed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum AdmissionError {
    #[error("too many connections from your address: the limit is {0}")]
    AddressLimit(usize),
    #[error("the server is full: it takes {0} connections")]
    ServerLimit(usize),
}

/// Resolves to `Ok` when the half-open connection is evicted.
pub(super) type EvictionReceiver = oneshot::Receiver<()>;

impl AdmissionControl {
    pub fn new(limits: ServerLimits) -> Arc<AdmissionControl> {
        let core_count = std::thread::available_parallelism().map_or(1, NonZero::get) as f64;
        Arc::new(AdmissionControl { limits, core_count, usage: Mutex::default() })
    }

    /// Admits connection `id` from `peer`, evicting a half-open connection if a limit is reached.
    ///
    /// # Errors
    /// Returns the limit that is reached, if no half-open connection can be evicted.
    pub fn admit_connection(
        self: &Arc<AdmissionControl>,
        id: ConnectionId,
        peer: IpAddr,
    ) -> Result<(ConnectionPermit, EvictionReceiver), AdmissionError> {
        let ServerLimits { max_connections, max_connections_per_address, .. } = self.limits;
        let address = to_network_address(peer);
        let mut usage = lock_mutex(&self.usage);
        let address_connection_count = usage.addresses.get(&address).map_or_default(AddressUsage::count_connections);
        if address_connection_count >= max_connections_per_address && !usage.evict_half_open(address) {
            return Err(AdmissionError::AddressLimit(max_connections_per_address));
        }
        if usage.connection_count >= max_connections
            && !usage.find_eviction_address().is_some_and(|victim| usage.evict_half_open(victim))
        {
            return Err(AdmissionError::ServerLimit(max_connections));
        }
        let meter = Arc::new(UsageMeter::default());
        let (eviction_sender, eviction) = oneshot::channel();
        let connection = HalfOpenConnection { meter: Arc::clone(&meter), eviction_sender };
        usage.address_mut(address).half_open.insert(id, connection);
        usage.connection_count += 1;
        let permit = ConnectionPermit { admission: Arc::clone(self), id, address, meter, cpu_bucket: Mutex::default() };
        Ok((permit, eviction))
    }

    /// Applies [`LogLimiter::try_acquire`] to the server's rejection log.
    pub fn try_log_rejection(&self) -> Option<u64> {
        lock_mutex(&self.usage).rejection_log_limiter.try_acquire(LOG_RATE)
    }

    pub fn remove_idle_addresses(&self) {
        let now = get_uptime();
        lock_mutex(&self.usage).addresses.retain(|_, address_usage| !address_usage.is_idle(now));
    }
}

impl ConnectionPermit {
    pub fn limits(&self) -> &ServerLimits {
        &self.admission.limits
    }

    /// Exempts the connection from eviction. Returns `false` if it has already been evicted.
    pub fn try_complete_login(&self) -> bool {
        let mut usage = lock_mutex(&self.admission.usage);
        let address_usage = usage.address_mut(self.address);
        if address_usage.half_open.remove(&self.id).is_none() {
            return false;
        }
        address_usage.logged_in_count += 1;
        *lock_mutex(&self.cpu_bucket) = Some(LeakyBucket::default());
        true
    }

    /// Charges `cpu_time`, and returns the delay before the connection may run again.
    ///
    /// After login, the delay depends only on the connection's bucket. An overloaded address or server reduces the
    /// connection's share to an equal part, so a heavy client does not delay a light one at the same address.
    pub fn charge_cpu_time(&self, cpu_time: Duration) -> Duration {
        let limits = &self.admission.limits;
        let now = get_uptime();
        let address_share = limits.cpu_shares.per_address * f64::from(limits.compute_address_scale());
        let mut usage = lock_mutex(&self.admission.usage);
        let mut bucket = lock_mutex(&self.cpu_bucket);
        let Some(bucket) = bucket.as_mut() else {
            let login_bucket = &mut usage.address_mut(self.address).login_cpu_bucket;
            login_bucket.add_charge(now, cpu_time.div_f64(address_share));
            return login_bucket.compute_level(now).saturating_sub(LOGIN_BURST);
        };
        let mut share = limits.cpu_shares.per_connection;
        let server_share = limits.cpu_shares.per_core * self.admission.core_count;
        if charge_shared_bucket(&mut usage.cpu_bucket, now, cpu_time.div_f64(server_share)) {
            share = share.min(server_share / usage.connection_count as f64);
        }
        let address_usage = usage.address_mut(self.address);
        if charge_shared_bucket(&mut address_usage.cpu_bucket, now, cpu_time.div_f64(address_share)) {
            share = share.min(address_share / address_usage.count_connections() as f64);
        }
        bucket.add_charge(now, cpu_time.div_f64(share.max(limits.cpu_shares.min_per_connection)));
        bucket.compute_level(now).saturating_sub(CPU_BURST)
    }

    /// Applies [`LogLimiter::try_acquire`] to the connection log of this permit's address.
    pub fn try_log_connection(&self) -> Option<u64> {
        let scale = self.admission.limits.compute_address_scale();
        let rate = RateLimit { burst: LOG_RATE.burst * scale, period: LOG_RATE.period / scale };
        lock_mutex(&self.admission.usage).address_mut(self.address).log_limiter.try_acquire(rate)
    }

    /// Fails while the address is over its invalid code rate, so that valid and invalid codes are indistinguishable.
    pub fn check_code_rate(&self) -> Result<(), RequestError> {
        let rate = self.admission.limits.invalid_code_rate;
        let bucket = lock_mutex(&self.admission.usage).address_mut(self.address).invalid_code_bucket;
        let delay = bucket.compute_delay(get_uptime(), rate);
        if delay.is_zero() {
            return Ok(());
        }
        let message = format!("too many wrong codes: try again in {} s", delay.as_secs_f64().ceil());
        Err(RequestError::new(ErrorCode::TooFast, message))
    }

    pub fn record_invalid_code(&self) {
        let period = self.admission.limits.invalid_code_rate.period;
        let now = get_uptime();
        lock_mutex(&self.admission.usage).address_mut(self.address).invalid_code_bucket.add_charge(now, period);
        if self.check_code_rate().is_err() {
            warn!(address = %self.address, "too many invalid codes");
        }
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        let mut usage = lock_mutex(&self.admission.usage);
        let address_usage = usage.address_mut(self.address);
        if lock_mutex(&self.cpu_bucket).is_some() {
            address_usage.logged_in_count -= 1;
        } else if address_usage.half_open.remove(&self.id).is_none() {
            // Eviction has already released this connection's slot.
            return;
        }
        usage.connection_count -= 1;
    }
}

/// Charges `amount` to a bucket shared by many connections, and returns whether it exceeds [`CPU_BURST`].
fn charge_shared_bucket(bucket: &mut LeakyBucket, now: Duration, amount: Duration) -> bool {
    bucket.add_charge(now, amount);
    // No connection is delayed until this bucket drains, so clamp it to end the overload soon after the load ends.
    bucket.clamp_level(now, 2 * CPU_BURST);
    bucket.compute_level(now) > CPU_BURST
}

fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps an IPv6 address to its /64 prefix, since one subscriber controls the whole prefix.
fn to_network_address(peer: IpAddr) -> IpAddr {
    match peer.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log_in(admission: &Arc<AdmissionControl>, peer: &str) -> Result<ConnectionPermit, AdmissionError> {
        let (permit, _) = admission.admit_connection(ConnectionId(0), peer.parse().unwrap())?;
        assert!(permit.try_complete_login());
        Ok(permit)
    }

    #[test]
    fn address_limit_groups_ipv6_prefixes_and_mapped_ipv4_addresses() {
        let admission =
            AdmissionControl::new(ServerLimits { max_connections_per_address: 1, ..ServerLimits::default() });
        let permits = ["2001:db8::1", "2001:db8:0:1::1", "192.0.2.1"].map(|peer| log_in(&admission, peer).unwrap());
        assert_eq!(log_in(&admission, "2001:db8::2").err(), Some(AdmissionError::AddressLimit(1)));
        assert_eq!(log_in(&admission, "::ffff:192.0.2.1").err(), Some(AdmissionError::AddressLimit(1)));
        drop(permits);
        assert!(log_in(&admission, "2001:db8::2").is_ok());
    }

    #[test]
    fn full_server_evicts_idle_connection_of_address_with_most_half_open() {
        let admission = AdmissionControl::new(ServerLimits { max_connections: 3, ..ServerLimits::default() });
        let peers = [(1, "192.0.2.1"), (2, "192.0.2.2"), (3, "192.0.2.2")];
        let mut permits =
            peers.map(|(id, peer)| admission.admit_connection(ConnectionId(id), peer.parse().unwrap()).unwrap());
        permits[1].0.meter.record_read(1);
        let _new_permit = log_in(&admission, "192.0.2.3").unwrap();
        assert_eq!(permits.each_mut().map(|(_, eviction)| eviction.try_recv().is_ok()), [false, false, true]);
        assert_eq!(permits.each_ref().map(|(permit, _)| permit.try_complete_login()), [true, true, false]);
        let [_first, _second, evicted] = permits;
        drop(evicted);
        assert_eq!(log_in(&admission, "192.0.2.4").err(), Some(AdmissionError::ServerLimit(3)));
    }

    #[test]
    fn charge_over_cpu_share_delays_only_the_charged_connection() {
        let admission = AdmissionControl::new(ServerLimits::default());
        let [heavy, light] = [(); 2].map(|()| log_in(&admission, "192.0.2.1").unwrap());
        assert!(heavy.charge_cpu_time(Duration::from_secs(10)) > Duration::from_secs(90));
        assert_eq!(light.charge_cpu_time(Duration::from_millis(50)), Duration::ZERO);
    }
}
