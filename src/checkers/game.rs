//! Game state: the position, the move history and the draw rules.

use std::fmt;

use super::{Move, MoveError, Position, get_side_name};
use crate::game::{self, Outcome, Side};

/// The number of consecutive plies without a capture or a man's move that draws the game.
pub const MAX_REVERSIBLE_PLIES: usize = 80;

/// A rule that draws a game without agreement. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawRule {
    /// The position has occurred three times with the same side to move.
    Repetition,
    /// [`MAX_REVERSIBLE_PLIES`] plies have passed with no capture and no man moved.
    NoProgress,
}

impl fmt::Display for DrawRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            DrawRule::Repetition => f.write_str("The same position has stood three times."),
            DrawRule::NoProgress => {
                write!(f, "Each side has made {} moves with no capture and no man moved.", MAX_REVERSIBLE_PLIES / 2)
            }
        }
    }
}

/// A game of checkers. The default value is the initial position.
///
/// A [`DrawRule`] produces an outcome, which ends live play. Legal moves are still accepted, because in tournament play
/// such a draw must be claimed, so a record may continue past it.
#[derive(Clone, Debug, Default)]
pub struct Game {
    position: Position,
    /// Each played move, with the position before it.
    history: Vec<(Position, Move)>,
}

impl Game {
    /// Creates a game that starts from `position`.
    pub fn new(position: Position) -> Game {
        Game { position, history: Vec::new() }
    }

    /// Returns the current position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Returns the position after `ply` moves, or the current position if `ply` exceeds the history length.
    pub fn get_position(&self, ply: usize) -> &Position {
        self.history.get(ply).map_or(&self.position, |(before, _)| before)
    }

    /// Iterates over the previous positions since the last capture or man's move, newest first.
    pub fn iter_reversible_history(&self) -> impl Iterator<Item = &Position> {
        self.history.iter().rev().take_while(|(before, mv)| before.is_reversible(*mv)).map(|(before, _)| before)
    }

    /// Returns the draw rule that applies to the current position. A loss by having no legal move takes precedence.
    pub fn find_draw_rule(&self) -> Option<DrawRule> {
        if !self.position.has_legal_move() {
            None
        } else if self.iter_reversible_history().nth(MAX_REVERSIBLE_PLIES - 1).is_some() {
            Some(DrawRule::NoProgress)
        } else {
            self.iter_reversible_history()
                .filter(|&previous| *previous == self.position)
                .nth(1)
                .map(|_| DrawRule::Repetition)
        }
    }
}

impl game::Game for Game {
    type Move = Move;
    type Error = MoveError;

    fn turn(&self) -> Side {
        self.position.turn()
    }

    fn side_name(&self, side: Side) -> &'static str {
        get_side_name(side)
    }

    fn outcome(&self) -> Option<Outcome> {
        if self.position.has_legal_move() {
            self.find_draw_rule().map(|_| Outcome::Draw)
        } else {
            Some(Outcome::Win(!self.turn()))
        }
    }

    fn can_claim_draw(&self) -> bool {
        self.find_draw_rule().is_some()
    }

    fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        self.position.resolve_move(&text.parse()?)
    }

    fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        let mut is_legal = false;
        self.position.for_each_move(|legal_move| is_legal |= legal_move == mv);
        if !is_legal {
            return Err(self.position.diagnose_illegal_move(&mv.into()));
        }
        self.history.push((self.position, mv));
        self.position = self.position.with_move(mv);
        Ok(())
    }

    fn undo_move(&mut self) -> Option<Move> {
        let (before, mv) = self.history.pop()?;
        self.position = before;
        Some(mv)
    }

    fn ply_count(&self) -> usize {
        self.history.len()
    }

    fn get_move(&self, ply: usize) -> Option<Move> {
        self.history.get(ply).map(|&(_, mv)| mv)
    }
}
