//! Fits the classic solver's move ordering: `cargo bench --bench classic_order -- ROUNDS`.
//!
//! Each round perturbs all weights by a random vector and by its negation, measures the node count of a random position
//! under both, and steps toward the lower count (Spall's SPSA).

mod positions;

use std::array::from_fn;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use super_connect_four::engine::classic::{
    Cache, Classic, ClassicSolver, DEFAULT_WEIGHTS, FEATURE_COUNT, OrderingWeights,
};
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;
use super_connect_four::engine::{Limit, Value};

const PERTURBATION: f64 = 20.0;

/// The gradient estimate of one round is mostly noise: with a step size of 2, the weights diverge.
const INITIAL_STEP_SIZE: f64 = 0.3;

/// The node limit per search, which bounds the duration of a round.
const MAX_NODE_COUNT: u64 = 100_000;

/// Added to each node count, to reduce the noise from very small searches.
const NODE_COUNT_OFFSET: f64 = 1_000.0;

fn main() -> anyhow::Result<()> {
    let Some(round_count) = std::env::args().find_map(|argument| argument.parse::<u32>().ok()) else {
        println!("classic_order: give a number of rounds, such as 15000");
        return Ok(());
    };
    let mut rng = StdRng::seed_from_u64(round_count.into());
    let mut weights = DEFAULT_WEIGHTS.map(|side| side.map(f64::from));
    for round_index in 0..round_count {
        let position = positions::generate_position(&mut rng, 6..=17);
        let threshold = if rng.random() { Value::Draw } else { Value::Loss(42) };
        let signs: [[f64; FEATURE_COUNT]; 2] = from_fn(|_| from_fn(|_| if rng.random() { 1.0 } else { -1.0 }));
        let perturb = |step: f64| from_fn(|side| from_fn(|index| weights[side][index] + step * signs[side][index]));
        let cost_plus = measure_cost(&round_weights(perturb(PERTURBATION)), &position, threshold)?;
        let cost_minus = measure_cost(&round_weights(perturb(-PERTURBATION)), &position, threshold)?;
        let step_size = INITIAL_STEP_SIZE * (1.0 - f64::from(round_index) / f64::from(round_count));
        weights = perturb(step_size * (cost_minus / cost_plus).ln().clamp(-1.0, 1.0));
    }
    for side in round_weights(weights) {
        println!("{side:?},");
    }
    Ok(())
}

fn round_weights(weights: [[f64; FEATURE_COUNT]; 2]) -> OrderingWeights {
    weights.map(|side| side.map(|weight| weight.round() as i32))
}

fn measure_cost(weights: &OrderingWeights, position: &Classic, threshold: Value) -> std::io::Result<f64> {
    let (table, mut cache) = (ExactTable::new(256 << 10)?, Cache::default());
    let mut solver = ClassicSolver::new(&table, &mut cache);
    solver.weights = weights;
    let limit = Limit { max_node_count: Some(MAX_NODE_COUNT), ..Limit::default() };
    let _ = solver.is_value_greater(position, threshold, &limit);
    Ok(solver.node_count as f64 + NODE_COUNT_OFFSET)
}
