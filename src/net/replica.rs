//! A client-side replica of a room, updated by server events.

use std::time::{Duration, Instant};

use super::protocol::{ChatLine, Event, MAX_CHAT_LINES, Player, Request, RoomPhase, RoomState};
pub use super::replay::IllegalGameError;
use super::replay::{get_side_to_move, replay_game, set_game_tags};
use crate::game::{Game, Side};
use crate::games::AnyMove;
use crate::session::Session;

/// A client's copy of a room. It reads no clock: callers pass the current time as `now`.
#[derive(Clone, Debug)]
pub struct RoomReplica {
    state: RoomState,
    session: Session,
    clocks_received_at: Instant,
    players_received_at: Instant,
}

/// An entry in a room's combined move and chat log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoomLogEntry<'a> {
    /// A move of the current game.
    Move {
        ply: usize,
        side: Side,
        text: &'a str,
    },
    Chat(&'a ChatLine),
}

impl RoomReplica {
    /// Creates, updates or clears `room` according to `event`. It must be called for every event, in order.
    ///
    /// # Errors
    /// Returns an error if `event` describes an illegal game or move.
    pub fn track_event(room: &mut Option<RoomReplica>, event: &Event, now: Instant) -> Result<(), IllegalGameError> {
        match (event, room.as_mut()) {
            (Event::Room(state), _) => *room = Some(RoomReplica::new(RoomState::clone(state), now)?),
            (Event::Left { .. }, _) => *room = None,
            (_, Some(replica)) => replica.apply_event(event, now)?,
            (_, None) => {}
        }
        Ok(())
    }

    /// Creates a replica from the snapshot `state`, received at `now`.
    ///
    /// # Errors
    /// Returns an error if `state` describes an illegal game.
    pub fn new(state: RoomState, now: Instant) -> Result<RoomReplica, IllegalGameError> {
        let mut session =
            replay_game(state.game, state.moves.iter().map(|text| &**text), state.draw_offer, state.ending)?;
        if state.phase != RoomPhase::Waiting {
            let get_player =
                |side: Side| state.players[side.index()].as_ref().map(|player| (&player.name, player.computer));
            set_game_tags(&mut session, get_player, state.date.as_ref());
        }
        Ok(RoomReplica { state, session, clocks_received_at: now, players_received_at: now })
    }

    fn apply_event(&mut self, event: &Event, now: Instant) -> Result<(), IllegalGameError> {
        let state = &mut self.state;
        match event {
            Event::Players { players, spectators, .. } => {
                state.players = players.clone();
                state.spectators = *spectators;
                self.players_received_at = now;
            }
            Event::Moved { ply, text, .. } => {
                if *ply != state.moves.len() || self.session.play_text(text).is_err() {
                    return Err(IllegalGameError);
                }
                state.moves.push(text.clone());
            }
            Event::Ended { ending, .. } => {
                ending.apply_to_session(&mut self.session)?;
                state.phase = RoomPhase::Over;
                state.ending = Some(*ending);
                state.players.iter_mut().flatten().for_each(|player| player.claim_in_ms = None);
            }
            Event::DrawOffer { by: Some(side) } => {
                self.session.record_draw_offer(*side).map_err(|_| IllegalGameError)?
            }
            Event::DrawOffer { by: None } => self.session.decline_draw_offer(),
            Event::Chat(line) => {
                state.chat.push(line.clone());
                state.chat.drain(..state.chat.len().saturating_sub(MAX_CHAT_LINES));
            }
            _ => {}
        }
        state.draw_offer = self.session.draw_offer();
        if let Event::Players { clocks, .. } | Event::Moved { clocks, .. } | Event::Ended { clocks, .. } = event {
            state.clocks = *clocks;
            self.clocks_received_at = now;
        }
        Ok(())
    }

    /// Returns the room state. Its times are as of receipt; the `compute_*` methods return current values.
    pub fn state(&self) -> &RoomState {
        &self.state
    }

    /// Returns the current game, including its player and date tags, draw offer and result.
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn player(&self, side: Side) -> Option<&Player> {
        self.state.players[side.index()].as_ref()
    }

    /// Returns whether a game is active and this client is to move.
    pub fn is_own_turn(&self) -> bool {
        self.state.phase == RoomPhase::Playing && self.state.you.is_some() && self.session.to_move() == self.state.you
    }

    /// Returns whether the game has ended and the opponent is ready for a rematch.
    pub fn is_rematch_offered(&self) -> bool {
        let opponent = self.state.you.and_then(|side| self.player(!side));
        self.state.phase == RoomPhase::Over && opponent.is_some_and(|opponent| opponent.ready)
    }

    /// Returns the request that plays `mv` at the current ply.
    pub fn build_move_request(&self, mv: AnyMove) -> Request {
        Request::Move { ply: self.session.game().ply_count(), text: mv.to_string() }
    }

    /// Returns the time on the clock of `side` at `now`, or `None` if the room has no time control.
    pub fn compute_remaining_time(&self, side: Side, now: Instant) -> Option<Duration> {
        let clocks = self.state.clocks?;
        let elapsed =
            if clocks.running == Some(side) { now.duration_since(self.clocks_received_at) } else { Duration::ZERO };
        Some(Duration::from_millis(clocks.left_ms[side.index()]).saturating_sub(elapsed))
    }

    /// Returns the time until the win can be claimed against `absent_side`, or `None` if that side is not absent.
    pub fn compute_claim_delay(&self, absent_side: Side, now: Instant) -> Option<Duration> {
        let delay = Duration::from_millis(self.player(absent_side)?.claim_in_ms?);
        Some(delay.saturating_sub(now.duration_since(self.players_received_at)))
    }

    /// Iterates over the chat lines and the current game's moves in chronological order.
    pub fn iter_log(&self) -> impl Iterator<Item = RoomLogEntry<'_>> {
        let mut chat = self.state.chat.iter().peekable();
        let mut moves = self.state.moves.iter().enumerate().peekable();
        std::iter::from_fn(move || {
            let next_move = (self.state.round, moves.peek().map_or(usize::MAX, |&(ply, _)| ply));
            if let Some(line) = chat.next_if(|line| (line.round, line.ply) <= next_move) {
                return Some(RoomLogEntry::Chat(line));
            }
            moves.next().map(|(ply, text)| RoomLogEntry::Move { ply, side: get_side_to_move(ply), text })
        })
    }
}
