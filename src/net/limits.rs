//! Resource limits per connection, per address and per server. `docs/hosting.md` documents them.

use std::num::NonZero;
use std::time::Duration;

use super::screen::WindowSize;

const DEFAULT_MAX_CONNECTIONS_PER_ADDRESS: usize = 64;
const ROOMS_PER_CONNECTION: usize = 16;

/// Allows `burst` operations at once, then one more per `period`.
#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    pub burst: u32,
    pub period: Duration,
}

/// CPU time limits, as fractions of one core. Transferred bytes are also charged as CPU time.
#[derive(Clone, Copy, Debug)]
pub struct CpuShares {
    pub per_connection: f64,
    /// Lower bound on a connection's equal part of an exceeded address or server share.
    pub min_per_connection: f64,
    /// Shared by all connections of one address. Its logins have a separate share of the same size.
    pub per_address: f64,
    /// Multiplied by the core count to give the share of the whole server.
    pub per_core: f64,
}

/// The engine's resource limits, shared by all clients.
#[derive(Clone, Copy, Debug)]
pub struct EngineBudget {
    /// CPU time, in percent of one core.
    pub cpu_percent: NonZero<u16>,
    pub memory_bytes: usize,
}

impl EngineBudget {
    /// Memory required by one engine thread.
    pub const MIN_MEMORY_BYTES: usize = 80 << 20;
}

impl Default for EngineBudget {
    fn default() -> EngineBudget {
        EngineBudget { cpu_percent: const { NonZero::new(50).unwrap() }, memory_bytes: 128 << 20 }
    }
}

/// The configurable limits of a server. The [protocol](super::protocol) defines the fixed ones.
#[derive(Clone, Copy, Debug)]
pub struct ServerLimits {
    pub max_connections: usize,
    /// Applies to one IPv4 address or one IPv6 /64 prefix. The other per-address limits scale with this value.
    pub max_connections_per_address: usize,
    /// An additional reserve of the same size is available to addresses with few rooms.
    pub max_rooms: usize,
    /// Maximum number of rooms in which one player holds a seat.
    pub max_rooms_per_player: usize,
    /// Maximum number of spectators per room.
    pub max_spectators: usize,
    /// Maximum length of a game. It also bounds the cost of one flip or rot.
    pub max_plies: usize,
    /// Requests per connection.
    pub request_rate: RateLimit,
    /// Chat lines per connection.
    pub chat_rate: RateLimit,
    /// Chat lines from all spectators of one room.
    pub spectator_chat_rate: RateLimit,
    /// Spectator count broadcasts per room.
    pub spectator_update_rate: RateLimit,
    /// Invalid invitation and rejoin codes per address.
    pub invalid_code_rate: RateLimit,
    /// A connection that exceeds its share is throttled, never rejected.
    pub cpu_shares: CpuShares,
    /// `None` disables the computer player.
    pub engine_budget: Option<EngineBudget>,
    /// Storage quota for finished games per address. It is both the burst size and the daily refill.
    pub daily_archive_bytes: u32,
    /// Maximum terminal size for server-side rendering.
    pub max_window_size: WindowSize,
    /// Maximum time from accepting a connection until its service request.
    pub login_timeout: Duration,
    /// Maximum time without input from an authenticated client. A keepalive is sent after each quarter of it.
    pub idle_timeout: Duration,
    /// Maximum time that a channel write may block before the client is disconnected.
    pub write_timeout: Duration,
    /// Time that a player may be absent from a game before the opponent can claim the win.
    pub absence_timeout: Duration,
    /// Replaces `absence_timeout` for a player who was disconnected by a server restart.
    pub restart_absence_timeout: Duration,
    /// Time that a seat is reserved for a player who disconnects after the game has ended.
    pub post_game_seat_timeout: Duration,
    /// Time that a seat is reserved for a player who disconnects from an invitation or an active game.
    pub seat_timeout: Duration,
}

impl ServerLimits {
    /// Returns the maximum number of rooms in which one address may hold a seat.
    pub fn compute_max_rooms_per_address(&self) -> usize {
        self.max_connections_per_address.saturating_mul(ROOMS_PER_CONNECTION)
    }

    /// Returns the multiplier of per-address limits, which exceeds 1 if the connection limit is raised (for a proxy).
    pub(super) fn compute_address_scale(&self) -> u32 {
        self.max_connections_per_address.div_ceil(DEFAULT_MAX_CONNECTIONS_PER_ADDRESS).clamp(1, 1 << 16) as u32
    }
}

impl Default for ServerLimits {
    fn default() -> ServerLimits {
        ServerLimits {
            max_connections: 12_000,
            max_connections_per_address: DEFAULT_MAX_CONNECTIONS_PER_ADDRESS,
            max_rooms: 20_000,
            max_rooms_per_player: 8,
            max_spectators: 200,
            max_plies: 1000,
            request_rate: RateLimit { burst: 200, period: Duration::from_millis(20) },
            chat_rate: RateLimit { burst: 8, period: Duration::from_secs(1) },
            spectator_chat_rate: RateLimit { burst: 20, period: Duration::from_millis(250) },
            spectator_update_rate: RateLimit { burst: 5, period: Duration::from_secs(1) },
            invalid_code_rate: RateLimit { burst: 10, period: Duration::from_mins(1) },
            cpu_shares: CpuShares { per_connection: 0.1, min_per_connection: 0.005, per_address: 0.25, per_core: 0.25 },
            engine_budget: Some(EngineBudget::default()),
            daily_archive_bytes: 8_000_000,
            max_window_size: WindowSize { columns: 500, rows: 200 },
            login_timeout: Duration::from_mins(2),
            idle_timeout: Duration::from_secs(40),
            write_timeout: Duration::from_secs(20),
            absence_timeout: Duration::from_mins(1),
            restart_absence_timeout: Duration::from_mins(10),
            post_game_seat_timeout: Duration::from_hours(1),
            seat_timeout: Duration::from_hours(7 * 24),
        }
    }
}
