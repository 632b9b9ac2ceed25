//! Parses control strings (OSC, DCS, APC, PM and SOS), which carry a terminal's responses and never keys.
//!
//! Each 7-bit introducer is also a key with Alt: `ESC P` starts a DCS, and is Alt+Shift+P. So until a string is
//! confirmed, the bytes after its introducer are buffered. A terminator discards them, and a timeout replays them.

use std::time::{Duration, Instant};

use super::{CONTROL_STRING_TIMEOUT, ESCAPE, ESCAPE_TIMEOUT, IDLE_TIMEOUT};

const CTRL_C: u8 = 0x03;
const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ST: u8 = 0x9c;

/// The first byte of a C1 control in UTF-8.
const C1_LEAD: u8 = 0xc2;

/// Maximum length of a response's header, such as `11;` or `1337;`.
const MAX_HEADER_LENGTH: usize = 5;

/// Minimum number of bytes within [`ESCAPE_TIMEOUT`] of the introducer that confirms a string.
const MIN_BURST_LENGTH: usize = 3;

/// A string is confirmed when its buffer exceeds this length.
const MAX_BUFFER_LENGTH: usize = 4096;

/// The role of a byte in an open control string.
pub enum ByteRole {
    Content,
    /// The byte is the last of the string.
    Terminator,
    /// The string ended with an escape byte, which starts the sequence that this byte continues.
    NewSequence,
    /// The byte cannot occur in a string, so it is a key, such as Ctrl-C.
    Key,
}

/// A control string whose terminator has not arrived.
#[derive(Debug, Default)]
pub struct ControlString {
    is_confirmed: bool,
    /// The arrival time of the introducer, or `None` if its escape byte timed out.
    start_time: Option<Instant>,
    /// The bytes that may be typed keys.
    buffer: Vec<u8>,
    /// The first [`MAX_HEADER_LENGTH`] bytes of the content.
    header: Vec<u8>,
    /// Whether any read contained several content bytes, which is rare for typed input.
    has_multibyte_read: bool,
    previous_byte: u8,
    /// The number of missing bytes of the current UTF-8 character. [`ST`] is also a valid continuation byte.
    missing_utf8_bytes: u32,
}

impl ControlString {
    /// Opens a string if `sequence` is an introducer. `start_time` is `None` if its escape byte was reported as a key.
    pub fn open(sequence: &[u8], start_time: Option<Instant>) -> Option<ControlString> {
        match *sequence {
            [ESCAPE, byte @ (b']' | b'P' | b'_' | b'^' | b'X')] => {
                let buffer = if start_time.is_some() { Vec::new() } else { vec![byte] };
                Some(ControlString { start_time, buffer, ..ControlString::default() })
            }
            [byte] | [C1_LEAD, byte] if matches!(byte, 0x90 | 0x98 | 0x9d..=0x9f) => {
                Some(ControlString { is_confirmed: true, ..ControlString::default() })
            }
            _ => None,
        }
    }

    /// Returns whether `bytes` is a key sequence, such as an arrow, which implies that the buffered bytes were typed.
    pub fn begin_read(&mut self, bytes: &[u8], is_typed: bool) -> bool {
        // A string that is never terminated must not disable the keyboard.
        self.is_confirmed &= !is_typed;
        let is_key_sequence = matches!(bytes, [ESCAPE, b'[' | b'O', ..]);
        self.has_multibyte_read |= bytes.len() > 1 && !is_key_sequence;
        is_key_sequence && !self.has_multibyte_read
    }

    pub fn push(&mut self, byte: u8, now: Instant) -> ByteRole {
        let is_in_burst = self.start_time.is_some_and(|start_time| now - start_time < ESCAPE_TIMEOUT);
        let previous_byte = std::mem::replace(&mut self.previous_byte, byte);
        match byte {
            b'\\' if previous_byte == ESCAPE => return ByteRole::Terminator,
            _ if previous_byte == ESCAPE => return ByteRole::NewSequence,
            ESCAPE => return ByteRole::Content,
            SUB if self.header.is_empty() && !self.is_confirmed && !is_in_burst => return ByteRole::Key,
            BEL | CAN | SUB => return ByteRole::Terminator,
            ST if self.missing_utf8_bytes == 0 || previous_byte == C1_LEAD => return ByteRole::Terminator,
            CTRL_C => return ByteRole::Key,
            // ECMA-48 allows the format effectors, from backspace to carriage return, in a string.
            ..0x08 | 0x0e..0x20 if !self.is_confirmed => return ByteRole::Key,
            0x80..0xc0 => self.missing_utf8_bytes = self.missing_utf8_bytes.saturating_sub(1),
            _ => self.missing_utf8_bytes = byte.leading_ones().saturating_sub(1),
        }
        if self.header.len() < MAX_HEADER_LENGTH {
            self.header.push(byte);
            self.is_confirmed |= is_response_header(&self.header);
        }
        self.is_confirmed |= is_in_burst && self.header.len() >= MIN_BURST_LENGTH;
        self.is_confirmed |= self.buffer.len() >= MAX_BUFFER_LENGTH;
        if self.is_confirmed {
            self.buffer.clear();
        } else if !is_in_burst {
            self.buffer.push(byte);
        }
        ByteRole::Content
    }

    /// Returns whether the content so far is empty, or may be the number that starts a response's header.
    pub fn is_header_incomplete(&self) -> bool {
        let is_number = self.header.iter().all(u8::is_ascii_digit);
        is_number && self.header.len() < MAX_HEADER_LENGTH && self.previous_byte != ESCAPE
    }

    /// Returns the idle time after which [`ControlString::take_keys`] is due, or `None` if it would return no byte.
    pub fn get_replay_timeout(&self) -> Option<Duration> {
        match self.buffer[..] {
            // Two digits in quick succession are more likely a stalled response than two moves.
            [.., b'0'..=b'9', b'0'..=b'9'] if self.is_header_incomplete() => Some(IDLE_TIMEOUT),
            [] if !self.has_escape_key() => None,
            _ => Some(CONTROL_STRING_TIMEOUT),
        }
    }

    /// Removes and returns the bytes that may be typed keys.
    pub fn take_keys(&mut self) -> Vec<u8> {
        let mut keys = std::mem::take(&mut self.buffer);
        keys.extend(self.has_escape_key().then_some(ESCAPE));
        keys
    }

    fn has_escape_key(&self) -> bool {
        self.previous_byte == ESCAPE && !self.is_confirmed
    }
}

/// Returns whether `content` is exactly the header of a known response, such as `11;`, `1$`, `>|` or `Gi=`.
fn is_response_header(content: &[u8]) -> bool {
    match content {
        [b'>' | b'!', b'|'] | [b'G', _, b'='] => true,
        [number @ .., b';' | b'$' | b'+'] => !number.is_empty() && number.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}
