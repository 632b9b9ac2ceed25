//! The `last_game` request, which returns a finished game even after its room has closed.

use super::context::{RequestResult, reject_request};
use super::identity::{ConnectionId, Identity};
use super::room::Room;
use super::saved::{SavedRoom, StoredRoom};
use super::{Lobby, LobbyInput};
use crate::net::protocol::{ErrorCode, Event, Request, RequestEnvelope, RoomId, RoomPhase};

impl Lobby {
    /// Loads the last game of each closed room that `inputs` request. Call it before [`Lobby::process_inputs`].
    /// `load_game` receives the requesting connection, so that its CPU time can be charged.
    pub fn load_last_games(
        &mut self,
        inputs: &[LobbyInput],
        load_game: impl Fn(ConnectionId, RoomId) -> Option<SavedRoom>,
    ) {
        self.last_games.clear();
        for input in inputs {
            if let LobbyInput::Request(connection, RequestEnvelope { request: Ok(Request::LastGame { room }), .. }) =
                *input
                && self.rooms.get(room).is_none()
            {
                self.last_games.extend(load_game(connection, room).map(|saved| (room, saved)));
            }
        }
    }

    pub(super) fn send_last_game(
        &mut self,
        connection: ConnectionId,
        identity: &Identity,
        id: RoomId,
    ) -> RequestResult {
        let closed_room = self.last_games.get(&id).filter(|saved| saved.info.has_player(&identity.player));
        let closed_room = closed_room.and_then(|saved| {
            Room::restore(StoredRoom { id, saved: saved.clone(), chat: Vec::new() }, &self.context.limits).ok()
        });
        let open_room = self.rooms.get(id).filter(|room| room.info.has_player(&identity.player));
        let Some(room) = open_room.or(closed_room.as_ref()) else {
            return reject_request(ErrorCode::NotFound, format!("the server has no game of yours from room {id}"));
        };
        if room.phase() != RoomPhase::Over {
            return reject_request(ErrorCode::NotAllowed, "that game has not ended");
        }
        self.context.send_event([connection], Event::Record { text: room.format_record() });
        Ok(())
    }
}
