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
//! | `state`, `archive`, `retention` | restore and save the learner, and delete old files |

mod archive;
mod events;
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

use andernach_store::{Run, Series};
use andernach_support::{Error, Mistake, Observer};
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

/// What was read from a file, or nothing if it was damaged, in which case it is moved away.
fn set_aside<T>(
    run: &Run,
    observer: &dyn Observer,
    series: Series,
    number: u64,
    read: andernach_support::Result<Option<T>>,
) -> Result<Option<T>> {
    let Err(damage @ Error::Damaged { .. }) = read else { return Ok(read?) };
    if let Some(place) = run.set_aside(series, number)? {
        observer.warn(&format!("{damage}; it is now {place}, and training goes on without it"));
    }
    Ok(None)
}

/// The refusal to start on a run that another trainer has.
fn in_use(location: impl std::fmt::Display) -> Mistake {
    Mistake(format!("another trainer is using {location}; stop it, or choose another --run"))
}

/// The refusal to go on, once another trainer has written a file that was this one's to write.
fn taken_over(run: &Run) -> Mistake {
    Mistake(format!("another trainer has taken over {}, so this one stops", run.location()))
}
