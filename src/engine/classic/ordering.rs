//! Move ordering for the solver: a weighted sum of each move's features.
//!
//! The weights are fitted to minimize the node count, not to predict the best move. The objectives differ: a fixed
//! preference for certain cells produces more transpositions, each of which is solved only once.

use super::bitboard::{COLUMN_COUNT, LANE_COUNT, Lanes, ROW_COUNT, union_over_directions};
use super::pairing::Pairing;
use super::position::Classic;
use super::score::{INFINITE_SCORE, ScoreBounds};
use crate::engine::four::lines::{expand_lines, find_lines_with_two};
use crate::engine::primitives::cpu::iter_lanes;

/// One feature per cell of the four left columns. The other columns share them by symmetry.
const CELL_FEATURE_COUNT: usize = 24;
const MOVE_FEATURE_COUNT: usize = 13;

/// The number of weights per parity: the cell features, the move features and two table features.
pub const FEATURE_COUNT: usize = CELL_FEATURE_COUNT + MOVE_FEATURE_COUNT + 2;

/// The weights for positions with an even number of empty cells, then for those with an odd number.
pub type OrderingWeights = [[i32; FEATURE_COUNT]; 2];

/// The cell weights by column, then the other weights in feature order. The `classic_order` benchmark refits them.
#[rustfmt::skip]
pub const DEFAULT_WEIGHTS: OrderingWeights = [
    [
        -42, -60, -103, 45, 25, 111,
        -42, 65, 134, 102, 80, 41,
        66, 76, 191, 58, 137, 46,
        201, 97, 180, 113, 202, 82,
        402, 160, 310, 210, -468, -569,
        89, 49, 60, -77, 178, 42,
        -119, -11, -55,
    ],
    [
        32, -18, -31, 46, 2, 145,
        16, 56, 85, 82, -4, 64,
        87, 115, 80, 134, 4, 65,
        173, 132, 152, 137, 181, 127,
        293, 193, 131, 172, -384, -499,
        74, 43, 25, -100, -52, 47,
        -103, 74, 68,
    ],
];

/// Returns the ordering score of each of `moves`. `threats` holds the mover's threats after each move.
#[inline(always)]
pub(super) fn compute_ordering_scores<const IS_CHILD_ODD: bool>(
    position: &Classic,
    moves: &Lanes<u64>,
    threats: &Lanes<u64>,
    weights: &[i32; FEATURE_COUNT],
) -> Lanes<i32> {
    let opponent_creating_cells = find_threat_creating_cells(position.opponent(), position.get_empty_cells());
    let own_rows = position.get_own_parity_rows();
    let mut scores = [0; LANE_COUNT];
    for (column, score) in scores.iter_mut().enumerate().take(COLUMN_COUNT) {
        let row = moves[column].trailing_zeros() as usize % 8;
        *score = weights[ROW_COUNT * column.min(COLUMN_COUNT - 1 - column) + row];
    }
    for lane in iter_lanes() {
        let cell = moves[lane];
        let child = position.apply_drop_with_threats(cell, threats[lane]);
        let pairing = Pairing::from_position::<IS_CHILD_ODD>(&child);
        // A threat directly above an opponent threat rarely becomes playable.
        let latent_threats = threats[lane] & !child.find_playable_cells() & !(position.opponent_threats << 1);
        let forfeited_threats = position.own_threats & cell << 1;
        let creating_cells = find_threat_creating_cells(child.opponent(), child.get_empty_cells());
        let features: [u32; MOVE_FEATURE_COUNT] = [
            (latent_threats & own_rows).count_ones(),
            (latent_threats & !own_rows).count_ones(),
            to_indicator(threats[lane] & child.find_playable_cells()),
            to_indicator(threats[lane] & threats[lane] >> 1),
            to_indicator(forfeited_threats & own_rows),
            to_indicator(forfeited_threats & !own_rows),
            (creating_cells & own_rows).count_ones(),
            (creating_cells & !own_rows).count_ones(),
            to_indicator(cell & opponent_creating_cells),
            pairing.leader_line_count.min(7),
            pairing.is_valid.into(),
            (pairing.score > 0).into(),
            child.find_safe_moves().count_ones(),
        ];
        for feature_index in 0..MOVE_FEATURE_COUNT {
            scores[lane] += weights[CELL_FEATURE_COUNT + feature_index] * features[feature_index] as i32;
        }
    }
    scores
}

/// Returns the ordering score adjustment for a move with `bounds` from a search with a different target score.
#[inline(always)]
pub(super) fn compute_table_bonus(bounds: ScoreBounds, weights: &[i32; FEATURE_COUNT]) -> i32 {
    weights[FEATURE_COUNT - 2] * i32::from(bounds.lower > -INFINITE_SCORE)
        + weights[FEATURE_COUNT - 1] * i32::from(bounds.upper < INFINITE_SCORE)
}

/// Returns the `empty` cells in which another `own` checker would create a threat.
#[inline(always)]
fn find_threat_creating_cells(own: u64, empty: u64) -> u64 {
    empty & union_over_directions(|direction| expand_lines(find_lines_with_two(own, own | empty, direction), direction))
}

#[inline(always)]
fn to_indicator(cells: u64) -> u32 {
    (cells != 0).into()
}
