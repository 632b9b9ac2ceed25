//! Queries for short forced wins. Lengths are counted in the winner's moves.

use crate::engine::facade::engine::Engine;
use crate::engine::primitives::limit::{InterruptedError, Limit, LimitResult};
use crate::engine::primitives::value::Value;
use crate::game::{Game, Outcome};
use crate::games::{AnyGame, AnyMove};

pub(super) struct ShortWinSearch<'a> {
    pub engine: &'a mut Engine,
    pub limit: &'a Limit,
}

impl ShortWinSearch<'_> {
    /// Returns whether the player to move in `game` can force a win within `max_moves`.
    pub fn can_win_within(&mut self, game: &AnyGame, max_moves: u8) -> LimitResult<bool> {
        if self.limit.is_reached() {
            return Err(InterruptedError);
        }
        if max_moves == 0 {
            return Ok(false);
        }
        self.engine.is_value_greater(game, Value::Win(2 * u16::from(max_moves) + 1), self.limit)
    }

    /// Returns the length of the shortest forced win for the player to move, if it is at most `max_moves`.
    pub fn find_shortest_win(&mut self, game: &AnyGame, max_moves: u8) -> LimitResult<Option<u8>> {
        for length in 1..=max_moves {
            if self.can_win_within(game, length)? {
                return Ok(Some(length));
            }
        }
        Ok(None)
    }

    /// Returns whether the player to move has lost, or loses within `max_moves` opponent moves after every reply.
    pub fn is_lost_within(&mut self, game: &AnyGame, max_moves: u8) -> LimitResult<bool> {
        if let Some(outcome) = game.outcome() {
            return Ok(outcome != Outcome::Draw);
        }
        for (_, child) in iter_successors(game) {
            if !self.can_win_within(&child, max_moves)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns the first `max_key_count` moves that force a win within `max_moves`.
    pub fn find_keys(&mut self, game: &AnyGame, max_moves: u8, max_key_count: usize) -> LimitResult<Vec<AnyMove>> {
        let mut keys = Vec::new();
        for (mv, child) in iter_successors(game) {
            if keys.len() < max_key_count && self.is_lost_within(&child, max_moves.saturating_sub(1))? {
                keys.push(mv);
            }
        }
        Ok(keys)
    }
}

/// Iterates over the legal moves of `game`, each with the resulting game.
pub(super) fn iter_successors(game: &AnyGame) -> impl Iterator<Item = (AnyMove, AnyGame)> {
    game.generate_legal_moves().into_iter().flatten().filter_map(|mv| Some((mv, game.with_move(mv)?)))
}
