//! Protocol errors.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::values::SanitizedString;

/// The reason why a request was rejected or a connection was closed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct RequestError {
    pub code: ErrorCode,
    /// Human-readable description.
    pub message: SanitizedString,
}

impl RequestError {
    pub fn new(code: ErrorCode, message: impl Display) -> RequestError {
        RequestError { code, message: message.to_string().into() }
    }
}

/// The machine-readable category of a [`RequestError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// The line is not a valid request.
    Malformed,
    /// A request or a chat line exceeds its length limit.
    TooLong,
    /// The rate limit on requests, chat lines or invalid codes is exceeded.
    TooFast,
    /// A limit on seats, spectators or rooms is reached.
    Full,
    /// The invitation or rejoin code is unknown.
    BadCode,
    /// The room or seat does not exist.
    NotFound,
    /// The request is invalid in the connection's current state.
    NotAllowed,
    /// The opponent is to move.
    NotYourTurn,
    /// The request's `ply` differs from the game's ply count.
    WrongPly,
    IllegalMove,
    /// The write to the store failed.
    Storage,
    /// The server is shutting down, or the native client is disconnected.
    Offline,
    /// A code from a later version.
    #[serde(other)]
    Unknown,
}
