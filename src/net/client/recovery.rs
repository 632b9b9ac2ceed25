//! The pure state that restores a client's room and pending move after a reconnection.

use std::collections::VecDeque;

use crate::game::Side;
use crate::net::protocol::{ErrorCode, Event, LeaveReason, Request, RequestError, RoomId, SanitizedString};

#[derive(Debug, Default)]
pub(super) struct RecoveryState {
    /// The current room and the user's side in it (`None` for a spectator).
    room: Option<(RoomId, Option<Side>)>,
    /// The rejoin code of the current guest identity.
    rejoin_code: Option<SanitizedString>,
    /// User requests without a response, oldest first.
    pending_requests: VecDeque<Request>,
    /// Number of outstanding requests that [`RecoveryState::build_reconnect_requests`] generated.
    recovery_request_count: usize,
}

impl RecoveryState {
    pub fn track_request(&mut self, request: Request) {
        self.pending_requests.push_back(request);
    }

    /// Updates the state from `event`, and returns the event to forward to the user, if any.
    pub fn filter_event(&mut self, event: Event) -> Option<Event> {
        match &event {
            Event::Welcome { rejoin_code: Some(code), .. } => self.rejoin_code = Some(code.clone()),
            // During recovery, `rejoin` may first enter a different room of the same guest.
            Event::Room(_) if self.recovery_request_count > 1 => return None,
            Event::Room(state) => self.room = Some((state.room, state.you)),
            Event::Left { .. } => self.room = None,
            Event::Ok { .. } | Event::Error { .. } if self.recovery_request_count > 0 => {
                self.recovery_request_count -= 1;
                let has_recovery_failed = self.recovery_request_count == 0 && matches!(event, Event::Error { .. });
                return self.room.take_if(|_| has_recovery_failed).map(|_| Event::Left { reason: LeaveReason::Closed });
            }
            Event::Ok { .. } | Event::Error { .. } => _ = self.pending_requests.pop_front(),
            _ => {}
        }
        Some(event)
    }

    /// Returns an `offline` error for each pending request except the oldest move. Only a move is idempotent.
    pub fn reject_pending_requests(&mut self) -> Vec<Event> {
        let pending_move =
            self.pending_requests.iter().find(|request| matches!(request, Request::Move { .. })).cloned();
        let previous_count = std::mem::replace(&mut self.pending_requests, pending_move.into_iter().collect()).len();
        vec![create_offline_error(); previous_count - self.pending_requests.len()]
    }

    /// Returns the requests that re-enter the room on a new connection, followed by the pending requests.
    pub fn build_reconnect_requests(&mut self) -> Vec<Request> {
        // `rejoin` always enters a room, so a user without a room reconnects with the client key's identity.
        self.rejoin_code.take_if(|_| self.room.is_none());
        let rejoin = self.rejoin_code.iter().map(|code| Request::Rejoin { code: code.to_string() });
        let enter_room = self.room.map(|(room, side)| match side {
            Some(_) => Request::Resume { room: Some(room), side },
            None => Request::Watch { room },
        });
        let mut requests: Vec<_> = rejoin.chain(enter_room).collect();
        self.recovery_request_count = requests.len();
        requests.extend(self.pending_requests.iter().cloned());
        requests
    }
}

fn create_offline_error() -> Event {
    Event::Error { id: None, error: RequestError::new(ErrorCode::Offline, "not connected to the server") }
}
