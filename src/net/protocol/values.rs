//! Value types used in protocol messages.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::engine::Level;
use crate::game::Side;
use crate::games::GameKind;
use crate::text::visible;

/// Maximum length of a player name, in characters. Longer names are truncated.
pub const MAX_NAME_LENGTH: usize = 20;

/// A room's identifier. A server never reuses one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RoomId(pub u64);

impl fmt::Display for RoomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A string that is safe to print: every constructor escapes [terminal controls](crate::text::is_terminal_control).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct SanitizedString(Arc<str>);

impl SanitizedString {
    /// Converts `raw_name` to a display name of at most [`MAX_NAME_LENGTH`] characters. An empty name becomes `guest`.
    ///
    /// Invisible characters are escaped, so that distinct names are visually distinct and no name appears blank.
    pub fn from_player_name(raw_name: &str) -> SanitizedString {
        let mut escaped = String::new();
        for c in visible(raw_name.trim()).chars() {
            // A combining mark without a base character is also invisible.
            let is_lone_mark =
                !c.is_ascii() && c.escape_debug().len() > 1 && escaped.chars().last().is_none_or(|last| last == ' ');
            if is_lone_mark || is_invisible(c) {
                escaped.extend(c.escape_unicode());
            } else {
                escaped.push(c);
            }
        }
        let truncated: String = escaped.chars().take(MAX_NAME_LENGTH).collect();
        if truncated.is_empty() { "guest".into() } else { truncated.trim_end().into() }
    }
}

/// Returns whether `c` is a default-ignorable or format character, whitespace other than U+0020, or a blank glyph.
fn is_invisible(c: char) -> bool {
    let is_ignorable = matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{ffa0}' | '\u{fff0}'..='\u{fffc}' | '\u{13430}'..='\u{13442}' | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}');
    is_ignorable || (c.is_whitespace() && c != ' ') || matches!(c, '\u{2800}' | '\u{303f}' | '\u{16fe4}' | '\u{1d159}')
}

impl From<&str> for SanitizedString {
    fn from(text: &str) -> SanitizedString {
        SanitizedString(visible(text).into())
    }
}

impl From<String> for SanitizedString {
    fn from(text: String) -> SanitizedString {
        text.as_str().into()
    }
}

impl Deref for SanitizedString {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SanitizedString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl Serialize for SanitizedString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

/// The initial time and the increment of each player's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimeControl {
    /// Initial time, in seconds.
    pub seconds: u32,
    /// Seconds added after each move.
    #[serde(default)]
    pub increment: u32,
}

impl TimeControl {
    /// Upper bound (one day) on both `seconds` and `increment`.
    pub const MAX_SECONDS: u32 = 24 * 60 * 60;
}

/// Both clocks at the time when the message was created.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClockState {
    /// Remaining time, indexed by side.
    pub left_ms: [u64; 2],
    /// The side whose clock is running.
    pub running: Option<Side>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Side", rename_all = "snake_case")]
enum SideName {
    First,
    Second,
}

impl Serialize for Side {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SideName::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Side {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Side, D::Error> {
        SideName::deserialize(deserializer)
    }
}

/// Implements `Serialize` with `Display`, and `Deserialize` with `FromStr`.
macro_rules! impl_serde_as_string {
    ($type:ty) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserialize_string_or_number(deserializer)?.parse().map_err(D::Error::custom)
            }
        }
    };
}

impl_serde_as_string!(GameKind);
impl_serde_as_string!(Level);

/// Deserializes both `"5"` and `5` as a string, since clients may send a size or a column as a JSON number.
pub(super) fn deserialize_string_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(text) => Ok(text.trim().to_owned()),
        serde_json::Value::Number(number) => Ok(number.to_string()),
        _ => Err(D::Error::custom("expected a string or a number")),
    }
}
