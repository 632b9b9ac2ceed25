//! Request dispatch, and the requests that create or enter a room.

use std::cmp::Reverse;

use super::Lobby;
use super::context::{RequestResult, RoomContext, reject_request};
use super::identity::{ConnectionId, Identity, generate_invitation_code, normalize_code};
use super::room::Room;
use super::saved::{RoomInfo, Seat};
use super::table::IndexKey;
use crate::game::Side;
use crate::net::protocol::{ErrorCode, Event, LeaveReason, Request, RoomId, RoomListing, RoomPhase, TimeControl};

/// Maximum length of each public room list in a [`RoomListing`].
const MAX_LISTED_ROOMS: usize = 50;

impl Lobby {
    pub(super) fn handle_request(
        &mut self,
        connection: ConnectionId,
        identity: &Identity,
        request: &Request,
    ) -> RequestResult {
        match *request {
            Request::List => {
                self.context.send_event([connection], Event::Lobby(self.build_listing(identity)));
                Ok(())
            }
            Request::Quick { game, clock } => self.enter_quick_match(connection, identity, (game, clock)),
            Request::Create { computer: Some(_), .. } if self.context.limits.engine_budget.is_none() => {
                reject_request(ErrorCode::NotAllowed, "the computer does not play on this server")
            }
            Request::Create { game, clock, computer } => {
                let mut info = RoomInfo::new(game, clock, Some(generate_invitation_code(&mut self.context.rng)));
                info.seats[Side::Second.index()] = computer.map(Seat::for_computer);
                self.create_room(connection, identity, info)
            }
            Request::Join { ref code } => self.join_room(connection, identity, code),
            Request::Watch { room } => self.watch_room(connection, room),
            Request::Resume { room, side } => self.resume_seat(connection, identity, room, side),
            Request::Rejoin { ref code } => self.rejoin_as_guest(connection, identity, code),
            Request::Ready => {
                self.run_player_action(connection, Room::set_ready)?;
                if let Some(room) = self.find_current_room(connection).and_then(|id| self.rooms.get(id)) {
                    self.pair_overdue_players(room.match_criteria());
                }
                Ok(())
            }
            Request::Move { ply, ref text } => {
                self.run_player_action(connection, |room, side, context| room.play_move(side, ply, text, context))
            }
            Request::Chat { ref text } => self.update_current_room(connection, |room, context| {
                room.post_chat(connection, &identity.name, text, context)
            }),
            Request::Resign => self.run_player_action(connection, Room::resign_game),
            Request::Draw => self.run_player_action(connection, Room::request_draw),
            Request::Decline => self.run_player_action(connection, Room::decline_draw),
            Request::Claim => self.run_player_action(connection, Room::claim_win),
            Request::Record => self.update_current_room(connection, |room, context| {
                context.send_event([connection], Event::Record { text: room.format_record() });
                Ok(())
            }),
            Request::LastGame { room } => self.send_last_game(connection, identity, room),
            Request::Leave => self.update_current_room(connection, |room, context| {
                room.handle_leave(connection, context);
                context.send_event([connection], Event::Left { reason: LeaveReason::Requested });
                Ok(())
            }),
        }
    }

    /// Runs `action` on the current room of `connection`, and rejects the request if there is none.
    fn update_current_room(
        &mut self,
        connection: ConnectionId,
        action: impl FnOnce(&mut Room, &mut RoomContext) -> RequestResult,
    ) -> RequestResult {
        let result = self.find_current_room(connection).and_then(|id| self.update_room(id, action));
        result.unwrap_or_else(|| reject_request(ErrorCode::NotAllowed, "you are not in a room"))
    }

    /// Runs `action` for the side that `connection` occupies, and rejects the request of a spectator.
    fn run_player_action(
        &mut self,
        connection: ConnectionId,
        action: impl FnOnce(&mut Room, Side, &mut RoomContext) -> RequestResult,
    ) -> RequestResult {
        self.update_current_room(connection, |room, context| match room.find_side(connection) {
            Some(side) => action(room, side, context),
            None => reject_request(ErrorCode::NotAllowed, "you are only watching"),
        })
    }

    /// Removes `connection` from any other room, then runs `on_enter` on room `id`.
    fn enter_room(&mut self, connection: ConnectionId, id: RoomId, on_enter: impl FnOnce(&mut Room, &mut RoomContext)) {
        if let Some(previous) = self.find_current_room(connection).filter(|&previous| previous != id) {
            self.update_room(previous, |room, context| room.handle_leave(connection, context));
        }
        self.update_room(id, on_enter);
    }

    fn build_listing(&self, identity: &Identity) -> RoomListing {
        let seats = self.find_player_rooms(identity).into_iter();
        let summarize = |room: &Room| room.to_summary(None);
        RoomListing {
            seats: seats.map(|room| room.to_summary(room.find_own_side(identity, None))).collect(),
            waiting: self.rooms.find_rooms(&IndexKey::Waiting).take(MAX_LISTED_ROOMS).map(summarize).collect(),
            playing: self.rooms.find_rooms(&IndexKey::Playing).rev().take(MAX_LISTED_ROOMS).map(summarize).collect(),
        }
    }

    /// Returns the rooms in which `identity` holds a seat: active games first, then newest first.
    pub(super) fn find_player_rooms(&self, identity: &Identity) -> Vec<&Room> {
        let mut rooms: Vec<_> = self.rooms.find_rooms(&IndexKey::Player(identity.player.clone())).collect();
        rooms.sort_by_key(|room| (room.phase() != RoomPhase::Playing, Reverse(room.id)));
        rooms
    }

    pub(super) fn create_room(
        &mut self,
        connection: ConnectionId,
        identity: &Identity,
        info: RoomInfo,
    ) -> RequestResult {
        let max_seconds = TimeControl::MAX_SECONDS;
        if info.clock.is_some_and(|clock| !(1..=max_seconds).contains(&clock.seconds) || clock.increment > max_seconds)
        {
            let message = format!("a clock has 1 to {max_seconds} seconds, and adds at most {max_seconds}");
            return reject_request(ErrorCode::Malformed, message);
        }
        self.ensure_seat_capacity(connection, identity)?;
        self.ensure_room_capacity(identity)?;
        self.last_room_id.0 += 1;
        let id = self.last_room_id;
        self.rooms.set_room(id, Some(Room::new(id, info)));
        self.enter_room(connection, id, |room, context| room.assign_seat(Side::First, connection, identity, context));
        Ok(())
    }

    pub(super) fn take_seat(
        &mut self,
        connection: ConnectionId,
        identity: &Identity,
        id: RoomId,
        side: Side,
    ) -> RequestResult {
        if self.rooms.get(id).is_some_and(|room| room.find_own_side(identity, None).is_none()) {
            self.ensure_seat_capacity(connection, identity)?;
        }
        self.enter_room(connection, id, |room, context| room.assign_seat(side, connection, identity, context));
        Ok(())
    }

    fn join_room(&mut self, connection: ConnectionId, identity: &Identity, code: &str) -> RequestResult {
        let Some(room) = self.rooms.find_rooms(&IndexKey::Invitation(normalize_code(code))).next() else {
            return reject_request(ErrorCode::BadCode, "no room has that invitation code");
        };
        // The same key takes the second seat if it uses a different name or its first seat is occupied.
        let is_returning = room.iter_player_seats(&identity.player).any(|(side, seat)| {
            seat.name == identity.name && room.get_connection(side).is_none_or(|existing| existing == connection)
        });
        let id = room.id;
        let current_side = room.find_side(connection);
        match room.info.find_free_seat() {
            Some(side) if !is_returning && current_side.is_none() => self.take_seat(connection, identity, id, side),
            _ if room.find_own_side(identity, None).is_some() => {
                self.resume_seat(connection, identity, Some(id), current_side)
            }
            _ => reject_request(ErrorCode::Full, "both seats in that room are taken"),
        }
    }

    fn watch_room(&mut self, connection: ConnectionId, id: RoomId) -> RequestResult {
        let Some(room) = self.rooms.get(id).filter(|room| room.is_public()) else {
            return reject_request(ErrorCode::NotFound, format!("there is no public room {id}"));
        };
        let limit = self.context.limits.max_spectators;
        if room.spectators.connections.len() >= limit && self.find_current_room(connection) != Some(id) {
            return reject_request(ErrorCode::Full, format!("a room holds at most {limit} spectators"));
        }
        self.enter_room(connection, id, |room, context| room.add_spectator(connection, context));
        Ok(())
    }

    fn resume_seat(
        &mut self,
        connection: ConnectionId,
        identity: &Identity,
        id: Option<RoomId>,
        side: Option<Side>,
    ) -> RequestResult {
        let room = self.find_player_rooms(identity).into_iter().find(|room| id.is_none_or(|id| id == room.id));
        let seat =
            room.and_then(|room| Some((room.id, room.find_own_side(identity, side.or(room.find_side(connection)))?)));
        let Some((id, side)) = seat else {
            return reject_request(ErrorCode::NotFound, "you have no such game to resume");
        };
        self.enter_room(connection, id, |room, context| room.occupy_seat(side, connection, context));
        Ok(())
    }

    fn rejoin_as_guest(&mut self, connection: ConnectionId, identity: &Identity, code: &str) -> RequestResult {
        if self.find_current_room(connection).is_some() {
            return reject_request(ErrorCode::NotAllowed, "leave this room first");
        }
        let guest = Identity::with_code(normalize_code(code), identity.name.clone(), identity.address);
        if self.find_player_rooms(&guest).is_empty() {
            return reject_request(ErrorCode::BadCode, "no seat has that rejoin code");
        }
        self.register_connection(connection, guest.clone());
        self.resume_seat(connection, &guest, None, None)
    }
}
