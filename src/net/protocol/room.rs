//! The wire representation of rooms.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::values::{ClockState, RoomId, SanitizedString, TimeControl};
use crate::engine::Level;
use crate::game::Side;
use crate::games::GameKind;

/// The state of a room's current game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoomPhase {
    /// No game has started, so the sides are not yet assigned.
    Waiting,
    /// A game is in progress.
    Playing,
    /// The game has ended. It remains the current game until both players are ready for a rematch.
    Over,
}

/// A full snapshot of a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomState {
    pub room: RoomId,
    pub game: GameKind,
    pub clock: Option<TimeControl>,
    /// The invitation code, or `None` for a public room.
    pub invitation: Option<SanitizedString>,
    pub phase: RoomPhase,
    /// The number of games started.
    pub round: u32,
    /// The UTC start date of the current game, as in `2027-01-04`.
    pub date: Option<SanitizedString>,
    /// The recipient's side, or `None` for a spectator. Sides are assigned randomly for each game.
    pub you: Option<Side>,
    /// Indexed by side.
    pub players: [Option<Player>; 2],
    /// The number of spectators.
    pub spectators: usize,
    /// The moves of the current game.
    pub moves: Vec<SanitizedString>,
    /// `None` if the room has no time control.
    pub clocks: Option<ClockState>,
    /// The side with a pending draw offer.
    pub draw_offer: Option<Side>,
    /// The result of the current game, if it has ended.
    pub ending: Option<GameResult>,
    /// The most recent chat lines, oldest first.
    pub chat: Vec<ChatLine>,
}

/// The holder of a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// The display name. It is neither unique nor authenticated.
    pub name: SanitizedString,
    pub presence: Presence,
    /// Whether the player is ready for the next game.
    pub ready: bool,
    /// If the player is absent from an active game, the time until the opponent can claim the win.
    pub claim_in_ms: Option<u64>,
    /// The level, if this player is the server's computer.
    pub computer: Option<Level>,
}

/// The connection state of a seat's holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    /// Connected.
    Here,
    /// Vacated the seat after a game, so no rematch is possible.
    Gone,
    /// Disconnected, with the seat reserved. Unknown values deserialize as this variant.
    #[serde(other)]
    Away,
}

/// The winner of a finished game and the reason why it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameResult {
    /// `None` for a draw.
    pub winner: Option<Side>,
    pub reason: EndReason,
}

/// The reason why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// The position is terminal.
    Rules,
    Resignation,
    /// The loser's clock expired.
    Time,
    /// The absence timeout of the loser, or the seat timeout of both players, expired.
    Absence,
    /// A draw offer was accepted.
    Agreement,
    /// A draw was claimed by threefold repetition.
    Repetition,
    /// The game was drawn at the server's ply limit.
    MoveLimit,
    /// A reason from a later version.
    #[serde(other)]
    Unknown,
}

/// A chat message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    /// The sender's display name.
    pub name: SanitizedString,
    /// Whether the sender was a spectator.
    pub spectator: bool,
    pub text: SanitizedString,
    /// The room's [`round`](RoomState::round) when the message was sent.
    pub round: u32,
    /// The ply count when the message was sent. It orders the message relative to the moves.
    pub ply: usize,
}

/// The rooms that a player can enter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomListing {
    /// The player's rooms: active games first, then newest first.
    #[serde(deserialize_with = "deserialize_supported_rooms")]
    pub seats: Vec<RoomSummary>,
    /// Public rooms with a free seat, which `quick` can match.
    #[serde(deserialize_with = "deserialize_supported_rooms")]
    pub waiting: Vec<RoomSummary>,
    /// The newest public rooms with an active game, which `watch` can enter.
    #[serde(deserialize_with = "deserialize_supported_rooms")]
    pub playing: Vec<RoomSummary>,
}

/// A room in a [`RoomListing`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomSummary {
    pub room: RoomId,
    pub game: GameKind,
    pub clock: Option<TimeControl>,
    pub phase: RoomPhase,
    /// The player names, indexed by side.
    pub names: [Option<SanitizedString>; 2],
    pub plies: usize,
    /// The recipient's side. It is set only in [`RoomListing::seats`].
    pub you: Option<Side>,
}

/// Deserializes a list of rooms, skipping those that this version cannot parse.
fn deserialize_supported_rooms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<RoomSummary>, D::Error> {
    let rooms = Vec::<Value>::deserialize(deserializer)?;
    Ok(rooms.into_iter().filter_map(|room| RoomSummary::deserialize(room).ok()).collect())
}
