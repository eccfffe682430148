//! The training loop, on as many threads as there are cores.
//!
//! Every thread plays games, and takes training steps when it is needed for them (`threads`). Games
//! are stored as shards, which go into the replay buffer (`intake`) and earn the steps that
//! `learner` deals out. With one thread playing and learning strictly alternate, and a run
//! repeats exactly.
//!
//! | module | job |
//! |---|---|
//! | `setup`, `memory` | open the run, settle its config, and divide its budgets |
//! | `session`, `threads` | start the threads, and decide what each does |
//! | `reader`, `remotes` | fetch stored shards, and talk to workers in other processes |
//! | `intake`, `replay`, `learner` | turn shards into batches, and batches into steps |
//! | `ladder`, `rater` | rate the run's nets |
//! | `stats`, `events` | the figures of the progress files and of TensorBoard |
//! | `bookmark`, `state`, `archive`, `retention` | restore and save the learner, and delete old files |
//! | `faults` | deal with damaged files, and with a second trainer |

mod archive;
mod bookmark;
mod events;
mod faults;
mod intake;
mod ladder;
mod learner;
mod memory;
mod rater;
mod reader;
mod remotes;
mod replay;
mod retention;
mod session;
mod setup;
mod state;
mod stats;
mod threads;

use std::sync::atomic::AtomicBool;

use andernach_store::Run;
use andernach_support::Observer;
use anyhow::Result;

pub(crate) use self::learner::Learner;
pub(crate) use self::reader::checked_games;
pub(crate) use self::replay::PreparedShard;
use crate::TrainingPlan;

/// Trains until the budget is spent or `stop` is set, and saves.
pub fn train(plan: &TrainingPlan, observer: &dyn Observer, stop: &AtomicBool) -> Result<Run> {
    let setup = setup::open(plan, observer)?;
    session::run(plan, &setup, observer, stop)?;
    Ok(setup.run)
}
