//! A floating-point version of the engine's network, with backpropagation.

use rand::RngExt;
use rand::rngs::StdRng;
use super_connect_four::engine::checkers::network::{
    FIRST_LAYER_SIZE, FIXED_POINT_SCALE, INPUT_COUNT, InputFeatures, MAX_FIRST_ACTIVATION, MAX_SECOND_ACTIVATION,
    PHASE_COUNT, PRODUCT_COUNT, SECOND_LAYER_SIZE,
};

const MAX_FIRST_FLOAT_ACTIVATION: f32 = MAX_FIRST_ACTIVATION as f32 / FIXED_POINT_SCALE as f32;
const MAX_SECOND_FLOAT_ACTIVATION: f32 = MAX_SECOND_ACTIVATION as f32 / FIXED_POINT_SCALE as f32;

/// One number per network parameter: the weights, a gradient or an optimizer moment.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Model {
    first_weights: [[f32; FIRST_LAYER_SIZE]; INPUT_COUNT],
    first_biases: [f32; FIRST_LAYER_SIZE],
    second_weights: [[[f32; PRODUCT_COUNT]; SECOND_LAYER_SIZE]; PHASE_COUNT],
    second_biases: [[f32; SECOND_LAYER_SIZE]; PHASE_COUNT],
    output_weights: [[f32; SECOND_LAYER_SIZE]; PHASE_COUNT],
    output_biases: [f32; PHASE_COUNT],
}

/// The layer outputs for one position.
pub struct Activations {
    first_layer: [f32; FIRST_LAYER_SIZE],
    products: [f32; PRODUCT_COUNT],
    second_layer: [f32; SECOND_LAYER_SIZE],
    pub log_odds: f32,
}

impl Model {
    pub fn new_zeroed() -> Box<Model> {
        Box::new(Model {
            first_weights: [[0.0; FIRST_LAYER_SIZE]; INPUT_COUNT],
            first_biases: [0.0; FIRST_LAYER_SIZE],
            second_weights: [[[0.0; PRODUCT_COUNT]; SECOND_LAYER_SIZE]; PHASE_COUNT],
            second_biases: [[0.0; SECOND_LAYER_SIZE]; PHASE_COUNT],
            output_weights: [[0.0; SECOND_LAYER_SIZE]; PHASE_COUNT],
            output_biases: [0.0; PHASE_COUNT],
        })
    }

    pub fn new_random(rng: &mut StdRng) -> Box<Model> {
        let mut model = Model::new_zeroed();
        model.parameters_mut().into_iter().flatten().for_each(|weight| *weight = rng.random_range(-0.1..0.1));
        // Positive biases prevent units from starting inactive, with a zero gradient.
        model.first_biases = [0.3; FIRST_LAYER_SIZE];
        model.second_biases = [[0.3; SECOND_LAYER_SIZE]; PHASE_COUNT];
        // Identical initial weights let all phases share the features that the first layer learns.
        model.second_weights = [model.second_weights[0]; PHASE_COUNT];
        model.output_weights = [model.output_weights[0]; PHASE_COUNT];
        model
    }

    /// Parses `bytes` in the engine's weights file format.
    pub fn from_bytes(bytes: &[u8]) -> Box<Model> {
        let mut model = Model::new_zeroed();
        for (weight, &pair) in model.parameters_mut().into_iter().flatten().zip(bytes.as_chunks().0) {
            *weight = f32::from(i16::from_le_bytes(pair)) / FIXED_POINT_SCALE as f32;
        }
        model
    }

    /// Serializes the model in the engine's weights file format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let quantize = |weight: &mut f32| (*weight * FIXED_POINT_SCALE as f32).round() as i16;
        self.clone().parameters_mut().into_iter().flatten().map(quantize).flat_map(i16::to_le_bytes).collect()
    }

    /// Returns all parameters in file order.
    #[inline(always)]
    pub fn parameters_mut(&mut self) -> [&mut [f32]; 6] {
        [
            self.first_weights.as_flattened_mut(),
            &mut self.first_biases,
            self.second_weights.as_flattened_mut().as_flattened_mut(),
            self.second_biases.as_flattened_mut(),
            self.output_weights.as_flattened_mut(),
            &mut self.output_biases,
        ]
    }

    #[inline(always)]
    pub fn run_forward_pass(&self, inputs: InputFeatures) -> Activations {
        let mut first_layer = self.first_biases;
        inputs.for_each_active_index(
            #[inline(always)]
            |input_index| add_scaled_vector(&mut first_layer, &self.first_weights[input_index], 1.0),
        );
        for unit in &mut first_layer {
            *unit = unit.clamp(0.0, MAX_FIRST_FLOAT_ACTIVATION);
        }
        let mut products = [0.0; PRODUCT_COUNT];
        for (unit, product) in products.iter_mut().enumerate() {
            *product = first_layer[unit] * first_layer[PRODUCT_COUNT + unit];
        }
        let phase = inputs.compute_phase();
        let mut second_layer = self.second_biases[phase];
        for (unit, weights) in second_layer.iter_mut().zip(&self.second_weights[phase]) {
            *unit = (*unit + compute_dot_product(&products, weights)).clamp(0.0, MAX_SECOND_FLOAT_ACTIVATION);
        }
        let material = inputs.compute_material_balance() as f32 / FIXED_POINT_SCALE as f32;
        let log_odds =
            compute_dot_product(&second_layer, &self.output_weights[phase]) + self.output_biases[phase] + material;
        Activations { first_layer, products, second_layer, log_odds }
    }

    /// Backpropagates `derivative`, the derivative of the loss with respect to the log odds, and adds to `gradient`.
    #[inline(always)]
    pub fn accumulate_gradient(
        &self,
        inputs: InputFeatures,
        activations: &Activations,
        derivative: f32,
        gradient: &mut Model,
    ) {
        let Activations { first_layer, products, second_layer, .. } = activations;
        let phase = inputs.compute_phase();
        let is_linear = |unit: f32, max_activation: f32| (unit > 0.0) & (unit < max_activation);
        gradient.output_biases[phase] += derivative;
        add_scaled_vector(&mut gradient.output_weights[phase], second_layer, derivative);
        let mut product_derivatives = [0.0; PRODUCT_COUNT];
        for unit in (0..SECOND_LAYER_SIZE).filter(|&unit| is_linear(second_layer[unit], MAX_SECOND_FLOAT_ACTIVATION)) {
            let derivative = derivative * self.output_weights[phase][unit];
            gradient.second_biases[phase][unit] += derivative;
            add_scaled_vector(&mut gradient.second_weights[phase][unit], products, derivative);
            add_scaled_vector(&mut product_derivatives, &self.second_weights[phase][unit], derivative);
        }
        let mut first_derivatives = [0.0; FIRST_LAYER_SIZE];
        for (unit, derivative) in product_derivatives.into_iter().enumerate() {
            first_derivatives[unit] = derivative * first_layer[PRODUCT_COUNT + unit];
            first_derivatives[PRODUCT_COUNT + unit] = derivative * first_layer[unit];
        }
        for (derivative, &unit) in first_derivatives.iter_mut().zip(first_layer) {
            *derivative = if is_linear(unit, MAX_FIRST_FLOAT_ACTIVATION) { *derivative } else { 0.0 };
        }
        add_scaled_vector(&mut gradient.first_biases, &first_derivatives, 1.0);
        inputs.for_each_active_index(
            #[inline(always)]
            |input_index| add_scaled_vector(&mut gradient.first_weights[input_index], &first_derivatives, 1.0),
        );
    }
}

#[inline(always)]
fn add_scaled_vector<const N: usize>(sum: &mut [f32; N], other: &[f32; N], factor: f32) {
    for (sum, other) in sum.iter_mut().zip(other) {
        *sum += factor * other;
    }
}

/// Sums per lane, because the compiler may not reorder floating-point additions to vectorize them.
#[inline(always)]
fn compute_dot_product<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const LANE_COUNT: usize = 16;
    let mut sums = [0.0; LANE_COUNT];
    for (a, b) in a.as_chunks::<LANE_COUNT>().0.iter().zip(b.as_chunks::<LANE_COUNT>().0) {
        for lane in 0..LANE_COUNT {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum()
}
