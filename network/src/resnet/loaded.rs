//! A `resnet` whose weights are on the device, for any number of threads to share.
//!
//! A caller gathers positions in [`Inputs`], and has them evaluated together. On the CPU its own
//! thread computes, and on a GPU the `server` does.

use std::sync::{Arc, Mutex};

use andernach_rules::{Game, Move, Survey};
use andernach_search::{Answer, Evaluator, Request, Search, Value};
use andernach_support::lock;
use tch::{Device, Kind, Tensor};

use super::evaluator::ResnetEvaluator;
use super::{Inputs, Prediction, board_shape, forward, server};
use crate::features::Features;
use crate::torch::{prepare, to_floats, to_tensor};
use crate::{Net, device};

/// A search's request, whose position is among some [`Inputs`].
pub struct Pending {
    request: Request,
    /// How many of the logits are its own.
    moves: usize,
}

#[derive(Debug)]
pub struct Outputs {
    pub values: Vec<f32>,
    /// Position after position.
    pub logits: Vec<f32>,
}

impl Outputs {
    /// Pairs each request with its answer. They must be in the order of their positions.
    pub fn answers(&self, pending: Vec<Pending>) -> impl Iterator<Item = (Request, Answer<'_>)> {
        let mut rest = &self.logits[..];
        pending.into_iter().zip(&self.values).map(move |(Pending { request, moves }, &value)| {
            let logits = rest.split_off(..moves).unwrap_or_default();
            (request, Answer::Both(Value(value), logits))
        })
    }
}

#[derive(Debug)]
pub struct Resnet {
    pub(super) features: Features,
    /// The ranks and the files.
    board: [i64; 2],
    device: Device,
    /// They never change, but a tensor is not `Sync`. Each evaluation takes handles of its own.
    weights: Mutex<Vec<Tensor>>,
}

impl Resnet {
    pub fn new(net: &Net) -> Arc<Resnet> {
        Resnet::with_precision(net, device::precision(device::of(net.architecture)))
    }

    pub(super) fn with_precision(net: &Net, kind: Kind) -> Arc<Resnet> {
        prepare();
        let device = device::of(net.architecture);
        let _turn = device::exclusive(device);
        let weights =
            net.weights.iter().map(|matrix| to_tensor(matrix).to_device(device).to_kind(kind));
        Arc::new(Resnet {
            features: net.features(),
            board: board_shape(&net.variant),
            device,
            weights: Mutex::new(weights.collect()),
        })
    }

    /// Adds a position, and the moves whose logits are wanted.
    pub fn push(&self, inputs: &mut Inputs, game: &Game, survey: &Survey, moves: &[Move]) {
        inputs.push(&self.features, game, survey, moves);
    }

    /// Adds the position that a search has just made this request for. `moves` is scratch space.
    pub fn push_leaf(
        &self,
        inputs: &mut Inputs,
        search: &Search,
        request: Request,
        moves: &mut Vec<Move>,
    ) -> Pending {
        let game = search.leaf();
        game.moves_into(moves);
        self.push(inputs, game, &game.survey(), moves);
        Pending { request, moves: moves.len() }
    }

    /// On a GPU the answer may be computed in one batch with other threads'.
    pub fn evaluate(self: &Arc<Resnet>, inputs: Inputs) -> Outputs {
        if self.device == Device::Cpu {
            self.compute(&inputs)
        } else {
            server::evaluate(self, inputs)
        }
    }

    /// Evaluates in the calling thread.
    pub(super) fn compute(&self, inputs: &Inputs) -> Outputs {
        prepare();
        let _turn = device::exclusive(self.device);
        let _no_gradients = tch::no_grad_guard();
        let weights: Vec<Tensor> = lock(&self.weights).iter().map(Tensor::shallow_clone).collect();
        let Prediction { values, logits } = forward(&weights, self.board, inputs);
        Outputs { values: to_floats(&values.tanh()), logits: to_floats(&logits) }
    }

    /// An evaluator for one search.
    pub fn evaluator(self: &Arc<Resnet>) -> impl Evaluator + use<> {
        ResnetEvaluator(self.clone())
    }
}
