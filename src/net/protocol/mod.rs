//! The client-server protocol: one JSON object per line. `docs/protocol.md` is the specification.

mod error;
mod event;
mod request;
mod room;
mod values;

pub use error::{ErrorCode, RequestError};
pub use event::{Event, LeaveReason};
pub use request::{Request, RequestEnvelope};
pub use room::{ChatLine, EndReason, GameResult, Player, Presence, RoomListing, RoomPhase, RoomState, RoomSummary};
use serde::Serialize;
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::{AnyDelimiterCodec, Decoder};
pub use values::{ClockState, MAX_NAME_LENGTH, RoomId, SanitizedString, TimeControl};

/// The protocol version. Additions do not increment it, since clients ignore unknown events and fields.
pub const VERSION: u32 = 1;

/// The name of the SSH subsystem that implements [`VERSION`].
pub const SUBSYSTEM: &str = "game-v1";

pub const DEFAULT_PORT: u16 = 2323;

/// Maximum length of a request line, excluding the line ending.
pub const MAX_REQUEST_BYTES: usize = 4096;

/// Maximum length of a chat line, in characters.
pub const MAX_CHAT_LENGTH: usize = 300;

/// Number of most recent chat lines that a room retains.
pub const MAX_CHAT_LINES: usize = 100;

/// Appends `message` to `buffer` as a newline-terminated JSON line.
pub fn encode_message(message: &impl Serialize, buffer: &mut Vec<u8>) {
    serde_json::to_writer(&mut *buffer, message).expect("protocol messages are serializable as JSON");
    buffer.push(b'\n');
}

/// Splits a stream of bytes into lines of limited length.
///
/// `LinesCodec` is unsuitable: it discards a line that is not UTF-8 and counts a trailing CR against the limit.
#[derive(Debug)]
pub struct LineDecoder {
    codec: AnyDelimiterCodec,
    buffer: BytesMut,
    max_line_bytes: usize,
}

/// A line exceeded the length limit of its [`LineDecoder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a message is at most {0} bytes")]
pub struct LineTooLongError(usize);

impl LineDecoder {
    pub fn new(max_line_bytes: usize) -> LineDecoder {
        LineDecoder { codec: AnyDelimiterCodec::new(vec![b'\n'], Vec::new()), buffer: BytesMut::new(), max_line_bytes }
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// Returns the next complete line that is not blank, without surrounding whitespace.
    ///
    /// # Errors
    /// Returns [`LineTooLongError`] as soon as the next line exceeds `max_line_bytes`, even if it is incomplete.
    pub fn pop_line(&mut self) -> Result<Option<Bytes>, LineTooLongError> {
        loop {
            let line = self.codec.decode(&mut self.buffer).map_err(|_| LineTooLongError(self.max_line_bytes))?;
            if line.as_deref().unwrap_or(&self.buffer).trim_suffix(b"\r").len() > self.max_line_bytes {
                return Err(LineTooLongError(self.max_line_bytes));
            }
            let Some(line) = line else { return Ok(None) };
            if !line.trim_ascii().is_empty() {
                return Ok(Some(line.slice_ref(line.trim_ascii())));
            }
        }
    }
}
