//! Rendering of each game's board.

pub mod checkers;
pub mod four;

use super::theme::Color;
use super::tile::Tile;
use crate::checkers::Piece;
use crate::game::Side;
use crate::games::GameKind;

/// Drawn to the left and right of the piece that moved last.
const LAST_MOVE_MARKS: [char; 2] = ['[', ']'];

/// Returns the tile that represents `side` in a game of `kind`.
pub fn create_side_tile(kind: GameKind, side: Side) -> Tile {
    match kind {
        GameKind::Four(_) => four::create_checker_tile(side),
        GameKind::Checkers => {
            checkers::create_piece_tile(Piece { side, is_king: false }).with_background(Color::DarkSquare)
        }
    }
}
