//! The persistent state of a room.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::identity::{Identity, PlayerId};
use crate::engine::Level;
use crate::game::Side;
use crate::games::GameKind;
use crate::net::protocol::{ChatLine, GameResult, RoomId, SanitizedString, TimeControl};
use crate::session::format_computer_name;

/// A room's persistent state, excluding chat. Its JSON form is part of the store schema.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedRoom {
    #[serde(flatten)]
    pub(super) info: RoomInfo,
    /// The moves of the current game, each followed by a space.
    pub(super) moves: String,
    pub(super) draw_offer: Option<Side>,
    pub(super) ending: Option<GameResult>,
}

/// A room's persistent state, excluding the game and the chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RoomInfo {
    pub game: GameKind,
    pub clock: Option<TimeControl>,
    pub invitation: Option<SanitizedString>,
    /// The number of games started.
    pub round: u32,
    /// The start date of the current game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<SanitizedString>,
    pub seats: [Option<Seat>; 2],
    /// Each side's remaining time at the start of the current turn.
    pub left_ms: Option<[u64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seat {
    pub player: PlayerId,
    pub name: SanitizedString,
    /// Whether the player left after a game. The seat retains the name for that game's record.
    #[serde(rename = "given_up")]
    pub is_vacated: bool,
    /// The address against whose limits the room counts. `None` for the computer and in archived games.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub computer: Option<Level>,
}

impl Seat {
    pub fn from_identity(identity: &Identity) -> Seat {
        let Identity { player, name, address, .. } = identity.clone();
        Seat { player, name, is_vacated: false, address: Some(address), computer: None }
    }

    pub fn for_computer(level: Level) -> Seat {
        let name = format_computer_name(level).into();
        Seat { player: PlayerId::for_computer(), name, is_vacated: false, address: None, computer: Some(level) }
    }
}

impl RoomInfo {
    pub fn new(game: GameKind, clock: Option<TimeControl>, invitation: Option<SanitizedString>) -> RoomInfo {
        let left_ms = clock.map(compute_initial_clocks);
        RoomInfo { game, clock, invitation, round: 0, date: None, seats: [None, None], left_ms }
    }

    pub fn seat(&self, side: Side) -> Option<&Seat> {
        self.seats[side.index()].as_ref()
    }

    /// Iterates over the seats that clients hold. The computer's seat is excluded, since it keeps no room open.
    pub fn iter_held_seats(&self) -> impl Iterator<Item = (Side, &Seat)> {
        let seats = Side::BOTH.into_iter().filter_map(|side| Some((side, self.seat(side)?)));
        seats.filter(|(_, seat)| !seat.is_vacated && seat.computer.is_none())
    }

    /// Iterates over the address of each held seat.
    pub fn iter_addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.iter_held_seats().filter_map(|(_, seat)| seat.address)
    }

    /// Returns whether `player` has a seat, including a vacated one.
    pub fn has_player(&self, player: &PlayerId) -> bool {
        self.seats.iter().flatten().any(|seat| seat.player == *player)
    }

    pub fn find_free_seat(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.seat(side).is_none())
    }

    /// Returns the computer's side and level, if it has a seat.
    pub fn find_computer(&self) -> Option<(Side, Level)> {
        Side::BOTH.into_iter().find_map(|side| Some((side, self.seat(side)?.computer?)))
    }
}

impl SavedRoom {
    /// Returns whether the fields satisfy the invariants of every room that a server stores.
    pub(super) fn is_consistent(&self) -> bool {
        /// Exceeds any reachable clock value, and is small enough to prevent overflow.
        const MAX_CLOCK_MS: u64 = 1 << 48;

        let info = &self.info;
        let has_vacated_seat = info.seats.iter().flatten().any(|seat| seat.is_vacated);
        let has_valid_seats = match (info.round, self.ending) {
            (0, ending) => !has_vacated_seat && ending.is_none() && self.moves.is_empty(),
            (_, None) => !has_vacated_seat && info.find_free_seat().is_none(),
            (_, Some(_)) => info.find_free_seat().is_none(),
        };
        let has_valid_clocks = match info.left_ms {
            Some(left_ms) => info.clock.is_some() && left_ms.iter().all(|&time_ms| time_ms <= MAX_CLOCK_MS),
            None => info.clock.is_none(),
        };
        has_valid_seats && has_valid_clocks && info.iter_held_seats().next().is_some()
    }
}

pub(super) fn compute_initial_clocks(time_control: TimeControl) -> [u64; 2] {
    [u64::from(time_control.seconds) * 1000; 2]
}

/// A finished game to archive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FinishedGame {
    pub room: RoomId,
    /// The room's final state. Addresses are removed, since they must not be stored after the room closes.
    pub saved: SavedRoom,
    /// The players' addresses, for quota accounting.
    pub addresses: Vec<IpAddr>,
}

impl FinishedGame {
    pub(super) fn new(room: RoomId, mut saved: SavedRoom) -> FinishedGame {
        let addresses = saved.info.iter_addresses().collect();
        saved.info.seats.iter_mut().flatten().for_each(|seat| seat.address = None);
        FinishedGame { room, saved, addresses }
    }

    /// Returns the length of the serialized move list.
    pub fn moves_byte_count(&self) -> usize {
        self.saved.moves.len()
    }
}

/// A write operation on the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoreWrite {
    SaveRoom(RoomId, SavedRoom),
    /// Stores a chat line with this sequence number.
    SaveChatLine(RoomId, u64, ChatLine),
    /// Deletes the room's chat lines with a lower sequence number.
    DeleteChatBefore(RoomId, u64),
    /// Deletes the room and its chat.
    DeleteRoom(RoomId),
    ArchiveGame(FinishedGame),
}

/// A room loaded from the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredRoom {
    pub id: RoomId,
    pub saved: SavedRoom,
    /// The chat lines with their sequence numbers, oldest first.
    pub chat: Vec<(u64, ChatLine)>,
}

/// A validation error in a stored room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CorruptRoomError {
    /// The moves, the draw offer or the result violate the rules.
    #[error("the stored game is illegal")]
    IllegalGame,
    /// The seats or clocks are inconsistent with the phase.
    #[error("the stored seats or clocks are inconsistent")]
    InconsistentState,
}
