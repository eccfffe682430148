//! A batch for the `resnet` net, and its pass through autograd.

use andernach_rules::{Game, Variant};
use tch::{Kind, Tensor};

use super::batch::push_policy;
use super::{Gradients, Loss, Target, floats};
use crate::features::Features;
use crate::resnet::{Inputs, forward};

#[derive(Debug)]
pub struct Batch {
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

impl Batch {
    pub fn new(variant: &Variant) -> Batch {
        let board = [variant.grid().ranks(), variant.grid().files()].map(|size| size as i64);
        let features = Features::new(variant);
        let samples = Packed { board, rules: features.rules().len(), ..Packed::default() };
        Batch { features, samples }
    }

    pub fn push(&mut self, game: &Game, target: Target) {
        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        let samples = &mut self.samples;
        samples.inputs.push(&self.features, (game, &game.survey()), &moves);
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

impl Packed {
    pub(super) fn pass(&self, weights: &[Tensor], policy_weight: f64) -> Gradients {
        let inputs = &self.inputs;
        let device = weights[0].device();
        let weights: Vec<Tensor> =
            weights.iter().map(|weight| weight.detach().set_requires_grad(true)).collect();
        let (values, logits) = forward(&weights, self.board, inputs);
        let [value_targets, policy_targets] =
            [&self.values, &self.policy].map(|list| Tensor::from_slice(list).to_device(device));
        let value_losses = super::model::value_losses(&values, &value_targets);

        // Each sample's moves fill the start of a row.
        let count = inputs.counts.len() as i64;
        let widest = inputs.counts.iter().copied().max().unwrap_or(1);
        let places =
            (0..).zip(&inputs.counts).flat_map(|(row, &moves)| row * widest..row * widest + moves);
        let places = Tensor::from_slice(&places.collect::<Vec<i64>>()).to_device(device);
        let rows = |moves: &Tensor, rest: f64| {
            Tensor::full([count * widest], rest, (Kind::Float, device))
                .index_copy(0, &places, moves)
                .view([count, widest])
        };
        let policy_losses = -(rows(&logits, -1e4).log_softmax(1, None)
            * rows(&policy_targets, 0.0))
        .sum_dim_intlist(1, false, None);

        let total = value_losses.sum(None) + policy_losses.sum(None) * policy_weight;
        let mut losses = vec![Loss::default(); self.rules];
        for ((&slot, value), policy) in
            self.slots.iter().zip(floats(&value_losses)).zip(floats(&policy_losses))
        {
            losses[slot] += Loss { samples: 1, value: value.into(), policy: policy.into() };
        }
        let parts = Tensor::run_backward(&[total], &weights, false, false);
        Gradients { losses, parts, means: None }
    }
}
