//! One thread's proof search. Two rules handle the cycles that flips and rots allow.
//!
//! - The attacker never flips except to win immediately, because the defender would flip back.
//! - The attacker searches the rot last. If a position repeats and every drop on the cycle is refuted at all depths,
//!   the defender can stay in the cycle indefinitely. This result is path-independent, so it is stored like any other.

use super::bounds::{ProofResult, WinBounds};
use super::key::ProofBitboard;
use super::node::ProofNode;
use super::picker::{MovePicker, MoveStack};
use crate::engine::four::bitboard_pair::BitboardPair;
use crate::engine::four::packed::BoardGeometry;
use crate::engine::four::safe_moves::{MoveFilter, ROT_INDEX, SafeMoves};
use crate::engine::primitives::abdada::BusyTable;
use crate::engine::primitives::cpu::iter_set_bits;
use crate::engine::primitives::limit::NodeCounter;
use crate::engine::primitives::table::{ExactKey, ExactTable};

/// The minimum remaining plies of a stored node. Below it, a search is cheaper than a probe.
const MIN_STORED_PLIES: u16 = 5;

/// The minimum remaining depth at which threads mark nodes in the [`BusyTable`].
const MIN_SHARED_DEPTH: u32 = 12;

pub struct ProofSearch<'a, B> {
    table: &'a ExactTable,
    busy_table: Option<&'a BusyTable>,
    pub node_counter: NodeCounter<'a>,
    geometry: BoardGeometry<B>,
    move_stack: MoveStack<B>,
    /// The positions on the current path at which the attacker is searching the rot. An element is `None` if its drops
    /// are not refuted at all depths; a cycle through it proves nothing.
    rot_path: Vec<Option<BitboardPair<B>>>,
}

impl<'a, B: ProofBitboard> ProofSearch<'a, B> {
    pub(super) fn new(
        geometry: BoardGeometry<B>,
        table: &'a ExactTable,
        busy_table: Option<&'a BusyTable>,
        node_counter: NodeCounter<'a>,
    ) -> Self {
        ProofSearch { table, busy_table, node_counter, geometry, move_stack: Vec::new(), rot_path: Vec::new() }
    }

    /// Returns bounds that determine whether the attacker wins on `board` within `plies`. The attacker is the side to
    /// move if `plies` is odd. The side to move must have no win in one.
    #[inline(always)]
    pub fn prove_position(&mut self, board: &BitboardPair<B>, empty_count: u32, plies: u16) -> ProofResult {
        if empty_count == 0 {
            return Ok(WinBounds::NO_WIN);
        } else if plies < 2 {
            return Ok(WinBounds::from_no_win_within(plies));
        }
        self.node_counter.add_nodes(B::NODE_COST)?;
        if plies == 2 {
            let is_lost = self.geometry.find_safe_moves(board, MoveFilter::Any).mask == 0;
            return Ok(if is_lost { WinBounds::from_win_within(2) } else { WinBounds::from_no_win_within(2) });
        }
        let filter = if plies % 2 == 1 { MoveFilter::ExcludeFlip } else { MoveFilter::All };
        let safe_moves = self.geometry.find_safe_moves(board, filter);
        self.prove_node(&ProofNode { board, safe_moves: &safe_moves, empty_count, plies })
    }

    fn prove_node(&mut self, node: &ProofNode<B>) -> ProofResult {
        let is_attacker_turn = node.is_attacker_turn();
        let initial_node_count = self.node_counter.node_count();
        let stack_length = self.move_stack.len();
        let bounds = self.search_moves(node)?;
        self.move_stack.truncate(stack_length);
        if node.plies >= MIN_STORED_PLIES {
            let key = B::compute_exact_key(node.board, is_attacker_turn);
            let merged = bounds.intersect_with(WinBounds::from_payload(key.probe_entry(self.table), is_attacker_turn));
            let node_count = self.node_counter.node_count() - initial_node_count;
            key.store_entry(self.table, merged.to_payload(is_attacker_turn, node_count));
        }
        Ok(bounds)
    }

    #[inline(always)]
    fn search_moves(&mut self, node: &ProofNode<B>) -> ProofResult {
        let is_attacker_turn = node.is_attacker_turn();
        let plies = node.plies;
        let child_key = |index| B::compute_exact_key(&node.safe_moves.apply_move(node.board, index), !is_attacker_turn);
        // An unsafe move loses in two plies, which gives the initial bounds.
        let mut best = if is_attacker_turn { WinBounds::NO_WIN } else { WinBounds::from_win_within(2) };
        // After a cutoff, the bounds of the unsearched moves are unknown.
        let to_cutoff_bounds = |bounds: WinBounds| bounds.merge_sibling(WinBounds::UNKNOWN, is_attacker_turn);

        // Enhanced transposition cutoffs: probe every child before searching any. This is skipped for a forced
        // defense, whose child probes its own children immediately.
        let mut unresolved_mask = node.safe_moves.mask;
        if plies > MIN_STORED_PLIES && (is_attacker_turn || !unresolved_mask.is_power_of_two()) {
            iter_set_bits(unresolved_mask).for_each(|move_index| child_key(move_index).prefetch_entry(self.table));
            for move_index in iter_set_bits(unresolved_mask) {
                let bounds =
                    WinBounds::from_payload(child_key(move_index).probe_entry(self.table), !is_attacker_turn).add_ply();
                match bounds.is_win_within(plies) {
                    Some(is_win) if is_win == is_attacker_turn => return Ok(to_cutoff_bounds(bounds)),
                    Some(_) => {
                        best = best.merge_sibling(bounds, is_attacker_turn);
                        unresolved_mask ^= 1 << move_index;
                    }
                    None => {}
                }
            }
        }

        let busy_table = self.busy_table.filter(|_| node.estimate_depth() >= MIN_SHARED_DEPTH);
        let deferred_rot_mask = if is_attacker_turn { unresolved_mask & 1 << ROT_INDEX } else { 0 };
        let is_busy = |index| busy_table.is_some_and(|table| table.is_marked(child_key(index).get_hash()));
        let mut picker = MovePicker::new(unresolved_mask ^ deferred_rot_mask, &self.move_stack);
        picker.score_moves(&mut self.move_stack, &self.geometry, self.table, node, &mut self.node_counter)?;
        while let Some(picked) = picker.pick_next_move(&mut self.move_stack, is_busy) {
            let _mark = busy_table.map(|busy_table| busy_table.mark_key(child_key(picked.move_index).get_hash()));
            let bounds = self.search_move(node, picked.move_index, picked.replies.as_ref())?;
            if bounds.is_win_within(plies) == Some(is_attacker_turn) {
                return Ok(to_cutoff_bounds(bounds));
            }
            best = best.merge_sibling(bounds, is_attacker_turn);
        }
        if deferred_rot_mask != 0 {
            best = best.merge_sibling(self.search_rot(node, best.is_no_win())?, is_attacker_turn);
        }
        Ok(best)
    }

    /// Searches one child. `replies` is `Some` only at depths where no base case of `prove_position` applies.
    #[inline(always)]
    fn search_move(&mut self, node: &ProofNode<B>, move_index: usize, replies: Option<&SafeMoves<B>>) -> ProofResult {
        let board = &node.safe_moves.apply_move(node.board, move_index);
        let empty_count = node.empty_count - u32::from(move_index < ROT_INDEX);
        let plies = node.plies - 1;
        let bounds = match replies {
            Some(safe_moves) => self.prove_node(&ProofNode { board, safe_moves, empty_count, plies }),
            None => self.prove_position(board, empty_count, plies),
        };
        bounds.map(WinBounds::add_ply)
    }

    fn search_rot(&mut self, node: &ProofNode<B>, are_drops_refuted: bool) -> ProofResult {
        let current = are_drops_refuted.then_some(*node.board);
        if self.rot_path.iter().rev().take_while(|ancestor| ancestor.is_some()).any(|&ancestor| ancestor == current) {
            return Ok(WinBounds::NO_WIN);
        }
        self.rot_path.push(current);
        let bounds = self.search_move(node, ROT_INDEX, None);
        self.rot_path.pop();
        bounds
    }
}
