//! The training step, which many threads may take at once.
//!
//! A thread fills a [`Batch`] of its own, and computes its gradient from the weights as they were
//! when it began. Only the update that follows is under a lock, and is applied to the newest
//! weights. This is asynchronous gradient descent (Dean and others, 2012), in which no thread waits
//! for another's batch. An update makes new tensors and never changes the old ones, so readers
//! need no lock. On one thread no gradient is stale, and training repeats exactly.

mod bags;
mod centring;
mod loss;
mod resnet;
mod snapshot;
mod sparse;
mod sparse_batch;
mod update;

use std::sync::Mutex;
use std::time::Duration;

use andernach_rules::{Game, Move, Variant};
use andernach_search::Value;
use andernach_support::lock;
use cpu_time::ThreadTime;
use tch::{Device, Tensor};
use thiserror::Error;

use self::centring::Means;
use self::resnet::ResnetBatch;
pub use self::snapshot::Snapshot;
use self::sparse_batch::SparseBatch;
use crate::Loss;
use crate::features::Features;
use crate::torch::prepare;
use crate::{Architecture, device};

#[derive(Debug, Error)]
#[error("the loss is no longer a number at step {0}; lower learner.rate and resume")]
pub struct TrainError(u64);

/// The settings of one step.
#[derive(Clone, Copy, Debug)]
pub struct Optimizer {
    pub rate: f64,
    /// A sparse net's policy table learns this many times as fast. No value depends on it, so it can
    /// take larger steps than the rows that value and policy share.
    pub policy_rate: f64,
    /// Each step shrinks the weights by this times the rate.
    pub weight_decay: f64,
    /// The policy's loss counts this much beside the value's.
    pub policy_weight: f64,
}

impl Optimizer {
    /// For a gradient that is this many steps old, as other threads have stepped meanwhile. Quick
    /// steps along stale gradients overshoot, so the policy gives up most of its higher rate.
    fn with_lag(&self, lag: u64) -> Optimizer {
        let policy_rate = (self.policy_rate / (1 + lag) as f64).max(self.policy_rate.min(1.0));
        Optimizer { policy_rate, ..*self }
    }
}

/// What the net should say of a position.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub value: Value,
    /// Whether neither side went on to win the game.
    pub is_drawn: bool,
    /// Moves and their relative weights.
    pub policy: &'a [(Move, u8)],
}

enum Samples {
    Sparse(Box<SparseBatch>),
    Resnet(Box<ResnetBatch>),
}

/// The samples of one step. Filling it needs no libtorch, and a step leaves it empty.
pub struct Batch(Samples);

impl Batch {
    pub fn new(variant: &Variant, architecture: Architecture) -> Batch {
        if architecture.is_sparse() {
            let features = Features::new(variant, architecture.inputs());
            Batch(Samples::Sparse(SparseBatch::new(features).into()))
        } else {
            Batch(Samples::Resnet(ResnetBatch::new(variant).into()))
        }
    }

    pub fn push(&mut self, game: &Game, target: Target) {
        match &mut self.0 {
            Samples::Sparse(batch) => batch.push(game, target),
            Samples::Resnet(batch) => batch.push(game, target),
        }
    }
}

/// What a step has done.
pub struct Step {
    /// Under each of the variant's rules.
    pub losses: Vec<Loss>,
    /// The trainer just after this step.
    pub after: Snapshot,
    /// The CPU time in which no other thread could update the weights.
    pub serial_time: Duration,
}

/// What a net's forward and backward pass over a batch has found.
struct Gradients {
    /// Under each rule.
    losses: Vec<Loss>,
    /// In the order of the net's parts.
    parts: Vec<Tensor>,
    /// Present if the gradients are centred, as a sparse net's are.
    means: Option<Means>,
}

/// A net in training, which threads share.
pub struct Trainer {
    device: Device,
    /// Locked only to clone or replace the snapshot, which copies handles and no weights.
    newest: Mutex<Snapshot>,
    /// Held from reading `newest` to replacing it.
    updating: Mutex<()>,
}

impl Trainer {
    pub fn new(start: Snapshot) -> Trainer {
        Trainer { device: start.device(), newest: Mutex::new(start), updating: Mutex::new(()) }
    }

    pub fn snapshot(&self) -> Snapshot {
        lock(&self.newest).clone()
    }

    pub fn steps(&self) -> u64 {
        lock(&self.newest).origin.step
    }

    /// Learns from the batch's samples.
    pub fn step(&self, batch: &mut Batch, optimizer: &Optimizer) -> Result<Step, TrainError> {
        let policy_weight = optimizer.policy_weight;
        match &mut batch.0 {
            Samples::Sparse(batch) => {
                let packed = batch.pack();
                self.learn(optimizer, |weights| sparse::gradients(weights, &packed, policy_weight))
            }
            Samples::Resnet(batch) => {
                let packed = batch.pack();
                self.learn(optimizer, |weights| resnet::gradients(weights, &packed, policy_weight))
            }
        }
    }

    /// Takes one step, with the gradients that `pass` finds at the weights that it is given.
    fn learn(
        &self,
        optimizer: &Optimizer,
        pass: impl FnOnce(&[Tensor]) -> Gradients,
    ) -> Result<Step, TrainError> {
        prepare();
        let _turn = device::exclusive(self.device);
        let before = self.snapshot();
        let Gradients { losses, parts, means } = pass(&before.weights);
        if !losses.iter().all(|loss| (loss.value + loss.policy).is_finite()) {
            return Err(TrainError(before.origin.step));
        }
        let mut updates = update::from_gradients(&before, parts);
        if let Some(means) = means {
            means.compensate(&mut updates);
        }

        let _updating = lock(&self.updating);
        let clock = ThreadTime::now();
        let mut after = self.snapshot();
        let lag = after.origin.step - before.origin.step;
        update::apply(&mut after, updates, &optimizer.with_lag(lag));
        *lock(&self.newest) = after.clone();
        Ok(Step { losses, after, serial_time: clock.elapsed() })
    }
}

#[cfg(test)]
mod tests;
