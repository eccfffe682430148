//! A logistic regression of White's score on material, by Newton's method.
//!
//! The positions of a game share its result, so errors are clustered by game (Liang and Zeger, 1986).
//! The games of a training run share its net, so where there are several runs, they are the clusters.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::pieces::Sample;

const MAX_ITERATIONS: usize = 25;
/// The fit is done when no weight moves by so many logits.
const TOLERANCE: f64 = 1e-6;
/// After the roles' inputs come a constant 1, for being White, and ±1 for having the move.
const OTHER_INPUTS: usize = 2;

/// The positions of one game.
pub struct Cluster<'a> {
    pub run: Option<u64>,
    pub samples: Vec<&'a Sample>,
}

/// In logits, with the roles' inputs first.
pub struct Fit {
    pub weights: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

/// What the games say about one choice of weights.
struct Derivatives {
    /// Of the log-likelihood.
    gradient: DVector<f64>,
    /// Fisher's, if the positions were independent.
    information: DMatrix<f64>,
    /// The sum of the outer products of the clusters' gradients.
    scatter: DMatrix<f64>,
}

fn derivatives(
    games: &[Cluster],
    runs: usize,
    roles: &[usize],
    weights: &DVector<f64>,
) -> Derivatives {
    let size = weights.len();
    let mut inputs = DVector::from_element(size, 1.0);
    let mut gradient = DVector::zeros(size);
    let mut information = DMatrix::zeros(size, size);
    let mut scatter = DMatrix::zeros(size, size);
    let mut run_gradients = BTreeMap::new();
    for game in games {
        let mut game_gradient = DVector::zeros(size);
        for sample in &game.samples {
            for (index, &role) in roles.iter().enumerate() {
                inputs[index] = sample.lead[role].into();
            }
            inputs[size - 1] = sample.turn.pick(1.0, -1.0);
            let expected = 1.0 / (1.0 + f64::exp(-weights.dot(&inputs)));
            // `axpy` adds a multiple of a vector, and `ger` a multiple of an outer product.
            game_gradient.axpy(f64::from(sample.white_score) - expected, &inputs, 1.0);
            information.ger(expected * (1.0 - expected), &inputs, &inputs, 1.0);
        }
        scatter.ger(1.0, &game_gradient, &game_gradient, 1.0);
        *run_gradients.entry(game.run).or_insert_with(|| DVector::zeros(size)) += &game_gradient;
        gradient += game_gradient;
    }
    if runs > 1 {
        let few_runs_correction = runs as f64 / (runs as f64 - 1.0);
        scatter.fill(0.0);
        for run_gradient in run_gradients.values() {
            scatter.ger(few_runs_correction, run_gradient, run_gradient, 1.0);
        }
    }
    Derivatives { gradient, information, scatter }
}

/// None if the games do not settle the weights, as when more material always won.
pub fn fit(games: &[Cluster], runs: usize, roles: &[usize]) -> Option<Fit> {
    let mut weights = DVector::zeros(roles.len() + OTHER_INPUTS);
    for _ in 0..MAX_ITERATIONS {
        let Derivatives { gradient, information, scatter } =
            derivatives(games, runs, roles, &weights);
        let inverse = information.cholesky()?.inverse();
        let step = &inverse * gradient;
        weights += &step;
        if step.amax() < TOLERANCE {
            return Some(Fit { weights, covariance: &inverse * scatter * &inverse });
        }
    }
    None
}
