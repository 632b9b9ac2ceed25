//! Static evaluation of a packed position: a weighted sum of features.
//!
//! Either side may flip or rotate, so each side's lines are counted on the current, flipped and rotated boards.

use super::bitboard::{Bitboard, StoredBitboard};
use super::bitboard_pair::BitboardPair;
use super::lines::{
    FALLING_DIAGONAL, HORIZONTAL, LineDirection, RISING_DIAGONAL, VERTICAL, expand_lines, find_line_starts,
    find_lines_with_two, find_threats,
};
use super::ordering::find_forcing_drops;
use super::safe_moves::{FLIP_INDEX, ROT_INDEX, SafeMoves};
use crate::engine::primitives::cpu::{Kernel, iter_lanes};
use crate::engine::primitives::simd::U16x16;

/// One value or weight per evaluation feature.
pub type FeatureMatrix = [[i32; 8]; 8];

/// The number of views: two sides on each of three boards.
const VIEW_COUNT: usize = 6;

/// The number of weight units per evaluation point.
pub const WEIGHT_SCALE: i32 = 16;

/// The weights for sizes up to 7, fitted to self-play games by `cargo bench --bench tune_four`. In rows 0 to 6, the
/// columns are the mover and the opponent on the current board, then on the flipped board, then on the rotated board.
#[rustfmt::skip]
const SMALL_BOARD_WEIGHTS: FeatureMatrix = [
    [  -9,   14,   39,  -35,   46,  -26,    0,    0], // open nonvertical lines with a checker
    [ -22,   31,   18,  -10,   66,  -51,    0,    0], // open nonvertical lines with two checkers
    [ 280, -256,  220, -204,  227, -206,    0,    0], // open vertical lines with two checkers
    [ 142, -155,  126, -102,  -46,   82,    0,    0], // threats: empty cells that would complete a line
    [   0,  563,  386,  -22,  354,  -17,    0,    0], // threats on a landing cell
    [ 840, -561,  215, -151,  360, -264,    0,    0], // threats one row above a landing cell
    [  71, -135,   63,  -69,   55,  -69,    0,    0], // drops that add a third checker to a line
    // Tempo, unsafe drops, rot is safe, flip is safe, safe forcing drops, no drop is safe, flip has no effect,
    // and the mover's checker count minus the opponent's.
    [-440, -196,  399,  217,  363, -707,  103,  117],
];

/// The weights for sizes from 8, in the same layout.
#[rustfmt::skip]
const LARGE_BOARD_WEIGHTS: FeatureMatrix = [
    [  -37,    35,    13,    -7,    24,     9,     0,     0],
    [  -54,    63,    -2,    19,    52,   -19,     0,     0],
    [  233,  -271,   360,  -343,   271,  -232,     0,     0],
    [  170,  -213,   111,   -94,    67,    21,     0,     0],
    [    0,   851,   242,    19,   105,    44,     0,     0],
    [  621,  -397,   134,  -146,   118,   -38,     0,     0],
    [   54,  -110,    81,  -115,    31,   -53,     0,     0],
    [ -668,  -136,   395,   328,   404, -1122,    -8,   102],
];

/// Writes the feature values to `features`, and returns the evaluation for the side to move.
pub(super) struct EvaluationKernel<'a, B> {
    pub board: &'a BitboardPair<B>,
    pub cells: &'a B,
    pub safe_moves: &'a SafeMoves<B>,
    pub features: &'a mut FeatureMatrix,
}

impl<B: StoredBitboard> Kernel for EvaluationKernel<'_, B> {
    type Output = i32;

    const HAS_AVX512_VARIANT: bool = B::IS_SCALAR;

    #[inline(always)]
    fn run<V: U16x16>(self) -> i32 {
        let EvaluationKernel { safe_moves, features, .. } = self;
        let (board, cells) = (self.board.load_vectors::<V>(), self.cells.load_vectors::<V>());
        let (flipped, rotated) = (safe_moves.flipped.load_vectors::<V>(), safe_moves.rotated.load_vectors::<V>());
        let zero = <B::Loaded<V>>::from_repeated_column(0);
        let own =
            [board.own, board.opponent(), flipped.own, flipped.opponent(), rotated.own, rotated.opponent(), zero, zero];
        let [unchanged, after_flip, after_rot] = [board.occupied, flipped.occupied, rotated.occupied];
        let occupied = [unchanged, unchanged, after_flip, after_flip, after_rot, after_rot, zero, zero];
        for view in if B::IS_SCALAR { iter_lanes() } else { 0..VIEW_COUNT } {
            let counts = count_line_features(BitboardPair { own: own[view], occupied: occupied[view] }, cells);
            for row in 0..counts.len() {
                features[row][view] = counts[row] as i32;
            }
        }
        let drop_mask = safe_moves.drop_mask();
        features[7] = [
            1,
            ((board.occupied.find_landing_cells() & cells).find_occupied_columns() & !drop_mask).count_ones() as i32,
            (safe_moves.mask >> ROT_INDEX & 1) as i32,
            (safe_moves.mask >> FLIP_INDEX & 1) as i32,
            (drop_mask & find_forcing_drops(board, cells)).count_ones() as i32,
            i32::from(drop_mask == 0),
            i32::from((flipped.own ^ board.own).is_empty()),
            board.own.count_cells() as i32 - board.opponent().count_cells() as i32,
        ];
        let weights = if B::ROW_COUNT < 8 { &SMALL_BOARD_WEIGHTS } else { &LARGE_BOARD_WEIGHTS };
        let mut sum = 0;
        for (feature, weight) in features.as_flattened().iter().zip(weights.as_flattened()) {
            sum += feature * weight;
        }
        sum / WEIGHT_SCALE
    }
}

#[inline(always)]
fn count_line_features<B: Bitboard>(view: BitboardPair<B>, cells: B) -> [u32; 7] {
    let own = view.own;
    let open = cells & !view.opponent();
    let landing = view.occupied.find_landing_cells() & cells;
    let falling = find_lines_with_two(own, open, FALLING_DIAGONAL);
    let horizontal = find_lines_with_two(own, open, HORIZONTAL);
    let rising = find_lines_with_two(own, open, RISING_DIAGONAL);
    let threats = find_threats(own) & cells & !view.occupied;
    let two_checker_line_cells = expand_lines(falling, FALLING_DIAGONAL)
        | expand_lines(horizontal, HORIZONTAL)
        | expand_lines(rising, RISING_DIAGONAL);
    [
        count_nonempty_lines(own, open, FALLING_DIAGONAL)
            + count_nonempty_lines(own, open, HORIZONTAL)
            + count_nonempty_lines(own, open, RISING_DIAGONAL),
        falling.count_cells() + horizontal.count_cells() + rising.count_cells(),
        find_lines_with_two(own, open, VERTICAL).count_cells(),
        threats.count_cells(),
        (threats & landing).count_cells(),
        (threats & VERTICAL.shift(landing, 1)).count_cells(),
        (two_checker_line_cells & landing).count_cells(),
    ]
}

/// Returns the number of lines of `open` cells along `direction` that contain a checker of `own`.
#[inline(always)]
fn count_nonempty_lines<B: Bitboard>(own: B, open: B, direction: LineDirection) -> u32 {
    (find_line_starts(open, direction) & !find_line_starts(!own, direction)).count_cells()
}
