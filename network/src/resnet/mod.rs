//! The `resnet` net, for GPUs, which libtorch both trains and evaluates.
//!
//! A stem and some residual blocks of 3×3 convolutions see the board. The value comes from the mean
//! over the squares. A move's logit is the dot product of a vector on its origin with one on its
//! target, plus a bias there for the piece that arrives, which fits any board and any moves.
//!
//! There is no batch normalisation, so training and play run the same function. Each block starts
//! as the identity instead, as in Fixup (Zhang, Dauphin and Ma, 2019).

mod evaluator;
mod loaded;
mod server;

use andernach_rules::{Game, Move, Survey, Variant};
use tch::{Kind, Tensor};

pub use self::loaded::{Outputs, Pending, Resnet};
use crate::architecture::POLICY_VECTOR;
use crate::features::Features;

/// Positions, as the net takes them.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// By position, square and plane.
    planes: Vec<f32>,
    /// For each move: its origin and its target among all the positions' squares, and the role
    /// that arrives.
    moves: Vec<[i64; 3]>,
    /// For each position, its number of moves.
    pub(crate) counts: Vec<i64>,
}

impl Inputs {
    pub(crate) fn push(
        &mut self,
        features: &Features,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
    ) {
        let first = (self.counts.len() * features.area()) as i64;
        features.planes(game, survey, &mut self.planes);
        self.moves.extend(
            features.places(game, moves).map(|[from, to, role]| [first + from, first + to, role]),
        );
        self.counts.push(moves.len() as i64);
    }

    pub(crate) fn append(&mut self, other: &Inputs, area: usize) {
        let first = (self.counts.len() * area) as i64;
        self.planes.extend(&other.planes);
        self.moves
            .extend(other.moves.iter().map(|[from, to, role]| [first + from, first + to, *role]));
        self.counts.extend(&other.counts);
    }
}

/// The ranks and the files.
pub(crate) fn board_shape(variant: &Variant) -> [i64; 2] {
    let grid = variant.grid();
    [grid.ranks() as i64, grid.files() as i64]
}

/// What the net says of some positions, in 32 bits.
pub(crate) struct Prediction {
    /// For each position, before the `tanh`.
    pub values: Tensor,
    /// For each move.
    pub logits: Tensor,
}

/// Two consecutive parts of the net.
struct Layer<'a> {
    weight: &'a Tensor,
    bias: Tensor,
}

impl Layer<'_> {
    /// A 3×3 convolution that keeps the board's size.
    fn convolve(&self, input: &Tensor) -> Tensor {
        // Rows hold kernels with their channels last, which is the layout that convolves fastest.
        let kernels = self.weight.view([self.weight.size()[0], 3, 3, -1]).permute([0, 3, 1, 2]);
        input.conv2d(&kernels, Some(&self.bias), 1, 1, 1, 1)
    }

    fn linear(&self, input: &Tensor) -> Tensor {
        input.linear(self.weight, Some(&self.bias))
    }
}

/// Each move's logit. `by_square` has a row for each square of each position: its vector as an
/// origin, its vector as a target, and a bias for each role that may arrive there.
fn move_logits(by_square: &Tensor, moves: &[[i64; 3]]) -> Tensor {
    let moves =
        Tensor::from_slice(moves.as_flattened()).view([-1, 3]).to_device(by_square.device());
    let from = by_square.index_select(0, &moves.select(1, 0));
    let to = by_square.index_select(0, &moves.select(1, 1));
    let size = POLICY_VECTOR as i64;
    let products = from.narrow(1, 0, size) * to.narrow(1, size, size);
    let affinities = products.sum_dim_intlist(1, false, None) / (size as f64).sqrt();
    let role_biases = to.gather(1, &(moves.narrow(1, 2, 1) + 2 * size), false).view([-1]);
    affinities + role_biases
}

/// The forward pass, on the device and in the precision of the weights.
pub(crate) fn forward(weights: &[Tensor], [ranks, files]: [i64; 2], inputs: &Inputs) -> Prediction {
    let layers: Vec<Layer> = weights
        .chunks_exact(2)
        .map(|pair| Layer { weight: &pair[0], bias: pair[1].view([-1]) })
        .collect();
    let [stem, blocks @ .., policy, head, output] = &layers[..] else {
        panic!("the net is not a resnet")
    };
    let positions = inputs.counts.len() as i64;

    let planes = Tensor::from_slice(&inputs.planes);
    let planes = planes.to_device(stem.weight.device()).to_kind(stem.weight.kind());
    let planes = planes.view([positions, ranks, files, -1]).permute([0, 3, 1, 2]);
    let mut trunk = stem.convolve(&planes).relu_();
    for [first, second] in blocks.as_chunks().0 {
        let inner = first.convolve(&trunk).relu_();
        trunk = (second.convolve(&inner) + &trunk).relu_();
    }
    let squares = trunk.permute([0, 2, 3, 1]).reshape([positions, ranks * files, -1]);

    let by_square = policy.linear(&squares).flatten(0, 1).to_kind(Kind::Float);
    let logits = move_logits(&by_square, &inputs.moves);
    let hidden = head.linear(&squares.mean_dim(1, false, None)).relu();
    let values = output.linear(&hidden).view([-1]).to_kind(Kind::Float);
    Prediction { values, logits }
}

#[cfg(test)]
mod tests;
