//! Disambiguates an abbreviated capture from the moves that follow it.

use crate::checkers::{Move, MoveError, ParsedMove, Position};

/// The maximum number of candidate positions that are tracked at once. Real games need two.
const MAX_CANDIDATE_COUNT: usize = 32;

/// Returns the one of `routes` for which `later_moves` remain legal longest, or `None` if that is ambiguous.
///
/// An item of `later_moves` is `None` if that move cannot be parsed.
pub(super) fn disambiguate_route(
    position: &Position,
    routes: &[Move],
    later_moves: impl Iterator<Item = Option<ParsedMove>>,
) -> Option<Move> {
    let mut candidates = deduplicate_by_position(routes.iter().map(|&route| (route, position.with_move(route))));
    for next_move in later_moves {
        let (route, _) = candidates[0];
        if candidates.iter().all(|candidate| candidate.0 == route) || candidates.len() > MAX_CANDIDATE_COUNT {
            break;
        }
        let Some(parsed) = next_move else { return Some(route) };
        candidates = deduplicate_by_position(candidates.iter().flat_map(|&(route, position)| {
            let matching_moves = match position.resolve_move(&parsed) {
                Ok(mv) => vec![mv],
                Err(MoveError::Ambiguous(moves)) => moves,
                Err(_) => Vec::new(),
            };
            matching_moves.into_iter().map(move |mv| (route, position.with_move(mv)))
        }));
        if candidates.is_empty() {
            // The later move is illegal for every route. The caller reports it on reaching it.
            return Some(route);
        }
    }
    let (route, _) = candidates[0];
    candidates.iter().all(|candidate| candidate.0 == route).then_some(route)
}

/// Retains the first of the `candidates` for each position, since later moves cannot distinguish the others.
fn deduplicate_by_position(candidates: impl Iterator<Item = (Move, Position)>) -> Vec<(Move, Position)> {
    let mut unique: Vec<(Move, Position)> = Vec::new();
    for (route, position) in candidates {
        if unique.iter().all(|candidate| candidate.1 != position) {
            unique.push((route, position));
        }
    }
    unique
}
