//! The training loop, on as many threads as there are cores.
//!
//! Every thread plays games, and takes training steps when it is needed for them (`threads`). Games
//! are stored as shards, which go into the replay buffer (`intake`) and earn the steps that
//! `learner` deals out. With one thread playing and learning strictly alternate, and a run
//! repeats exactly.

mod archive;
mod events;
mod fleet;
mod intake;
mod ladder;
mod learner;
mod ledger;
mod memory;
mod rater;
mod reader;
mod replay;
mod session;
mod setup;
mod threads;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use andernach_network::{Net, Simd, Snapshot};
use andernach_store::{Run, Series, ShardId};
use andernach_support::{Error, Observer};
use anyhow::Result;

use self::learner::Learner;
use self::replay::Shard;
use crate::config::Config;
use crate::{TrainingPlan, bench};

/// Trains until the budget is spent or `stop` is set, and saves.
pub fn train(plan: &TrainingPlan, observer: &dyn Observer, stop: &AtomicBool) -> Result<Run> {
    let setup = setup::open(plan, observer)?;
    session::run(plan, &setup, observer, stop)?;
    Ok(setup.run)
}

/// A thread that panics ends the run, so the others need not care what it left behind.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What was read from a file, or nothing if it was damaged, in which case it is moved away.
fn set_aside<T>(
    run: &Run,
    observer: &dyn Observer,
    (series, number): (Series, u64),
    read: andernach_support::Result<Option<T>>,
) -> Result<Option<T>> {
    let Err(damage @ Error::Damaged { .. }) = read else { return Ok(read?) };
    if let Some(place) = run.set_aside(series, number)? {
        observer.warn(&format!("{damage}; it is now {place}, and training goes on without it"));
    }
    Ok(None)
}

/// The speed of whole training steps, from drawing a batch to moving the weights.
pub(crate) fn samples_per_second(net: &Net, time: Duration) -> Result<f64> {
    let settings = Config::default().learner;
    let learner = Learner::new(&net.variant, 0, settings, Snapshot::of(net), u64::MAX);
    let (games, targets) = bench::player(net, Simd::best(), 0)(100);
    let mut account = lock(&learner.account);
    account.replay.add(Shard::new(&net.variant, games, targets, &settings));
    account.credit = f64::INFINITY;
    drop(account);

    let mut loader = learner.loader();
    let mut stepped = Ok(None);
    let rate = bench::rate(time, || {
        stepped = learner.step(&mut loader);
        settings.batch.into()
    });
    stepped.map(|_| rate)
}

/// The positions and the bytes a second at which the learner reads this run's newest shards: it
/// fetches, unpacks and checks each, and prepares it for the replay buffer.
pub fn ingest_rates(run: &Run, time: Duration) -> Result<[f64; 2]> {
    let mut shards = Vec::new();
    for worker in run.workers()? {
        let games: std::collections::BTreeMap<u64, u64> =
            run.sizes(Series::Games(&worker))?.into_iter().collect();
        let whole = |(sequence, bytes)| {
            Some((ShardId { worker: worker.clone(), sequence }, bytes + games.get(&sequence)?))
        };
        shards.extend(run.sizes(Series::Targets(&worker))?.into_iter().filter_map(whole));
    }
    if shards.is_empty() {
        andernach_support::refuse!("{} has no shards to replay; train it first", run.location());
    }
    let settings = Config::default().learner;
    let started = std::time::Instant::now();
    let mut totals = [0, 0];
    for (id, bytes) in shards.iter().cycle().take_while(|_| started.elapsed() < time) {
        let Some(games) = reader::checked_games(run, id)? else { continue };
        let Some(targets) = run.targets(&games)? else { continue };
        let shard = Shard::new(run.variant(), games, targets, &settings);
        totals = [totals[0] + shard.positions(), totals[1] + bytes];
    }
    Ok(totals.map(|total| total as f64 / started.elapsed().as_secs_f64()))
}
