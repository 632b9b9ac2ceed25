//! Adds each finished online game to the library, even if it ended while the player was disconnected.
//!
//! A game is stored as pending when it starts. On each lobby listing, the record of every pending game that is no
//! longer in progress is requested from the server.

use std::collections::HashSet;

use crate::net::protocol::{ErrorCode, Event, Request, RoomId, RoomPhase};
use crate::record;
use crate::tui::compositor::{Context, ScreenMessage};
use crate::tui::connection::{RequestPurpose, ServerMessage};
use crate::tui::effects::storage::{OnlineGameId, StorageCommand, StorageEvent};

#[derive(Default)]
pub struct OnlineGameArchiver {
    /// The text of the last `Record` event, which directly precedes the response that identifies its room.
    record_text: Option<String>,
    /// The rooms whose record was requested. If the request or the save fails, the game remains pending until the next
    /// connection.
    requested_rooms: HashSet<RoomId>,
}

impl OnlineGameArchiver {
    pub fn handle_message(&mut self, message: &ScreenMessage, context: &mut Context) {
        let Some(server_fingerprint) = context.connection.server().and_then(|server| server.fingerprint.clone()) else {
            return;
        };
        match message {
            ScreenMessage::Server(ServerMessage::Event(event)) => match event {
                Event::Room(_) | Event::Ended { .. } => self.handle_room_update(server_fingerprint, context),
                Event::Lobby(_) => context.push_storage_command(StorageCommand::ListPending(server_fingerprint)),
                Event::Record { text } => self.record_text = Some(text.clone()),
                _ => {}
            },
            ScreenMessage::Storage(StorageEvent::PendingRooms(fingerprint, rooms))
                if *fingerprint == server_fingerprint =>
            {
                rooms.iter().for_each(|&room| self.request_record_if_ended(room, context));
            }
            ScreenMessage::Server(ServerMessage::Response(RequestPurpose::LastGame(room), error)) => match error {
                None => self.archive_record(OnlineGameId { server_fingerprint, room: *room }, context),
                Some(error) if matches!(error.code, ErrorCode::Offline | ErrorCode::NotAllowed) => {
                    _ = self.requested_rooms.remove(room)
                }
                Some(_) => {}
            },
            _ => {}
        }
    }

    fn handle_room_update(&mut self, server_fingerprint: String, context: &mut Context) {
        let Some(room) = context.connection.room().filter(|room| room.state().you.is_some()) else { return };
        let game = OnlineGameId { server_fingerprint, room: room.state().room };
        self.requested_rooms.remove(&game.room);
        match room.state().phase {
            RoomPhase::Waiting => {}
            RoomPhase::Playing => context.push_storage_command(StorageCommand::AddPending(game)),
            RoomPhase::Over => {
                let session = room.session().clone();
                context.push_storage_command(StorageCommand::ArchivePending { game, session, notice: None });
            }
        }
    }

    fn request_record_if_ended(&mut self, room: RoomId, context: &mut Context) {
        let Some(server) = context.connection.server().filter(|server| server.room.is_none()) else { return };
        let is_in_progress =
            server.listing.seats.iter().any(|seat| seat.room == room && seat.phase == RoomPhase::Playing);
        if !is_in_progress && self.requested_rooms.insert(room) {
            context.connection.send_request(Request::LastGame { room }, RequestPurpose::LastGame(room));
        }
    }

    fn archive_record(&mut self, game: OnlineGameId, context: &mut Context) {
        let session = self.record_text.take().and_then(|text| record::read(&text).next()?.ok());
        let Some(session) = session.filter(|session| session.outcome().is_some()) else { return };
        let explanation = session.explanation().map_or_default(|explanation| format!(" {explanation}"));
        let notice = Some(format!("A game ended while you were away, and is in your library.{explanation}"));
        context.push_storage_command(StorageCommand::ArchivePending { game, session, notice });
    }
}
