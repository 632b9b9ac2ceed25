//! Scheduling of engine jobs for rooms with a computer player.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::engine_pool::{EnginePool, JobHandle};
use super::message::HubMessage;
use crate::net::protocol::RoomId;
use crate::net::rooms::{ComputerDecision, ComputerQuery, ComputerTask, ComputerTurn, Lobby};

pub(super) struct ComputerScheduler {
    pool: Arc<EnginePool>,
    hub: Sender<HubMessage>,
    jobs: HashMap<RoomId, (ComputerTurn, JobHandle)>,
}

impl ComputerScheduler {
    pub fn new(pool: Arc<EnginePool>, hub: Sender<HubMessage>) -> ComputerScheduler {
        ComputerScheduler { pool, hub, jobs: HashMap::new() }
    }

    /// Removes the completed job for `turn`. If its decision failed to commit, the next update submits a new job.
    pub fn finish_job(&mut self, turn: ComputerTurn) {
        if self.jobs.get(&turn.room).is_some_and(|(job_turn, _)| *job_turn == turn) {
            self.jobs.remove(&turn.room);
        }
    }

    /// Submits, retains or cancels the job of `room` to match its pending query.
    pub fn update_job(&mut self, room: RoomId, lobby: &Lobby) {
        let Some(ComputerQuery { turn, session, address }) = lobby.build_computer_query(room) else {
            self.jobs.remove(&room);
            return;
        };
        if self.jobs.get(&room).is_some_and(|(job_turn, _)| *job_turn == turn) {
            return;
        }
        let hub = self.hub.clone();
        let job = self.pool.submit_job(address, move |engine, limit| {
            let decision = match turn.task {
                ComputerTask::Move(level) => {
                    engine.choose(session.game(), level, limit).map(|scored| ComputerDecision::Move(scored.mv))
                }
                ComputerTask::RespondToDraw if engine.should_accept_draw(session.game(), limit) => {
                    Some(ComputerDecision::AcceptDraw)
                }
                ComputerTask::RespondToDraw => Some(ComputerDecision::DeclineDraw),
            };
            // Discard the result of a canceled search, or a player could weaken the computer by reconnecting.
            if let Some(decision) = decision.filter(|_| !limit.stop_flag.is_set()) {
                _ = hub.send(HubMessage::ComputerDecision(turn, decision));
            }
        });
        self.jobs.insert(room, (turn, job));
    }
}
