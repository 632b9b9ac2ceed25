//! The position editor's board for checkers.

use std::collections::BTreeMap;

use ratatui_core::layout::Rect;

use super::BoardEditor;
use super::error::{LightSquareError, PositionError};
use crate::board::Cell;
use crate::checkers::{self, Piece, Position, Square, SquareSet};
use crate::game::Side;
use crate::games::AnyGame;
use crate::tui::widgets::boards::checkers::{CheckersLayout, Trays, create_square_tile, get_piece_letter};
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::scene::Scene;

const PIECES: [(char, &str); 4] = [('b', "Black man"), ('B', "Black king"), ('r', "Red man"), ('R', "Red king")];

/// The index of the last row and of the last column.
const LAST_INDEX: u8 = 7;

pub struct CheckersEditor {
    pieces: BTreeMap<Square, Piece>,
}

impl CheckersEditor {
    pub fn new(position: &Position) -> CheckersEditor {
        let pieces = SquareSet::ALL.filter_map(|square| Some((square, position.get_piece(square)?))).collect();
        CheckersEditor { pieces }
    }

    /// Formats the pieces of `side` as a FEN piece list, without the color prefix.
    fn format_fen_pieces(&self, side: Side) -> String {
        let pieces = self.pieces.iter().filter(|(_, piece)| piece.side == side);
        pieces.map(|(square, piece)| format!("{}{square},", if piece.is_king { "K" } else { "" })).collect()
    }
}

fn get_square(cell: Cell) -> Option<Square> {
    Square::from_coordinates(LAST_INDEX - cell.row as u8, cell.column as u8)
}

impl BoardEditor for CheckersEditor {
    fn get_piece_types(&self) -> &'static [(char, &'static str)] {
        &PIECES
    }

    fn get_last_cell(&self) -> Cell {
        Cell { column: LAST_INDEX.into(), row: LAST_INDEX.into() }
    }

    fn get_piece(&self, cell: Cell) -> Option<char> {
        self.pieces.get(&get_square(cell)?).copied().map(get_piece_letter)
    }

    fn set_piece(&mut self, cell: Cell, letter: Option<char>) -> Result<(), LightSquareError> {
        let square = get_square(cell).ok_or(LightSquareError)?;
        let mut piece_types =
            Side::BOTH.into_iter().flat_map(|side| [Piece { side, is_king: false }, Piece { side, is_king: true }]);
        match piece_types.find(|&piece| Some(get_piece_letter(piece)) == letter) {
            Some(piece) => self.pieces.insert(square, piece),
            None => self.pieces.remove(&square),
        };
        Ok(())
    }

    /// Converts through a FEN, so that the validation equals that of `--fen`.
    fn build_game(&self, turn: Side) -> Result<AnyGame, PositionError> {
        let fen = format!("B:W{}:B{}", self.format_fen_pieces(Side::Second), self.format_fen_pieces(Side::First));
        let position = fen.parse::<Position>()?.with_turn(turn);
        // FEN parsing promotes a man on the far row, which here would silently change the user's position.
        let promoted = self.pieces.iter().find(|&(&square, &piece)| position.get_piece(square) != Some(piece));
        if let Some((_, man)) = promoted {
            return Err(PositionError::UncrownedMan(man.side));
        }
        match Side::BOTH.into_iter().find(|&side| position.pieces(side).is_empty()) {
            Some(side) => Err(PositionError::NoPiece(side)),
            None if !position.has_legal_move() => Err(PositionError::NoMove(turn)),
            None => Ok(AnyGame::Checkers(checkers::Game::new(position))),
        }
    }

    fn scroll_to_cell(&mut self, _: Cell, _: Rect) {}

    fn draw(&self, scene: &mut Scene<Cell>, area: Rect, cursor: Cell, env: &Environment) {
        let layout = CheckersLayout::find_largest(area, Side::Second, Trays::Hidden);
        let cursor = Some((LAST_INDEX - cursor.row as u8, cursor.column as u8));
        layout.draw(scene, cursor, env.settings.notation, |square| {
            create_square_tile(self.pieces.get(&square).copied(), None, square)
        });
        for square in SquareSet::ALL {
            let cell = Cell { column: square.column().into(), row: (LAST_INDEX - square.row()).into() };
            scene.add_target(layout.get_square_area(square), cell);
        }
    }

    fn clear(&mut self) {
        self.pieces.clear();
    }
}
