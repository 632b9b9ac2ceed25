//! The in-memory state of a room, and its conversion to and from the stored form.

use std::collections::VecDeque;
use std::fmt::Write as _;
use std::sync::Arc;
use std::time::Duration;

use super::context::ServerTime;
use super::identity::ConnectionId;
use super::saved::{CorruptRoomError, RoomInfo, SavedRoom, StoreWrite, StoredRoom};
use crate::game::{Game, Side};
use crate::net::leaky_bucket::LeakyBucket;
use crate::net::limits::ServerLimits;
use crate::net::protocol::{ChatLine, GameResult, MAX_CHAT_LINES, RoomId, RoomPhase};
use crate::net::replay::{replay_game, set_game_tags};
use crate::record;
use crate::session::Session;

/// The runtime state of a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occupant {
    Connected {
        connection: ConnectionId,
        readiness: Readiness,
    },
    Disconnected {
        since: ServerTime,
        seat_timeout: Duration,
        /// Whether a server restart caused the disconnection.
        is_after_restart: bool,
    },
    Computer,
    /// The seat is free or vacated.
    Vacant,
}

/// Whether a player is ready for the next game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Readiness {
    NotReady,
    ReadySince(ServerTime),
    /// Ready in a quick match for longer than the ready timeout, so eligible for an opponent from another room.
    Overdue,
}

impl Occupant {
    pub fn is_ready(self) -> bool {
        matches!(
            self,
            Occupant::Computer | Occupant::Connected { readiness: Readiness::ReadySince(_) | Readiness::Overdue, .. }
        )
    }
}

/// A room's spectators. They share rate limits, which bounds the events that a large audience can generate.
#[derive(Clone, Debug, Default)]
pub(super) struct Spectators {
    pub connections: Vec<ConnectionId>,
    pub chat_bucket: LeakyBucket,
    pub update_bucket: LeakyBucket,
    /// The time at which a rate-limited spectator count update is due.
    pub update_deadline: Option<ServerTime>,
}

/// A room. It is cloned before each update, so its large fields are copy-on-write.
#[derive(Clone, Debug)]
pub(super) struct Room {
    pub id: RoomId,
    pub info: RoomInfo,
    /// The current game, and the only record of its moves, draw offer and result.
    pub session: Arc<Session>,
    pub chat: Arc<VecDeque<ChatLine>>,
    /// The sequence number of the next chat line.
    pub chat_count: u64,
    pub occupants: [Occupant; 2],
    pub spectators: Spectators,
    /// The time at which the running clock was started, or `None` if both clocks are stopped.
    pub clock_started_at: Option<ServerTime>,
    /// Whether a store write failed, in which case the clock remains stopped until the next move.
    pub has_write_failed: bool,
    /// The ply of each side's most recent draw request.
    pub draw_request_plies: [Option<usize>; 2],
}

impl Room {
    pub fn new(id: RoomId, info: RoomInfo) -> Room {
        let mut occupants = [Occupant::Vacant; 2];
        if let Some((side, _)) = info.find_computer() {
            occupants[side.index()] = Occupant::Computer;
        }
        Room {
            id,
            session: Arc::new(Session::new(info.game.start())),
            info,
            chat: Arc::default(),
            chat_count: 0,
            occupants,
            spectators: Spectators::default(),
            clock_started_at: None,
            has_write_failed: false,
            draw_request_plies: [None; 2],
        }
    }

    /// Rebuilds a room from `stored`, with every player disconnected and the clock stopped.
    pub fn restore(stored: StoredRoom, limits: &ServerLimits) -> Result<Room, CorruptRoomError> {
        let StoredRoom { id, saved, chat } = stored;
        if !saved.is_consistent() {
            return Err(CorruptRoomError::InconsistentState);
        }
        let session = replay_game(saved.info.game, saved.moves.split_whitespace(), saved.draw_offer, saved.ending);
        let mut room = Room::new(id, saved.info);
        room.session = Arc::new(session.map_err(|_| CorruptRoomError::IllegalGame)?);
        room.chat_count = chat.last().map_or(0, |(number, _)| number + 1);
        room.chat = Arc::new(chat.into_iter().map(|(_, line)| line).collect());
        let seat_timeout = if room.is_quick_match() { limits.restart_absence_timeout } else { limits.seat_timeout };
        let disconnected = Occupant::Disconnected { since: ServerTime::ZERO, seat_timeout, is_after_restart: true };
        for (side, _) in room.info.iter_held_seats() {
            room.occupants[side.index()] = disconnected;
        }
        // A disabled computer counts as absent, so its opponent can wait or claim the win.
        if let Some((side, _)) = room.info.find_computer().filter(|_| limits.engine_budget.is_none()) {
            room.occupants[side.index()] = disconnected;
        }
        Ok(room)
    }

    /// Formats the current game in the saved game format, with player and date tags.
    pub fn format_record(&self) -> String {
        let mut session = Session::clone(&self.session);
        if self.info.round > 0 {
            let get_player = |side| self.info.seat(side).map(|seat| (&seat.name, seat.computer));
            set_game_tags(&mut session, get_player, self.info.date.as_ref());
        }
        record::write(&session)
    }

    pub fn session_mut(&mut self) -> &mut Session {
        Arc::make_mut(&mut self.session)
    }

    pub fn phase(&self) -> RoomPhase {
        match self.session.outcome() {
            _ if self.info.round == 0 => RoomPhase::Waiting,
            None => RoomPhase::Playing,
            Some(_) => RoomPhase::Over,
        }
    }

    pub fn ply_count(&self) -> usize {
        self.session.game().ply_count()
    }

    pub fn is_public(&self) -> bool {
        self.info.invitation.is_none()
    }

    /// Returns whether this is a public room in which no game has started, so closing it loses no game data.
    pub fn is_quick_match(&self) -> bool {
        self.is_public() && self.phase() == RoomPhase::Waiting
    }

    pub fn has_connected_player(&self) -> bool {
        Side::BOTH.into_iter().any(|side| self.get_connection(side).is_some())
    }

    pub fn get_connection(&self, side: Side) -> Option<ConnectionId> {
        let Occupant::Connected { connection, .. } = self.occupants[side.index()] else { return None };
        Some(connection)
    }

    pub fn find_side(&self, connection: ConnectionId) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.get_connection(side) == Some(connection))
    }

    /// Iterates over the connected players, then the spectators.
    pub fn iter_connections(&self) -> impl Iterator<Item = ConnectionId> {
        let players = Side::BOTH.into_iter().filter_map(|side| self.get_connection(side));
        players.chain(self.spectators.connections.iter().copied())
    }

    pub fn append_chat_line(&mut self, line: ChatLine) {
        let chat = Arc::make_mut(&mut self.chat);
        chat.push_back(line);
        chat.drain(..chat.len().saturating_sub(MAX_CHAT_LINES));
        self.chat_count += 1;
    }

    pub fn to_saved(&self) -> SavedRoom {
        let mut moves = String::new();
        self.session.game().iter_moves().for_each(|mv| _ = write!(moves, "{mv} "));
        let ending = GameResult::from_session(&self.session);
        SavedRoom { info: self.info.clone(), moves, draw_offer: self.session.draw_offer(), ending }
    }

    /// Appends to `writes` the operations that update the stored room from `previous` to `self`.
    pub fn collect_writes(&self, previous: Option<&Room>, writes: &mut Vec<StoreWrite>) {
        // Moves are append-only within a round, so the ply count identifies the move list.
        let get_progress = |room: &Room| (room.ply_count(), room.session.draw_offer(), room.session.conclusion());
        if previous.is_none_or(|previous| previous.info != self.info || get_progress(previous) != get_progress(self)) {
            writes.push(StoreWrite::SaveRoom(self.id, self.to_saved()));
        }
        let get_first_line_number = |room: &Room| room.chat_count.saturating_sub(room.chat.len() as u64);
        let stored_start = previous.map_or_default(get_first_line_number);
        let stored_end = previous.map_or_default(|previous| previous.chat_count);
        if self.chat_count > stored_end {
            let new_lines =
                (get_first_line_number(self)..).zip(self.chat.iter()).filter(|&(number, _)| number >= stored_end);
            writes.extend(new_lines.map(|(number, line)| StoreWrite::SaveChatLine(self.id, number, line.clone())));
        }
        if get_first_line_number(self) > stored_start {
            writes.push(StoreWrite::DeleteChatBefore(self.id, get_first_line_number(self)));
        }
    }
}
