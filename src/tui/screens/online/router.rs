//! Opens screens in response to server messages. The bottom screen of a connection owns the router.

use super::alerts::AlertTracker;
use super::room::RoomScreen;
use super::{lobby, seats, send_request};
use crate::net::protocol::{Event, LeaveReason, Request, RoomPhase};
use crate::net::replica::RoomReplica;
use crate::text::format_sentence;
use crate::tui::compositor::Context;
use crate::tui::connection::{RequestPurpose, ServerMessage};

#[derive(Default)]
pub struct MessageRouter {
    is_room_open: bool,
    alerts: AlertTracker,
}

impl MessageRouter {
    pub fn handle_message(&mut self, message: &ServerMessage, context: &mut Context) {
        match message {
            ServerMessage::Event(Event::Room(state)) => {
                if !self.is_room_open
                    && let Some(room) = RoomScreen::new(context)
                {
                    self.is_room_open = true;
                    context.close_screens_above();
                    context.open_screen(room);
                }
                // Requesting a game implies readiness. A rematch requires an explicit request.
                let player = state.you.and_then(|side| state.players[side.index()].as_ref());
                if state.phase == RoomPhase::Waiting && player.is_some_and(|player| !player.ready) {
                    send_request(Request::Ready, context);
                }
            }
            ServerMessage::Event(Event::Left { reason }) => {
                self.is_room_open = false;
                context.close_screens_above();
                lobby::open_lobby(context);
                match reason {
                    LeaveReason::Requested => {}
                    LeaveReason::Replaced => context.set_notice("A newer connection has taken your seat."),
                    LeaveReason::Closed => context.set_notice("The room has closed."),
                    LeaveReason::Unknown => {
                        // The server may still list the player as present in that room.
                        context.connection.send_request(Request::Leave, RequestPurpose::Background);
                        context.set_notice("This version of the program cannot display that room.");
                    }
                }
            }
            ServerMessage::Response(RequestPurpose::Resume, None) if !self.is_room_open => {
                seats::resume_or_list_seats(context)
            }
            ServerMessage::Response(
                RequestPurpose::Background | RequestPurpose::Listing | RequestPurpose::LastGame(_),
                _,
            ) => {}
            ServerMessage::Response(_, Some(error)) => context.set_notice(format_sentence(error)),
            ServerMessage::RoomLost(error) => context.set_notice(format_sentence(error)),
            ServerMessage::ConnectionFailed(reason) => context.set_notice(reason),
            _ => {}
        }
    }

    /// Updates the title bar, the window title and the bell, regardless of the top screen.
    pub fn update_status(&mut self, context: &mut Context) {
        context.banner =
            context.connection.room().is_some_and(RoomReplica::is_rematch_offered).then_some("rematch offered");
        context.caption = context.banner.map(str::to_owned).or_else(|| context.connection.format_status());
        self.alerts.update(context);
    }

    /// Returns whether the connection has left the displayed room since the previous call.
    pub fn poll_room_exit(&mut self, context: &Context) -> bool {
        let has_left = self.is_room_open && context.connection.room().is_none();
        self.is_room_open &= !has_left;
        has_left
    }
}
