//! Perft: counts move sequences, to validate a move generator against published counts.

use crate::board::{self, Move};
use crate::game::Game;
use crate::games::AnyGame;

/// Returns the number of legal move sequences of length `depth` from the current position of `game`.
pub fn perft(game: &AnyGame, depth: u8) -> u128 {
    match game {
        AnyGame::Four(game) => count_four_leaves(&mut game.clone(), depth),
        AnyGame::Checkers(game) => game.position().perft(depth.into()).into(),
    }
}

fn count_four_leaves(game: &mut board::Game, depth: u8) -> u128 {
    if depth == 0 || game.outcome().is_some() {
        return u128::from(depth == 0);
    }
    let transforms: &[Move] = if game.board().rules().has_flip_and_rot() { &[Move::Flip, Move::Rot] } else { &[] };
    if depth == 1 {
        let drop_count: u128 = game.board().iter_open_column_ranges().map(|range| range.count() as u128).sum();
        return drop_count + transforms.len() as u128;
    }
    let mut leaf_count = 0;
    for mv in (0..game.board().rules().width()).map(Move::Drop).chain(transforms.iter().copied()) {
        if game.play(mv).is_ok() {
            leaf_count += count_four_leaves(game, depth - 1);
            game.undo_move();
        }
    }
    leaf_count
}
