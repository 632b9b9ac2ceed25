//! Selection of the defender's reply in a puzzle.

use std::cmp::Reverse;

use super::stipulation::Stipulation;
use super::win_search::{ShortWinSearch, iter_successors};
use crate::engine::algorithms::level::Level;
use crate::engine::facade::engine::Engine;
use crate::engine::primitives::limit::{Limit, LimitResult};
use crate::games::{AnyGame, AnyMove};

/// The maximum length, in moves, of a defender's win that a refutation reports.
const MAX_COUNTER_WIN_LENGTH: u8 = 3;

/// The defender's reply to an attacker's move in a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defence {
    /// The attacker still wins within the stipulated number of moves.
    Delays {
        /// The reply that maximizes the length of the win.
        reply: AnyMove,
        /// The number of attacker moves that the win takes after `reply`.
        moves_left: u8,
        /// An attacker move that wins in `moves_left` moves after `reply`.
        key: AnyMove,
    },
    /// The attacker no longer wins within the stipulated number of moves.
    Refutes {
        /// A reply that prevents a win within the remaining moves.
        reply: AnyMove,
        /// The length of the defender's forced win, including `reply`, if it is at most three moves.
        wins_in: Option<u8>,
    },
}

/// Returns the reply to the last move of `game`, after which the attacker must win within `moves_left` more moves.
///
/// Returns `None` if `game` is over, its kind does not support puzzles, or `limit` is reached first.
pub fn defend(engine: &mut Engine, game: &AnyGame, moves_left: u8, limit: &Limit) -> Option<Defence> {
    Stipulation::new(game.kind(), moves_left.saturating_add(1)).ok()?;
    find_defense(&mut ShortWinSearch { engine, limit }, game, moves_left).ok()?
}

fn find_defense(search: &mut ShortWinSearch, game: &AnyGame, moves_left: u8) -> LimitResult<Option<Defence>> {
    if let Some(wins_in) = search.find_shortest_win(game, MAX_COUNTER_WIN_LENGTH)? {
        let reply = search.find_keys(game, wins_in, 1)?.pop();
        return Ok(reply.map(|reply| Defence::Refutes { reply, wins_in: Some(wins_in) }));
    }
    let (mut refutations, mut delays) = (Vec::new(), Vec::new());
    for (reply, child) in iter_successors(game) {
        match search.find_shortest_win(&child, moves_left)? {
            Some(length) => delays.push((length, reply, child)),
            None => refutations.push(reply),
        }
    }
    if let Some(&first_refutation) = refutations.first() {
        let preferred_reply = search.engine.choose(game, Level::Hard, search.limit).map(|scored_move| scored_move.mv);
        let reply = preferred_reply.filter(|mv| refutations.contains(mv)).unwrap_or(first_refutation);
        return Ok(Some(Defence::Refutes { reply, wins_in: None }));
    }
    choose_longest_defense(search, delays)
}

/// Returns the reply with the longest win in `delays`. Ties go to the fewest keys, which selects a block if one exists.
fn choose_longest_defense(
    search: &mut ShortWinSearch,
    mut delays: Vec<(u8, AnyMove, AnyGame)>,
) -> LimitResult<Option<Defence>> {
    delays.sort_by_key(|&(length, ..)| Reverse(length));
    let max_length = delays.first().map_or_default(|&(length, ..)| length);
    let mut best_defense = None;
    let mut min_key_count = usize::MAX;
    for (moves_left, reply, child) in delays.into_iter().take_while(|&(length, ..)| length == max_length) {
        let keys = search.find_keys(&child, moves_left, min_key_count)?;
        if let Some(&key) = keys.first().filter(|_| keys.len() < min_key_count) {
            best_defense = Some(Defence::Delays { reply, moves_left, key });
            min_key_count = keys.len();
        }
    }
    Ok(best_defense)
}
