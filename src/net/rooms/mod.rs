//! The lobby and its rooms: a pure state machine that maps inputs and the current time to store writes and events.
//!
//! An input's events are delivered only after its writes commit. If the commit fails, the input is rolled back and
//! rejected.

mod broadcast;
mod capacity;
mod clock;
mod computer;
mod context;
mod identity;
mod last_game;
mod matchmaking;
mod play;
mod requests;
mod room;
mod saved;
mod seating;
mod table;

use std::collections::HashMap;
use std::fmt::Display;

pub use computer::{ComputerDecision, ComputerQuery, ComputerTask, ComputerTurn};
pub use context::{Delivery, ServerTime};
use context::{RequestResult, RoomContext, reject_request};
pub use identity::{ConnectionId, Identity};
use rand::rngs::StdRng;
use room::Room;
pub use saved::{CorruptRoomError, FinishedGame, SavedRoom, StoreWrite, StoredRoom};
use table::{IndexKey, RoomTable};

use super::limits::ServerLimits;
use super::protocol::{self, ErrorCode, Event, LeaveReason, RequestEnvelope, RequestError, RoomId, SanitizedString};

/// An input to the lobby from a connection or the engine.
#[derive(Clone, Debug)]
pub enum LobbyInput {
    Connected(ConnectionId, Identity),
    Request(ConnectionId, RequestEnvelope),
    Disconnected(ConnectionId),
    /// The result of a [`ComputerQuery`].
    ComputerDecision(ComputerTurn, ComputerDecision),
}

/// The state of all rooms and connections.
#[derive(Debug)]
pub struct Lobby {
    rooms: RoomTable,
    identities: HashMap<ConnectionId, Identity>,
    last_room_id: RoomId,
    changed_computer_rooms: Vec<RoomId>,
    /// The last games of closed rooms, loaded for the current batch of inputs.
    last_games: HashMap<RoomId, SavedRoom>,
    context: RoomContext,
}

impl Lobby {
    /// Creates an empty lobby at time zero. New rooms receive IDs greater than `last_room_id`.
    pub fn new(last_room_id: RoomId, limits: ServerLimits, rng: StdRng) -> Lobby {
        let context =
            RoomContext { now: ServerTime::ZERO, date: None, limits, rng, writes: Vec::new(), deliveries: Vec::new() };
        Lobby {
            rooms: RoomTable::default(),
            identities: HashMap::new(),
            last_room_id,
            changed_computer_rooms: Vec::new(),
            last_games: HashMap::new(),
            context,
        }
    }

    /// Adds a room loaded from the store. It must be called before the first [`Lobby::process_inputs`].
    ///
    /// # Errors
    /// Returns an error if `stored` is inconsistent or contains an illegal game.
    pub fn restore_room(&mut self, stored: StoredRoom) -> Result<(), CorruptRoomError> {
        let room = Room::restore(stored, &self.context.limits)?;
        self.rooms.set_room(room.id, Some(room));
        self.rooms.commit();
        Ok(())
    }

    /// Sets the date that is recorded for games that start from now on.
    pub fn set_date(&mut self, date: SanitizedString) {
        self.context.date = Some(date);
    }

    /// Advances the time to `now`, processes `inputs` in order, and returns the events to deliver.
    ///
    /// `commit` must be atomic, and is called at most once unless it fails. `on_input_handled` is called after each
    /// input, so that the caller can measure its cost.
    pub fn process_inputs<E: Display>(
        &mut self,
        now: ServerTime,
        inputs: &[LobbyInput],
        mut commit: impl FnMut(&[StoreWrite]) -> Result<(), E>,
        mut on_input_handled: impl FnMut(&LobbyInput),
    ) -> Vec<Delivery> {
        self.context.now = now;
        self.handle_timeouts();
        for input in inputs {
            self.handle_input(input);
            on_input_handled(input);
        }
        if self.commit_changes(&mut commit, 0).is_ok() {
            return std::mem::take(&mut self.context.deliveries);
        }
        // The batch failed. Retry each input separately, so that only the requests that write are rejected.
        self.handle_timeouts();
        if let Err((_, rooms)) = self.commit_changes(&mut commit, 0) {
            self.stop_clocks(rooms);
        }
        for input in inputs {
            let delivery_count = self.context.deliveries.len();
            self.handle_input(input);
            if let (Err((error, rooms)), LobbyInput::Request(connection, envelope)) =
                (self.commit_changes(&mut commit, delivery_count), input)
            {
                self.stop_clocks(rooms);
                let message = format!("the server could not store that, so it did not happen: {error}");
                self.send_response(*connection, envelope, reject_request(ErrorCode::Storage, message));
            }
        }
        std::mem::take(&mut self.context.deliveries)
    }

    /// Returns a `room` event for the current room of `connection`, if any.
    pub fn build_snapshot(&self, connection: ConnectionId) -> Option<Event> {
        let room = self.rooms.get(self.find_current_room(connection)?)?;
        Some(room.build_state_event(room.find_side(connection), &self.context))
    }

    /// Commits the pending changes. On failure, rolls them back and truncates the deliveries to `delivery_count`.
    fn commit_changes<E>(
        &mut self,
        commit: impl FnOnce(&[StoreWrite]) -> Result<(), E>,
        delivery_count: usize,
    ) -> Result<(), (E, Vec<RoomId>)> {
        let mut writes = std::mem::take(&mut self.context.writes);
        self.rooms.collect_writes(&mut writes);
        if !writes.is_empty()
            && let Err(error) = commit(&writes)
        {
            self.context.deliveries.truncate(delivery_count);
            return Err((error, self.rooms.roll_back()));
        }
        let computer_rooms = self.rooms.iter_changed().filter(|room| room.info.find_computer().is_some());
        self.changed_computer_rooms.extend(computer_rooms.map(|room| room.id));
        self.rooms.commit();
        Ok(())
    }

    /// Stops the running clock in each of `rooms` after a failed write, refunding the time used in the current turn.
    fn stop_clocks(&mut self, rooms: Vec<RoomId>) {
        for id in rooms {
            self.update_room(id, |room, context| {
                if room.compute_clock_deadline().is_some() {
                    room.clock_started_at = None;
                    room.has_write_failed = true;
                    room.broadcast_players(None, context);
                }
            });
        }
        self.rooms.commit();
    }

    fn handle_timeouts(&mut self) {
        for id in self.rooms.iter_expired(self.context.now).collect::<Vec<_>>() {
            let criteria = self.update_room(id, |room, context| {
                room.handle_timeouts(context);
                room.match_criteria()
            });
            if let Some(criteria) = criteria {
                self.pair_overdue_players(criteria);
            }
        }
    }

    fn handle_input(&mut self, input: &LobbyInput) {
        match *input {
            LobbyInput::Connected(connection, ref identity) => self.register_connection(connection, identity.clone()),
            LobbyInput::Request(connection, ref envelope) => {
                let Some(identity) = self.identities.get(&connection).cloned() else { return };
                let request = envelope.request.as_ref().map_err(RequestError::clone);
                let result = request.and_then(|request| self.handle_request(connection, &identity, request));
                self.send_response(connection, envelope, result);
            }
            LobbyInput::Disconnected(connection) => {
                self.identities.remove(&connection);
                if let Some(id) = self.find_current_room(connection) {
                    self.update_room(id, |room, context| room.remove_connection(connection, context));
                }
            }
            LobbyInput::ComputerDecision(turn, decision) => {
                self.update_room(turn.room, |room, context| room.apply_decision(turn, decision, context));
            }
        }
    }

    fn register_connection(&mut self, connection: ConnectionId, identity: Identity) {
        let welcome = Event::Welcome {
            protocol: protocol::VERSION,
            name: identity.name.clone(),
            rejoin_code: identity.rejoin_code.clone(),
            computer: self.context.limits.engine_budget.is_some(),
        };
        self.context.send_event([connection], welcome);
        self.identities.insert(connection, identity);
    }

    fn send_response(&mut self, connection: ConnectionId, envelope: &RequestEnvelope, result: RequestResult) {
        let id = envelope.id.clone();
        let event = match result {
            Ok(()) => Event::Ok { id },
            Err(error) => Event::Error { id, error },
        };
        self.context.send_event([connection], event);
    }

    fn find_current_room(&self, connection: ConnectionId) -> Option<RoomId> {
        self.rooms.find_rooms(&IndexKey::Connection(connection)).next().map(|room| room.id)
    }

    /// Applies `update` to a copy of room `id` and replaces the original. Closes the room if no seat remains held.
    fn update_room<T>(&mut self, id: RoomId, update: impl FnOnce(&mut Room, &mut RoomContext) -> T) -> Option<T> {
        let mut room = self.rooms.get(id)?.clone();
        let result = update(&mut room, &mut self.context);
        let is_empty = room.info.iter_held_seats().next().is_none();
        self.rooms.set_room(id, Some(room));
        if is_empty {
            self.close_room(id);
        }
        Some(result)
    }

    fn close_room(&mut self, id: RoomId) {
        if let Some(room) = self.rooms.get(id) {
            room.broadcast_event(Event::Left { reason: LeaveReason::Closed }, &mut self.context);
        }
        self.rooms.set_room(id, None);
    }
}
