//! The computer player. The lobby produces queries, and its caller runs the engine.

use std::net::IpAddr;
use std::sync::Arc;

use super::Lobby;
use super::context::RoomContext;
use super::room::{Occupant, Room};
use crate::engine::Level;
use crate::games::AnyMove;
use crate::net::protocol::{RoomId, RoomPhase};
use crate::session::Session;

/// Identifies a pending computer decision. A decision is ignored if its turn is no longer current.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComputerTurn {
    pub room: RoomId,
    round: u32,
    ply: usize,
    pub task: ComputerTask,
}

/// The kind of decision that the computer must make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComputerTask {
    /// Choose a move at this level.
    Move(Level),
    /// Accept or decline the opponent's draw offer.
    RespondToDraw,
}

/// The result of a [`ComputerTask`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComputerDecision {
    Move(AnyMove),
    AcceptDraw,
    DeclineDraw,
}

/// The input of the engine job for a [`ComputerTurn`].
#[derive(Clone, Debug)]
pub struct ComputerQuery {
    pub turn: ComputerTurn,
    pub session: Arc<Session>,
    /// The opponent's address, by which the engine pool schedules the job.
    pub address: IpAddr,
}

impl Lobby {
    /// Returns the rooms with a computer player that have changed since the previous call.
    pub fn take_changed_computer_rooms(&mut self) -> Vec<RoomId> {
        std::mem::take(&mut self.changed_computer_rooms)
    }

    /// Returns the pending query of room `id`, if any.
    pub fn build_computer_query(&self, id: RoomId) -> Option<ComputerQuery> {
        let room = self.rooms.get(id)?;
        let address = room.info.iter_addresses().next()?;
        Some(ComputerQuery { turn: room.find_computer_turn()?, session: Arc::clone(&room.session), address })
    }
}

impl Room {
    /// Returns `None` unless the opponent is connected, so that unattended rooms use no CPU time.
    fn find_computer_turn(&self) -> Option<ComputerTurn> {
        let (side, level) = self.info.find_computer()?;
        if self.occupants[side.index()] != Occupant::Computer
            || self.phase() != RoomPhase::Playing
            || !self.has_connected_player()
        {
            return None;
        }
        let task = if self.session.to_move() == Some(side) {
            ComputerTask::Move(level)
        } else if self.session.draw_offer() == Some(!side) {
            ComputerTask::RespondToDraw
        } else {
            return None;
        };
        Some(ComputerTurn { room: self.id, round: self.info.round, ply: self.ply_count(), task })
    }

    pub fn apply_decision(&mut self, turn: ComputerTurn, decision: ComputerDecision, context: &mut RoomContext) {
        let Some((side, _)) = self.info.find_computer().filter(|_| self.find_computer_turn() == Some(turn)) else {
            return;
        };
        let result = match decision {
            ComputerDecision::Move(mv) => self.play_move(side, turn.ply, &mv.to_string(), context),
            ComputerDecision::AcceptDraw => self.request_draw(side, context),
            ComputerDecision::DeclineDraw => self.decline_draw(side, context),
        };
        debug_assert!(result.is_ok(), "the engine's decision was rejected: {result:?}");
    }
}
