//! Static evaluation for checkers: the material balance plus a correction from a small neural network.
//!
//! ```text
//! 128 inputs  ->  256 units  ->  128 products  ->  16 units  ->  log odds of a win, minus the material balance
//! ```
//!
//! Each hidden unit is a clipped ReLU, and those of the first layer are multiplied in pairs. The later layers have
//! separate weights for each game phase. All arithmetic is fixed-point, so the score is the same on every processor.
//! `tests/bench/checkers/train` generates the weights.

use std::array::from_fn;
use std::hint::black_box;
use std::sync::LazyLock;

use crate::checkers::Position;
use crate::engine::primitives::cpu::{Cpu, Kernel, iter_set_bits};
use crate::engine::primitives::simd::U16x16;
use crate::game::Side;

/// The number of inputs: four piece types on 32 squares.
pub const INPUT_COUNT: usize = 128;
/// The number of units in the first hidden layer.
pub const FIRST_LAYER_SIZE: usize = 256;
/// The number of pairwise products. Product `i` multiplies the units `i` and `i + PRODUCT_COUNT`.
pub const PRODUCT_COUNT: usize = FIRST_LAYER_SIZE / 2;
/// The number of units in the second hidden layer.
pub const SECOND_LAYER_SIZE: usize = 16;
/// The number of game phases. Each phase covers four consecutive piece counts.
pub const PHASE_COUNT: usize = 6;

/// The fixed-point representation of 1.0 for weights and activations.
pub const FIXED_POINT_SCALE: i32 = 256;
/// The maximum absolute weight, chosen so that no sum overflows.
pub const MAX_WEIGHT: i32 = 4 * FIXED_POINT_SCALE;
/// The clipping bound of the first layer, chosen so that a product fits in 16 bits.
pub const MAX_FIRST_ACTIVATION: i32 = FIXED_POINT_SCALE - 1;
/// The clipping bound of the second layer.
pub const MAX_SECOND_ACTIVATION: i32 = 4 * FIXED_POINT_SCALE;

/// The score at which the odds of winning are e to 1, chosen so that a man in the opening scores about 100.
pub const SCORE_PER_LOG_ODDS: i32 = 55;

/// The material values in fixed-point log odds. They dominate in positions more unbalanced than the training data.
const MAN_VALUE: i32 = FIXED_POINT_SCALE;
const KING_VALUE: i32 = FIXED_POINT_SCALE * 5 / 4;

/// The pieces of the side to move, then of the opponent, oriented so that the mover is Black. Each element is:
///
/// ```text
/// | kings: bits 63 to 32 | men: bits 31 to 0 |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputFeatures(pub [u64; 2]);

impl InputFeatures {
    /// Encodes `position`.
    #[inline(always)]
    pub fn from_position(position: &Position) -> InputFeatures {
        let mover = position.turn();
        InputFeatures([encode_piece_features(position, mover), encode_piece_features(position, !mover)])
    }

    /// Calls `visit` with the index of each active input.
    #[inline(always)]
    pub fn for_each_active_index(self, mut visit: impl FnMut(usize)) {
        for (side, piece_bits) in self.0.into_iter().enumerate() {
            for bit in iter_set_bits(piece_bits) {
                visit(64 * side + bit % 64);
            }
        }
    }

    /// Returns the game phase, which is 0 for the fewest pieces.
    #[inline(always)]
    pub fn compute_phase(self) -> usize {
        let piece_count = (self.0[0].count_ones() + self.0[1].count_ones()) as usize;
        (piece_count.saturating_sub(1) / 4).min(PHASE_COUNT - 1)
    }

    /// Returns the mover's material minus the opponent's, in fixed-point log odds.
    #[inline(always)]
    pub fn compute_material_balance(self) -> i32 {
        let sum_material = |piece_bits: u64| {
            MAN_VALUE * (piece_bits as u32).count_ones() as i32 + KING_VALUE * (piece_bits >> 32).count_ones() as i32
        };
        sum_material(self.0[0]) - sum_material(self.0[1])
    }
}

#[inline(always)]
fn encode_piece_features(position: &Position, side: Side) -> u64 {
    let piece_bits = u64::from(position.kings(side).to_packed()) << 32 | u64::from(position.men(side).to_packed());
    if position.turn() == Side::First { piece_bits } else { piece_bits.reverse_bits().rotate_left(32) }
}

/// The network weights. The file format is each field in declaration order, as little-endian `i16` values.
#[repr(C, align(64))]
pub struct Network {
    first_weights: [[i16; FIRST_LAYER_SIZE]; INPUT_COUNT],
    first_biases: [i16; FIRST_LAYER_SIZE],
    second_weights: [[[i16; PRODUCT_COUNT]; SECOND_LAYER_SIZE]; PHASE_COUNT],
    second_biases: [[i16; SECOND_LAYER_SIZE]; PHASE_COUNT],
    output_weights: [[i16; SECOND_LAYER_SIZE]; PHASE_COUNT],
    output_biases: [i16; PHASE_COUNT],
}

impl Network {
    /// Returns the network embedded in the binary.
    #[inline]
    pub fn get_built_in() -> &'static Network {
        static BUILT_IN: LazyLock<Box<Network>> = LazyLock::new(|| Network::from_bytes(include_bytes!("network.bin")));
        &BUILT_IN
    }

    /// Parses the weights file `bytes`. Missing weights are 0, and weights are clamped to [`MAX_WEIGHT`] in magnitude.
    pub fn from_bytes(bytes: &[u8]) -> Box<Network> {
        let max_weight = MAX_WEIGHT as i16;
        let mut weights =
            bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair).clamp(-max_weight, max_weight));
        let mut read_weight = || weights.next().unwrap_or(0);
        Box::new(Network {
            first_weights: from_fn(|_| from_fn(|_| read_weight())),
            first_biases: from_fn(|_| read_weight()),
            second_weights: from_fn(|_| from_fn(|_| from_fn(|_| read_weight()))),
            second_biases: from_fn(|_| from_fn(|_| read_weight())),
            output_weights: from_fn(|_| from_fn(|_| read_weight())),
            output_biases: from_fn(|_| read_weight()),
        })
    }

    /// Returns the score of `position` for the side to move, which must have no capture available.
    #[inline]
    pub fn evaluate_position(&self, position: &Position, cpu: Cpu) -> i32 {
        struct InferenceKernel<'a>(&'a Network, &'a Position);

        impl Kernel for InferenceKernel<'_> {
            type Output = i32;

            const HAS_AVX512_VARIANT: bool = true;

            #[inline(always)]
            fn run<V: U16x16>(self) -> i32 {
                self.0.compute_log_odds(InputFeatures::from_position(self.1)) * SCORE_PER_LOG_ODDS / FIXED_POINT_SCALE
            }
        }

        cpu.run_kernel(InferenceKernel(self, position))
    }

    /// Returns the fixed-point log odds that the side to move wins. A draw counts as half a win.
    #[inline(always)]
    pub fn compute_log_odds(&self, inputs: InputFeatures) -> i32 {
        let mut first_layer = self.first_biases;
        inputs.for_each_active_index(
            #[inline(always)]
            |input_index| {
                for (unit, &weight) in first_layer.iter_mut().zip(&self.first_weights[input_index]) {
                    *unit = unit.wrapping_add(weight);
                }
            },
        );
        let activate = |unit: usize| first_layer[unit].clamp(0, MAX_FIRST_ACTIVATION as i16) as u16;
        let mut products = [0; PRODUCT_COUNT];
        for (unit, product) in products.iter_mut().enumerate() {
            *product = ((activate(unit) * activate(PRODUCT_COUNT + unit) + FIXED_POINT_SCALE as u16 / 2)
                / FIXED_POINT_SCALE as u16) as i16;
        }
        // Without `black_box`, the compiler widens the nonnegative products, and the next loop is three times slower.
        let products = *black_box(&products);
        let phase = inputs.compute_phase();
        let mut second_layer = [0; SECOND_LAYER_SIZE];
        for (unit, weights) in second_layer.iter_mut().zip(&self.second_weights[phase]) {
            *unit = compute_dot_product(&products, weights);
        }
        let mut sum = 0;
        for (unit, (&bias, &weight)) in
            second_layer.iter().zip(self.second_biases[phase].iter().zip(&self.output_weights[phase]))
        {
            sum += ((unit >> FIXED_POINT_SCALE.ilog2()) + i32::from(bias)).clamp(0, MAX_SECOND_ACTIVATION)
                * i32::from(weight);
        }
        sum / FIXED_POINT_SCALE + i32::from(self.output_biases[phase]) + inputs.compute_material_balance()
    }
}

#[inline(always)]
fn compute_dot_product(products: &[i16; PRODUCT_COUNT], weights: &[i16; PRODUCT_COUNT]) -> i32 {
    let mut sum = 0i32;
    for (&product, &weight) in products.iter().zip(weights) {
        sum = sum.wrapping_add(i32::from(product) * i32::from(weight));
    }
    sum
}
