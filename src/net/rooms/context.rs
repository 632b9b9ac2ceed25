//! The inputs and outputs of one operation on a room.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use rand::rngs::StdRng;

use super::identity::ConnectionId;
use super::saved::StoreWrite;
use crate::net::limits::ServerLimits;
use crate::net::protocol::{ErrorCode, Event, RequestError, SanitizedString};

/// Time since the server started, excluding periods in which the process was suspended.
pub type ServerTime = Duration;

pub(super) type RequestResult<T = ()> = Result<T, RequestError>;

pub(super) fn reject_request<T>(code: ErrorCode, message: impl Display) -> RequestResult<T> {
    Err(RequestError::new(code, message))
}

/// An event and its recipient.
pub type Delivery = (ConnectionId, Arc<Event>);

/// The environment that a room operation reads, and the store writes and events that it produces.
#[derive(Debug)]
pub(super) struct RoomContext {
    pub now: ServerTime,
    pub date: Option<SanitizedString>,
    pub limits: ServerLimits,
    pub rng: StdRng,
    pub writes: Vec<StoreWrite>,
    pub deliveries: Vec<Delivery>,
}

impl RoomContext {
    pub fn send_event(&mut self, recipients: impl IntoIterator<Item = ConnectionId>, event: Event) {
        let event = Arc::new(event);
        self.deliveries.extend(recipients.into_iter().map(|connection| (connection, Arc::clone(&event))));
    }
}
