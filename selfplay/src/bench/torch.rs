//! The measurements of the learner and the ResNet, which only a build with libtorch has.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use andernach_network::resnet::{Inputs, Resnet};
use andernach_network::{Architecture, Net, Simd, Snapshot};
use andernach_rules::{Game, Variant};
use andernach_store::{Run, Series, ShardId};
use andernach_support::{lock, refuse};
use anyhow::Result;

use super::{SeededPlayer, rate};
use crate::PlayedShard;
use crate::config::Config;
use crate::training::{Learner, PreparedShard, checked_games};

/// The games that the measured steps learn from.
const REPLAY_GAMES: usize = 100;
const RESNET: Architecture = Architecture::Resnet { blocks: 4, channels: 64 };
const RESNET_BATCH: usize = 256;

/// Training samples a second, over whole steps from drawing a batch to moving the weights.
pub fn learning(net: &Net, time: Duration) -> Result<Option<f64>> {
    let settings = Config::default().learner;
    let learner = Learner::new(&net.variant, 0, settings, Snapshot::of(net), u64::MAX);
    let PlayedShard { games, targets } = SeededPlayer::new(net, Simd::best(), 0).play(REPLAY_GAMES);
    let mut account = lock(&learner.account);
    account.replay.add(learner.prepare(games, targets));
    account.credit = f64::INFINITY;
    drop(account);

    let mut loader = learner.loader();
    let mut last_step = Ok(None);
    let samples_per_second = rate(time, || {
        last_step = learner.step(&mut loader);
        settings.batch.into()
    });
    last_step?;
    Ok(Some(samples_per_second))
}

/// Whether a training step works.
pub fn can_train() -> bool {
    let step = || {
        let net = Net::random(&Variant::default(), Config::default().architecture(), 0);
        learning(&net, Duration::ZERO)
    };
    matches!(std::panic::catch_unwind(step), Ok(Ok(_)))
}

/// The positions that a small ResNet evaluates each second on the chosen device, in batches, and in
/// 16 bits where the hardware has them.
pub fn resnet(variant: &Variant, time: Duration) -> Option<f64> {
    let net = Resnet::new(&Net::random(variant, RESNET, 0));
    let game = Game::new(variant);
    let mut inputs = Inputs::default();
    for _ in 0..RESNET_BATCH {
        net.push(&mut inputs, &game, &game.survey(), &game.legal_moves());
    }
    let mut evaluate = || net.evaluate(inputs.clone()).values.len() as u64;
    // A warm-up, since libtorch prepares its kernels at the first calls.
    rate(time / 4, &mut evaluate);
    Some(rate(time, evaluate))
}

/// A shard that still has both its games and its targets.
struct WholeShard {
    id: ShardId,
    /// Of both files.
    bytes: u64,
}

fn whole_shards(run: &Run) -> Result<Vec<WholeShard>> {
    let mut shards = Vec::new();
    for worker in run.workers()? {
        let games: BTreeMap<u64, u64> = run.sizes(Series::Games(&worker))?.into_iter().collect();
        for (sequence, target_bytes) in run.sizes(Series::Targets(&worker))? {
            if let Some(game_bytes) = games.get(&sequence) {
                let id = ShardId { worker: worker.clone(), sequence };
                shards.push(WholeShard { id, bytes: target_bytes + game_bytes });
            }
        }
    }
    Ok(shards)
}

/// The positions and the bytes a second at which the learner reads this run's newest shards: it
/// fetches, unpacks and checks each, and prepares it for the replay buffer.
pub fn ingest_rates(run: &Run, time: Duration) -> Result<[f64; 2]> {
    let shards = whole_shards(run)?;
    if shards.is_empty() {
        refuse!("{} has no shards to replay; train it first", run.location());
    }
    let settings = Config::default().learner;
    let started = Instant::now();
    let mut positions = 0;
    let mut bytes = 0;
    for shard in shards.iter().cycle().take_while(|_| started.elapsed() < time) {
        let Some(games) = checked_games(run, &shard.id)? else { continue };
        let Some(targets) = run.targets(&games)? else { continue };
        positions += PreparedShard::new(run.variant(), games, targets, &settings, 0).positions();
        bytes += shard.bytes;
    }
    let seconds = started.elapsed().as_secs_f64();
    Ok([positions as f64 / seconds, bytes as f64 / seconds])
}
