//! The hub's wrapper around the store, which enforces the archive quota and logs commit failures.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use tracing::{error, info, warn};

use crate::net::leaky_bucket::LeakyBucket;
use crate::net::limits::ServerLimits;
use crate::net::protocol::RoomId;
use crate::net::rooms::{FinishedGame, SavedRoom, ServerTime, StoreWrite};
use crate::net::store::{Store, StoreError};

/// Time in which an address's quota fully refills.
const QUOTA_PERIOD: Duration = Duration::from_hours(24);

/// Size of an archived game excluding its moves: the rest of its row, page overhead and its log line.
const GAME_OVERHEAD_BYTES: usize = 1000;

/// Interval at which discarded games are logged and fully refilled quotas are removed.
const REPORT_INTERVAL: Duration = Duration::from_mins(10);

pub(super) struct QuotaStore {
    store: Store,
    is_failing: bool,
    bytes_per_day: f64,
    quotas: HashMap<IpAddr, LeakyBucket>,
    /// Number of games discarded for exceeding a quota since the last report.
    discarded_game_count: u64,
    next_report_time: ServerTime,
}

impl QuotaStore {
    pub fn new(store: Store, limits: &ServerLimits) -> QuotaStore {
        let bytes_per_day = f64::from(limits.daily_archive_bytes.max(1)) * f64::from(limits.compute_address_scale());
        QuotaStore {
            store,
            is_failing: false,
            bytes_per_day,
            quotas: HashMap::new(),
            discarded_game_count: 0,
            next_report_time: ServerTime::ZERO,
        }
    }

    /// Commits `writes` atomically, omitting the archiving of games that exceed their quota.
    ///
    /// Such a game remains in its room. Rejecting it would block every player at that address.
    pub fn commit(&mut self, now: ServerTime, writes: &[StoreWrite]) -> Result<(), StoreError> {
        let mut accepted_writes = Vec::new();
        let mut charges = Vec::new();
        let mut discarded_count = 0;
        for write in writes {
            if let StoreWrite::ArchiveGame(game) = write {
                let Some(address) = self.find_address_with_quota(now, game) else {
                    discarded_count += 1;
                    continue;
                };
                charges.push((address, game));
            }
            accepted_writes.push(write);
        }
        let result = self.store.commit(accepted_writes.into_iter());
        match &result {
            Err(error) if !self.is_failing => error!(%error, "cannot write to the store, so moves are rejected"),
            Ok(()) if self.is_failing => info!("the store is writable again"),
            _ => {}
        }
        self.is_failing = result.is_err();
        result?;
        for (address, game) in charges {
            let quota_fraction = (GAME_OVERHEAD_BYTES + game.moves_byte_count()) as f64 / self.bytes_per_day;
            self.quotas.entry(address).or_default().add_charge(now, QUOTA_PERIOD.mul_f64(quota_fraction));
            info!(room = %game.room, "a game ended");
        }
        self.discarded_game_count += discarded_count;
        self.report_discarded_games(now);
        Ok(())
    }

    /// Returns the last archived game of `room`. Errors are not logged, since any client could trigger them repeatedly.
    pub fn load_last_game(&self, room: RoomId) -> Option<SavedRoom> {
        self.store.load_last_game(room).ok()?
    }

    /// Returns the first of the addresses of `game` that has remaining quota.
    fn find_address_with_quota(&self, now: ServerTime, game: &FinishedGame) -> Option<IpAddr> {
        // Games without moves may use only half of the quota, which reserves the rest for played games.
        let max_level = if game.moves_byte_count() == 0 { QUOTA_PERIOD / 2 } else { QUOTA_PERIOD };
        let has_quota =
            |address: &IpAddr| self.quotas.get(address).is_none_or(|bucket| bucket.compute_level(now) < max_level);
        game.addresses.iter().copied().find(has_quota)
    }

    fn report_discarded_games(&mut self, now: ServerTime) {
        if now < self.next_report_time {
            return;
        }
        if self.discarded_game_count > 0 {
            warn!(
                games = std::mem::take(&mut self.discarded_game_count),
                "discarded finished games that exceeded their address's quota"
            );
        }
        self.quotas.retain(|_, bucket| !bucket.compute_level(now).is_zero());
        self.next_report_time = now + REPORT_INTERVAL;
    }
}
