//! Move ordering for the prover. It affects the node count, but never a value.

use super::bounds::WinBounds;
use super::key::ProofBitboard;
use super::node::ProofNode;
use crate::engine::four::packed::BoardGeometry;
use crate::engine::four::safe_moves::{FLIP_INDEX, MoveFilter, SafeMoves};
use crate::engine::primitives::abdada::DeferredMoves;
use crate::engine::primitives::cpu::{iter_set_bits, pop_lowest_bit};
use crate::engine::primitives::limit::{LimitResult, NodeCounter};
use crate::engine::primitives::table::{ExactKey, ExactTable};

/// The minimum remaining depth at which child positions are evaluated for ordering.
const MIN_LOOK_AHEAD_DEPTH: u32 = 8;

/// The score adjustments for a forcing drop and for a flip.
const FORCING_BONUS: i32 = 40;
const FLIP_PENALTY: i32 = 70;

/// The score adjustments of a defense for each reply that is already refuted, and for each that is unresolved.
const REFUTED_ATTACK_BONUS: i32 = 35;
const UNRESOLVED_ATTACK_PENALTY: i32 = 20;

/// The score penalties per unit of [`compute_log_branching`] of the replies that a move's proof must refute.
const ATTACK_BRANCHING_PENALTY: i32 = 30;
const DEFENSE_BRANCHING_PENALTY: i32 = 48;

/// The score of a move known to cause a cutoff, negated for one known to fail. It dominates all other terms.
const DECISIVE_SCORE: i32 = 1 << 16;

/// A move, its ordering score, and its safe replies if scoring generated them.
pub(super) struct ScoredProofMove<B> {
    pub move_index: usize,
    pub replies: Option<SafeMoves<B>>,
    score: i32,
}

/// One thread's scored, unsearched moves for each node on its path. They are too large for the call stack.
pub(super) type MoveStack<B> = Vec<ScoredProofMove<B>>;

/// Yields the moves of a node in descending order of score.
pub(super) struct MovePicker {
    /// The index of this node's first move on the [`MoveStack`].
    start_index: usize,
    unscored_mask: u64,
    deferred: DeferredMoves,
}

impl MovePicker {
    /// Creates a picker of the moves in `move_mask`. They are yielded in index order unless they are scored.
    #[inline(always)]
    pub fn new<B>(move_mask: u64, stack: &MoveStack<B>) -> Self {
        MovePicker { start_index: stack.len(), unscored_mask: move_mask, deferred: DeferredMoves::default() }
    }

    /// Scores the moves and pushes them on `stack`. The scoring effort depends on the remaining depth of `node`.
    #[inline(always)]
    pub fn score_moves<B: ProofBitboard>(
        &mut self,
        stack: &mut MoveStack<B>,
        geometry: &BoardGeometry<B>,
        table: &ExactTable,
        node: &ProofNode<B>,
        node_counter: &mut NodeCounter,
    ) -> LimitResult<()> {
        // Ordering is skipped for a single move, and for a final attack, which is only tested for having no safe reply.
        if self.unscored_mask & self.unscored_mask.wrapping_sub(1) == 0 || node.plies == 3 {
            return Ok(());
        }
        let ordering_geometry = geometry.map(B::to_ordering_bitboard);
        let should_look_ahead = node.estimate_depth() >= MIN_LOOK_AHEAD_DEPTH;
        let scores = ordering_geometry.score_drops(&node.board.map(B::to_ordering_bitboard));
        while let Some(move_index) = pop_lowest_bit(&mut self.unscored_mask) {
            let mut score = ordering_geometry.compute_ordering_score(&scores, move_index) / 4;
            score += FORCING_BONUS * i32::from(scores.is_forcing(move_index))
                - FLIP_PENALTY * i32::from(move_index == FLIP_INDEX);
            if !should_look_ahead {
                stack.push(ScoredProofMove { move_index, replies: None, score });
                continue;
            }
            node_counter.add_nodes(B::NODE_COST)?;
            let child = node.safe_moves.apply_move(node.board, move_index);
            let all_replies = geometry.find_safe_moves(&child, MoveFilter::All);
            let replies = if node.is_attacker_turn() { all_replies } else { all_replies.without_flip() };
            if replies.mask == 0 {
                stack.push(ScoredProofMove { move_index, replies: Some(replies), score: DECISIVE_SCORE });
                return Ok(());
            }
            // Prefetching hides the memory latency of the later probes.
            for reply in iter_set_bits(replies.mask) {
                B::compute_exact_key(&replies.apply_move(&child, reply), node.is_attacker_turn()).prefetch_entry(table);
            }
            let evaluation = ordering_geometry
                .evaluate_board(&child.map(B::to_ordering_bitboard), &all_replies.map(B::to_ordering_bitboard));
            score += if node.is_attacker_turn() {
                -evaluation / 4 - ATTACK_BRANCHING_PENALTY * compute_log_branching(replies.mask.count_ones() as i32)
            } else {
                -evaluation
            };
            stack.push(ScoredProofMove { move_index, replies: Some(replies), score });
        }
        if !node.is_attacker_turn() {
            for defense in &mut stack[self.start_index..] {
                defense.score += score_defense(defense, table, node);
            }
        }
        Ok(())
    }

    /// Returns the best remaining move. Moves for which `is_busy` returns true are deferred to the end.
    #[inline(always)]
    pub fn pick_next_move<B>(
        &mut self,
        stack: &mut MoveStack<B>,
        is_busy: impl Fn(usize) -> bool,
    ) -> Option<ScoredProofMove<B>> {
        while let Some(best_index) = (self.start_index..stack.len()).max_by_key(|&index| stack[index].score) {
            let picked = stack.swap_remove(best_index);
            if !self.deferred.defer_if(picked.move_index, || is_busy(picked.move_index)) {
                return Some(picked);
            }
        }
        let move_index = pop_lowest_bit(&mut self.unscored_mask).or_else(|| self.deferred.pop())?;
        Some(ScoredProofMove { move_index, replies: None, score: 0 })
    }
}

/// Returns a score that is higher if `defense` leaves fewer attacks to refute, because its proof is then smaller.
#[inline(always)]
fn score_defense<B: ProofBitboard>(defense: &ScoredProofMove<B>, table: &ExactTable, node: &ProofNode<B>) -> i32 {
    let Some(replies) = &defense.replies else { return 0 };
    let board = node.safe_moves.apply_move(node.board, defense.move_index);
    let (mut unresolved_count, mut refuted_count) = (0, 0);
    for attack in iter_set_bits(replies.mask) {
        let is_attacker_turn = false;
        let payload = B::compute_exact_key(&replies.apply_move(&board, attack), is_attacker_turn).probe_entry(table);
        match WinBounds::from_payload(payload, is_attacker_turn).is_win_within(node.plies - 2) {
            Some(true) => return -DECISIVE_SCORE,
            Some(false) => refuted_count += 1,
            None => unresolved_count += 1,
        }
    }
    if unresolved_count == 0 {
        return DECISIVE_SCORE;
    }
    REFUTED_ATTACK_BONUS * refuted_count
        - UNRESOLVED_ATTACK_PENALTY * unresolved_count
        - DEFENSE_BRANCHING_PENALTY * compute_log_branching(unresolved_count)
}

/// Returns approximately `2 * log2(move_count)`.
#[inline(always)]
fn compute_log_branching(move_count: i32) -> i32 {
    (1 + move_count * move_count).ilog2() as i32
}
