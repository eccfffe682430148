//! The `resnet` net, for GPUs, which libtorch both trains and evaluates.
//!
//! A stem and some residual blocks of 3×3 convolutions see the board. The value comes from the mean
//! over the squares. A move's logit is the dot product of a vector on its origin with one on its
//! target, plus a bias there for the piece that arrives, which fits any board and any moves.
//!
//! There is no batch normalisation, so training and play run the same function. Each block starts
//! as the identity instead, as in Fixup (Zhang, Dauphin and Ma, 2019).

mod server;

use andernach_rules::{Game, Move, Survey};
use tch::{Kind, Tensor};

pub use self::server::{Outputs, Resnet};
use crate::architecture::POLICY_VECTOR;
use crate::features::Features;

/// Positions, as the net takes them.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// By position, square and plane.
    planes: Vec<f32>,
    /// For each move: its origin and its target among all the positions' squares, and the role that arrives.
    moves: Vec<[i64; 3]>,
    /// For each position, its number of moves.
    pub(crate) counts: Vec<i64>,
}

impl Inputs {
    pub(crate) fn push(
        &mut self,
        features: &Features,
        (game, survey): (&Game, &Survey),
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

/// Each position's value before its `tanh`, and each move's logit. The weights give the device and
/// the precision, and `board` is the ranks and files.
pub(crate) fn forward(weights: &[Tensor], board: [i64; 2], inputs: &Inputs) -> (Tensor, Tensor) {
    let (count, like) = (inputs.counts.len() as i64, &weights[0]);
    let mut layers = weights.chunks_exact(2).map(|layer| (&layer[0], layer[1].view([-1])));
    let mut next = || layers.next().expect("the architecture has this layer");
    // Rows hold kernels with their channels last, which is the layout that convolves fastest.
    let convolve = |x: &Tensor, (weight, bias): (&Tensor, Tensor)| {
        x.conv2d(
            &weight.view([weight.size()[0], 3, 3, -1]).permute([0, 3, 1, 2]),
            Some(bias),
            1,
            1,
            1,
            1,
        )
    };
    let dense = |x: &Tensor, (weight, bias): (&Tensor, Tensor)| x.linear(weight, Some(bias));

    let planes = Tensor::from_slice(&inputs.planes).to_device(like.device()).to_kind(like.kind());
    let mut trunk =
        convolve(&planes.view([count, board[0], board[1], -1]).permute([0, 3, 1, 2]), next())
            .relu_();
    for _ in 0..(weights.len() - 8) / 4 {
        let inner = convolve(&trunk, next()).relu_();
        trunk = (convolve(&inner, next()) + &trunk).relu_();
    }
    let squares = trunk.permute([0, 2, 3, 1]).reshape([count, board[0] * board[1], -1]);

    let heads = dense(&squares, next()).flatten(0, 1).to_kind(Kind::Float);
    let moves =
        Tensor::from_slice(inputs.moves.as_flattened()).view([-1, 3]).to_device(like.device());
    let (from, to) =
        (heads.index_select(0, &moves.select(1, 0)), heads.index_select(0, &moves.select(1, 1)));
    let size = POLICY_VECTOR as i64;
    let logits = (from.narrow(1, 0, size) * to.narrow(1, size, size))
        .sum_dim_intlist(1, false, None)
        / (size as f64).sqrt()
        + to.gather(1, &(moves.narrow(1, 2, 1) + 2 * size), false).view([-1]);
    let hidden = dense(&squares.mean_dim(1, false, None), next()).relu();
    (dense(&hidden, next()).view([-1]).to_kind(Kind::Float), logits)
}
