//! Principal variation search with the history heuristic, late move reductions, reverse futility pruning and ProbCut.

use super::entry::{BoundKind, SearchEntry, SearchTable};
use crate::engine::primitives::limit::{LimitResult, NodeCounter};
use crate::engine::primitives::position::{Candidate, LeafEvaluation, MoveKind, Position, sort_candidates};
use crate::engine::primitives::value::{MAX_ESTIMATE, Value, WIN_SCORE};

/// The maximum distance from the root, in plies.
const MAX_PLY: i32 = 120;

/// The depth units per ply. Depths are fixed-point, in quarter plies.
const ONE_PLY: i32 = 4;

/// The depth that a move consumes, indexed by the node's move count. Lower costs extend forced variations.
const DEPTH_COSTS: [i32; 5] = [0, 0, 2, 3, ONE_PLY];

const MAX_HISTORY: i32 = 1 << 12;
const HISTORY_DIVISOR: i32 = 256;
const TABLE_MOVE_BONUS: i32 = 1 << 24;

/// The margin by which the static evaluation must exceed beta for reverse futility pruning.
const FUTILITY_MARGIN: i32 = 50;
const FUTILITY_MARGIN_PER_PLY: i32 = 40;

/// The margin by which ProbCut's shallow search must exceed beta, and its depth as a percentage of the full depth.
const PROBCUT_MARGIN: i32 = 10;
const PROBCUT_MARGIN_PER_PLY: i32 = 2;
const PROBCUT_DEPTH_PERCENT: i32 = 40;

pub(super) struct SearchWorker<'a, P: Position> {
    table: &'a SearchTable,
    node_counter: NodeCounter<'a>,
    is_selective: bool,
    /// The penalty of a repetition for the player to move at the root.
    contempt: i32,
    /// The position keys of the game history, followed by those of the current search path.
    path_keys: Vec<u64>,
    /// The candidates of every node on the current search path.
    move_stack: Vec<Candidate<P::Move>>,
    /// The history heuristic's cutoff statistics, indexed by ply parity and move code.
    history: [[i32; 256]; 2],
}

impl<'a, P: Position> SearchWorker<'a, P> {
    pub fn new(
        table: &'a SearchTable,
        node_counter: NodeCounter<'a>,
        is_selective: bool,
        contempt: i32,
        path_keys: Vec<u64>,
    ) -> Self {
        let history = [[0; 256]; 2];
        SearchWorker { table, node_counter, is_selective, contempt, path_keys, move_stack: Vec::new(), history }
    }

    /// Returns the score of `mv` at `depth` plies. A result that does not exceed `alpha` is only an upper bound.
    pub fn score_root_move(&mut self, root: &P, mv: P::Move, depth: i32, alpha: Option<i32>) -> LimitResult<i32> {
        let child = root.apply_move(mv);
        let depth = (depth - 1) * ONE_PLY;
        self.node_counter.add_nodes(child.get_node_cost())?;
        if let Some(value) = child.find_immediate_value() {
            return Ok(value.to_parent_value().to_score());
        }
        let Some(alpha) = alpha else { return Ok(-self.search_node(&child, depth, 1, -WIN_SCORE, WIN_SCORE)?) };
        let bound = -self.search_node(&child, depth, 1, -alpha - 1, -alpha)?;
        if bound > alpha { Ok(-self.search_node(&child, depth, 1, -WIN_SCORE, -alpha)?) } else { Ok(bound) }
    }

    /// Returns the fail-soft score of `position`: an upper bound if at most `alpha`, a lower bound if at least `beta`,
    /// and otherwise exact. A `depth` of 0 or less selects the quiescence search.
    fn search_node(&mut self, position: &P, depth: i32, ply: i32, alpha: i32, beta: i32) -> LimitResult<i32> {
        self.node_counter.add_nodes(position.get_node_cost())?;
        let key = position.compute_key();
        if self.is_repetition(position, key) || ply >= MAX_PLY {
            return Ok(self.get_repetition_score(ply));
        }
        let mut entry = None;
        if depth <= 0 {
            match position.evaluate_leaf() {
                LeafEvaluation::Decided(value) => return Ok(convert_to_root_score(value, ply)),
                LeafEvaluation::Quiet(score) => return Ok(score),
                LeafEvaluation::NotQuiet => {}
            }
        } else if alpha >= WIN_SCORE - ply {
            return Ok(WIN_SCORE - ply);
        } else {
            entry = SearchEntry::probe_table(self.table, key, ply);
        }
        if let Some(entry) = entry.filter(|entry| self.is_selective && entry.can_cut_off(depth, alpha, beta)) {
            return Ok(entry.score);
        }

        if beta == alpha + 1
            && let Some(score) = self.try_prune(position, entry, depth, ply, beta)?
        {
            return Ok(score);
        }

        let first_index = self.move_stack.len();
        if let Some(value) = position.append_candidates(&mut self.move_stack) {
            return Ok(convert_to_root_score(value, ply));
        }
        self.order_moves(first_index, ply, entry.map(|entry| entry.move_code));
        self.path_keys.push(key);
        let (score, move_code) = self.search_moves(position, first_index, depth, ply, alpha, beta)?;
        self.path_keys.pop();
        self.move_stack.truncate(first_index);

        if depth > 0 {
            let bound = match score {
                _ if score >= beta => BoundKind::Lower,
                _ if score <= alpha => BoundKind::Upper,
                _ => BoundKind::Exact,
            };
            let move_code = entry.filter(|_| bound == BoundKind::Upper).map_or(move_code, |entry| entry.move_code);
            SearchEntry { depth, bound, move_code, score }.store_in_table(self.table, key, ply);
        }
        Ok(score)
    }

    /// Searches the candidates in `move_stack[first_index..]`, and returns the best score and that move's code.
    fn search_moves(
        &mut self,
        position: &P,
        first_index: usize,
        depth: i32,
        ply: i32,
        mut alpha: i32,
        beta: i32,
    ) -> LimitResult<(i32, u8)> {
        let move_count = self.move_stack.len() - first_index;
        let next_depth = depth - if self.is_selective { DEPTH_COSTS[move_count.min(4)] } else { ONE_PLY };
        let (mut best_score, mut best_move_code) = (-WIN_SCORE, 0);
        for move_index in 0..move_count {
            let Candidate { mv, kind, .. } = self.move_stack[first_index + move_index];
            let is_retractable = kind == MoveKind::Retractable && self.is_selective;
            let max_score = if is_retractable { self.get_repetition_score(ply) } else { WIN_SCORE };
            let mut score = max_score;
            if max_score > alpha {
                let child = position.apply_move(mv);
                if next_depth > 0 {
                    self.table.prefetch_entry(child.compute_key());
                }
                // The reduced and null-window searches try to prove a fail-low before the full-window search.
                let reduction =
                    if best_score > -MAX_ESTIMATE { self.compute_reduction(kind, depth, move_index) } else { 0 };
                if reduction > 0 {
                    score = -self.search_node(&child, next_depth - reduction, ply + 1, -alpha - 1, -alpha)?;
                }
                if score > alpha && move_index > 0 && beta > alpha + 1 {
                    score = -self.search_node(&child, next_depth, ply + 1, -alpha - 1, -alpha)?;
                }
                if score > alpha {
                    score = -self.search_node(&child, next_depth, ply + 1, -beta, -alpha)?;
                }
                score = score.min(max_score);
            }
            if score > best_score {
                (best_score, best_move_code) = (score, P::encode_move(mv));
            }
            if score >= beta {
                self.update_history(first_index, move_index, depth, ply);
                break;
            }
            alpha = alpha.max(score);
        }
        Ok((best_score, best_move_code))
    }

    /// Returns the late move reduction, in depth units, for the move at `move_index` in the move order.
    fn compute_reduction(&self, kind: MoveKind, depth: i32, move_index: usize) -> i32 {
        if !self.is_selective || depth < 3 * ONE_PLY || kind == MoveKind::Forcing {
            return 0;
        }
        (2 * ((depth / ONE_PLY).ilog2() * (move_index + 1).ilog2()) as i32).min(depth - 1 - ONE_PLY)
    }

    /// Applies forward pruning. Returns a score of at least `beta` if the node is predicted to fail high.
    #[inline(always)]
    fn try_prune(
        &mut self,
        position: &P,
        entry: Option<SearchEntry>,
        depth: i32,
        ply: i32,
        beta: i32,
    ) -> LimitResult<Option<i32>> {
        // Children of the root are exempt from futility pruning, which could hide a win in three.
        let should_try_futility = ply >= 2 && (1..=3 * ONE_PLY).contains(&depth);
        let should_try_probcut = P::IS_PROBCUT_ENABLED && depth >= 2 * ONE_PLY && beta.abs() < MAX_ESTIMATE / 2;
        if !self.is_selective || beta.abs() > MAX_ESTIMATE || !(should_try_futility || should_try_probcut) {
            return Ok(None);
        }
        if let LeafEvaluation::Quiet(score) = position.evaluate_leaf() {
            // Reverse futility pruning: the score is unlikely to fall by the margin in the remaining depth.
            if should_try_futility && score - FUTILITY_MARGIN - FUTILITY_MARGIN_PER_PLY * depth / ONE_PLY >= beta {
                return Ok(Some(score));
            } else if score < beta {
                return Ok(None);
            }
        }
        if should_try_probcut { self.try_probcut(position, entry, depth, ply, beta) } else { Ok(None) }
    }

    /// Returns a fail-high score if a shallow search exceeds `beta` by the ProbCut margin.
    fn try_probcut(
        &mut self,
        position: &P,
        entry: Option<SearchEntry>,
        depth: i32,
        ply: i32,
        beta: i32,
    ) -> LimitResult<Option<i32>> {
        let margin = PROBCUT_MARGIN + PROBCUT_MARGIN_PER_PLY * depth / ONE_PLY;
        let shallow_depth = depth * PROBCUT_DEPTH_PERCENT / 100;
        let probcut_beta = beta + margin;
        let fails_low = |entry: SearchEntry| entry.bound != BoundKind::Lower && entry.score < probcut_beta;
        if entry.is_some_and(|entry| entry.depth >= shallow_depth && fails_low(entry)) {
            return Ok(None);
        }
        let score = self.search_node(position, shallow_depth, ply, probcut_beta - 1, probcut_beta)?;
        Ok((score >= probcut_beta).then_some(if score > MAX_ESTIMATE { score } else { score - margin }))
    }

    fn order_moves(&mut self, first_index: usize, ply: i32, table_move: Option<u8>) {
        let history = &self.history[ply as usize % 2];
        let moves = &mut self.move_stack[first_index..];
        for candidate in moves.iter_mut() {
            let code = P::encode_move(candidate.mv);
            candidate.ordering_score +=
                if table_move == Some(code) { TABLE_MOVE_BONUS } else { history[usize::from(code)] / HISTORY_DIVISOR };
        }
        sort_candidates(moves);
    }

    /// Raises the history score of the cutoff move at `move_index`, and lowers those of the moves before it.
    fn update_history(&mut self, first_index: usize, move_index: usize, depth: i32, ply: i32) {
        let bonus = (depth.max(0).pow(2) / 4).min(MAX_HISTORY / 4);
        for (index, candidate) in self.move_stack[first_index..=first_index + move_index].iter().enumerate() {
            let score = &mut self.history[ply as usize % 2][usize::from(P::encode_move(candidate.mv))];
            *score += if index == move_index { bonus } else { -bonus } - *score * bonus / MAX_HISTORY;
        }
    }

    fn get_repetition_score(&self, ply: i32) -> i32 {
        if ply % 2 == 0 { -self.contempt } else { self.contempt }
    }

    fn is_repetition(&self, position: &P, key: u64) -> bool {
        let reversible_keys = &self.path_keys[self.path_keys.len().saturating_sub(position.count_reversible_plies())..];
        reversible_keys.rchunks_exact(2).any(|pair| pair[0] == key)
    }
}

/// Converts `value`, found `ply` plies below the root, to a score with a root-relative distance.
fn convert_to_root_score(value: Value, ply: i32) -> i32 {
    value.to_score() - value.to_score().signum() * ply
}
