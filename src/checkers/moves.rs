//! A move with its whole route.

use std::fmt;

use super::{Direction, Square, SquareSet};

/// A step, or a whole sequence of jumps. Only a position makes one, and its text is its full route.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move {
    from: Square,
    to: Square,
    /// The direction of each jump in two bits, the last jump lowest. No route has more than nine.
    directions: u32,
    captured: SquareSet,
}

/// One leg of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    /// Where the piece sets off.
    pub from: Square,
    /// Where it lands.
    pub to: Square,
    /// Where the piece that it jumps stands.
    pub captured: Option<Square>,
}

impl Move {
    pub(super) const fn new_step(from: Square, to: Square) -> Move {
        Move { from, to, directions: 0, captured: SquareSet::EMPTY }
    }

    /// This capture with one more jump.
    pub(super) fn with_jump(self, direction: Direction) -> Move {
        let over = self.to.shift(direction);
        Move {
            from: self.from,
            to: over.shift(direction),
            directions: self.directions << 2 | direction as u32,
            captured: self.captured | over.into(),
        }
    }

    /// Where the piece starts.
    pub const fn from(self) -> Square {
        self.from
    }

    /// Where the piece ends, which after a circle is where it started.
    pub const fn to(self) -> Square {
        self.to
    }

    /// The squares of the pieces that it takes.
    pub const fn captured(self) -> SquareSet {
        self.captured
    }

    /// Whether it takes anything.
    pub const fn is_capture(self) -> bool {
        !self.captured.is_empty()
    }

    /// Its legs in order: one for a step, and one for each jump of a capture.
    pub fn iter_hops(self) -> impl Iterator<Item = Hop> {
        let step = (!self.is_capture()).then_some(Hop { from: self.from, to: self.to, captured: None });
        let jumps = (0..self.captured.len()).rev().scan(self.from, move |square, later_jumps| {
            let direction = Direction::ALL[(self.directions >> (2 * later_jumps) & 3) as usize];
            let (from, over) = (*square, square.shift(direction));
            *square = over.shift(direction);
            Some(Hop { from, to: *square, captured: Some(over) })
        });
        step.into_iter().chain(jumps)
    }

    /// Every square that the piece stands on, from first to last.
    pub fn iter_route(self) -> impl Iterator<Item = Square> {
        std::iter::once(self.from).chain(self.iter_hops().map(|hop| hop.to))
    }

    /// Its route by the board's labels, such as `B6xD4xB2`.
    pub fn format_with_labels(self) -> String {
        self.format_route(Square::format_label)
    }

    fn format_route(self, name: impl Fn(Square) -> String) -> String {
        self.iter_route().map(name).collect::<Vec<_>>().join(if self.is_capture() { "x" } else { "-" })
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.format_route(|square| square.to_string()))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
