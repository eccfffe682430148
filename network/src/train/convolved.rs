//! A batch for the `resnet` net, and its pass through autograd.

use andernach_rules::{Game, Move, Variant};
use andernach_search::Value;
use tch::{Kind, Tensor};

use super::batch::push_policy;
use super::{Loss, floats};
use crate::features::Features;
use crate::resnet::{Inputs, forward};

#[derive(Debug)]
pub struct Batch {
    features: Features,
    board: [i64; 2],
    inputs: Inputs,
    /// For each sample, its rule's place.
    slots: Vec<usize>,
    values: Vec<f32>,
    policy: Vec<f32>,
}

impl Batch {
    pub fn new(variant: &Variant) -> Batch {
        let board = [variant.grid().ranks(), variant.grid().files()].map(|size| size as i64);
        Batch {
            features: Features::new(variant),
            board,
            inputs: Inputs::default(),
            slots: Vec::new(),
            values: Vec::new(),
            policy: Vec::new(),
        }
    }

    pub fn push(&mut self, game: &Game, value: Value, policy: &[(Move, u8)]) {
        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        self.inputs.push(&self.features, (game, &game.survey()), &moves);
        self.slots.push(self.features.slot(game));
        self.values.push(value.score());
        push_policy(&mut self.policy, &moves, policy);
    }

    /// Takes every sample out, and returns their losses by rule and the gradients.
    pub fn pass(&mut self, weights: &[Tensor], policy_weight: f64) -> (Vec<Loss>, Vec<Tensor>) {
        let (inputs, device) = (std::mem::take(&mut self.inputs), weights[0].device());
        let weights: Vec<Tensor> =
            weights.iter().map(|weight| weight.detach().set_requires_grad(true)).collect();
        let (values, logits) = forward(&weights, self.board, &inputs);
        let [value_targets, policy_targets] = [&mut self.values, &mut self.policy]
            .map(|list| Tensor::from_slice(&std::mem::take(list)).to_device(device));
        let value_losses = super::model::value_losses(&values, &value_targets);

        // Each sample's moves fill the start of a row.
        let (count, widest) =
            (inputs.counts.len() as i64, inputs.counts.iter().copied().max().unwrap_or(1));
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
        let mut losses = vec![Loss::default(); self.features.rules().len()];
        for ((slot, value), policy) in
            self.slots.drain(..).zip(floats(&value_losses)).zip(floats(&policy_losses))
        {
            losses[slot] += Loss { samples: 1, value: value.into(), policy: policy.into() };
        }
        (losses, Tensor::run_backward(&[total], &weights, false, false))
    }
}
