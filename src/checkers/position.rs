//! The bitboard representation of a position.

use super::{Move, Square, SquareSet};
use crate::game::Side;

/// The initial, and therefore maximum, number of pieces per side.
pub const PIECES_PER_SIDE: u32 = 12;

/// A man or a king.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The side that owns the piece.
    pub side: Side,
    /// Whether the piece is a king.
    pub is_king: bool,
}

/// The piece placement and the side to move. It displays as FEN, and defaults to [`Position::START`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    own_pieces: SquareSet,
    opponent_pieces: SquareSet,
    kings: SquareSet,
    turn: Side,
}

impl Position {
    /// The initial position.
    pub const START: Position = Position {
        own_pieces: SquareSet::from_range(1, 12),
        opponent_pieces: SquareSet::from_range(21, 32),
        kings: SquareSet::EMPTY,
        turn: Side::First,
    };

    /// Creates a position from the disjoint per-side sets `pieces`. Men on their crowning row become kings.
    pub(super) fn from_pieces(pieces: [SquareSet; 2], kings: SquareSet, turn: Side) -> Position {
        let find_crowned = |side: Side| pieces[side.index()] & SquareSet::get_crowning_row(side);
        let kings = kings | find_crowned(Side::First) | find_crowned(Side::Second);
        Position { own_pieces: pieces[turn.index()], opponent_pieces: pieces[(!turn).index()], kings, turn }
    }

    /// Creates a position from `men` and `kings`, each with the side to move first. Returns `None` if sets overlap. The
    /// caller must not exceed [`PIECES_PER_SIDE`] or put a man on its crowning row.
    #[inline(always)]
    pub(crate) fn from_men_and_kings(men: [SquareSet; 2], kings: [SquareSet; 2], turn: Side) -> Option<Position> {
        let own_pieces = men[0] | kings[0];
        let opponent_pieces = men[1] | kings[1];
        let kings = kings[0] | kings[1];
        let overlap = (own_pieces & opponent_pieces) | ((men[0] | men[1]) & kings);
        overlap.is_empty().then_some(Position { own_pieces, opponent_pieces, kings, turn })
    }

    /// Returns the same piece placement with `turn` to move.
    #[inline(always)]
    pub fn with_turn(&self, turn: Side) -> Position {
        Position { own_pieces: self.pieces(turn), opponent_pieces: self.pieces(!turn), kings: self.kings, turn }
    }

    /// Returns the side to move.
    pub const fn turn(&self) -> Side {
        self.turn
    }

    /// Returns the piece on `square`, or `None` if it is empty.
    pub fn get_piece(&self, square: Square) -> Option<Piece> {
        let side = Side::BOTH.into_iter().find(|&side| self.pieces(side).contains(square))?;
        Some(Piece { side, is_king: self.kings.contains(square) })
    }

    /// Returns the squares of the men and kings of `side`.
    pub fn pieces(&self, side: Side) -> SquareSet {
        if side == self.turn { self.own_pieces } else { self.opponent_pieces }
    }

    /// Returns the squares of the kings of `side`.
    pub fn kings(&self, side: Side) -> SquareSet {
        self.pieces(side) & self.kings
    }

    /// Returns the squares of the men of `side`.
    pub fn men(&self, side: Side) -> SquareSet {
        self.pieces(side) - self.kings
    }

    /// Returns the unoccupied squares.
    pub fn empty_squares(&self) -> SquareSet {
        !(self.own_pieces | self.opponent_pieces)
    }

    /// Returns whether `mv` is a king's step, the only move type after which this position can recur.
    pub fn is_reversible(&self, mv: Move) -> bool {
        !mv.is_capture() && self.kings.contains(mv.from())
    }

    /// Returns the position after `mv`, which must be legal in this position.
    #[inline(always)]
    pub fn with_move(&self, mv: Move) -> Position {
        let (from, to) = (SquareSet::from(mv.from()), SquareSet::from(mv.to()));
        let new_king = if self.kings.contains(mv.from()) { to } else { to & SquareSet::get_crowning_row(self.turn) };
        Position {
            own_pieces: self.opponent_pieces - mv.captured(),
            opponent_pieces: (self.own_pieces - from) | to,
            kings: (self.kings - mv.captured() - from) | new_king,
            turn: !self.turn,
        }
    }
}

impl Default for Position {
    fn default() -> Position {
        Position::START
    }
}
