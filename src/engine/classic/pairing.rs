//! A static score bound from a pairing strategy: Allis's claimeven, baseinverse, aftereven and odd-threat rules.
//!
//! The *follower* has just moved, and partitions the empty cells into pairs. Whenever the *leader* plays one cell of a
//! pair, the follower plays the other.
//!
//! ```text
//!  F F .    F  claimed by the follower, as the upper cell of a pair
//!  l l .    l  assigned to the leader, as the lower cell of a pair
//!  F F T    ?  playable now, and paired with any other such cell
//!  l l l    T  a threat on a claimed cell, which ends the game before any cell above it is played
//!  F ? ?
//!  l x x
//! ```
//!
//! With an even number of empty cells, the follower claims the even rows. With an odd number, the unpaired cell must be
//! unreachable above a threat, so the follower needs an odd-row threat, and claims the odd rows of its column.

use super::bitboard::{BOARD_MASK, BOTTOM_MASK, EVEN_ROWS, ODD_ROWS, ROW_COUNT};
use super::position::Classic;
use super::score::INFINITE_SCORE;
use crate::engine::four::lines::find_complete_lines;

/// The result of the pairing strategy for the follower.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pairing {
    /// Whether a pairing of the empty cells exists.
    pub is_valid: bool,
    /// The approximate number of lines that the leader could complete against the pairing.
    pub leader_line_count: u32,
    /// The follower's guaranteed score, provided that `is_valid` is true and `leader_line_count` is 0.
    pub score: i32,
}

impl Pairing {
    /// Evaluates the pairing against the player to move in `leader`. `IS_ODD` is the parity of its empty cell count.
    #[inline(always)]
    pub fn from_position<const IS_ODD: bool>(leader: &Classic) -> Pairing {
        let unplayable = leader.get_empty_cells() & !leader.find_playable_cells();
        let odd_threats = if IS_ODD { leader.opponent_threats & unplayable & ODD_ROWS } else { 0 };
        let first_odd_threat = odd_threats.isolate_lowest_one();
        let threat_column = (fill_upward(first_odd_threat) >> 5 & BOTTOM_MASK) * 0b11_1111;
        let claimed = unplayable & (EVEN_ROWS ^ threat_column);
        let unreachable = fill_upward(leader.opponent_threats & claimed);
        // Conservatively assigns every playable cell to the leader, who can occupy at most half of them.
        let leader_line_count =
            find_complete_lines(leader.own | leader.get_empty_cells() & !claimed & !unreachable).count_ones();
        // The leader must play below a threat once all other cells are occupied.
        let unfilled_count = (unreachable | unreachable >> 1).count_ones() as i32;
        let has_endgame_line = find_complete_lines(leader.opponent() | claimed) != 0;
        Pairing {
            is_valid: !IS_ODD || odd_threats != 0,
            leader_line_count,
            score: (unfilled_count / 2).max(has_endgame_line.into()),
        }
    }

    /// Returns a lower bound on the follower's score, or `-INFINITE_SCORE` if the pairing proves none.
    #[inline(always)]
    pub fn get_lower_bound(&self) -> i32 {
        if self.is_valid & (self.leader_line_count == 0) { self.score } else { -INFINITE_SCORE }
    }
}

/// Returns `cells` and all cells above them.
#[inline(always)]
fn fill_upward(cells: u64) -> u64 {
    // The borrow propagates up each column to its lowest set bit, or to the guard bit above the column.
    (cells | !((cells | BOTTOM_MASK << ROW_COUNT) - BOTTOM_MASK)) & BOARD_MASK
}
