//! The exact solver for boards that are too large to pack: the depth-bounded prover on the sparse board.

use std::collections::HashMap;

use super::sparse::SparsePosition;
use crate::board::Move;
use crate::engine::algorithms::bounded_prover::{
    BoundedProver, DistanceBounds, MIN_LOOKAHEAD_PLIES, ProofDomain, WinDistance,
};
use crate::engine::primitives::limit::{InterruptedError, Limit, LimitResult, NodeCounter};
use crate::engine::primitives::position::{Candidate, MoveKind, Position};
use crate::engine::primitives::solver::Solver;
use crate::engine::primitives::value::Value;

/// The approximate heap size of a position in bytes, for each unit of its cost above 1.
const BYTES_PER_COST_UNIT: usize = 64;

/// The cost of a proof node, as a multiple of the cost of a search node.
const NODE_COST_FACTOR: u64 = 4;

/// Subtracted from a move's ordering score for each doubling of its number of replies.
const REPLY_COUNT_PENALTY: i32 = 60;

/// Solves Super Connect Four of any size.
pub struct SparseProver {
    max_plies: u16,
    max_bytes: usize,
    used_bytes: usize,
    /// The transposition table, keyed by the whole position and the plies remaining.
    table: HashMap<(SparsePosition, u16), DistanceBounds>,
}

impl SparseProver {
    /// Creates a solver that searches at most `max_plies`, and whose table uses at most about `max_bytes`.
    pub fn new(max_plies: u16, max_bytes: usize) -> Self {
        SparseProver { max_plies, max_bytes, used_bytes: 0, table: HashMap::new() }
    }
}

impl Solver<SparsePosition> for SparseProver {
    fn is_likely_solvable(&self, _: &SparsePosition, _: &Limit) -> bool {
        false
    }

    fn value(&mut self, position: &SparsePosition, limit: &Limit) -> LimitResult<Value> {
        let max_plies = self.max_plies;
        let mut domain =
            SparseDomain { prover: self, node_counter: limit.create_node_counter(), candidates: Vec::new() };
        let value = BoundedProver::new(&mut domain).find_value(&position.to_proof_position(), max_plies, limit)?;
        value.ok_or(InterruptedError)
    }

    fn can_win_within(&mut self, position: &SparsePosition, plies: u16, limit: &Limit) -> LimitResult<bool> {
        let mut domain =
            SparseDomain { prover: self, node_counter: limit.create_node_counter(), candidates: Vec::new() };
        BoundedProver::new(&mut domain).can_win_within(&position.to_proof_position(), plies)
    }
}

struct SparseDomain<'a> {
    prover: &'a mut SparseProver,
    node_counter: NodeCounter<'a>,
    /// The candidates of the last node that was visited.
    candidates: Vec<Candidate<Move>>,
}

impl ProofDomain<SparsePosition> for SparseDomain<'_> {
    type Key = (SparsePosition, u16);

    fn visit_node(&mut self, position: &SparsePosition, plies: u16) -> LimitResult<WinDistance> {
        self.node_counter.add_nodes(NODE_COST_FACTOR * position.get_node_cost())?;
        self.candidates.clear();
        let value =
            if plies < 2 { position.find_immediate_value() } else { position.append_candidates(&mut self.candidates) };
        Ok(match value {
            Some(value) => WinDistance::from_value(value, plies % 2 == 1),
            None if plies < 2 || (plies == 2 && position.has_safe_move_filter()) => WinDistance::AtLeast(plies + 2),
            None => WinDistance::AtLeast(0),
        })
    }

    fn append_moves(
        &mut self,
        position: &SparsePosition,
        plies: u16,
        moves: &mut Vec<Candidate<Move>>,
    ) -> LimitResult<()> {
        // The attacker has no win in one here, and the defender would undo a retractable move.
        self.candidates.retain(|candidate| plies.is_multiple_of(2) || candidate.kind != MoveKind::Retractable);
        if plies >= MIN_LOOKAHEAD_PLIES && self.candidates.len() > 1 {
            // A winning move with few replies has a small proof.
            let mut replies = Vec::new();
            for candidate in &mut self.candidates {
                self.node_counter.add_nodes(NODE_COST_FACTOR * position.get_node_cost())?;
                replies.clear();
                match position.apply_move(candidate.mv).append_candidates(&mut replies) {
                    Some(Value::Win(_)) => candidate.ordering_score = i32::MIN,
                    _ => candidate.ordering_score -= REPLY_COUNT_PENALTY * (1 + replies.len()).ilog2() as i32,
                }
            }
        }
        moves.append(&mut self.candidates);
        Ok(())
    }

    fn compute_key(position: &SparsePosition, plies: u16) -> Self::Key {
        (position.clone(), plies)
    }

    fn probe_entry(&self, key: &Self::Key) -> DistanceBounds {
        self.prover.table.get(key).copied().unwrap_or_default()
    }

    fn store_entry(&mut self, key: Self::Key, bounds: DistanceBounds) {
        let SparseProver { table, used_bytes, max_bytes, .. } = self.prover;
        // During a resize, the map holds both its old and its new slots, of which a third are in use.
        *used_bytes += 4 * size_of::<(SparsePosition, u16, DistanceBounds)>()
            + BYTES_PER_COST_UNIT * (key.0.get_node_cost() as usize - 1);
        if used_bytes > max_bytes {
            table.clear();
            *used_bytes = 0;
        }
        table.insert(key, bounds);
    }
}
