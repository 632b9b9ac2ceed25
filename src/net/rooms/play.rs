//! Player actions: readiness, moves, chat, draws, resignation and claims.
//!
//! The room's [`Session`] applies the game rules. This module updates the clocks and broadcasts the events.

use std::sync::Arc;

use rand::RngExt;

use super::context::{RequestResult, RoomContext, reject_request};
use super::identity::ConnectionId;
use super::room::{Occupant, Readiness, Room};
use super::saved::{FinishedGame, StoreWrite, compute_initial_clocks};
use crate::game::{Game, Side};
use crate::net::protocol::{
    ChatLine, ErrorCode, Event, GameResult, MAX_CHAT_LENGTH, RequestError, RoomPhase, SanitizedString,
};
use crate::net::replay::get_side_to_move;
use crate::session::{Conclusion, Session};
use crate::text::format_excerpt;

impl Room {
    pub fn set_ready(&mut self, side: Side, context: &mut RoomContext) -> RequestResult {
        if self.phase() == RoomPhase::Playing {
            return reject_request(ErrorCode::NotAllowed, "the game has started");
        }
        if self.info.seats.iter().flatten().any(|seat| seat.is_vacated) {
            return reject_request(ErrorCode::NotAllowed, "your opponent has left the room");
        }
        let Occupant::Connected { readiness: readiness @ Readiness::NotReady, .. } = &mut self.occupants[side.index()]
        else {
            return Ok(());
        };
        *readiness = Readiness::ReadySince(context.now);
        if self.occupants[(!side).index()].is_ready() {
            self.start_game(context);
        } else {
            self.broadcast_players(None, context);
        }
        Ok(())
    }

    pub fn start_game(&mut self, context: &mut RoomContext) {
        if context.rng.random() {
            self.info.seats.reverse();
            self.occupants.reverse();
        }
        for occupant in &mut self.occupants {
            if let Occupant::Connected { readiness, .. } = occupant {
                *readiness = Readiness::NotReady;
            }
        }
        self.info.round = self.info.round.saturating_add(1);
        self.info.date = context.date.clone();
        self.info.left_ms = self.info.clock.map(compute_initial_clocks);
        self.session = Arc::new(Session::new(self.info.game.start()));
        self.has_write_failed = false;
        self.draw_request_plies = [None; 2];
        self.start_clock(context.now);
        self.broadcast_state(context);
    }

    pub fn play_move(&mut self, side: Side, ply: usize, text: &str, context: &mut RoomContext) -> RequestResult {
        if self.is_duplicate_move(side, ply, text) {
            return Ok(());
        }
        self.require_active_game()?;
        if side != get_side_to_move(self.ply_count()) {
            return reject_request(ErrorCode::NotYourTurn, "it is not your turn");
        }
        if ply != self.ply_count() {
            return reject_request(ErrorCode::WrongPly, format!("the game is at ply {}, not {ply}", self.ply_count()));
        }
        let clocks = self.compute_clocks(context.now);
        let text = match self.session_mut().play_text(text) {
            Ok(mv) => mv.to_string().into(),
            Err(error) => {
                return reject_request(ErrorCode::IllegalMove, format!("'{}': {error}", format_excerpt(text)));
            }
        };
        self.info.left_ms = clocks.zip(self.info.clock).map(|(mut clocks, time_control)| {
            clocks.left_ms[side.index()] += u64::from(time_control.increment) * 1000;
            clocks.left_ms
        });
        self.clock_started_at = None;
        self.has_write_failed = false;
        self.start_clock(context.now);
        self.broadcast_event(Event::Moved { ply, side, text, clocks: self.compute_clocks(context.now) }, context);

        if self.session.outcome().is_some() {
            self.finish_game(context);
        } else if self.ply_count() >= context.limits.max_plies {
            self.conclude_game(Conclusion::MoveLimit, context);
        }
        Ok(())
    }

    pub fn post_chat(
        &mut self,
        connection: ConnectionId,
        name: &SanitizedString,
        text: &str,
        context: &mut RoomContext,
    ) -> RequestResult {
        let seat = self.find_side(connection).and_then(|side| self.info.seat(side));
        let name = seat.map_or(name, |seat| &seat.name).clone();
        let is_spectator = seat.is_none();
        if is_spectator && self.phase() == RoomPhase::Playing {
            return reject_request(ErrorCode::NotAllowed, "spectators cannot chat during a game");
        }
        let text = SanitizedString::from(text.trim());
        if text.is_empty() {
            return reject_request(ErrorCode::Malformed, "there is nothing to say");
        }
        if text.chars().count() > MAX_CHAT_LENGTH {
            let message = format!("a line of chat is at most {MAX_CHAT_LENGTH} characters");
            return reject_request(ErrorCode::TooLong, message);
        }
        if is_spectator && !self.spectators.chat_bucket.try_acquire(context.now, context.limits.spectator_chat_rate) {
            return reject_request(ErrorCode::TooFast, "the spectators are chatting too much: wait a moment");
        }
        let line = ChatLine { name, spectator: is_spectator, text, round: self.info.round, ply: self.ply_count() };
        self.append_chat_line(line.clone());
        self.broadcast_event(Event::Chat(line), context);
        Ok(())
    }

    pub fn resign_game(&mut self, side: Side, context: &mut RoomContext) -> RequestResult {
        self.require_active_game()?;
        self.conclude_game(Conclusion::Resigned(side), context);
        Ok(())
    }

    pub fn request_draw(&mut self, side: Side, context: &mut RoomContext) -> RequestResult {
        self.require_active_game()?;
        let ply = self.ply_count();
        let is_accepting = self.session.draw_offer() == Some(!side);
        // One request per ply prevents offer spam, and bounds how often the repetition search runs.
        if !is_accepting && self.draw_request_plies[side.index()].replace(ply) == Some(ply) {
            return reject_request(ErrorCode::NotAllowed, "you have already offered a draw in this position");
        }
        self.session_mut().request_draw(side).map_err(|error| RequestError::new(ErrorCode::NotAllowed, error))?;
        match self.session.draw_offer() {
            Some(offerer) => self.broadcast_event(Event::DrawOffer { by: Some(offerer) }, context),
            None => self.finish_game(context),
        }
        Ok(())
    }

    pub fn decline_draw(&mut self, side: Side, context: &mut RoomContext) -> RequestResult {
        self.require_active_game()?;
        if self.session.draw_offer() != Some(!side) {
            return reject_request(ErrorCode::NotAllowed, "no draw is on offer to you");
        }
        self.session_mut().decline_draw_offer();
        self.broadcast_event(Event::DrawOffer { by: None }, context);
        Ok(())
    }

    pub fn claim_win(&mut self, side: Side, context: &mut RoomContext) -> RequestResult {
        self.require_active_game()?;
        let Some(delay) = self.compute_claim_delay(!side, context) else {
            return reject_request(ErrorCode::NotAllowed, "your opponent is here");
        };
        if !delay.is_zero() {
            let seconds = delay.as_secs_f64().ceil();
            return reject_request(ErrorCode::NotAllowed, format!("your opponent has {seconds} s more to come back"));
        }
        self.conclude_game(Conclusion::Left(!side), context);
        Ok(())
    }

    /// Ends the game with `conclusion`. Does nothing if it has already ended.
    pub fn conclude_game(&mut self, conclusion: Conclusion, context: &mut RoomContext) {
        if self.session_mut().conclude(conclusion).is_ok() {
            self.finish_game(context);
        }
    }

    /// Stops the clocks after the game has ended, then archives it and broadcasts the result.
    fn finish_game(&mut self, context: &mut RoomContext) {
        let Some(ending) = GameResult::from_session(&self.session) else { return };
        self.info.left_ms = self.compute_clocks(context.now).map(|clocks| clocks.left_ms);
        self.clock_started_at = None;
        context.writes.push(StoreWrite::ArchiveGame(FinishedGame::new(self.id, self.to_saved())));
        self.broadcast_event(Event::Ended { ending, clocks: self.compute_clocks(context.now) }, context);
    }

    /// Returns whether `ply` and `text` repeat the most recent move of `side`.
    fn is_duplicate_move(&self, side: Side, ply: usize, text: &str) -> bool {
        let game = self.session.game();
        if get_side_to_move(ply) != side || !(1..=2).contains(&game.ply_count().saturating_sub(ply)) {
            return false;
        }
        let mut previous_game = game.clone();
        while previous_game.ply_count() > ply && previous_game.undo_move().is_some() {}
        previous_game.parse_move(text).ok() == game.get_move(ply)
    }

    fn require_active_game(&self) -> RequestResult {
        match self.phase() {
            RoomPhase::Playing => Ok(()),
            RoomPhase::Waiting => reject_request(ErrorCode::NotAllowed, "the game has not started"),
            RoomPhase::Over => reject_request(ErrorCode::NotAllowed, "the game is over"),
        }
    }
}
