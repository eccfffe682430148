//! Takes each shard into the replay buffer, once, and keeps the run's counts.
//!
//! A shard's positions earn the learner its credit, and its results set how much search the next
//! games get. A thread that needs both the intake and the learner's account must lock the intake
//! first.

use andernach_rules::Game;
use andernach_store::{Games, ShardId, Targets, Totals};
use andernach_support::lock;

use super::bookmark::Bookmark;
use super::learner::Learner;
use super::setup::Setup;
use super::stats::{RecentStats, WorkerRates};
use crate::config::Effort;

/// The share of draws is a moving average over about so many games.
const DRAW_MEMORY: f64 = 300.0;
/// A shard is stale if its net has fewer than half of the steps so far, less this. The margin is
/// for young runs, whose steps double too fast for any net to count as old.
const STALE_GRACE: u64 = 500;

pub struct Intake<'a> {
    setup: &'a Setup,
    start: Game,
    pub stats: RecentStats,
    pub workers: WorkerRates,
    /// Up to date, but for its credit and its window: ask the learner's account for those.
    bookmark: Bookmark,
}

impl<'a> Intake<'a> {
    pub fn new(setup: &'a Setup, bookmark: Bookmark) -> Intake<'a> {
        let variant = setup.run.variant();
        let start = Game::new(variant);
        Intake {
            setup,
            start,
            stats: RecentStats::new(variant),
            workers: Default::default(),
            bookmark,
        }
    }

    pub fn totals(&mut self) -> &mut Totals {
        &mut self.bookmark.totals
    }

    pub fn effort(&self) -> Effort {
        self.bookmark.effort
    }

    /// The sequence number after the last of this worker's that was taken in.
    pub fn cursor(&self, worker: &str) -> u64 {
        self.bookmark.cursors.get(worker).copied().unwrap_or(0)
    }

    /// Adds the learner's work up to this step to the totals and the recent figures.
    pub fn count_steps(&mut self, learner: &Learner, steps: u64) {
        let log = std::mem::take(&mut lock(&learner.account).log);
        for losses in &log.losses {
            self.stats.add_losses(losses);
        }
        let totals = &mut self.bookmark.totals;
        totals.samples += (steps - totals.steps) * u64::from(self.setup.config.learner.batch);
        totals.steps = steps;
        totals.learner_seconds += log.cpu_seconds;
        totals.serial_seconds += log.serial_seconds;
    }

    /// The bookmark to save, as of the last [`Intake::count_steps`]. Steps that were claimed since
    /// then are not in the saved weights, so their credit is given back.
    pub fn bookmark(&self, learner: &Learner) -> Bookmark {
        let account = lock(&learner.account);
        let uncounted = account.claimed - self.bookmark.totals.steps;
        let credit = account.credit + uncounted as f64 * f64::from(self.setup.config.learner.batch);
        Bookmark { credit, window: account.replay.shards(), ..self.bookmark.clone() }
    }

    /// Puts back a shard that was counted before the run last stopped.
    pub fn restore(&self, learner: &Learner, games: Games, targets: Vec<Targets>) {
        let replay = &mut lock(&learner.account).replay;
        replay.add(learner.prepare(games, targets));
        replay.trim(u64::MAX, self.setup.allowance.replay_bytes);
    }

    /// Passes over a shard that could not be read.
    pub fn reject(&mut self, id: ShardId) {
        self.bookmark.cursors.insert(id.worker, id.sequence + 1);
        self.bookmark.totals.rejected_shards += 1;
    }

    /// Counts a worker's next shard. Unless it is stale or lacks targets, it also joins the replay
    /// buffer and earns credit.
    pub fn admit(&mut self, learner: &Learner, games: Games, targets: Option<Vec<Targets>>) {
        let Setup { config, allowance, .. } = self.setup;
        let id = &games.header.id;
        self.bookmark.cursors.insert(id.worker.clone(), id.sequence + 1);
        self.count_games(&games);
        let steps = learner.trainer.steps();
        if games.header.net + STALE_GRACE < steps / 2 {
            self.bookmark.totals.stale_shards += 1;
        } else if let Some(targets) = targets {
            let shard = learner.prepare(games, targets);
            let window = config.learner.window * self.bookmark.totals.positions as f64;
            let mut account = lock(&learner.account);
            account.credit += config.uses_at(self.bookmark.effort) * shard.positions() as f64;
            account.replay.add(shard);
            account.replay.trim(window as u64, allowance.replay_bytes);
        }
        self.bookmark.effort = Effort::choose(learner.age(steps), self.bookmark.draws);
    }

    fn count_games(&mut self, Games { header, games }: &Games) {
        self.workers.add(header, games.len());
        let Bookmark { totals, draws, .. } = &mut self.bookmark;
        totals.simulations += header.simulations;
        for game in games {
            totals.games += 1;
            totals.positions += (game.moves.len() - game.random_plies) as u64;
            self.stats.add_game(&self.start, game.moves.len(), game.outcome);
            *draws += (f64::from(game.has_no_winner()) - *draws) / DRAW_MEMORY;
        }
    }
}
