//! Move selection for [`Level::Beginner`](crate::engine::Level::Beginner), which rarely considers a flip or a rot.

use std::cmp::Reverse;

use rand::RngExt;
use rand::rngs::StdRng;

use super::find_win_in_one;
use crate::engine::primitives::limit::Limit;
use crate::engine::primitives::position::{MoveKind, Position};
use crate::engine::primitives::value::{Assessment, ScoredMove};

/// The probability of delegating to the easy level. Flips and rots are considered only in that case.
const EASY_LEVEL_PROBABILITY: f64 = 0.08;

/// The probability of checking for a win in one.
const WIN_DETECTION_PROBABILITY: f64 = 0.75;

/// The probability of checking whether a move allows the opponent a win in one.
const THREAT_DETECTION_PROBABILITY: f64 = 0.4;

/// The maximum random bias that is added to a move's score.
const MAX_NOISE: i32 = 700;

/// Chooses a non-stalling move in `root`, or returns `None` to delegate to the easy level.
pub(super) fn choose_beginner_move<P: Position>(root: &P, rng: &mut StdRng, limit: &Limit) -> Option<ScoredMove> {
    if rng.random_bool(EASY_LEVEL_PROBABILITY) {
        return None;
    }
    let is_considered = |kind: MoveKind| !kind.is_stalling();
    let node_counter = &mut limit.create_node_counter();
    if rng.random_bool(WIN_DETECTION_PROBABILITY)
        && let Ok(Some(winning_move)) = find_win_in_one(root, is_considered, node_counter)
    {
        return Some(winning_move);
    }
    let mut scored_moves = Vec::new();
    for candidate in root.list_legal_moves().into_iter().filter(|candidate| is_considered(candidate.kind)) {
        scored_moves.push((candidate.mv, -root.apply_move(candidate.mv).evaluate()));
        if node_counter.add_nodes(root.get_node_cost()).is_err() {
            break;
        }
    }
    scored_moves.sort_by_cached_key(|&(_, score)| Reverse(score + rng.random_range(0..=MAX_NOISE)));
    let should_block = rng.random_bool(THREAT_DETECTION_PROBABILITY);
    let mut allows_win = |mv| matches!(find_win_in_one(&root.apply_move(mv), is_considered, node_counter), Ok(Some(_)));
    let safe_move = scored_moves.iter().find(|&&(mv, _)| !should_block || !allows_win(mv));
    let &(mv, score) = safe_move.or(scored_moves.first())?;
    Some(ScoredMove::new(mv, Assessment::from_search_score(score)))
}
