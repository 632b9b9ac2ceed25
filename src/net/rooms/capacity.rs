//! Room limits and the eviction policy.
//!
//! A room is never evicted if it has a connected player, or an active game with at least one move.

use super::Lobby;
use super::context::{RequestResult, reject_request};
use super::identity::{ConnectionId, Identity};
use super::room::Room;
use super::table::IndexKey;
use crate::net::protocol::{ErrorCode, RoomId, RoomPhase};

/// An address with fewer rooms than this may use the reserve. One with more unplayed rooms is evicted from first.
const LIGHT_USAGE_ROOM_COUNT: usize = 8;

impl Lobby {
    /// Ensures that `identity` can take another seat, evicting its oldest idle room if it is at the limit.
    pub(super) fn ensure_seat_capacity(&mut self, connection: ConnectionId, identity: &Identity) -> RequestResult {
        let limit = self.context.limits.max_rooms_per_player;
        let is_being_vacated = |room: &Room| {
            room.find_side(connection).is_some()
                && room.phase() != RoomPhase::Playing
                && room.iter_player_seats(&identity.player).count() == 1
        };
        let mut player_rooms = self.find_player_rooms(identity);
        player_rooms.retain(|room| !is_being_vacated(room));
        if player_rooms.len() < limit {
            return Ok(());
        }
        let is_evictable =
            |room: &&Room| (room.phase() == RoomPhase::Over || room.is_quick_match()) && !room.has_connected_player();
        let oldest = player_rooms.into_iter().filter(is_evictable).map(|room| room.id).min();
        self.evict_room_or_reject(oldest, format!("one player may sit in at most {limit} rooms: finish or leave one"))
    }

    /// Ensures that the address of `identity` and the server have capacity for another room, evicting one if needed.
    pub(super) fn ensure_room_capacity(&mut self, identity: &Identity) -> RequestResult {
        let limits = self.context.limits;
        let address = identity.address;
        let address_room_count = self.rooms.count_rooms(&IndexKey::Address(address));
        let address_limit = limits.compute_max_rooms_per_address();
        if address_room_count >= address_limit {
            let unplayed_room = self.find_oldest_room(&IndexKey::Unplayed(address));
            let victim = unplayed_room.or_else(|| self.find_oldest_room(&IndexKey::Finished(address)));
            return self.evict_room_or_reject(victim, format!("one address may open at most {address_limit} rooms"));
        }
        if self.rooms.len() < limits.max_rooms {
            return Ok(());
        }
        let unplayed_key = self.rooms.find_largest_group(|key| matches!(key, IndexKey::Unplayed(_)));
        let victim_key = unplayed_key
            .filter(|key| self.rooms.count_rooms(key) > LIGHT_USAGE_ROOM_COUNT)
            .or_else(|| self.rooms.find_largest_group(|key| matches!(key, IndexKey::Finished(_))));
        let mut victim = victim_key.and_then(|key| self.find_oldest_room(key));
        if victim.is_none() && address_room_count < LIGHT_USAGE_ROOM_COUNT {
            // The reserve prevents unfinished games of other addresses from locking out an address with few rooms.
            if self.rooms.len() < limits.max_rooms.saturating_mul(2) {
                return Ok(());
            }
            victim = unplayed_key.and_then(|key| self.find_oldest_room(key));
        }
        let message = format!("the server holds at most {} rooms: try again later", limits.max_rooms);
        self.evict_room_or_reject(victim, message)
    }

    fn find_oldest_room(&self, key: &IndexKey) -> Option<RoomId> {
        self.rooms.find_rooms(key).next().map(|room| room.id)
    }

    fn evict_room_or_reject(&mut self, victim: Option<RoomId>, message: String) -> RequestResult {
        let Some(id) = victim else { return reject_request(ErrorCode::Full, message) };
        self.close_room(id);
        Ok(())
    }
}
