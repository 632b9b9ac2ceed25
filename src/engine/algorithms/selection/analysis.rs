//! Analysis of every move of a position.

use std::collections::HashMap;

use super::{MoveSelector, ORDERING_SEARCH_NODE_COUNT};
use crate::engine::algorithms::search::root::{MAX_DEPTH, RootMove, SearchOptions};
use crate::engine::primitives::limit::Limit;
use crate::engine::primitives::position::Position;
use crate::engine::primitives::value::{Assessment, ScoredMove, Value};
use crate::games::AnyMove;

/// The depth of the search that produces the first report, and its percentage of the remaining time.
const SHALLOW_SEARCH_DEPTH: u8 = 2;
const SHALLOW_SEARCH_PERCENT: u32 = 10;

/// The main search's percentage of the remaining time, by default and if a solver is expected to replace its scores.
const MAIN_SEARCH_PERCENT: u32 = 50;
const SOLVABLE_SEARCH_PERCENT: u32 = 1;

impl<P: Position> MoveSelector<'_, P> {
    pub fn solve_each_move(&mut self, limit: &Limit) -> Vec<(AnyMove, Option<Value>)> {
        let moves: Vec<_> = self.root.list_proof_moves().into_iter().map(|candidate| candidate.mv).collect();
        let mut values = vec![None; moves.len()];
        self.solve_moves(&moves, limit, &mut |index, value| values[index] = Some(value));
        moves.into_iter().map(Into::into).zip(values).collect()
    }

    pub fn assess_each_move(&mut self, limit: &Limit, on_update: &mut dyn FnMut(&[ScoredMove])) -> Vec<ScoredMove> {
        let mut root_moves: Vec<_> = self.root.list_legal_moves().into_iter().map(RootMove::new).collect();
        let moves: Vec<_> = root_moves.iter().map(|root_move| root_move.mv).collect();
        let mut assessments = HashMap::new();
        let list_assessments = |assessments: &HashMap<AnyMove, Assessment>| -> Vec<ScoredMove> {
            moves.iter().filter_map(|&mv| Some(ScoredMove::new(mv, *assessments.get(&mv.into())?))).collect()
        };

        let is_solvable = self.solver.is_likely_solvable(&self.root, limit);
        let main_percent = if is_solvable { SOLVABLE_SEARCH_PERCENT } else { MAIN_SEARCH_PERCENT };
        for (depth, percent) in [(SHALLOW_SEARCH_DEPTH, SHALLOW_SEARCH_PERCENT), (MAX_DEPTH, main_percent)] {
            let limit =
                limit.scale_to_percent(percent).with_node_cap(is_solvable.then_some(ORDERING_SEARCH_NODE_COUNT));
            let options = SearchOptions { is_multi_pv: true, ..self.create_search_options(depth) };
            root_moves = self.search.search_root(&root_moves, options, &mut self.resources.table, &limit);
            for &RootMove { mv, score, .. } in &root_moves {
                assessments.extend(score.map(|score| (mv.into(), Assessment::from_search_score(score))));
            }
            on_update(&list_assessments(&assessments));
        }
        let ordered_moves: Vec<_> = root_moves.iter().map(|root_move| root_move.mv).collect();
        self.solve_moves(&ordered_moves, limit, &mut |index, value| {
            assessments.insert(ordered_moves[index].into(), Assessment::Proved(value));
            on_update(&list_assessments(&assessments));
        });
        list_assessments(&assessments)
    }

    /// Solves `moves` until `limit`, and passes each index and value to `on_solved`. Rounds with increasing node limits
    /// prevent an expensive move from delaying the cheap ones.
    fn solve_moves(&mut self, moves: &[P::Move], limit: &Limit, on_solved: &mut dyn FnMut(usize, Value)) {
        let limit = limit.prefer_deadline();
        let mut unsolved_indices: Vec<usize> = (0..moves.len()).collect();
        for max_node_count in [Some(2_000), Some(100_000), None] {
            let mut pending_count = unsolved_indices.len() as u32;
            unsolved_indices.retain(|&index| {
                // In the last round, each move may use twice its equal share of the remaining time.
                let percent = if max_node_count.is_some() { 100 } else { (200 / pending_count).clamp(1, 100) };
                pending_count -= 1;
                if limit.is_reached() {
                    return false;
                }
                let child = self.root.apply_move(moves[index]);
                let value = self.solver.solve(&child, &limit.scale_to_percent(percent).with_node_cap(max_node_count));
                if let Ok(value) = value {
                    on_solved(index, value.to_parent_value());
                }
                value.is_err()
            });
        }
    }
}
