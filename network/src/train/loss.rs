//! The targets and losses that both kinds of net share.

use andernach_rules::Move;
use tch::{Reduction, Tensor};

/// Appends each legal move's target probability, from the relative weights of some of them.
pub fn push_policy(targets: &mut Vec<f32>, moves: &[Move], weights: &[(Move, u8)]) {
    let first = targets.len();
    let total: f32 = weights.iter().map(|&(_, weight)| f32::from(weight)).sum();
    targets.resize(first + moves.len(), 0.0);
    for &(mv, weight) in weights {
        if let Some(place) = moves.iter().position(|&legal| legal == mv) {
            targets[first + place] = f32::from(weight) / total.max(1.0);
        }
    }
}

/// Each sample's cross-entropy between its expected score and the net's, (1 + tanh value) / 2.
pub fn value_losses(value: &Tensor, targets: &Tensor) -> Tensor {
    (value * 2.0).binary_cross_entropy_with_logits::<Tensor>(targets, None, None, Reduction::None)
}
