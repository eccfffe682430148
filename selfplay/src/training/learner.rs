//! Deals out training steps to the threads that ask for them.
//!
//! Each position that enters the replay buffer earns a credit of samples (`Config::uses_at`), and a step
//! spends one batch of it. A thread claims a step under a short lock, which picks the games to
//! learn from. It then replays them, and takes the step, with no lock of ours.

use std::sync::Mutex;

use andernach_network::{Batch, Loss, Optimizer, Snapshot, Trainer};
use andernach_rules::{Game, Variant};
use andernach_search::seeded;
use andernach_store::{Games, Targets};
use andernach_support::lock;
use anyhow::Result;
use cpu_time::ThreadTime;

use super::replay::{PreparedShard, Replay, SampledGame};
use crate::config::Learning;

/// The time and the losses of the steps that the intake has not yet counted.
#[derive(Default)]
pub struct StepLog {
    /// For each step, its loss under each rule.
    pub losses: Vec<Vec<Loss>>,
    pub cpu_seconds: f64,
    /// The part of `cpu_seconds` that only one thread at a time can do.
    pub serial_seconds: f64,
}

/// What the threads that learn must agree on.
pub struct Account {
    pub replay: Replay,
    /// The samples that the games so far have paid for, and that no step has claimed.
    pub credit: f64,
    /// The steps of the run that have been claimed. The last few may not be finished.
    pub claimed: u64,
    pub log: StepLog,
}

/// One thread's means of turning games into a batch.
pub struct Loader {
    /// The board that sampled games are played through on.
    cursor: Game,
    batch: Batch,
}

pub struct Learner {
    pub trainer: Trainer,
    pub account: Mutex<Account>,
    settings: Learning,
    variant: Variant,
    seed: u64,
    /// The steps that are credited to the net which the run started from.
    inherited: u64,
    /// No step beyond this one is dealt out.
    last_step: u64,
}

/// A step that one thread must now take.
struct Claim {
    step: u64,
    sampled: Vec<SampledGame>,
}

impl Learner {
    pub fn new(
        variant: &Variant,
        seed: u64,
        settings: Learning,
        start: Snapshot,
        last_step: u64,
    ) -> Learner {
        let account = Account {
            replay: Replay::default(),
            credit: 0.0,
            claimed: start.origin.step,
            log: StepLog::default(),
        };
        Learner {
            inherited: start.origin.inherited,
            trainer: Trainer::new(start),
            account: Mutex::new(account),
            settings,
            variant: variant.clone(),
            seed,
            last_step,
        }
    }

    /// The steps behind the net of this step, with those that the run's first net brought along.
    /// The learning rate and the search effort depend on it.
    pub fn age(&self, step: u64) -> u64 {
        self.inherited.saturating_add(step)
    }

    /// Turns a shard's values into this learner's targets.
    pub fn prepare(&self, games: Games, targets: Vec<Targets>) -> PreparedShard {
        PreparedShard::new(&self.variant, games, targets, &self.settings, self.inherited)
    }

    pub fn loader(&self) -> Loader {
        let batch = Batch::new(&self.variant, self.trainer.snapshot().architecture);
        Loader { cursor: Game::new(&self.variant), batch }
    }

    /// The steps that the credit would pay for.
    pub fn owed_steps(&self) -> u64 {
        self.owed(&lock(&self.account))
    }

    fn owed(&self, account: &Account) -> u64 {
        let paid = account.credit as u64 / u64::from(self.settings.batch);
        if account.replay.positions() > 0 { paid } else { 0 }
    }

    /// Spends the credit for the next step, and samples its games. The draw is seeded by the step's
    /// number, so a run does not depend on where it was stopped or how long it was meant to be.
    fn claim(&self) -> Option<Claim> {
        let mut account = lock(&self.account);
        let step = account.claimed;
        if self.owed(&account) == 0 || step >= self.last_step {
            return None;
        }
        let clock = ThreadTime::now();
        account.claimed += 1;
        account.credit -= f64::from(self.settings.batch);
        let sampled = account.replay.sample(self.settings.batch, &mut seeded(&[self.seed, step]));
        account.log.serial_seconds += clock.elapsed().as_secs_f64();
        Some(Claim { step, sampled })
    }

    /// The rate falls with the age and not the step, so a net that started from another goes on at
    /// the rate that the other had come down to.
    fn optimizer(&self, step: u64) -> Optimizer {
        let Learning { rate, rate_steps, weight_decay, policy_weight, .. } = self.settings;
        let age = self.age(step);
        Optimizer {
            rate: rate / (1.0 + age as f64 / f64::from(rate_steps)).sqrt(),
            policy_rate: self.settings.policy_rate,
            weight_decay,
            policy_weight,
        }
    }

    /// Takes a step if one is owed, and returns the trainer as that step left it.
    pub fn step(&self, loader: &mut Loader) -> Result<Option<Snapshot>> {
        let clock = ThreadTime::now();
        let Some(Claim { step, sampled }) = self.claim() else { return Ok(None) };
        for sample in &sampled {
            sample.replay(&mut loader.cursor, |game, target| loader.batch.push(game, target));
        }
        let done = self.trainer.step(&mut loader.batch, &self.optimizer(step))?;

        let log = &mut lock(&self.account).log;
        log.losses.push(done.losses);
        log.cpu_seconds += clock.elapsed().as_secs_f64();
        log.serial_seconds += done.serial_time.as_secs_f64();
        Ok(Some(done.after))
    }
}
