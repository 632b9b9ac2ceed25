//! Enum dispatch over the game and move types of all supported games.

use std::borrow::Cow;
use std::fmt;

use super::GameKind;
use crate::game::{Game, Outcome, Side};
use crate::{board, checkers};

/// A game of any kind.
#[derive(Clone, Debug)]
pub enum AnyGame {
    /// Super Connect Four or classic Connect Four.
    Four(board::Game),
    /// English draughts.
    Checkers(checkers::Game),
}

/// A move in an [`AnyGame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnyMove {
    /// A drop, flip or rot.
    Four(board::Move),
    /// A step or a complete capture sequence.
    Checkers(checkers::Move),
}

/// The error for a move that an [`AnyGame`] rejects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnyMoveError {
    /// The move is invalid in Connect Four.
    #[error(transparent)]
    Four(#[from] board::MoveError),
    /// The move is invalid in checkers.
    #[error(transparent)]
    Checkers(#[from] checkers::MoveError),
    /// The move belongs to another kind of game.
    #[error("it is a move of another game")]
    GameKindMismatch,
}

/// Evaluates `$body` with `$inner` bound to the payload of an [`AnyGame`] or [`AnyMove`].
macro_rules! with_inner {
    ($enum:ident, $value:expr, $inner:ident => $body:expr) => {
        match $value {
            $enum::Four($inner) => $body,
            $enum::Checkers($inner) => $body,
        }
    };
}

impl AnyGame {
    /// Returns the kind of this game.
    pub fn kind(&self) -> GameKind {
        match self {
            AnyGame::Four(game) => GameKind::Four(game.board().rules()),
            AnyGame::Checkers(_) => GameKind::Checkers,
        }
    }

    /// Returns whether `other` has the same board and side to move. Move histories are not compared.
    pub fn has_same_position(&self, other: &AnyGame) -> bool {
        match (self, other) {
            (AnyGame::Four(game), AnyGame::Four(other)) => game.turn() == other.turn() && game.board() == other.board(),
            (AnyGame::Checkers(game), AnyGame::Checkers(other)) => game.position() == other.position(),
            (AnyGame::Four(_) | AnyGame::Checkers(_), _) => false,
        }
    }

    /// Returns this game, without its history if a checkers draw rule applies. A record may continue past such a draw.
    pub fn ignore_draw_rule(&self) -> Cow<'_, AnyGame> {
        match self {
            AnyGame::Checkers(game) if game.find_draw_rule().is_some() => {
                Cow::Owned(AnyGame::Checkers(checkers::Game::new(*game.position())))
            }
            _ => Cow::Borrowed(self),
        }
    }
}

impl From<board::Move> for AnyMove {
    fn from(mv: board::Move) -> Self {
        AnyMove::Four(mv)
    }
}

impl From<checkers::Move> for AnyMove {
    fn from(mv: checkers::Move) -> Self {
        AnyMove::Checkers(mv)
    }
}

impl fmt::Display for AnyMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_inner!(AnyMove, self, mv => mv.fmt(f))
    }
}

impl Game for AnyGame {
    type Move = AnyMove;
    type Error = AnyMoveError;

    fn turn(&self) -> Side {
        with_inner!(AnyGame, self, game => game.turn())
    }

    fn side_name(&self, side: Side) -> &'static str {
        with_inner!(AnyGame, self, game => game.side_name(side))
    }

    fn outcome(&self) -> Option<Outcome> {
        with_inner!(AnyGame, self, game => game.outcome())
    }

    fn can_claim_draw(&self) -> bool {
        with_inner!(AnyGame, self, game => game.can_claim_draw())
    }

    fn parse_move(&self, text: &str) -> Result<AnyMove, AnyMoveError> {
        with_inner!(AnyGame, self, game => Ok(game.parse_move(text)?.into()))
    }

    fn play(&mut self, mv: AnyMove) -> Result<(), AnyMoveError> {
        match (self, mv) {
            (AnyGame::Four(game), AnyMove::Four(mv)) => Ok(game.play(mv)?),
            (AnyGame::Checkers(game), AnyMove::Checkers(mv)) => Ok(game.play(mv)?),
            _ => Err(AnyMoveError::GameKindMismatch),
        }
    }

    fn undo_move(&mut self) -> Option<AnyMove> {
        with_inner!(AnyGame, self, game => game.undo_move().map(Into::into))
    }

    fn ply_count(&self) -> usize {
        with_inner!(AnyGame, self, game => game.ply_count())
    }

    fn get_move(&self, ply: usize) -> Option<AnyMove> {
        with_inner!(AnyGame, self, game => game.get_move(ply).map(Into::into))
    }
}
