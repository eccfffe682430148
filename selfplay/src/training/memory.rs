//! Divides a run's budgets of memory and disk between its threads and its replay buffer.

use std::iter::successors;

use andernach_network::{Architecture, Net, device};
use andernach_support::refuse;
use anyhow::Result;

use crate::config::{Config, Effort};
use crate::{TrainingPlan, Worker};

const MB: u64 = 1 << 20;
/// What the process takes before it has a net: mostly libtorch's code.
const BASE_MEMORY: u64 = 260 * MB;
const LEAST_REPLAY: u64 = 8 * MB;
/// A gradient is as many steps old as there are learners, and more have not been tried.
const MOST_LEARNERS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub replay_bytes: usize,
    /// The most threads that may learn at once.
    pub learners: usize,
}

/// The bytes that each sample takes during a training step.
fn sample_bytes(net: &Net, architecture: Architecture) -> usize {
    match architecture {
        Architecture::Sparse { width, .. } => 16 * width + 8192,
        Architecture::Resnet { blocks, channels } => {
            (4 * blocks + 12) * 4 * net.variant.grid().area() * channels
        }
    }
}

fn worker_bytes(config: &Config, net: &Net) -> u64 {
    let selfplay = config.selfplay.at(Effort::MOST);
    let games = match net.architecture {
        Architecture::Sparse { .. } => 0,
        Architecture::Resnet { channels, .. } => {
            let layers = 16 * net.variant.grid().area() * channels;
            selfplay.games as usize * (layers + (64 << 10) + 2048 * selfplay.simulations as usize)
        }
    };
    16 * MB + (games + Worker::tree_bytes(&selfplay)) as u64
}

/// Refuses if the budgets cannot hold one learner, the workers and a small replay buffer.
pub fn allowance(config: &Config, net: &Net, plan: &TrainingPlan) -> Result<Allowance> {
    let doubled = |last: &Architecture| last.doubled(config.learner.widest as usize);
    let widest = successors(Some(net.architecture), doubled).last().unwrap_or(net.architecture);
    let weights = widest.parameters(&net.variant) as u64;
    let batch = u64::from(config.learner.batch) * sample_bytes(net, widest) as u64;
    let workers = plan.workers as u64 * worker_bytes(config, net);

    let spare = |key: &str, budget: u32, fixed: u64, copies: u64| -> Result<u64> {
        let least = (fixed + copies * LEAST_REPLAY).div_ceil(MB);
        if u64::from(budget) < least {
            let smaller = match widest == net.architecture {
                true => "the sizes in [network] for a new run",
                false => "learner.widest",
            };
            refuse!(
                "budget.{key} is {budget}, and this run needs {least}; raise it, or lower {smaller}"
            );
        }
        Ok((u64::from(budget) * MB - fixed) / copies)
    };
    let fixed_memory = BASE_MEMORY + 64 * weights + batch + workers;
    let memory = spare("memory_mb", config.budget.memory_mb, fixed_memory, 1)?;
    // Three learner states while one replaces another, and the nets of a long run.
    let disk = spare("disk_mb", config.budget.disk_mb, (3 * 8 + 30 * 2) * weights, 2)?;

    // Each further learner has a batch, a gradient, and weights and averages that others have
    // replaced. Together they may take half of what is left. A GPU is kept busy by one.
    let each = batch + 16 * weights;
    let affordable = ((memory - LEAST_REPLAY) / 2 / each) as usize;
    let most = if device::is_cpu(widest) { MOST_LEARNERS } else { 1 };
    let learners = plan.threads.min(most).min(1 + affordable);
    let replay = (memory - (learners as u64 - 1) * each).min(disk);
    Ok(Allowance { replay_bytes: replay as usize, learners })
}
