//! A heuristic player that considers only drops, never flip or rot.

use rand::RngExt;
use rand::rngs::StdRng;
use super_connect_four::board::{self, Move};
use super_connect_four::game::Game;

/// Returns a winning drop, or else a drop that blocks the opponent's win, or else a random drop near the center.
pub fn choose_move(game: &board::Game, rng: &mut StdRng) -> Move {
    let board = game.board();
    let columns: Vec<_> = board.iter_open_column_ranges().flatten().collect();
    let find_winning_drop = |side| {
        let mut drops = columns.iter().copied().map(Move::Drop);
        drops.find(|&mv| board.with_move(mv, side).unwrap().has_line_after_move(mv))
    };
    find_winning_drop(game.turn()).or_else(|| find_winning_drop(!game.turn())).unwrap_or_else(|| {
        let center = f64::from(board.rules().width() - 1) / 2.0;
        let distances =
            columns.iter().map(|&column| ((f64::from(column) - center).abs() + rng.random_range(0.0..2.5), column));
        Move::Drop(distances.min_by(|left, right| left.0.total_cmp(&right.0)).unwrap().1)
    })
}
