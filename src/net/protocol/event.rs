//! The messages that the server sends.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::RequestError;
use super::room::{ChatLine, GameResult, Player, RoomListing, RoomState};
use super::values::{ClockState, SanitizedString};
use crate::game::Side;

/// A message from the server. It is sent only after the change that it reports is durably stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The first event on a connection, and the first event in response to `rejoin`.
    Welcome {
        /// The [version](super::VERSION) of the protocol.
        protocol: u32,
        /// The player's sanitized display name.
        name: SanitizedString,
        /// The secret with which a guest resumes their seats. `None` for a player with a key.
        rejoin_code: Option<SanitizedString>,
        /// Whether the computer player is enabled.
        #[serde(default)]
        computer: bool,
    },
    /// The result of `list`.
    Lobby(RoomListing),
    /// A full snapshot, sent on entering a room, when a game starts, and when a seat becomes free.
    Room(Box<RoomState>),
    /// A player's presence or readiness, or the spectator count, changed.
    Players {
        /// Indexed by side.
        players: [Option<Player>; 2],
        spectators: usize,
        clocks: Option<ClockState>,
    },
    /// A move was played. It implicitly declines the opponent's draw offer.
    Moved {
        /// The number of preceding moves.
        ply: usize,
        side: Side,
        /// The move in canonical notation.
        #[serde(rename = "move")]
        text: SanitizedString,
        clocks: Option<ClockState>,
    },
    /// A draw was offered or declined.
    DrawOffer {
        /// The side with a pending offer, or `None` if it was declined.
        by: Option<Side>,
    },
    /// The game ended. A rematch starts when both players send `ready`.
    Ended {
        #[serde(flatten)]
        ending: GameResult,
        clocks: Option<ClockState>,
    },
    Chat(ChatLine),
    /// The result of `record` or `last_game`.
    Record {
        /// The game in the saved game format.
        text: String,
    },
    /// This connection is no longer in a room.
    Left {
        reason: LeaveReason,
    },
    /// The request succeeded.
    Ok {
        /// The request's `id`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<Value>,
    },
    /// The request was rejected and had no effect.
    Error {
        /// The request's `id`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<Value>,
        #[serde(flatten)]
        error: RequestError,
    },
    /// The server is about to close this connection.
    Closing(RequestError),
    /// An event from a later version.
    #[serde(other)]
    Unknown,
}

impl Event {
    /// Parses `line`. Returns `None` if it is not a JSON object with a string `type`.
    ///
    /// An unsupported event, such as one for an unknown game, yields [`Event::Unknown`] or [`Event::Left`].
    pub fn parse(line: &[u8]) -> Option<Event> {
        if let Ok(event) = serde_json::from_slice(line) {
            return Some(event);
        }
        match serde_json::from_slice::<Value>(line).ok()?.get("type")?.as_str()? {
            // Subsequent events refer to the unsupported room, so the client must discard its current room.
            "room" => Some(Event::Left { reason: LeaveReason::Unknown }),
            _ => Some(Event::Unknown),
        }
    }

    /// Returns whether this is the `ok` or `error` that completes a request.
    pub fn is_response(&self) -> bool {
        matches!(self, Event::Ok { .. } | Event::Error { .. })
    }
}

/// The reason for an [`Event::Left`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeaveReason {
    /// The client sent `leave`.
    #[serde(rename = "asked")]
    Requested,
    /// A newer connection resumed the seat.
    Replaced,
    /// The room was closed.
    Closed,
    /// A reason from a later version, or a room that this version cannot parse.
    #[serde(other)]
    Unknown,
}
