//! Legal move generation.

use super::{Direction, Move, Position, SquareSet};
use crate::game::Side;

/// Expands `$body` once per direction, so that `$direction` is a compile-time constant in each copy.
macro_rules! for_each_direction {
    ($direction:ident => $body:block) => {
        for_each_direction!($direction => $body, UpLeft, UpRight, DownLeft, DownRight)
    };
    ($direction:ident => $body:block, $($name:ident),+) => {{
        $(let $direction = Direction::$name; $body)+
    }};
}

impl Position {
    /// Returns the legal moves, sorted lexicographically by route.
    pub fn generate_legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        self.for_each_move(|mv| moves.push(mv));
        moves.sort_by(|left, right| left.iter_route().cmp(right.iter_route()));
        moves
    }

    /// Calls `visit` with each legal move, in unspecified order and without allocating.
    #[inline(always)]
    pub fn for_each_move(&self, mut visit: impl FnMut(Move)) {
        let side = self.turn();
        if self.find_jumpers(side).is_empty() {
            for_each_direction!(direction => {
                for to in self.find_step_targets(side, direction) {
                    visit(Move::new_step(to.shift(direction.to_opposite()), to));
                }
            });
        } else {
            for_each_direction!(direction => {
                for from in self.find_jumpers_in_direction(side, direction) {
                    let jump = Move::new_step(from, from).with_jump(direction);
                    if Direction::ALL.iter().fold(false, |any, &next| any | self.can_extend_capture(jump, next)) {
                        self.for_each_completed_capture(jump, &mut visit);
                    } else {
                        visit(jump);
                    }
                }
            });
        }
    }

    /// Returns whether the side to move has a legal move.
    pub fn has_legal_move(&self) -> bool {
        let can_step = |direction| !self.find_step_targets(self.turn(), direction).is_empty();
        Direction::ALL.into_iter().any(can_step) || !self.find_jumpers(self.turn()).is_empty()
    }

    /// Returns the pieces of `side` that could capture if `side` were to move.
    #[inline(always)]
    pub fn find_jumpers(&self, side: Side) -> SquareSet {
        let mut jumpers = SquareSet::EMPTY;
        for_each_direction!(direction => { jumpers = jumpers | self.find_jumpers_in_direction(side, direction) });
        jumpers
    }

    #[inline(always)]
    fn find_jumpers_in_direction(&self, side: Side, direction: Direction) -> SquareSet {
        self.select_pieces_for_direction(side, direction) & self.find_jump_origins(side, direction)
    }

    /// Returns the empty squares that pieces of `side` reach by one step in `direction`.
    #[inline(always)]
    pub(super) fn find_step_targets(&self, side: Side, direction: Direction) -> SquareSet {
        self.select_pieces_for_direction(side, direction).shift(direction) & self.empty_squares()
    }

    /// Returns the squares from which a piece of `side` could jump in `direction`.
    #[inline(always)]
    pub(super) fn find_jump_origins(&self, side: Side, direction: Direction) -> SquareSet {
        (self.empty_squares().shift(direction.to_opposite()) & self.pieces(!side)).shift(direction.to_opposite())
    }

    /// Returns the pieces of `side` that may move in `direction`.
    #[inline(always)]
    fn select_pieces_for_direction(&self, side: Side, direction: Direction) -> SquareSet {
        if direction.is_forward_for(side) { self.pieces(side) } else { self.kings(side) }
    }

    /// Returns whether `capture` can continue in `direction`. A man is crowned only after its move is complete.
    #[inline(always)]
    fn can_extend_capture(&self, capture: Move, direction: Direction) -> bool {
        let jumped = SquareSet::from(capture.to()).shift(direction) & (self.pieces(!self.turn()) - capture.captured());
        let landing = jumped.shift(direction) & (self.empty_squares() | capture.from().into());
        !landing.is_empty() & self.select_pieces_for_direction(self.turn(), direction).contains(capture.from())
    }

    /// Calls `visit` with every complete capture that has the prefix `capture`.
    fn for_each_completed_capture(&self, capture: Move, visit: &mut impl FnMut(Move)) {
        let mut is_complete = true;
        for_each_direction!(direction => {
            if self.can_extend_capture(capture, direction) {
                is_complete = false;
                self.for_each_completed_capture(capture.with_jump(direction), visit);
            }
        });
        if is_complete {
            visit(capture);
        }
    }
}
