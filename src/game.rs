//! The interface that all games implement: two sides alternate moves until there is an outcome.

use std::fmt::{Debug, Display};
use std::ops::Not;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The side that moves first in a new game: X, or Black in checkers.
    First,
    /// The side that moves second in a new game: O, or Red in checkers.
    Second,
}

impl Side {
    /// Both sides, in move order.
    pub const BOTH: [Side; 2] = [Side::First, Side::Second];

    /// Returns the index into a per-side array: 0 for `First` and 1 for `Second`.
    pub const fn index(self) -> usize {
        self as usize
    }
}

impl Not for Side {
    type Output = Side;

    fn not(self) -> Side {
        match self {
            Side::First => Side::Second,
            Side::Second => Side::First,
        }
    }
}

/// The result of a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The given side won.
    Win(Side),
    /// Neither side won.
    Draw,
}

/// The state of one game: its position and its move history.
///
/// The trait has no move generator, because a board may have two billion columns.
pub trait Game: Clone {
    /// The move type. [`Game::parse_move`] accepts its `Display` output in any position where it is legal.
    type Move: Copy + Eq + Debug + Display;
    /// The error for a malformed or illegal move.
    type Error: std::error::Error;

    /// Returns the side to move.
    fn turn(&self) -> Side;

    /// Returns the display name of `side`, such as `X`.
    fn side_name(&self, side: Side) -> &'static str;

    /// Returns the outcome under the rules, or `None` if the game is in progress.
    fn outcome(&self) -> Option<Outcome>;

    /// Returns whether the side to move may claim a draw without the opponent's agreement.
    fn can_claim_draw(&self) -> bool;

    /// Parses `text` as a move, ignoring letter case.
    ///
    /// # Errors
    /// Returns an error if `text` is malformed or the move is illegal in the current position.
    fn parse_move(&self, text: &str) -> Result<Self::Move, Self::Error>;

    /// Plays `mv`.
    ///
    /// # Errors
    /// Returns an error, without changing the game, if `mv` is illegal.
    fn play(&mut self, mv: Self::Move) -> Result<(), Self::Error>;

    /// Undoes the last move and returns it, or returns `None` if the history is empty.
    fn undo_move(&mut self) -> Option<Self::Move>;

    /// Returns the number of moves played by both sides.
    fn ply_count(&self) -> usize;

    /// Returns the move at the zero-based index `ply` of the history.
    fn get_move(&self, ply: usize) -> Option<Self::Move>;

    /// Parses `text` as a move, plays it and returns it.
    ///
    /// # Errors
    /// Returns the error of [`Game::parse_move`], without changing the game.
    fn play_text(&mut self, text: &str) -> Result<Self::Move, Self::Error> {
        let mv = self.parse_move(text)?;
        self.play(mv).map(|()| mv)
    }

    /// Iterates over the move history, oldest first.
    fn iter_moves(&self) -> impl Iterator<Item = Self::Move> {
        (0..).map_while(|ply| self.get_move(ply))
    }

    /// Returns the most recent move.
    fn last_move(&self) -> Option<Self::Move> {
        self.get_move(self.ply_count().checked_sub(1)?)
    }

    /// Returns the one-based full-move number and the side of the move at index `ply`.
    fn compute_move_number(&self, ply: usize) -> (usize, Side) {
        // If the second side moved first, full move 1 has only its second ply.
        let half_move_index = ply + (self.turn().index() + self.ply_count()) % 2;
        (half_move_index / 2 + 1, Side::BOTH[half_move_index % 2])
    }

    /// Returns the [full-move number](Game::compute_move_number) of the last move, or 0 if the history is empty.
    fn compute_last_move_number(&self) -> usize {
        self.ply_count().checked_sub(1).map_or(0, |ply| self.compute_move_number(ply).0)
    }

    /// Returns a copy of the game with every move undone.
    fn to_initial_state(&self) -> Self {
        let mut game = self.clone();
        while game.undo_move().is_some() {}
        game
    }

    /// Formats `outcome` as a message, such as `Player X won!`.
    fn format_outcome(&self, outcome: Outcome) -> String {
        match outcome {
            Outcome::Win(side) => format!("Player {} won!", self.side_name(side)),
            Outcome::Draw => "It's a tie".to_owned(),
        }
    }
}
