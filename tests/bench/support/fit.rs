//! Logistic regression of game outcomes on position features.

/// The L2 regularization strength, which keeps the weights of rare features bounded.
const RIDGE_PENALTY: f64 = 0.5;

const NEWTON_ITERATION_COUNT: usize = 8;

/// The features of a position, and its target score from 0 (loss) to 1 (win).
pub struct Sample {
    pub features: Vec<f64>,
    pub target: f64,
}

pub fn compute_logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub fn compute_dot_product(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Returns the weights, in log odds, that fit `samples`, using Newton's method.
pub fn fit_model(samples: &[Sample]) -> Vec<f64> {
    let feature_count = samples.first().map_or_default(|sample| sample.features.len());
    let mut weights = vec![0.0; feature_count];
    for _ in 0..NEWTON_ITERATION_COUNT {
        // The augmented matrix: each row is a row of the Hessian, followed by the gradient component.
        let mut rows = vec![vec![0.0; feature_count + 1]; feature_count];
        for (index, row) in rows.iter_mut().enumerate() {
            row[index] = RIDGE_PENALTY;
            row[feature_count] = -RIDGE_PENALTY * weights[index];
        }
        for Sample { features, target } in samples {
            let predicted = compute_logistic(compute_dot_product(features, &weights));
            for (row, &feature) in rows.iter_mut().zip(features).filter(|(_, feature)| **feature != 0.0) {
                add_scaled_vector(row, features, feature * predicted * (1.0 - predicted));
                row[feature_count] += feature * (target - predicted);
            }
        }
        add_scaled_vector(&mut weights, &solve_linear_system(rows), 1.0);
    }
    weights
}

fn add_scaled_vector(sum: &mut [f64], addend: &[f64], factor: f64) {
    sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum += factor * addend);
}

/// Solves the augmented matrix `rows` by Gauss-Jordan elimination. It is positive definite, so no pivoting is needed.
fn solve_linear_system(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let pivot_row: Vec<_> = rows[pivot].iter().map(|value| value / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = -row[pivot];
            add_scaled_vector(row, &pivot_row, factor);
        }
        rows[pivot] = pivot_row;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}
