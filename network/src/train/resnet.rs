//! A batch for the `resnet` net, and its pass through autograd.
//!
//! The samples stay in the order in which they came, since a `resnet` has one head for all rules.
//! Their losses are sorted by rule only for the reports.

use andernach_rules::{Game, Variant};
use tch::{Kind, Tensor};

use super::loss::{push_policy, value_losses};
use super::{Gradients, Loss, Target};
use crate::features::Features;
use crate::resnet::{Inputs, Prediction, board_shape, forward};
use crate::torch::to_floats;

/// The logit that pads a sample's row of moves. Its probability rounds to 0.
const PADDING_LOGIT: f64 = -1e4;

#[derive(Debug)]
pub struct ResnetBatch {
    features: Features,
    samples: Packed,
}

#[derive(Debug, Default)]
pub struct Packed {
    /// The ranks and the files.
    board: [i64; 2],
    /// How many rules the variant has.
    rules: usize,
    inputs: Inputs,
    /// For each sample, its rule's place.
    slots: Vec<usize>,
    values: Vec<f32>,
    policy: Vec<f32>,
}

impl ResnetBatch {
    pub fn new(variant: &Variant) -> ResnetBatch {
        let board = board_shape(variant);
        let features = Features::new(variant, Default::default());
        let samples = Packed { board, rules: features.rules().len(), ..Packed::default() };
        ResnetBatch { features, samples }
    }

    pub fn push(&mut self, game: &Game, target: Target) {
        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        let samples = &mut self.samples;
        samples.inputs.push(&self.features, game, &game.survey(), &moves);
        samples.slots.push(self.features.slot(game));
        samples.values.push(target.value.score());
        push_policy(&mut samples.policy, &moves, target.policy);
    }

    /// Takes every sample out.
    pub fn pack(&mut self) -> Packed {
        let Packed { board, rules, .. } = self.samples;
        std::mem::replace(&mut self.samples, Packed { board, rules, ..Packed::default() })
    }
}

/// Each sample's cross-entropy between the target policy and the net's. The logits and the targets
/// are for each move, and `counts` has each sample's number of moves.
fn policy_losses(logits: &Tensor, targets: &Tensor, counts: &[i64]) -> Tensor {
    // A softmax needs a rectangle, so each sample's moves fill the start of a padded row.
    let samples = counts.len() as i64;
    let width = counts.iter().copied().max().unwrap_or(1);
    let mut places: Vec<i64> = Vec::new();
    for (row, &moves) in (0..).zip(counts) {
        places.extend(row * width..row * width + moves);
    }
    let device = logits.device();
    let places = Tensor::from_slice(&places).to_device(device);
    let padded = |by_move: &Tensor, padding: f64| {
        Tensor::full([samples * width], padding, (Kind::Float, device))
            .index_copy(0, &places, by_move)
            .view([samples, width])
    };
    let log_policy = padded(logits, PADDING_LOGIT).log_softmax(1, None);
    -(log_policy * padded(targets, 0.0)).sum_dim_intlist(1, false, None)
}

pub(super) fn gradients(weights: &[Tensor], batch: &Packed, policy_weight: f64) -> Gradients {
    let device = weights[0].device();
    let weights: Vec<Tensor> =
        weights.iter().map(|weight| weight.detach().set_requires_grad(true)).collect();
    let Prediction { values, logits } = forward(&weights, batch.board, &batch.inputs);
    let value_targets = Tensor::from_slice(&batch.values).to_device(device);
    let policy_targets = Tensor::from_slice(&batch.policy).to_device(device);
    let value_losses = value_losses(&values, &value_targets);
    let policy_losses = policy_losses(&logits, &policy_targets, &batch.inputs.counts);
    let total = value_losses.sum(None) + policy_losses.sum(None) * policy_weight;

    let mut losses = vec![Loss::default(); batch.rules];
    let by_sample = to_floats(&value_losses).into_iter().zip(to_floats(&policy_losses));
    for (&slot, (value, policy)) in batch.slots.iter().zip(by_sample) {
        losses[slot] += Loss { samples: 1, value: value.into(), policy: policy.into() };
    }
    let parts = Tensor::run_backward(&[total], &weights, false, false);
    Gradients { losses, parts, means: None }
}
