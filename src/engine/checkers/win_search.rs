//! A selective search that proves a win without determining its distance.
//!
//! A proof must refute every defense but needs only one attack per position, so the evaluation may select the attacks:
//! a poor selection can miss a win but cannot produce a false one. Each move consumes part of a budget, more for a
//! lower-scoring attack, and the budget increases until every line reaches a won endgame.

use super::context::{ProofContext, compute_position_key};
use super::position::CheckersPosition;
use crate::checkers::{MAX_REVERSIBLE_PLIES, Move, Position};
use crate::engine::algorithms::bounded_prover::WinDistance;
use crate::engine::primitives::limit::{InterruptedError, LimitResult};
use crate::engine::primitives::position::{Candidate, Position as _, sort_candidates};
use crate::engine::primitives::table::ExactKey;
use crate::engine::primitives::table::long_key::LongKey;
use crate::engine::primitives::value::{MAX_ESTIMATE, WinDrawLoss};

/// The budget increment per iteration. Budgets and costs are in evaluation units.
const BUDGET_STEP: usize = 40;
const MAX_BUDGET: i32 = 20_000;

/// The cost of an unforced defense, and the base cost of an attack other than the highest-scoring one.
const DEFENSE_COST: i32 = 20;
const ALTERNATIVE_ATTACK_COST: i32 = 5;

/// The cap on an attack's additional cost, which is half its score gap to the best. It keeps sacrifices searchable.
const MAX_SCORE_GAP_COST: i32 = 50;

/// A position is pruned if the attacker's score plus the budget is below this threshold.
const FUTILITY_THRESHOLD: i32 = 150;

/// The maximum score deficit used in that test. A larger deficit is clamped.
const MAX_SCORE_DEFICIT: i32 = 300;

/// The maximum search depth, which is shallow enough for any thread's stack.
const MAX_PATH_PLIES: usize = 250;

/// A table entry. The payload is `WIN_FLAG + plies` or `budget`, so a win has the higher replacement priority.
#[derive(Clone, Copy)]
enum WinSearchEntry {
    /// The attacker wins if the 80-ply rule allows `plies` more plies, the last of which is irreversible or terminal.
    Win { plies: u16 },
    /// No win was found with any budget below `budget`.
    Unproved { budget: i32 },
}

impl WinSearchEntry {
    const WIN_FLAG: u64 = 1 << 15;

    fn from_payload(payload: u64) -> WinSearchEntry {
        match payload.checked_sub(WinSearchEntry::WIN_FLAG) {
            Some(plies) => WinSearchEntry::Win { plies: plies as u16 },
            None => WinSearchEntry::Unproved { budget: payload as i32 },
        }
    }

    fn to_payload(self) -> u64 {
        match self {
            WinSearchEntry::Win { plies } => WinSearchEntry::WIN_FLAG + u64::from(plies),
            WinSearchEntry::Unproved { budget } => budget as u64,
        }
    }
}

pub(super) struct WinSearch<'c, 'a> {
    context: &'c mut ProofContext<'a>,
    /// The positions on the current search path.
    path: Vec<Position>,
    /// The candidates of each position on `path`.
    move_stack: Vec<Candidate<Move>>,
}

impl<'c, 'a> WinSearch<'c, 'a> {
    pub fn new(context: &'c mut ProofContext<'a>) -> Self {
        WinSearch { context, path: Vec::new(), move_stack: Vec::new() }
    }

    /// Proves that `node` is a win or a loss. It cannot prove a draw.
    pub fn prove_win_or_loss(&mut self, node: &CheckersPosition) -> LimitResult<WinDrawLoss> {
        for budget in (0..MAX_BUDGET).step_by(BUDGET_STEP) {
            for (is_attacker_turn, result) in [(true, WinDrawLoss::Win), (false, WinDrawLoss::Loss)] {
                if self.find_win(node, is_attacker_turn, budget)?.is_some() {
                    return Ok(result);
                }
            }
        }
        Err(InterruptedError)
    }

    /// Searches `node` within `budget`. Returns the plies that the attacker's win requires under the 80-ply rule.
    fn find_win(&mut self, node: &CheckersPosition, is_attacker_turn: bool, budget: i32) -> LimitResult<Option<u16>> {
        self.context.node_counter.add_nodes(2)?;
        match self.context.find_static_distance(node, is_attacker_turn) {
            WinDistance::Never => return Ok(None),
            WinDistance::Exactly(plies) => return Ok(Some(plies)),
            WinDistance::AtLeast(_) => {}
        }
        let key = self.compute_key(&node.position, is_attacker_turn);
        let stored = WinSearchEntry::from_payload(key.probe_entry(self.context.table));
        match stored {
            WinSearchEntry::Win { plies }
                if node.count_reversible_plies() + usize::from(plies) <= MAX_REVERSIBLE_PLIES =>
            {
                return Ok(Some(plies));
            }
            WinSearchEntry::Unproved { budget: min_budget } if min_budget > budget => return Ok(None),
            _ => {}
        }
        let is_repetition =
            self.path.iter().rev().take(node.count_reversible_plies()).any(|&ancestor| ancestor == node.position);
        if is_repetition || self.path.len() >= MAX_PATH_PLIES {
            return Ok(None);
        }

        let start_index = self.move_stack.len();
        node.append_moves(&mut self.move_stack);
        self.path.push(node.position);
        let result = self.search_moves(node, start_index, is_attacker_turn, budget)?;
        self.path.pop();
        self.move_stack.truncate(start_index);

        match (result, stored) {
            (Some(plies), _) => key.store_entry(self.context.table, WinSearchEntry::Win { plies }.to_payload()),
            (None, WinSearchEntry::Unproved { .. }) => {
                key.store_entry(self.context.table, WinSearchEntry::Unproved { budget: budget + 1 }.to_payload())
            }
            (None, WinSearchEntry::Win { .. }) => {}
        }
        Ok(result)
    }

    /// Searches the candidates of `node`, which are on the move stack from `start_index`.
    fn search_moves(
        &mut self,
        node: &CheckersPosition,
        start_index: usize,
        is_attacker_turn: bool,
        budget: i32,
    ) -> LimitResult<Option<u16>> {
        let move_count = self.move_stack.len() - start_index;
        self.context.node_counter.add_nodes(move_count as u64)?;
        self.order_moves(node, start_index, is_attacker_turn);
        let best_score = self.move_stack[start_index].ordering_score;
        if budget + (if is_attacker_turn { best_score } else { -best_score }).max(-MAX_SCORE_DEFICIT)
            < FUTILITY_THRESHOLD
        {
            return Ok(None);
        }
        let mut max_plies = 0;
        for offset in 0..move_count {
            let Candidate { mv, ordering_score, .. } = self.move_stack[start_index + offset];
            let cost = match is_attacker_turn {
                // A move into a won endgame has no cost.
                true if offset == 0 || ordering_score > MAX_ESTIMATE => 0,
                true => ALTERNATIVE_ATTACK_COST + ((best_score - ordering_score) / 2).min(MAX_SCORE_GAP_COST),
                false if move_count == 1 || ordering_score < -MAX_ESTIMATE => 0,
                false => DEFENSE_COST,
            };
            let result = if cost <= budget {
                self.find_win(&node.apply_move(mv), !is_attacker_turn, budget - cost)?
            } else {
                None
            };
            match result.map(|child_plies| if node.position.is_reversible(mv) { child_plies + 1 } else { 1 }) {
                Some(plies) if is_attacker_turn => return Ok(Some(plies)),
                Some(plies) => max_plies = max_plies.max(plies),
                None if is_attacker_turn => {}
                None => return Ok(None),
            }
        }
        Ok((!is_attacker_turn).then_some(max_plies))
    }

    /// Sorts the candidates from `start_index` by descending quiescence score, with already proved attacks first.
    fn order_moves(&mut self, node: &CheckersPosition, start_index: usize, is_attacker_turn: bool) {
        for index in start_index..self.move_stack.len() {
            let child = node.apply_move(self.move_stack[index].mv);
            let key = self.compute_key(&child.position, !is_attacker_turn);
            key.prefetch_entry(self.context.table);
            let score = -self.context.search_quiescence(&child);
            let probe_entry = || WinSearchEntry::from_payload(key.probe_entry(self.context.table));
            let is_proved = is_attacker_turn && matches!(probe_entry(), WinSearchEntry::Win { .. });
            self.move_stack[index].ordering_score = if is_proved { score.max(MAX_ESTIMATE + 1) } else { score };
        }
        sort_candidates(&mut self.move_stack[start_index..]);
    }

    /// Tags the key with the tablebase's row count, so that entries expire as it grows. The tag is inverted to keep it
    /// distinct from the exact prover's tags.
    fn compute_key(&self, position: &Position, is_attacker_turn: bool) -> LongKey<4> {
        compute_position_key(position, is_attacker_turn, !self.context.tablebase.stored_row_count())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::engine::checkers::tablebase::builder::TablebaseBuilder;
    use crate::engine::checkers::tablebase::storage::Tablebase;
    use crate::engine::primitives::limit::Limit;
    use crate::engine::primitives::table::ExactTable;

    fn search_without_tablebase(node: &CheckersPosition, table: &ExactTable) -> Option<WinDrawLoss> {
        let limit = Limit { max_node_count: Some(40_000), ..Limit::default() };
        WinSearch::new(&mut ProofContext::new(&Tablebase::default(), table, &limit)).prove_win_or_loss(node).ok()
    }

    #[test]
    fn win_search_without_tablebase_matches_tablebase_values() {
        let start = "B:WK32,9:BK1,21".parse().unwrap();
        let mut builder = TablebaseBuilder::new(usize::MAX);
        builder.build_tables(&start, &Limit::default()).unwrap();
        let table = ExactTable::new(1 << 20).unwrap();
        let mut rng = StdRng::seed_from_u64(1);
        let mut proved_count = 0;
        for plies in 10..50 {
            let step = |position: Position, _| {
                let next = position.generate_legal_moves().choose(&mut rng).map(|&mv| position.with_move(mv));
                next.filter(Position::has_legal_move).unwrap_or(position)
            };
            let position = (0..plies).fold(start, step);
            let value = builder.tablebase().probe(&position).unwrap();
            if let Some(result) = search_without_tablebase(&CheckersPosition::new(position), &table) {
                assert_eq!(result, value.into(), "{position}");
                proved_count += usize::from(value.plies() > Some(8));
            }
        }
        assert!(proved_count >= 3, "{proved_count}");
    }

    #[test]
    fn stored_win_beyond_80_ply_limit_is_ignored() {
        let node = CheckersPosition::new("B:WK32:BK19,K23".parse().unwrap());
        let table = ExactTable::new(1 << 20).unwrap();
        assert_eq!(search_without_tablebase(&node, &table), Some(WinDrawLoss::Win));
        assert_eq!(search_without_tablebase(&node.with_history(74, &[]), &table), None);
    }

    #[test]
    fn stored_win_with_capture_one_ply_past_limit_is_ignored() {
        // The win is 15-11 4-8 11x4.
        let node = CheckersPosition::new("B:WK4:BK15".parse().unwrap());
        let table = ExactTable::new(1 << 20).unwrap();
        let search_after =
            |reversible_plies| search_without_tablebase(&node.with_history(reversible_plies, &[]), &table);
        assert_eq!([0, 77, 78].map(search_after), [Some(WinDrawLoss::Win), Some(WinDrawLoss::Win), None]);
    }
}
