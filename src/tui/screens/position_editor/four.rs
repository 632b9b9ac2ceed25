//! The position editor's board for Connect Four.

use std::collections::BTreeMap;

use ratatui_core::layout::Rect;

use super::BoardEditor;
use super::error::{LightSquareError, PositionError};
use crate::board::{self, Board, Cell, Rules};
use crate::game::Side;
use crate::games::AnyGame;
use crate::tui::widgets::boards::four::{FourLayout, HOLE_TILE, create_checker_tile};
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::geometry::get_row;
use crate::tui::widgets::scene::Scene;
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::tile::Tile;

/// The letter and the name of each checker, indexed by side.
const PIECES: [(char, &str); 2] = [('x', "X"), ('o', "O")];

pub struct FourEditor {
    rules: Rules,
    /// The side of each checker, keyed by row and column.
    checkers: BTreeMap<(u32, u32), Side>,
    /// The bottom-left visible cell.
    scroll_origin: Cell,
}

impl FourEditor {
    pub fn new(board: &Board) -> FourEditor {
        let checkers = board.iter_checkers().map(|(cell, side)| ((cell.row, cell.column), side)).collect();
        FourEditor { rules: board.rules(), checkers, scroll_origin: Cell::default() }
    }

    fn get_side(&self, cell: Cell) -> Option<Side> {
        self.checkers.get(&(cell.row, cell.column)).copied()
    }
}

impl BoardEditor for FourEditor {
    fn get_piece_types(&self) -> &'static [(char, &'static str)] {
        &PIECES
    }

    fn get_last_cell(&self) -> Cell {
        Cell { column: self.rules.width() - 1, row: self.rules.height() - 1 }
    }

    fn get_piece(&self, cell: Cell) -> Option<char> {
        self.get_side(cell).map(|side| PIECES[side.index()].0)
    }

    fn set_piece(&mut self, cell: Cell, piece: Option<char>) -> Result<(), LightSquareError> {
        match Side::BOTH.into_iter().find(|side| Some(PIECES[side.index()].0) == piece) {
            Some(side) => self.checkers.insert((cell.row, cell.column), side),
            None => self.checkers.remove(&(cell.row, cell.column)),
        };
        Ok(())
    }

    /// Converts through a diagram, so that the validation equals that of `--board`.
    fn build_game(&self, turn: Side) -> Result<AnyGame, PositionError> {
        let mut rows = vec![vec!['.'; self.rules.width() as usize]; self.rules.height() as usize];
        for (&(row, column), side) in &self.checkers {
            rows[row as usize][column as usize] = PIECES[side.index()].0;
        }
        let lines: Vec<String> = rows.into_iter().rev().map(String::from_iter).collect();
        let game = board::Game::from_diagram(self.rules, (1..).zip(lines.iter().map(String::as_str)));
        game.map(|game| AnyGame::Four(game.with_turn(turn))).map_err(|error| error.kind.into())
    }

    fn scroll_to_cell(&mut self, cell: Cell, area: Rect) {
        self.scroll_origin =
            FourLayout::fit_to_area(self.rules, self.scroll_origin, area, 0).viewport.scroll_to_cell(cell).corner();
    }

    fn draw(&self, scene: &mut Scene<Cell>, area: Rect, cursor: Cell, _: &Environment) {
        let layout = FourLayout::fit_to_area(self.rules, self.scroll_origin, area, 0);
        layout.draw_frame(scene, Color::Board, None);
        layout.draw_cells(scene, Color::Board, |cell| {
            let tile = self.get_side(cell).map_or(HOLE_TILE, create_checker_tile);
            if cell == cursor { Tile { has_cursor: true, ..tile.with_background(Color::Selected) } } else { tile }
        });
        for (cell_area, cell) in layout.iter_cells() {
            scene.add_target(cell_area, cell);
        }
        if !layout.viewport.is_whole_board() {
            scene.draw_text(get_row(layout.bottom_area, 0), layout.viewport.to_string());
        }
    }

    fn clear(&mut self) {
        self.checkers.clear();
    }
}
