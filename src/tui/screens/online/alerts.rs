//! Terminal bell and window title notifications for an online player.

use std::time::{Duration, Instant};

use crate::net::protocol::{RoomId, RoomPhase};
use crate::net::replica::RoomReplica;
use crate::tui::compositor::Context;

/// An opponent's move within this delay does not ring the bell, since the player is presumably still watching.
const MIN_BELL_DELAY: Duration = Duration::from_secs(3);

/// The state of a room from the local player's perspective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum PlayerStatus {
    NoOpponent,
    OwnTurn,
    OpponentTurn,
    DrawOffered,
    GameOver,
    RematchOffered,
}

impl PlayerStatus {
    /// Returns `None` for a spectator.
    fn from_room(room: &RoomReplica) -> Option<PlayerStatus> {
        let own_side = room.state().you?;
        Some(match room.state().phase {
            RoomPhase::Waiting => PlayerStatus::NoOpponent,
            RoomPhase::Playing if room.session().draw_offer() == Some(!own_side) => PlayerStatus::DrawOffered,
            RoomPhase::Playing if room.is_own_turn() => PlayerStatus::OwnTurn,
            RoomPhase::Playing => PlayerStatus::OpponentTurn,
            RoomPhase::Over if room.is_rematch_offered() => PlayerStatus::RematchOffered,
            RoomPhase::Over => PlayerStatus::GameOver,
        })
    }

    fn get_window_title(self) -> &'static str {
        match self {
            PlayerStatus::NoOpponent => "Waiting for an opponent",
            PlayerStatus::OwnTurn => "Your turn",
            PlayerStatus::OpponentTurn => "Opponent's turn",
            PlayerStatus::DrawOffered => "Draw offered",
            PlayerStatus::GameOver => "Game over",
            PlayerStatus::RematchOffered => "Rematch offered",
        }
    }
}

#[derive(Clone, Copy)]
struct StatusSnapshot {
    status: PlayerStatus,
    start_time: Instant,
    round_id: (RoomId, u32),
    /// Limits the bell to once per round, because an opponent can withdraw and repeat a rematch offer indefinitely.
    has_rung_for_rematch: bool,
}

#[derive(Default)]
pub struct AlertTracker {
    previous: Option<StatusSnapshot>,
}

impl AlertTracker {
    /// Sets the window title, and rings the bell if the status change since the previous call requires it.
    pub fn update(&mut self, context: &mut Context) {
        let now = context.env.now;
        let previous = self.previous.take();
        let room_status = context.connection.room().and_then(|room| Some((room, PlayerStatus::from_room(room)?)));
        let Some((room, status)) = room_status else {
            context.window_title = None;
            return;
        };
        let round_id = (room.state().room, room.state().round);
        let mut snapshot = StatusSnapshot { status, start_time: now, round_id, has_rung_for_rematch: false };
        let is_against_computer = room.session().opponent.is_some();
        let should_ring = match previous {
            // The player has just entered the room.
            None => false,
            Some(previous) if previous.round_id != round_id => {
                room.state().phase == RoomPhase::Playing && !is_against_computer
            }
            Some(previous) if previous.status == status => {
                snapshot = previous;
                false
            }
            Some(previous) => {
                snapshot.has_rung_for_rematch = previous.has_rung_for_rematch || status == PlayerStatus::RematchOffered;
                match status {
                    PlayerStatus::OwnTurn | PlayerStatus::GameOver => {
                        previous.status == PlayerStatus::OpponentTurn && now >= previous.start_time + MIN_BELL_DELAY
                    }
                    PlayerStatus::DrawOffered => true,
                    PlayerStatus::RematchOffered => !previous.has_rung_for_rematch,
                    PlayerStatus::NoOpponent | PlayerStatus::OpponentTurn => false,
                }
            }
        };
        self.previous = Some(snapshot);
        context.window_title = Some(status.get_window_title());
        context.bell_count = context.bell_count.wrapping_add(should_ring.into());
    }
}
