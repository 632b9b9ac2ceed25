//! The interface of the exact solvers.

use super::limit::{Limit, LimitResult};
use super::position::Position;
use super::value::{Player, Value, WinDrawLoss};

/// Proves exact values. Except in `solve` and `is_value_greater`, [`Position::find_immediate_value`] must be `None`.
///
/// # Errors
/// A query returns `InterruptedError` if `limit` is reached first, or if the proof exceeds the solver's maximum depth.
pub trait Solver<P: Position> {
    /// Returns whether `position` is usually solved within `limit`, in which case a preceding search can be short.
    fn is_likely_solvable(&self, position: &P, limit: &Limit) -> bool;

    /// Returns whether the solver finds deeper wins than the search in equal time, and so should verify its moves.
    fn is_deeper_than_search(&self, _: &P) -> bool {
        false
    }

    /// Returns the exact value and some optimal moves, if the opening book has an entry for the position.
    fn probe_book(&self, _: &P) -> Option<(Value, Vec<P::Move>)> {
        None
    }

    /// Returns the exact value of `position`.
    fn value(&mut self, position: &P, limit: &Limit) -> LimitResult<Value>;

    /// Returns whether the *attacker* can force a win within `plies`. The attacker is the player to move if `plies` is
    /// odd, and the opponent if it is even.
    fn can_win_within(&mut self, position: &P, plies: u16, limit: &Limit) -> LimitResult<bool>;

    /// Returns the outcome of `position` without its distance.
    fn solve_weakly(&mut self, position: &P, limit: &Limit) -> LimitResult<WinDrawLoss> {
        self.value(position, limit).map(WinDrawLoss::from)
    }

    /// Returns whether `player` can force a win of any length from `position`.
    fn can_force_win(&mut self, position: &P, player: Player, limit: &Limit) -> LimitResult<bool> {
        Ok(self.value(position, limit)?.get_winner() == Some(player))
    }

    /// Returns the exact value of any `position`.
    fn solve(&mut self, position: &P, limit: &Limit) -> LimitResult<Value> {
        position.find_immediate_value().map_or_else(|| self.value(position, limit), Ok)
    }

    /// Returns whether the exact value of any `position` is greater than `value`. This is cheaper than solving it.
    fn is_value_greater(&mut self, position: &P, value: Value, limit: &Limit) -> LimitResult<bool> {
        if let Some(immediate_value) = position.find_immediate_value() {
            return Ok(immediate_value > value);
        }
        match value {
            Value::Win(..=3) => Ok(false),
            Value::Win(plies) => self.can_win_within(position, plies - 2, limit),
            Value::Loss(plies) => Ok(!self.can_win_within(position, plies, limit)?),
            Value::Draw => self.can_force_win(position, Player::Mover, limit),
        }
    }
}
