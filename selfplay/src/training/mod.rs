//! The training loop: one learner, some workers and a rater, on as many threads as there are cores.
//!
//! The learner's thread plays games whenever it has nothing to learn from, so no core idles and
//! none is shared. With one thread the two strictly alternate, and a run repeats exactly.

mod archive;
mod events;
mod fleet;
mod ladder;
mod learner;
mod ledger;
mod replay;
mod session;
mod setup;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use andernach_network::{Net, Optimizer, Simd, Trainer};
use andernach_store::{Error, Run, Series, ShardId};
use anyhow::Result;

use crate::config::Config;
use crate::{Observer, Plan, bench};

/// Trains until the budget is spent or `stop` is set, and saves.
pub fn train(plan: &Plan, observer: &dyn Observer, stop: &AtomicBool) -> Result<Run> {
    let setup = setup::open(plan, observer)?;
    session::run(plan, &setup, observer, stop)?;
    Ok(setup.run)
}

/// What was read from a file, or nothing if it was damaged, in which case it is moved away.
fn set_aside<T>(
    run: &Run,
    observer: &dyn Observer,
    (series, number): (Series, u64),
    read: andernach_store::Result<Option<T>>,
) -> Result<Option<T>> {
    let Err(damage @ Error::Damaged { .. }) = read else { return Ok(read?) };
    if let Some(place) = run.set_aside(series, number)? {
        observer.warn(&format!("{damage}; it is now {place}, and training goes on without it"));
    }
    Ok(None)
}

/// The speed of whole training steps, from drawing a batch to moving the weights.
pub(crate) fn samples_per_second(net: &Net, time: Duration) -> Result<f64> {
    let (settings, mut replay) = (Config::default().learner, replay::Replay::new(&net.variant));
    let (games, targets) = bench::player(net, Simd::best(), 0)(100);
    replay.add(games.header.id, games.games, targets, &settings);
    let (mut trainer, mut random) = (Trainer::new(net.clone()), andernach_search::seeded(&[0]));
    let optimizer =
        Optimizer { rate: 1e-5, weight_decay: 0.01, policy_weight: 1.0, average_over: 100.0 };
    let mut stepped = Ok(Vec::new());
    let rate = bench::rate(time, || {
        replay.draw(settings.batch, &mut random, |game, value, policy| {
            trainer.push(game, value, policy)
        });
        stepped = trainer.step(&optimizer);
        settings.batch.into()
    });
    Ok(stepped.map(|_| rate)?)
}

/// The positions and the bytes a second at which the learner reads this run's newest shards: it
/// fetches, unpacks and checks each, and adds it to the replay buffer.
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
        andernach_store::refuse!("{} has no shards to replay; train it first", run.location());
    }
    let (started, mut totals) = (std::time::Instant::now(), [0, 0]);
    for (id, bytes) in shards.iter().cycle().take_while(|_| started.elapsed() < time) {
        let (Some(games), mut replay) =
            (learner::checked_games(run, id)?, replay::Replay::new(run.variant()))
        else {
            continue;
        };
        let Some(targets) = run.targets(&games)? else { continue };
        replay.add(id.clone(), games.games, targets, &crate::config::Config::default().learner);
        totals = [totals[0] + replay.positions(), totals[1] + bytes];
    }
    Ok(totals.map(|total| total as f64 / started.elapsed().as_secs_f64()))
}
