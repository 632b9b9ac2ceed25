//! The messages that a client sends.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::{ErrorCode, RequestError};
use super::values::{RoomId, TimeControl, deserialize_string_or_number};
use crate::engine::Level;
use crate::game::Side;
use crate::games::GameKind;

/// A client request. Requests are processed in order; each yields its events, followed by `ok` or `error`.
///
/// A connection is in at most one room. A request that enters a room leaves the previous one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Lists the player's seats and the public rooms.
    List,
    /// Joins a waiting public room with the same `game` and `clock`, or creates one.
    Quick { game: GameKind, clock: Option<TimeControl> },
    /// Creates a private room with an invitation code, and takes a seat in it.
    Create {
        game: GameKind,
        clock: Option<TimeControl>,
        /// If set, the computer takes the other seat at this level.
        computer: Option<Level>,
    },
    /// Takes a seat in a private room.
    Join {
        /// The invitation code. Letter case and dashes are ignored.
        code: String,
    },
    /// Enters a public room as a spectator.
    Watch { room: RoomId },
    /// Reoccupies one of the player's seats.
    Resume {
        /// Defaults to the first seat that `list` returns.
        room: Option<RoomId>,
        /// Selects the seat if the player holds both.
        side: Option<Side>,
    },
    /// Assumes the identity of the guest with this rejoin code, then resumes.
    Rejoin {
        /// Letter case and dashes are ignored.
        code: String,
    },
    /// Marks the player as ready for the first game or a rematch.
    Ready,
    /// Plays a move.
    Move {
        /// The number of preceding moves. It makes the request idempotent.
        ply: usize,
        /// The move in any accepted notation.
        #[serde(rename = "move", deserialize_with = "deserialize_string_or_number")]
        text: String,
    },
    /// Sends a chat line to the room.
    Chat { text: String },
    /// Resigns the active game.
    Resign,
    /// Claims a draw if the rules allow it, accepts a pending offer, or makes an offer.
    Draw,
    /// Declines the opponent's draw offer.
    Decline,
    /// Claims the win after the opponent's absence timeout has expired.
    Claim,
    /// Requests the room's game in the saved game format.
    Record,
    /// Requests the last game of `room`, which may be closed. The game must be finished, and the sender its player.
    LastGame { room: RoomId },
    /// Leaves the room. The seat is retained during a game, and vacated otherwise.
    Leave,
}

/// A parsed request line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestEnvelope {
    /// The client's correlation ID, which is echoed in the response.
    pub id: Option<Value>,
    /// The request, or the error if the line is malformed.
    pub request: Result<Request, RequestError>,
}

impl RequestEnvelope {
    /// Parses `line`, ignoring a leading byte order mark.
    pub fn parse(line: &[u8]) -> RequestEnvelope {
        let line = line.trim_prefix("\u{feff}".as_bytes());
        let mut id = None;
        let request = serde_json::from_slice(line).and_then(|mut object: serde_json::Map<String, Value>| {
            id = object.remove("id");
            Request::deserialize(Value::Object(object))
        });
        RequestEnvelope { id, request: request.map_err(|error| RequestError::new(ErrorCode::Malformed, error)) }
    }
}

impl From<Request> for RequestEnvelope {
    fn from(request: Request) -> RequestEnvelope {
        RequestEnvelope { id: None, request: Ok(request) }
    }
}
