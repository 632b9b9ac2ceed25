//! Building room events and sending them to a room's connections.

use super::clock::to_milliseconds;
use super::context::RoomContext;
use super::identity::ConnectionId;
use super::room::{Occupant, Room};
use super::saved::RoomInfo;
use crate::game::{Game, Side};
use crate::net::protocol::{Event, GameResult, Player, Presence, RoomState, RoomSummary};

impl Room {
    pub fn broadcast_event(&self, event: Event, context: &mut RoomContext) {
        context.send_event(self.iter_connections(), event);
    }

    /// Sends a `players` event to every connection other than `excluded`.
    pub fn broadcast_players(&self, excluded: Option<ConnectionId>, context: &mut RoomContext) {
        let event = Event::Players {
            players: self.describe_players(context),
            spectators: self.spectators.connections.len(),
            clocks: self.compute_clocks(context.now),
        };
        context.send_event(self.iter_connections().filter(|&connection| Some(connection) != excluded), event);
    }

    /// Broadcasts a spectator count change. Changes above the rate limit are coalesced into one deferred event.
    pub fn broadcast_spectators(&mut self, excluded: Option<ConnectionId>, context: &mut RoomContext) {
        let spectators = &mut self.spectators;
        let rate = context.limits.spectator_update_rate;
        if spectators.update_bucket.try_acquire(context.now, rate) {
            spectators.update_deadline = None;
            self.broadcast_players(excluded, context);
        } else {
            spectators.update_deadline = Some(context.now + spectators.update_bucket.compute_delay(context.now, rate));
        }
    }

    /// Sends a full snapshot to every connection.
    pub fn broadcast_state(&self, context: &mut RoomContext) {
        for connection in Side::BOTH.into_iter().filter_map(|side| self.get_connection(side)) {
            self.send_state(connection, context);
        }
        if !self.spectators.connections.is_empty() {
            context.send_event(self.spectators.connections.iter().copied(), self.build_state_event(None, context));
        }
    }

    pub fn send_state(&self, connection: ConnectionId, context: &mut RoomContext) {
        context.send_event([connection], self.build_state_event(self.find_side(connection), context));
    }

    pub fn to_summary(&self, own_side: Option<Side>) -> RoomSummary {
        let names = Side::BOTH.map(|side| self.info.seat(side).map(|seat| seat.name.clone()));
        let RoomInfo { game, clock, .. } = self.info;
        RoomSummary { room: self.id, game, clock, phase: self.phase(), names, plies: self.ply_count(), you: own_side }
    }

    pub fn build_state_event(&self, own_side: Option<Side>, context: &RoomContext) -> Event {
        Event::Room(Box::new(RoomState {
            room: self.id,
            game: self.info.game,
            clock: self.info.clock,
            invitation: self.info.invitation.clone(),
            phase: self.phase(),
            round: self.info.round,
            date: self.info.date.clone(),
            you: own_side,
            players: self.describe_players(context),
            spectators: self.spectators.connections.len(),
            moves: self.session.game().iter_moves().map(|mv| mv.to_string().into()).collect(),
            clocks: self.compute_clocks(context.now),
            draw_offer: self.session.draw_offer(),
            ending: GameResult::from_session(&self.session),
            chat: self.chat.iter().cloned().collect(),
        }))
    }

    fn describe_players(&self, context: &RoomContext) -> [Option<Player>; 2] {
        Side::BOTH.map(|side| {
            let seat = self.info.seat(side)?;
            let occupant = self.occupants[side.index()];
            let (presence, ready) = match occupant {
                Occupant::Connected { .. } => (Presence::Here, occupant.is_ready()),
                // The computer is always ready, but reporting that after a game would display as a rematch offer.
                Occupant::Computer => (Presence::Here, self.info.round == 0),
                Occupant::Disconnected { .. } => (Presence::Away, false),
                Occupant::Vacant => (Presence::Gone, false),
            };
            let claim_in_ms = self.compute_claim_delay(side, context).map(to_milliseconds);
            Some(Player { name: seat.name.clone(), presence, ready, claim_in_ms, computer: seat.computer })
        })
    }
}
