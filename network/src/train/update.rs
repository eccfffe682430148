//! The optimizer: RMSProp with one mean square for each row, as in Adam-mini (Zhang and others,
//! 2024). It passes over the tables twice where Adam does so seven times.
//!
//! [`from_gradients`] does the part of a step that needs no lock, and [`apply`] the rest. The
//! latter also decays the weights.

use tch::Tensor;

use super::{Optimizer, Snapshot};
use crate::architecture::POLICY_TABLE;

/// Steps over which a row's mean square gradient is averaged.
const SQUARE_MEMORY: f64 = 500.0;
/// Keeps the scale of a row with no gradient finite.
const EPSILON: f64 = 1e-12;
/// Decay passes over every weight, so it is done for this many steps at once.
const DECAY_EVERY: u64 = 4;

/// A step for one of the net's matrices, which moves by −rate × scale × gradient.
pub struct Update {
    pub gradient: Tensor,
    /// For each row, 1 over the root of its running mean square.
    pub scales: Tensor,
    /// For each row, the mean of its gradient's squares.
    squares: Tensor,
}

/// The weight of this step's squares in their running mean.
fn newest_share(step: u64) -> f64 {
    1.0 / SQUARE_MEMORY.min(step as f64)
}

/// The part of a step that needs no lock, from the gradients at these weights.
pub fn from_gradients(before: &Snapshot, gradients: Vec<Tensor>) -> Vec<Update> {
    let mut updates = Vec::new();
    for (gradient, old_squares) in gradients.into_iter().zip(&before.squares) {
        let norms = gradient.norm_scalaropt_dim(2, [1], true);
        let squares = norms.square() / gradient.size()[1] + EPSILON;
        let scales = old_squares.lerp(&squares, newest_share(before.origin.step + 1)).rsqrt();
        updates.push(Update { gradient: gradient.contiguous(), scales, squares });
    }
    updates
}

/// Moves the weights, and counts the step.
pub fn apply(state: &mut Snapshot, updates: Vec<Update>, optimizer: &Optimizer) {
    state.origin.step += 1;
    let step = state.origin.step;
    let is_sparse = state.architecture.is_sparse();
    let parts = state.weights.iter_mut().zip(&mut state.squares).zip(updates);
    for (part, ((weights, squares), update)) in parts.enumerate() {
        let is_policy = is_sparse && part == POLICY_TABLE;
        let rate = optimizer.rate * if is_policy { optimizer.policy_rate } else { 1.0 };
        *squares = squares.lerp(&update.squares, newest_share(step));
        let rates = update.scales * -rate;
        // The new weights take the gradient's memory, since other threads still read the old.
        *weights = weights.addcmul_out(&update.gradient, &update.gradient, &rates);
    }
    if step.is_multiple_of(DECAY_EVERY) {
        let steps = DECAY_EVERY as f64;
        for weights in &mut state.weights {
            *weights *= 1.0 - (steps * optimizer.rate * optimizer.weight_decay).min(1.0);
        }
    }
}
