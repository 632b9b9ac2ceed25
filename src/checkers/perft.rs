//! Perft: counts the leaves of the move tree, to verify the move generator.

use super::{Direction, Position, SquareSet};
use crate::game::Side;

impl Position {
    /// Returns the number of legal move sequences of length `depth`. Draw rules are ignored.
    pub fn perft(&self, depth: u32) -> u64 {
        match (depth, self.turn()) {
            (0, _) => 1,
            (1, _) => self.count_moves(),
            (_, Side::First) => perft_for_side::<true>(self, depth),
            (_, Side::Second) => perft_for_side::<false>(self, depth),
        }
    }

    /// Counts the legal moves. Men are counted in bulk per direction: each first jump is one move unless it branches.
    #[inline(always)]
    fn count_moves(&self) -> u64 {
        let side = self.turn();
        let [left, right] = Direction::get_forward_pair(side);
        let find_landings = |men: SquareSet, direction| {
            (men & self.find_jump_origins(side, direction)).shift(direction).shift(direction)
        };
        let jumps = [find_landings(self.pieces(side), left), find_landings(self.pieces(side), right)];
        let first_landings = jumps[0] | jumps[1];
        let branch_squares =
            self.find_jump_origins(side, left) & self.find_jump_origins(side, right) & self.empty_squares();
        // A man makes at most three jumps, so a route can branch only after the first or the second.
        let find_second_landings = || find_landings(first_landings, left) | find_landings(first_landings, right);
        let can_branch = || !(branch_squares & (first_landings | find_second_landings())).is_empty();
        if !self.kings(side).is_empty() || (!branch_squares.is_empty() && can_branch()) {
            return self.count_moves_by_enumeration();
        }
        let steps = [self.find_step_targets(side, left), self.find_step_targets(side, right)];
        // Men never land on their own back row, so two sets of their targets fit in one word.
        let pack = |[first, second]: [SquareSet; 2]| first.bits() | second.bits().rotate_left(32);
        std::hint::select_unpredictable(first_landings.is_empty(), pack(steps), pack(jumps)).count_ones().into()
    }

    #[inline(always)]
    fn count_moves_by_enumeration(&self) -> u64 {
        let mut count = 0;
        self.for_each_move(|_| count += 1);
        count
    }
}

/// Runs perft for `depth >= 2`. It is monomorphized per side, so that every direction is a constant.
fn perft_for_side<const IS_BLACK_TO_MOVE: bool>(position: &Position, depth: u32) -> u64 {
    let position = position.with_turn(if IS_BLACK_TO_MOVE { Side::First } else { Side::Second });
    let mut count = 0;
    if depth == 2 {
        position.for_each_move(
            #[inline(always)]
            |mv| count += position.with_move(mv).count_moves(),
        );
    } else {
        position.for_each_move(|mv| count += position.with_move(mv).perft(depth - 1));
    }
    count
}
