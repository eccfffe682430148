//! Divides a run's budgets of memory and disk between its threads and its replay buffer.
//!
//! The process, the trainer, one learning thread and the workers come first. Further learning threads
//! may take half of the memory that is left. The replay buffer gets the rest, as far as the disk can
//! hold its shards.

use andernach_network::{Architecture, Net, device};
use andernach_support::refuse;
use anyhow::Result;

use crate::config::{Config, Effort};
use crate::worker::BYTES_PER_SIMULATION;
use crate::{TrainingPlan, Worker};

const MB: u64 = 1 << 20;
/// What the process takes before it has a net: mostly libtorch's code.
const BASE_MEMORY: u64 = 260 * MB;
const MIN_REPLAY: u64 = 8 * MB;
/// A gradient is as many steps old as there are learners, and more have not been tried.
const MAX_LEARNERS: usize = 16;

// Bytes for each of the net's weights.

/// The trainer, with the copies that publishing and saving make.
const TRAINER_BYTES: u64 = 64;
/// Each further learner has a gradient, and weights that others have replaced.
const LEARNER_BYTES: u64 = 12;
/// On disk: three learner states while one replaces another, and the 30 nets of a long run.
const DISK_BYTES: u64 = 3 * 4 + 30 * 2;

/// A worker's memory beside its searches.
const WORKER_MEMORY: u64 = 16 * MB;
/// That of each game that a worker plays for a resnet, beside its tree and the net's activations.
const GAME_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub replay_bytes: usize,
    /// The most threads that may learn at once.
    pub learners: usize,
}

/// The bytes that each sample takes during a training step.
fn sample_bytes(net: &Net) -> usize {
    match net.architecture {
        Architecture::Sparse { width, .. } => 16 * width + 8192,
        Architecture::Resnet { blocks, channels } => {
            (4 * blocks + 12) * 4 * net.variant.grid().area() * channels
        }
    }
}

fn worker_bytes(config: &Config, net: &Net) -> u64 {
    let selfplay = config.selfplay.at(Effort::MAX);
    let games = match net.architecture {
        Architecture::Sparse { .. } => 0,
        Architecture::Resnet { channels, .. } => {
            let activations = 16 * net.variant.grid().area() * channels;
            let tree = BYTES_PER_SIMULATION * selfplay.simulations as usize;
            selfplay.games as usize * (activations + GAME_BYTES + tree)
        }
    };
    WORKER_MEMORY + (games + Worker::tree_bytes(&selfplay)) as u64
}

/// One of a run's budgets, and the claims on it.
struct Resource {
    /// Its key in a config's `[budget]`.
    key: &'static str,
    megabytes: u32,
    /// The bytes that are needed however small the replay buffer is.
    fixed: u64,
    /// How many times the replay buffer's size must fit in the rest.
    replay_copies: u64,
}

impl Resource {
    /// The bytes that are left for each copy of the replay buffer. Refuses if they are too few.
    fn spare(&self) -> Result<u64> {
        let Resource { key, megabytes, fixed, replay_copies } = *self;
        let least = (fixed + replay_copies * MIN_REPLAY).div_ceil(MB);
        if u64::from(megabytes) < least {
            refuse!(
                "budget.{key} is {megabytes}, and this run needs {least}; raise it, or lower \
                 the sizes in [network] for a new run"
            );
        }
        Ok((u64::from(megabytes) * MB - fixed) / replay_copies)
    }
}

/// Refuses if the budgets cannot hold one learner, the workers and a small replay buffer.
pub fn allowance(config: &Config, net: &Net, plan: &TrainingPlan) -> Result<Allowance> {
    let weights = net.architecture.parameters(&net.variant) as u64;
    let batch = u64::from(config.learner.batch) * sample_bytes(net) as u64;
    let workers = plan.workers as u64 * worker_bytes(config, net);

    let memory = Resource {
        key: "memory_mb",
        megabytes: config.budget.memory_mb,
        fixed: BASE_MEMORY + TRAINER_BYTES * weights + batch + workers,
        replay_copies: 1,
    };
    let disk = Resource {
        key: "disk_mb",
        megabytes: config.budget.disk_mb,
        fixed: DISK_BYTES * weights,
        replay_copies: 2,
    };
    let memory = memory.spare()?;
    let disk = disk.spare()?;

    let per_learner = batch + LEARNER_BYTES * weights;
    let affordable = ((memory - MIN_REPLAY) / 2 / per_learner) as usize;
    // One learner keeps a GPU busy.
    let most = if device::is_cpu(net.architecture) { MAX_LEARNERS } else { 1 };
    let learners = plan.threads.min(most).min(1 + affordable);
    let replay = (memory - (learners as u64 - 1) * per_learner).min(disk);
    Ok(Allowance { replay_bytes: replay as usize, learners })
}
