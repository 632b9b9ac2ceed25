//! The clipboard formats of a study. Each can be parsed by the paste dialog.

use crate::board::Move;
use crate::game::Game;
use crate::games::{AnyGame, AnyMove};
use crate::record;
use crate::session::Study;
use crate::tui::screens::position_editor::MAX_DIAGRAM_SIZE;

#[derive(Clone, Copy, Debug)]
pub enum CopyFormat {
    /// A FEN, or a board as line mode prints it.
    Position,
    /// The moves that lead to the current position.
    Moves,
    /// The same moves as concatenated one-based column digits.
    Digits,
    /// The whole record, as it would be saved.
    Game,
}

/// A [`CopyFormat`] cannot represent the current position.
#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    #[error("no move leads to this position")]
    NoMoves,
    #[error("digit notation cannot describe a custom start position")]
    CustomStart,
    #[error("the board is too large to copy. Copy the moves instead")]
    BoardTooLarge,
}

impl CopyFormat {
    /// Returns `study` as text in this format.
    ///
    /// # Errors
    /// Returns [`CopyError`] if this format cannot represent the current position.
    pub fn format_study(self, study: &Study) -> Result<String, CopyError> {
        let position = study.position();
        match self {
            CopyFormat::Game => Ok(record::write(study.session())),
            CopyFormat::Position => format_position(position),
            _ if position.ply_count() == 0 => Err(CopyError::NoMoves),
            CopyFormat::Moves => Ok(position.iter_moves().map(|mv| mv.to_string()).collect::<Vec<_>>().join(" ")),
            CopyFormat::Digits if !position.to_initial_state().has_same_position(&position.kind().start()) => {
                Err(CopyError::CustomStart)
            }
            CopyFormat::Digits => Ok(position.iter_moves().filter_map(format_solver_digit).collect()),
        }
    }
}

fn format_position(position: &AnyGame) -> Result<String, CopyError> {
    match position {
        AnyGame::Checkers(game) => Ok(game.position().to_string()),
        AnyGame::Four(game) if game.board().rules().width() > MAX_DIAGRAM_SIZE => Err(CopyError::BoardTooLarge),
        AnyGame::Four(game) => Ok(format!("{} to move\n{}", game.side_name(game.turn()), game.board())),
    }
}

fn format_solver_digit(mv: AnyMove) -> Option<char> {
    let AnyMove::Four(Move::Drop(column)) = mv else { return None };
    char::from_digit(column + 1, 10)
}
