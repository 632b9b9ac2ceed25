//! Matchmaking for `quick` requests.
//!
//! A player is seated with a waiting player who has the same criteria. If only one of them sends `ready`, that player
//! becomes overdue after a timeout and is paired with a ready player from another room.

use super::Lobby;
use super::context::RequestResult;
use super::identity::{ConnectionId, Identity};
use super::room::Room;
use super::saved::RoomInfo;
use super::table::{IndexKey, MatchCriteria};
use crate::game::Side;

impl Lobby {
    pub(super) fn enter_quick_match(
        &mut self,
        connection: ConnectionId,
        identity: &Identity,
        criteria: MatchCriteria,
    ) -> RequestResult {
        // Prefer a room whose player is already ready.
        let free_seat = [IndexKey::Ready(criteria), IndexKey::FreeSeat(criteria)]
            .iter()
            .flat_map(|key| self.rooms.find_rooms(key))
            .filter(|room| room.find_side(connection).is_none())
            .find_map(|room| Some((room.id, room.info.find_free_seat()?)));
        match free_seat {
            Some((id, side)) => self.take_seat(connection, identity, id, side),
            None => self.create_room(connection, identity, RoomInfo::new(criteria.0, criteria.1, None)),
        }
    }

    /// Starts a game for each overdue player with `criteria` for whom a ready opponent exists.
    ///
    /// The opponent swaps seats with the overdue player's current partner, so every player remains in a room.
    pub(super) fn pair_overdue_players(&mut self, criteria: MatchCriteria) {
        loop {
            let Some(target) = self.rooms.find_rooms(&IndexKey::Overdue(criteria)).next() else { return };
            let source = self.rooms.find_rooms(&IndexKey::Ready(criteria)).find(|room| room.id != target.id);
            let Some(source) = source else { return };
            let Some(overdue_side) = target.find_ready_side() else { return };
            let Some(source_side) = source.find_ready_side() else { return };
            let copy_seat = |room: &Room, side: Side| (room.info.seat(side).cloned(), room.occupants[side.index()]);
            let displaced = copy_seat(target, !overdue_side);
            let opponent = copy_seat(source, source_side);
            let target_id = target.id;
            self.update_room(source.id, |room, context| {
                room.replace_seat(source_side, displaced);
                room.broadcast_state(context);
            });
            self.update_room(target_id, |room, context| {
                room.replace_seat(!overdue_side, opponent);
                room.start_game(context);
            });
        }
    }
}

impl Room {
    pub fn match_criteria(&self) -> MatchCriteria {
        (self.info.game, self.info.clock)
    }

    pub fn find_ready_side(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self.occupants[side.index()].is_ready())
    }
}
