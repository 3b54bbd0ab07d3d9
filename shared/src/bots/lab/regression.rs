//! Fitting a logistic regression by Newton's method.

use crate::bots::analysis::logistic;

const ROUNDS: usize = 12;
/// Keeps the weights of features that move together, or not at all, small.
const RIDGE: f64 = 5.0;

/// Each row is the features and the outcome, from 0 to 1. There is no constant term.
pub(super) fn fit(rows: &[(&[f32], f32)]) -> Vec<f32> {
    let count = rows.first().map_or(0, |(features, _)| features.len());
    let mut weights = vec![0.0; count];
    for _ in 0..ROUNDS {
        // Each line is one of the Hessian, with the gradient at its end.
        let mut system = vec![vec![0.0; count + 1]; count];
        for (index, line) in system.iter_mut().enumerate() {
            line[index] = RIDGE;
            line[count] = -RIDGE * f64::from(weights[index]);
        }
        for &(features, outcome) in rows {
            let chance = logistic(&weights, features);
            for (line, feature) in system.iter_mut().zip(features) {
                for (cell, other) in line.iter_mut().zip(features) {
                    *cell += f64::from(chance * (1.0 - chance) * feature * other);
                }
                line[count] += f64::from((outcome - chance) * feature);
            }
        }
        for (weight, step) in weights.iter_mut().zip(solve(system)) {
            *weight += step as f32;
        }
    }
    weights
}

/// Gauss-Jordan elimination. The matrix is positive definite, so no pivot is 0.
fn solve(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..system.len() {
        let scaled: Vec<f64> = system[pivot].iter().map(|cell| cell / system[pivot][pivot]).collect();
        for line in &mut system {
            let factor = line[pivot];
            for (cell, part) in line.iter_mut().zip(&scaled) {
                *cell -= factor * part;
            }
        }
        system[pivot] = scaled;
    }
    system.iter().map(|line| line[line.len() - 1]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_weights_that_made_the_outcomes() {
        let features: Vec<[f32; 2]> = (0..40_000).map(|n| [(n % 7 - 3) as f32, (n % 5 - 2) as f32]).collect();
        let rows: Vec<(&[f32], f32)> = features.iter().map(|row| (&row[..], logistic(&[0.8, -0.3], row))).collect();
        let weights = fit(&rows);
        assert!((weights[0] - 0.8).abs() < 0.01 && (weights[1] + 0.3).abs() < 0.01, "{weights:?}");
    }
}
