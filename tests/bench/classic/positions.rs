//! Classic positions from random games.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use super_connect_four::engine::classic::Classic;
use super_connect_four::engine::primitives::position::Position;

/// Generates a position with a length in `plies` by random safe moves. The player to move also has a safe move.
pub fn generate_position(rng: &mut StdRng, plies: RangeInclusive<usize>) -> Classic {
    let mut position = Classic::default();
    let mut remaining_plies = rng.random_range(plies.clone());
    loop {
        let mut safe_moves = Vec::new();
        position.append_candidates(&mut safe_moves);
        match safe_moves.choose(rng) {
            None => return generate_position(rng, plies),
            Some(_) if remaining_plies == 0 => return position,
            Some(candidate) => position = position.apply_move(candidate.mv),
        }
        remaining_plies -= 1;
    }
}
