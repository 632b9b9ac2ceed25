//! Fits the network to samples by minimizing cross-entropy with AdamW and a linearly decaying learning rate.

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use super_connect_four::engine::checkers::network::{FIXED_POINT_SCALE, MAX_WEIGHT, Network};
use super_connect_four::engine::primitives::cpu::{Cpu, Kernel};
use super_connect_four::engine::primitives::simd::U16x16;

use crate::model::Model;
use crate::sample::TrainingSample;

const BATCH_SIZE: usize = 1024;
const FIRST_MOMENT_DECAY: f32 = 0.9;
const SECOND_MOMENT_DECAY: f32 = 0.995;
const WARMUP_STEP_COUNT: f32 = 200.0;

/// The training hyperparameters.
#[derive(clap::Args, Clone, Copy)]
pub struct FitOptions {
    /// The number of passes over the samples.
    #[arg(long, default_value_t = 10)]
    epochs: usize,
    /// The initial learning rate.
    #[arg(long, default_value_t = 0.004)]
    rate: f32,
    /// The AdamW weight decay coefficient.
    #[arg(long, default_value_t = 0.02)]
    weight_decay: f32,
    /// The weight of a sample's lambda-return in its label. The remainder is its search value.
    #[arg(long, default_value_t = 0.7)]
    played_out: f32,
}

struct Trainer {
    options: FitOptions,
    model: Box<Model>,
    gradient: Box<Model>,
    /// Adam's exponential moving averages of the gradient and of its square.
    first_moment: Box<Model>,
    second_moment: Box<Model>,
}

pub fn fit_model(
    model: Box<Model>,
    samples: &mut [TrainingSample],
    options: FitOptions,
    rng: &mut StdRng,
) -> Box<Model> {
    let mut trainer = Trainer {
        options,
        model,
        gradient: Model::new_zeroed(),
        first_moment: Model::new_zeroed(),
        second_moment: Model::new_zeroed(),
    };
    let step_count = (options.epochs * samples.len().div_ceil(BATCH_SIZE)) as f32;
    let mut step = 0.0;
    for _ in 0..options.epochs {
        samples.shuffle(rng);
        for batch in samples.chunks(BATCH_SIZE) {
            let learning_rate = options.rate * (1.0 - step / step_count) * (step / WARMUP_STEP_COUNT).min(1.0);
            Cpu::detect_best().run_kernel(TrainingStepKernel { trainer: &mut trainer, batch, learning_rate });
            step += 1.0;
        }
    }
    trainer.model
}

/// Returns the root mean square error of the fixed-point `network` against the lambda-returns of `samples`.
pub fn compute_rms_error(network: &Network, samples: &[TrainingSample]) -> f64 {
    let error = |sample: &TrainingSample| {
        convert_log_odds_to_value(network.compute_log_odds(sample.inputs) as f32 / FIXED_POINT_SCALE as f32)
            - sample.lambda_return
    };
    (samples.iter().map(|sample| f64::from(error(sample).powi(2))).sum::<f64>() / samples.len() as f64).sqrt()
}

/// Converts `log_odds` to an expected result from -1 to 1.
#[inline(always)]
pub fn convert_log_odds_to_value(log_odds: f32) -> f32 {
    2.0 / (1.0 + (-log_odds).exp()) - 1.0
}

struct TrainingStepKernel<'a> {
    trainer: &'a mut Trainer,
    batch: &'a [TrainingSample],
    learning_rate: f32,
}

impl Kernel for TrainingStepKernel<'_> {
    type Output = ();

    const HAS_AVX512_VARIANT: bool = true;

    #[inline(always)]
    fn run<V: U16x16>(self) {
        let Trainer { options, model, gradient, first_moment, second_moment } = self.trainer;
        for sample in self.batch {
            let activations = model.run_forward_pass(sample.inputs);
            let label = sample.search_value + options.played_out * (sample.lambda_return - sample.search_value);
            let derivative = convert_log_odds_to_value(activations.log_odds) - label;
            model.accumulate_gradient(sample.inputs, &activations, derivative, gradient);
        }
        let max_weight = (MAX_WEIGHT / FIXED_POINT_SCALE) as f32;
        let moments = first_moment.parameters_mut().into_iter().zip(second_moment.parameters_mut());
        for ((weights, derivatives), (means, squares)) in
            model.parameters_mut().into_iter().zip(gradient.parameters_mut()).zip(moments)
        {
            for ((weight, derivative), (mean, square)) in
                weights.iter_mut().zip(derivatives).zip(means.iter_mut().zip(squares))
            {
                // The offset prevents a dead unit's moments from becoming subnormal, which would be slow.
                let derivative = std::mem::take(derivative) + 1e-12;
                *mean += (1.0 - FIRST_MOMENT_DECAY) * (derivative - *mean);
                *square += (1.0 - SECOND_MOMENT_DECAY) * (derivative * derivative - *square);
                let update = *mean / (square.sqrt() + 1e-4) + options.weight_decay * *weight;
                *weight = (*weight - self.learning_rate * update).clamp(-max_weight, max_weight);
            }
        }
    }
}
