//! Entering and leaving a room.

use std::sync::Arc;

use super::context::RoomContext;
use super::identity::{ConnectionId, Identity, PlayerId};
use super::room::{Occupant, Readiness, Room};
use super::saved::Seat;
use crate::game::Side;
use crate::net::protocol::{Event, LeaveReason, RoomPhase};

impl Room {
    /// Assigns the free seat at `side` to `identity`.
    pub fn assign_seat(
        &mut self,
        side: Side,
        connection: ConnectionId,
        identity: &Identity,
        context: &mut RoomContext,
    ) {
        self.info.seats[side.index()] = Some(Seat::from_identity(identity));
        self.occupy_seat(side, connection, context);
    }

    /// Replaces the holder of the seat at `side`. It is valid only before the first game.
    pub fn replace_seat(&mut self, side: Side, (seat, occupant): (Option<Seat>, Occupant)) {
        self.info.seats[side.index()] = seat;
        self.occupants[side.index()] = occupant;
        // Clear the chat, so that the new holder cannot read messages sent to the previous one.
        self.chat = Arc::default();
    }

    pub fn iter_player_seats(&self, player: &PlayerId) -> impl Iterator<Item = (Side, &Seat)> {
        self.info.iter_held_seats().filter(move |(_, seat)| seat.player == *player)
    }

    /// Returns the side that `identity` resumes. If its key holds both, ranks by `preferred`, name, then vacancy.
    pub fn find_own_side(&self, identity: &Identity, preferred: Option<Side>) -> Option<Side> {
        let rank_seat = |&(side, seat): &(Side, &Seat)| {
            (Some(side) == preferred, seat.name == identity.name, self.get_connection(side).is_none())
        };
        self.iter_player_seats(&identity.player).max_by_key(rank_seat).map(|(side, _)| side)
    }

    /// Attaches `connection` to the seat at `side`, replacing any previous connection.
    pub fn occupy_seat(&mut self, side: Side, connection: ConnectionId, context: &mut RoomContext) {
        self.spectators.connections.retain(|&spectator| spectator != connection);
        if self.find_side(connection) == Some(!side) {
            self.occupants[(!side).index()] = self.create_disconnected_occupant(context);
        }
        match (self.get_connection(side), &mut self.occupants[(!side).index()]) {
            (Some(previous), _) if previous == connection => return self.send_state(connection, context),
            (Some(previous), _) => context.send_event([previous], Event::Left { reason: LeaveReason::Replaced }),
            // The opponent's absence timeout counts only while this player is connected, so restart it.
            (None, Occupant::Disconnected { since, .. }) => *since = context.now,
            (None, _) => {}
        }
        self.occupants[side.index()] = Occupant::Connected { connection, readiness: Readiness::NotReady };
        self.start_clock(context.now);
        self.send_state(connection, context);
        self.broadcast_players(Some(connection), context);
    }

    pub fn add_spectator(&mut self, connection: ConnectionId, context: &mut RoomContext) {
        if !self.iter_connections().any(|existing| existing == connection) {
            self.spectators.connections.push(connection);
            self.broadcast_spectators(Some(connection), context);
        }
        self.send_state(connection, context);
    }

    /// Removes `connection` and reserves its seat. No persistent state changes, so this cannot fail to commit.
    pub fn remove_connection(&mut self, connection: ConnectionId, context: &mut RoomContext) {
        if let Some(side) = self.find_side(connection) {
            self.occupants[side.index()] = self.create_disconnected_occupant(context);
            self.broadcast_players(None, context);
        } else {
            self.spectators.connections.retain(|&spectator| spectator != connection);
            self.broadcast_spectators(None, context);
        }
    }

    /// Handles a `leave` request. The seat is reserved during an active game, and vacated otherwise.
    pub fn handle_leave(&mut self, connection: ConnectionId, context: &mut RoomContext) {
        match self.find_side(connection) {
            Some(side) if self.phase() != RoomPhase::Playing => self.vacate_seat(side, context),
            _ => self.remove_connection(connection, context),
        }
    }

    fn create_disconnected_occupant(&self, context: &RoomContext) -> Occupant {
        let seat_timeout = match self.phase() {
            _ if self.is_quick_match() => context.limits.absence_timeout,
            RoomPhase::Over => context.limits.post_game_seat_timeout,
            _ => context.limits.seat_timeout,
        };
        Occupant::Disconnected { since: context.now, seat_timeout, is_after_restart: false }
    }

    pub fn vacate_seat(&mut self, side: Side, context: &mut RoomContext) {
        if self.phase() == RoomPhase::Waiting {
            self.replace_seat(side, (None, Occupant::Vacant));
            self.broadcast_state(context);
        } else if let Some(seat) = &mut self.info.seats[side.index()] {
            seat.is_vacated = true;
            self.occupants[side.index()] = Occupant::Vacant;
            self.broadcast_players(None, context);
        }
    }
}
