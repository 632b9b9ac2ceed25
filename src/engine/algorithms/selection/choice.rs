//! Move selection: applies the level's handicap, and divides the time between the search and the solver.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng, seq::SliceRandom};

use super::beginner::choose_beginner_move;
use super::{MoveSelector, ORDERING_SEARCH_NODE_COUNT, RootMoves, find_win_in_one, order_stalling_last};
use crate::engine::algorithms::level::Level;
use crate::engine::algorithms::search::root::{MAX_DEPTH, RootMove};
use crate::engine::primitives::limit::Limit;
use crate::engine::primitives::position::{Candidate, Position, sort_candidates};
use crate::engine::primitives::value::{Assessment, MAX_ESTIMATE, ScoredMove, Value};
use crate::games::AnyMove;

// Each percentage applies to the time that remains when its step starts.

/// Counting trap replies before a solver selects the move.
const TRAP_SEARCH_PERCENT: u32 = 5;
/// The search that orders the moves for a solver that is expected to finish.
const ORDERING_SEARCH_PERCENT: u32 = 15;
/// The solver that is expected to finish. The remainder is reserved for a fallback search.
const EXPECTED_PROOF_PERCENT: u32 = 92;
/// The search whose result a solver then verifies.
const VERIFIED_SEARCH_PERCENT: u32 = 40;
/// The solver that verifies a search result.
const VERIFICATION_PERCENT: u32 = 90;

/// A *trap* is a reply that does not lose immediately, but is proved to lose within this many nodes.
const MAX_TRAP_NODE_COUNT: u64 = 3_000;

/// The bias of a move after which every candidate reply is a trap.
const MAX_TRAP_BIAS: i32 = 150;

/// The seed that breaks ties between hint moves. The value is arbitrary, but the golden transcripts depend on it.
const HINT_SEED: u64 = 4;

/// Subtracted from the score of a flip or a rot, so that a drop with an equal score is preferred.
const STALLING_PENALTY: i32 = 1;

impl<P: Position> MoveSelector<'_, P> {
    pub fn choose_move(&mut self, level: Level, limit: &Limit) -> Option<ScoredMove> {
        if level == Level::Beginner
            && let Some(scored_move) = choose_beginner_move(&self.root, &mut self.resources.rng, limit)
        {
            return Some(scored_move);
        }
        self.choose_move_for_level(level, limit, self.solver.is_likely_solvable(&self.root, limit))
    }

    pub fn choose_hint(&mut self, limit: &Limit) -> Option<ScoredMove> {
        // A hint prefers a proof to the reproducibility that a node limit provides.
        let is_solvable = self.solver.is_likely_solvable(&self.root, &limit.prefer_deadline());
        let game_rng = std::mem::replace(&mut self.resources.rng, StdRng::seed_from_u64(HINT_SEED));
        let scored_move = self.choose_move_for_level(Level::Best, limit, is_solvable);
        self.resources.rng = game_rng;
        scored_move
    }

    fn choose_move_for_level(&mut self, level: Level, limit: &Limit, is_solvable: bool) -> Option<ScoredMove> {
        let unlimited = Limit::default();
        if let Ok(Some(winning_move)) = find_win_in_one(&self.root, |_| true, &mut unlimited.create_node_counter()) {
            return Some(winning_move);
        }
        let handicap = level.get_handicap();
        // More noise is safe if the solver will reject any suboptimal move.
        let noise_level = if is_solvable { level.min(Level::Hard) } else { level };
        let default_noise = noise_level.get_handicap().max_noise;
        let moves = self.generate_root_moves((self.adjust_noise)(&self.root, level, default_noise));
        if self.resources.rng.random_bool(handicap.blunder_rate) {
            self.choose_by_evaluation(&moves, limit)
        } else if level == Level::Best {
            self.choose_best_move(moves, limit, is_solvable)
        } else {
            self.search_moves(&moves, handicap.max_depth, limit).first().map(to_estimated_move)
        }
    }

    fn choose_best_move(&mut self, moves: RootMoves<P>, limit: &Limit, is_solvable: bool) -> Option<ScoredMove> {
        if let Some((value, book_moves)) = self.solver.probe_book(&self.root) {
            let moves = moves.into_iter().filter(|root_move| book_moves.contains(&root_move.mv)).collect();
            Some(ScoredMove::new(self.sort_by_trap_score(moves, limit).first()?.mv, Assessment::Proved(value)))
        } else if is_solvable {
            self.solve_then_search(moves, limit)
        } else {
            self.search_then_solve(&moves, limit)
        }
    }

    fn solve_then_search(&mut self, moves: RootMoves<P>, limit: &Limit) -> Option<ScoredMove> {
        let mut moves = self.sort_by_trap_score(moves, limit);
        let proved_move =
            self.choose_by_proof(&mut moves, &limit.without_node_limit().scale_to_percent(EXPECTED_PROOF_PERCENT));
        proved_move.ok().or_else(|| self.search_moves(&moves, MAX_DEPTH, limit).first().map(to_estimated_move))
    }

    fn search_then_solve(&mut self, moves: &[RootMove<P::Move>], limit: &Limit) -> Option<ScoredMove> {
        let should_verify = self.solver.is_deeper_than_search(&self.root);
        let percent = if should_verify { VERIFIED_SEARCH_PERCENT } else { 100 };
        let mut moves = self.search_moves(moves, MAX_DEPTH, &limit.scale_to_percent(percent));
        let is_decisive = moves.first()?.score.is_some_and(|score| score.abs() > MAX_ESTIMATE);
        if (should_verify || is_decisive)
            && let Ok(proved_move) = self.find_optimal_move(&mut moves, &limit.scale_to_percent(VERIFICATION_PERCENT))
        {
            return Some(proved_move);
        }
        moves.first().map(to_estimated_move)
    }

    /// Returns the legal moves by ordering score, with stalling moves last. The others are biased by up to `max_noise`.
    fn generate_root_moves(&mut self, max_noise: i32) -> RootMoves<P> {
        let rng = &mut self.resources.rng;
        let mut candidates = self.root.list_legal_moves();
        candidates.shuffle(rng);
        sort_candidates(&mut candidates);
        let mut moves = order_stalling_last(candidates.into_iter().map(RootMove::new));
        for root_move in &mut moves {
            root_move.bias =
                if root_move.kind.is_stalling() { -STALLING_PENALTY } else { rng.random_range(0..=max_noise) };
        }
        moves
    }

    /// Returns the move with the best biased static evaluation, ignoring the opponent's replies.
    fn choose_by_evaluation(&self, moves: &[RootMove<P::Move>], limit: &Limit) -> Option<ScoredMove> {
        let mut node_counter = limit.create_node_counter();
        let mut scored_moves = Vec::new();
        for root_move in moves {
            scored_moves.push((root_move, -self.root.apply_move(root_move.mv).evaluate()));
            if node_counter.add_nodes(self.root.get_node_cost()).is_err() {
                break;
            }
        }
        let (root_move, score) = scored_moves.into_iter().max_by_key(|(root_move, score)| score + root_move.bias)?;
        Some(ScoredMove::new(root_move.mv, Assessment::from_search_score(score)))
    }

    /// Sorts `moves` by practical difficulty for the opponent, using the trap bias and a short search.
    fn sort_by_trap_score(&mut self, mut moves: RootMoves<P>, limit: &Limit) -> RootMoves<P> {
        if self.solver.is_deeper_than_search(&self.root) {
            let limit = limit.scale_to_percent(TRAP_SEARCH_PERCENT);
            for root_move in moves.iter_mut().filter(|root_move| !root_move.kind.is_stalling()) {
                root_move.bias += self.compute_trap_bias(&self.root.apply_move(root_move.mv), &limit);
            }
        }
        let mut limit = limit.scale_to_percent(ORDERING_SEARCH_PERCENT);
        limit.max_node_count = Some(ORDERING_SEARCH_NODE_COUNT);
        order_stalling_last(self.search_moves(&moves, MAX_DEPTH, &limit).into_iter())
    }

    /// Returns a bias proportional to the fraction of traps among the candidate replies in `position`.
    fn compute_trap_bias(&mut self, position: &P, limit: &Limit) -> i32 {
        let mut replies = Vec::new();
        if limit.is_reached()
            || position.find_immediate_value().is_some()
            || position.append_candidates(&mut replies).is_some()
        {
            return 0;
        }
        let limit = Limit { max_node_count: Some(MAX_TRAP_NODE_COUNT), ..limit.clone() };
        let is_trap = |reply: &&Candidate<P::Move>| {
            matches!(self.solver.solve(&position.apply_move(reply.mv), &limit), Ok(Value::Win(_)))
        };
        MAX_TRAP_BIAS * replies.iter().filter(is_trap).count() as i32 / replies.len().max(1) as i32
    }
}

fn to_estimated_move<M: Copy + Into<AnyMove>>(root_move: &RootMove<M>) -> ScoredMove {
    ScoredMove::new(root_move.mv, Assessment::from_search_score(root_move.score.unwrap_or(0)))
}
