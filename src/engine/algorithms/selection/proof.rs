//! Selection of a move that is proved to preserve the position's exact value.

use super::{MoveSelector, RootMoves, order_stalling_last};
use crate::engine::algorithms::search::root::RootMove;
use crate::engine::primitives::limit::{InterruptedError, Limit, LimitResult};
use crate::engine::primitives::position::Position;
use crate::engine::primitives::value::{Assessment, Player, ScoredMove};

/// The percentage of the remaining time for the first exact proof attempt, before the win/draw/loss fallback.
const INITIAL_PROOF_PERCENT: u32 = 20;

/// The node limit of that attempt, which suffices for most forced wins.
const MAX_INITIAL_PROOF_NODE_COUNT: u64 = 400_000;

impl<P: Position> MoveSelector<'_, P> {
    /// Returns a move that preserves the exact value. If `limit` is reached first, `moves` retains the moves that may
    /// still be optimal, and is never empty.
    pub(super) fn choose_by_proof(&mut self, moves: &mut RootMoves<P>, limit: &Limit) -> LimitResult<ScoredMove> {
        if !self.solver.is_deeper_than_search(&self.root) {
            return self.find_optimal_move(moves, limit);
        }
        let initial_limit =
            limit.scale_to_percent(INITIAL_PROOF_PERCENT).with_node_cap(Some(MAX_INITIAL_PROOF_NODE_COUNT));
        if let Ok(proved_move) = self.find_optimal_move(moves, &initial_limit) {
            return Ok(proved_move);
        }
        // The outcome is more important than its distance and cheaper to prove, so it is established first.
        let ordered_moves = order_stalling_last(moves.iter().copied());
        let mut safe_index = 0;
        while let Some(root_move) = ordered_moves.get(safe_index)
            && self.can_force_win_after(root_move.mv, Player::Mover, limit)?
        {
            discard_move(moves, root_move.mv);
            safe_index += 1;
        }
        if let Some(&safe_move) = ordered_moves.get(safe_index) {
            *moves = vec![safe_move];
            if self.solver.can_force_win(&self.root, Player::Mover, limit)? {
                for &root_move in &ordered_moves[safe_index..] {
                    if self.can_force_win_after(root_move.mv, Player::Opponent, limit)? {
                        *moves = vec![root_move];
                        break;
                    }
                }
            }
        }
        self.find_optimal_move(moves, limit)
    }

    /// Returns whether `player`, relative to the position after `mv`, can force a win from that position.
    fn can_force_win_after(&mut self, mv: P::Move, player: Player, limit: &Limit) -> LimitResult<bool> {
        let child = self.root.apply_move(mv);
        match child.find_immediate_value() {
            Some(value) => Ok(value.get_winner() == Some(player)),
            None => self.solver.can_force_win(&child, player, limit),
        }
    }

    /// Returns the first of `moves` that is proved to preserve the exact value. Stalling moves are tested last.
    pub(super) fn find_optimal_move(&mut self, moves: &mut RootMoves<P>, limit: &Limit) -> LimitResult<ScoredMove> {
        let value = self.solver.solve(&self.root, limit)?;
        let listed_moves = order_stalling_last(moves.iter().copied());
        // `moves` may lack the only optimal move, because a very wide board lists only a subset of its columns.
        let unlisted_moves = self.root.list_proof_moves().into_iter().map(|candidate| candidate.mv);
        let unlisted_moves = unlisted_moves.filter(|&mv| listed_moves.iter().all(|root_move| root_move.mv != mv));
        for mv in listed_moves.iter().map(|root_move| root_move.mv).chain(unlisted_moves) {
            if !self.solver.is_value_greater(&self.root.apply_move(mv), value.to_child_value(), limit)? {
                return Ok(ScoredMove::new(mv, Assessment::Proved(value)));
            }
            discard_move(moves, mv);
            // A solvable position has few moves to test, and the solver polls the limit if a test is expensive.
            if limit.is_reached() && !self.solver.is_likely_solvable(&self.root, limit) {
                break;
            }
        }
        Err(InterruptedError)
    }
}

/// Removes the suboptimal `mv` from `moves`, unless it is the only element.
fn discard_move<M: Eq>(moves: &mut Vec<RootMove<M>>, mv: M) {
    if moves.len() > 1 {
        moves.retain(|root_move| root_move.mv != mv);
    }
}
