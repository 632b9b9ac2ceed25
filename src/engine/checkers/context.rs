//! The state shared by the exact prover and the win search: tables, limit, and results available without search.
//!
//! Both searches determine whether one side, the *attacker*, can force a win.

use super::position::CheckersPosition;
use super::tablebase::storage::Tablebase;
use crate::checkers::{MAX_REVERSIBLE_PLIES, Move, Position};
use crate::engine::algorithms::bounded_prover::{
    BoundedProver, DistanceBounds, MAX_PROOF_PLIES, MIN_LOOKAHEAD_PLIES, ProofDomain, WinDistance,
};
use crate::engine::primitives::limit::{InterruptedError, Limit, LimitResult, NodeCounter};
use crate::engine::primitives::position::{Candidate, Position as _};
use crate::engine::primitives::table::long_key::LongKey;
use crate::engine::primitives::table::{ExactKey, ExactTable};
use crate::engine::primitives::value::Value;
use crate::game::Side;

/// The state of one proof attempt. Its results persist in `table` for later attempts.
pub(super) struct ProofContext<'a> {
    pub tablebase: &'a Tablebase,
    pub table: &'a ExactTable,
    pub limit: &'a Limit,
    pub node_counter: NodeCounter<'a>,
    /// Whether a probe missed on a position that the complete tablebase would contain.
    pub has_tablebase_miss: bool,
    /// Whether the search reached its maximum depth, so that a retry cannot succeed.
    pub is_depth_exhausted: bool,
}

impl<'a> ProofContext<'a> {
    pub fn new(tablebase: &'a Tablebase, table: &'a ExactTable, limit: &'a Limit) -> Self {
        let node_counter = limit.create_node_counter();
        ProofContext { tablebase, table, limit, node_counter, has_tablebase_miss: false, is_depth_exhausted: false }
    }

    /// Returns the attacker's win distance at `node`, or a lower bound on it, from the rules and the tablebase alone.
    #[inline]
    pub fn find_static_distance(&mut self, node: &CheckersPosition, is_attacker_turn: bool) -> WinDistance {
        if let Some(value) = node.find_terminal_value() {
            return WinDistance::from_value(value, is_attacker_turn);
        }
        if let Some(value) = self.tablebase.probe(&node.position) {
            return match WinDistance::from_value(value, is_attacker_turn) {
                WinDistance::Exactly(plies) if !node.can_win_before_draw_rules(plies, self.tablebase) => {
                    WinDistance::AtLeast(plies)
                }
                distance => distance,
            };
        }
        self.has_tablebase_miss |= Tablebase::can_contain(&node.position);
        WinDistance::AtLeast(if is_attacker_turn { 1 } else { 2 })
    }

    /// Returns the exact value of `node`.
    pub fn find_value(&mut self, node: &CheckersPosition) -> LimitResult<Value> {
        let limit = self.limit;
        let value = BoundedProver::new(self).find_value(node, MAX_PROOF_PLIES, limit)?;
        self.is_depth_exhausted = value.is_none();
        value.ok_or(InterruptedError)
    }

    /// Returns the quiescence search score of `node` for the side to move, which resolves all pending captures.
    pub fn search_quiescence(&self, node: &CheckersPosition) -> i32 {
        let position = &node.position;
        if let Some(value) = node.find_terminal_value().or_else(|| self.tablebase.probe(position)) {
            return value.to_score();
        }
        if position.find_jumpers(position.turn()).is_empty() {
            return node.evaluate();
        }
        let mut best_score = i32::MIN;
        position.for_each_move(|mv| best_score = best_score.max(-self.search_quiescence(&node.apply_move(mv))));
        best_score
    }
}

/// A shortest win never repeats a position, so only the game's history is relevant to the repetition rule.
impl<'a> ProofDomain<CheckersPosition<'a>> for ProofContext<'_> {
    type Key = LongKey<4>;

    #[inline]
    fn visit_node(&mut self, node: &CheckersPosition<'a>, plies: u16) -> LimitResult<WinDistance> {
        self.node_counter.add_nodes(2)?;
        Ok(self.find_static_distance(node, plies % 2 == 1))
    }

    fn append_moves(
        &mut self,
        node: &CheckersPosition<'a>,
        plies: u16,
        moves: &mut Vec<Candidate<Move>>,
    ) -> LimitResult<()> {
        let first_index = moves.len();
        node.append_moves(moves);
        let candidates = &mut moves[first_index..];
        if plies >= MIN_LOOKAHEAD_PLIES && candidates.len() > 1 {
            self.node_counter.add_nodes(candidates.len() as u64)?;
            for candidate in candidates {
                candidate.ordering_score = -self.search_quiescence(&node.apply_move(candidate.mv));
            }
        }
        Ok(())
    }

    /// Omits the reversible ply count if the 80-ply rule cannot apply within `plies`, which increases the hit rate.
    fn compute_key(node: &CheckersPosition<'a>, plies: u16) -> LongKey<4> {
        let reversible_plies = node.count_reversible_plies();
        let query_tag =
            if reversible_plies + usize::from(plies) < MAX_REVERSIBLE_PLIES { 0 } else { reversible_plies + 1 };
        compute_position_key(&node.position, plies % 2 == 1, query_tag as u64)
    }

    fn probe_entry(&self, key: &LongKey<4>) -> DistanceBounds {
        DistanceBounds(key.probe_entry(self.table) as u16)
    }

    fn store_entry(&mut self, key: LongKey<4>, bounds: DistanceBounds) {
        key.store_entry(self.table, bounds.0.into());
    }
}

/// Returns a key that identifies `position`, `is_attacker_turn` and `query_tag`, which encodes any other inputs.
pub(super) fn compute_position_key(position: &Position, is_attacker_turn: bool, query_tag: u64) -> LongKey<4> {
    let [black, red] = Side::BOTH.map(|side| position.pieces(side).bits());
    let kings = position.kings(Side::First) | position.kings(Side::Second);
    let flags = (position.turn().index() as u32) << 1 | u32::from(is_attacker_turn);
    LongKey::new([black, red, kings.bits(), query_tag], flags)
}
