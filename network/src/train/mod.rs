//! The training step.

mod batch;
mod convolved;
mod model;
mod process;

use andernach_rules::{Game, Move};
use andernach_search::Value;
use tch::{Device, Tensor};
use thiserror::Error;

pub(crate) use self::process::prepare;
use crate::architecture::Part;
use crate::features::Features;
use crate::net::take_weights;
use crate::tensors::{Matrices, Matrix};
use crate::{Architecture, Net, Origin};

#[derive(Debug, Error)]
#[error("the loss is no longer a number at step {0}; lower learner.rate and resume")]
pub struct TrainError(u64);

/// The settings of one step.
#[derive(Clone, Copy, Debug)]
pub struct Optimizer {
    pub rate: f64,
    /// Each step shrinks the weights by this times the rate.
    pub weight_decay: f64,
    /// The policy's loss counts this much beside the value's.
    pub policy_weight: f64,
    /// The published net averages the weights over about this many steps.
    pub average_over: f64,
}

/// Sums over the samples under one rule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loss {
    pub samples: u64,
    pub value: f64,
    pub policy: f64,
}

impl std::ops::AddAssign for Loss {
    fn add_assign(&mut self, other: Loss) {
        self.samples += other.samples;
        self.value += other.value;
        self.policy += other.policy;
    }
}

/// Steps over which a row's mean square gradient is averaged.
const SQUARE_MEMORY: f64 = 500.0;
/// Decay and averaging each pass over every weight, so they are done for this many steps at once.
const SLOW_PASS_EVERY: u64 = 4;

enum Batch {
    Sparse(Box<batch::Batch>),
    Resnet(Box<convolved::Batch>),
}

pub struct Trainer {
    /// Its weights are out of date.
    net: Net,
    weights: Vec<Tensor>,
    averages: Vec<Tensor>,
    /// For each row, its mean square gradient.
    squares: Vec<Tensor>,
    batch: Batch,
}

pub(crate) fn tensor(matrix: &Matrix) -> Tensor {
    Tensor::from_slice(&matrix.values).view(matrix.shape().map(|size| size as i64))
}

pub(crate) fn floats(tensor: &Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.copy_data(&mut values, tensor.numel());
    values
}

fn matrix(tensor: &Tensor) -> Matrix {
    Matrix { columns: tensor.size()[1] as usize, values: floats(tensor) }
}

impl Trainer {
    pub fn new(net: Net) -> Trainer {
        prepare();
        let zeros = |matrix: &Matrix| Matrix { columns: 1, values: vec![0.0; matrix.shape()[0]] };
        let (batch, device) = match net.architecture.is_sparse() {
            true => {
                (Batch::Sparse(batch::Batch::new(Features::new(&net.variant)).into()), Device::Cpu)
            }
            false => {
                (Batch::Resnet(convolved::Batch::new(&net.variant).into()), crate::resnet::device())
            }
        };
        let each = |make: &dyn Fn(&Matrix) -> Tensor| {
            net.weights.iter().map(|matrix| make(matrix).to_device(device)).collect()
        };
        Trainer {
            weights: each(&tensor),
            averages: each(&tensor),
            squares: each(&|matrix| tensor(&zeros(matrix))),
            batch,
            net,
        }
    }

    pub fn steps(&self) -> u64 {
        self.net.origin.step
    }

    pub fn architecture(&self) -> Architecture {
        self.net.architecture
    }

    /// Doubles a sparse net's width, and leaves what it computes as it is.
    ///
    /// Each new hidden unit is the product of two factors that have been learned but were not yet
    /// paired, so it means something at once. Its weights in the heads start at 0.
    pub fn widen(&mut self) {
        let Architecture::Sparse { width, .. } = &mut self.net.architecture else { return };
        *width *= 2;
        // Another shift at each doubling, so that no pair is made twice.
        let shift = (*width / crate::simd::SUM_LANES) as i64 - 1;
        for set in [&mut self.weights, &mut self.averages] {
            let factors = set[0].chunk(2, 1);
            let shifted = factors[1].roll([shift], [1]);
            set[0] = Tensor::cat(&[&factors[0], &factors[0], &factors[1], &shifted], 1);
            for head in &mut set[1..=2] {
                *head = Tensor::cat(&[&*head, &head.zeros_like()], 1);
            }
        }
        self.net.weights = self.averages.iter().map(matrix).collect();
    }

    /// Adds a sample to the next step's batch. The policy's weights are relative.
    pub fn push(&mut self, game: &Game, value: Value, policy: &[(Move, u8)]) {
        match &mut self.batch {
            Batch::Sparse(batch) => batch.push(game, value, policy),
            Batch::Resnet(batch) => batch.push(game, value, policy),
        }
    }

    /// Learns from the samples pushed since the last step, and returns their loss under each of
    /// the variant's rules.
    pub fn step(&mut self, optimizer: &Optimizer) -> Result<Vec<Loss>, TrainError> {
        let (losses, gradients) = match &mut self.batch {
            Batch::Sparse(batch) => {
                model::pass(&self.weights, &batch.pack(), optimizer.policy_weight)
            }
            Batch::Resnet(batch) => batch.pass(&self.weights, optimizer.policy_weight),
        };
        if !losses.iter().all(|loss| (loss.value + loss.policy).is_finite()) {
            return Err(TrainError(self.steps()));
        }
        self.net.origin.step += 1;
        self.descend(&gradients, optimizer);
        Ok(losses)
    }

    /// RMSProp with one mean square for each row, as in Adam-mini (Zhang and others, 2024). It
    /// passes over the tables twice where Adam does so seven times.
    fn descend(&mut self, gradients: &[Tensor], optimizer: &Optimizer) {
        let step = self.steps();
        let blend = 1.0 / SQUARE_MEMORY.min(step as f64);
        let sets = self.weights.iter_mut().zip(&mut self.squares).zip(gradients);
        for ((weights, squares), gradient) in sets {
            let norms = gradient.norm_scalaropt_dim(2, [1], true);
            let _ = squares.lerp_(&(norms.square() / gradient.size()[1] + 1e-12), blend);
            let _ = weights.addcmul_(gradient, &(squares.rsqrt() * -optimizer.rate));
        }
        if step.is_multiple_of(SLOW_PASS_EVERY) {
            let steps = SLOW_PASS_EVERY as f64;
            for (weights, average) in self.weights.iter_mut().zip(&mut self.averages) {
                *weights *= 1.0 - (steps * optimizer.rate * optimizer.weight_decay).min(1.0);
                let _ = average.lerp_(weights, (steps / optimizer.average_over).min(1.0));
            }
        }
    }

    /// The averaged weights, which play better than the latest.
    pub fn net(&mut self) -> Result<&Net, TrainError> {
        for (matrix, average) in self.net.weights.iter_mut().zip(&self.averages) {
            average.copy_data(&mut matrix.values, average.numel());
            // The largest number of a checkpoint's 16 bits.
            if !matrix.values.iter().fold(true, |sound, value| sound & (value.abs() <= 65504.0)) {
                return Err(TrainError(self.net.origin.step));
            }
        }
        Ok(&self.net)
    }

    /// All that [`Trainer::restore`] needs to go on exactly from here.
    pub fn state(&self) -> Matrices {
        let sets = [
            ("weights.", &self.weights),
            ("averages.", &self.averages),
            ("squares.", &self.squares),
        ];
        let named = sets.into_iter().flat_map(|(prefix, set)| {
            self.net
                .names()
                .into_iter()
                .zip(set)
                .map(move |(name, tensor)| (format!("{prefix}{name}"), matrix(tensor)))
        });
        named.collect()
    }

    pub fn restore(
        &mut self,
        (origin, architecture): (Origin, Architecture),
        mut state: Matrices,
    ) -> Result<(), String> {
        if architecture.fault().is_some() || !architecture.is_like(&self.net.architecture) {
            return Err("it is of another kind of net".into());
        }
        let parts = architecture.parts(&Features::new(&self.net.variant));
        let mut take = |prefix: &str, columns: Option<usize>| {
            let shapes = parts.iter().map(|Part { name, shape, .. }| {
                (name.clone(), [shape[0], columns.unwrap_or(shape[1])])
            });
            take_weights(&mut state, prefix, shapes)
        };
        let sets = [take("weights.", None)?, take("averages.", None)?, take("squares.", Some(1))?];
        let device = self.weights[0].device();
        [self.weights, self.averages, self.squares] = sets
            .each_ref()
            .map(|set| set.iter().map(|matrix| tensor(matrix).to_device(device)).collect());
        [_, self.net.weights, _] = sets;
        (self.net.origin, self.net.architecture) = (origin, architecture);
        Ok(())
    }
}
