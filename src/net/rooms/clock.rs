//! Game clocks and room timeouts.

use std::time::Duration;

use super::context::{RoomContext, ServerTime};
use super::room::{Occupant, Readiness, Room};
use crate::game::Side;
use crate::net::protocol::{ClockState, RoomPhase};
use crate::net::replay::get_side_to_move;
use crate::session::Conclusion;

/// Time that a ready player in a quick match waits before being paired with a ready player from another room.
const READY_TIMEOUT: Duration = Duration::from_secs(10);

impl Room {
    pub fn compute_clocks(&self, now: ServerTime) -> Option<ClockState> {
        let mut left_ms = self.info.left_ms?;
        let running = self.clock_started_at.map(|_| get_side_to_move(self.ply_count()));
        if let Some((side, since)) = running.zip(self.clock_started_at) {
            left_ms[side.index()] = left_ms[side.index()].saturating_sub(to_milliseconds(now.saturating_sub(since)));
        }
        Some(ClockState { left_ms, running })
    }

    /// Starts the clock of the side to move, unless a player has not reconnected since a restart or a write failed.
    ///
    /// The computer's clock never runs, since its search time depends on the server load.
    pub fn start_clock(&mut self, now: ServerTime) {
        let is_paused = self
            .occupants
            .iter()
            .any(|occupant| matches!(occupant, Occupant::Disconnected { is_after_restart: true, .. }));
        let is_computer_turn = self.occupants[get_side_to_move(self.ply_count()).index()] == Occupant::Computer;
        if self.phase() == RoomPhase::Playing && !is_paused && !is_computer_turn && !self.has_write_failed {
            self.clock_started_at.get_or_insert(now);
        }
    }

    /// Returns the time at which the running clock expires.
    pub fn compute_clock_deadline(&self) -> Option<ServerTime> {
        let remaining_ms = self.info.left_ms?[get_side_to_move(self.ply_count()).index()];
        Some(self.clock_started_at? + Duration::from_millis(remaining_ms))
    }

    /// Returns the time until the win can be claimed against `absent_side`, if it is absent from an active game.
    pub fn compute_claim_delay(&self, absent_side: Side, context: &RoomContext) -> Option<Duration> {
        let Occupant::Disconnected { since, is_after_restart, .. } = self.occupants[absent_side.index()] else {
            return None;
        };
        let timeout =
            if is_after_restart { context.limits.restart_absence_timeout } else { context.limits.absence_timeout };
        (self.phase() == RoomPhase::Playing).then(|| (since + timeout).saturating_sub(context.now))
    }

    /// Returns the earliest time at which [`Room::handle_timeouts`] has an effect.
    pub fn compute_next_deadline(&self) -> Option<ServerTime> {
        let player_deadlines = if self.phase() == RoomPhase::Playing {
            [self.compute_clock_deadline(), self.compute_abandonment_deadline()]
        } else {
            Side::BOTH.map(|side| self.compute_seat_deadline(side).or(self.compute_ready_deadline(side)))
        };
        player_deadlines.into_iter().chain([self.spectators.update_deadline]).flatten().min()
    }

    /// Processes every deadline that has expired at `context.now`.
    pub fn handle_timeouts(&mut self, context: &mut RoomContext) {
        let now = context.now;
        let is_expired = |time: Option<ServerTime>| time.is_some_and(|time| time <= now);
        if is_expired(self.spectators.update_deadline) {
            self.broadcast_spectators(None, context);
        }
        if self.phase() == RoomPhase::Playing {
            if is_expired(self.compute_clock_deadline()) {
                self.conclude_game(Conclusion::OutOfTime(get_side_to_move(self.ply_count())), context);
            } else if is_expired(self.compute_abandonment_deadline()) {
                self.conclude_game(Conclusion::Abandoned, context);
            } else {
                return;
            }
        }
        for side in Side::BOTH {
            if is_expired(self.compute_seat_deadline(side)) {
                self.vacate_seat(side, context);
            } else if is_expired(self.compute_ready_deadline(side))
                && let Occupant::Connected { readiness, .. } = &mut self.occupants[side.index()]
            {
                *readiness = Readiness::Overdue;
            }
        }
    }

    fn compute_seat_deadline(&self, side: Side) -> Option<ServerTime> {
        let Occupant::Disconnected { since, seat_timeout, .. } = self.occupants[side.index()] else {
            return None;
        };
        Some(since + seat_timeout)
    }

    /// Returns the later of the two seat deadlines, or `None` if a player is connected.
    fn compute_abandonment_deadline(&self) -> Option<ServerTime> {
        let deadline = Side::BOTH.into_iter().filter_map(|side| self.compute_seat_deadline(side)).max();
        deadline.filter(|_| !self.has_connected_player())
    }

    fn compute_ready_deadline(&self, side: Side) -> Option<ServerTime> {
        let Occupant::Connected { readiness: Readiness::ReadySince(since), .. } = self.occupants[side.index()] else {
            return None;
        };
        self.is_quick_match().then(|| since + READY_TIMEOUT)
    }
}

pub(super) fn to_milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
