//! Move generation and one-ply lookahead, without the engine.

use super::{AnyGame, AnyMove};
use crate::board::Move;
use crate::game::{Game, Outcome};

/// Maximum board width at which every column is enumerated. Puzzle generation depends on this value.
const MAX_ENUMERATED_WIDTH: u32 = 16;

impl AnyGame {
    /// Returns the legal moves, with drops before flip and rot, or `None` if the board has more than 16 columns.
    pub fn generate_legal_moves(&self) -> Option<Vec<AnyMove>> {
        match self {
            AnyGame::Four(game) if game.board().rules().width() > MAX_ENUMERATED_WIDTH => None,
            _ => Some(self.generate_candidate_moves()),
        }
    }

    /// Returns a move that wins immediately, if there is one.
    pub fn find_winning_move(&self) -> Option<AnyMove> {
        let mut game = self.clone();
        self.generate_candidate_moves().into_iter().find(|&mv| {
            let is_legal = game.play(mv).is_ok();
            let is_win = game.outcome() == Some(Outcome::Win(self.turn()));
            is_legal && game.undo_move().is_some() && is_win
        })
    }

    /// Returns a copy of the game after `mv`, or `None` if `mv` is illegal.
    pub fn with_move(&self, mv: AnyMove) -> Option<AnyGame> {
        let mut next = self.clone();
        next.play(mv).ok().map(|()| next)
    }

    /// Returns the legal moves. Above [`MAX_ENUMERATED_WIDTH`], it includes only drops in or next to an occupied
    /// column.
    fn generate_candidate_moves(&self) -> Vec<AnyMove> {
        let board = match self {
            _ if self.outcome().is_some() => return Vec::new(),
            AnyGame::Checkers(game) => {
                return game.position().generate_legal_moves().into_iter().map(Into::into).collect();
            }
            AnyGame::Four(game) => game.board(),
        };
        let columns: Vec<_> = match board.rules().width() {
            width @ ..=MAX_ENUMERATED_WIDTH => (0..width).collect(),
            _ => board.iter_stacks().flat_map(|(column, _)| column.saturating_sub(1)..=column + 1).collect(),
        };
        let moves = columns.into_iter().map(Move::Drop).chain([Move::Flip, Move::Rot]);
        moves.filter(|&mv| board.validate_move(mv).is_ok()).map(Into::into).collect()
    }
}
