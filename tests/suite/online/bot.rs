//! Random move generation, shared with the load generator.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use super_connect_four::board::Move;
use super_connect_four::games::{AnyGame, AnyMove};

/// Returns a random legal move in `game`, which must not be finished.
pub fn choose_random_move(game: &AnyGame, rng: &mut impl Rng) -> AnyMove {
    match game {
        AnyGame::Checkers(game) => (*game.position().generate_legal_moves().choose(rng).unwrap()).into(),
        AnyGame::Four(game) => loop {
            let mv = match rng.random_range(0..10) {
                0 => Move::Flip,
                1 => Move::Rot,
                _ => Move::Drop(rng.random_range(0..game.board().rules().width())),
            };
            if game.board().validate_move(mv).is_ok() {
                break mv.into();
            }
        },
    }
}
