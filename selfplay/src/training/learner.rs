//! Shards go in, and nets come out.

use std::collections::{BTreeMap, VecDeque};

use andernach_network::{Optimizer, Trainer};
use andernach_rules::Game;
use andernach_search::seeded;
use andernach_store::{Error, Games, PlayedGame, Run, Series, ShardId, Targets, Totals};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ledger::{Ledger, Roll};
use super::replay::Replay;
use super::{Observer, set_aside};
use crate::config::Learning;

/// A shard is stale if its net has fewer than half of the steps so far, less this.
const STALE_GRACE: u64 = 500;

/// How far the learner has got, beside its weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bookmark {
    pub totals: Totals,
    /// The samples that the games so far have paid for, and that are not yet trained on.
    pub credit: f64,
    /// For each worker, the sequence number after the last that was read.
    pub cursors: BTreeMap<String, u64>,
    /// The shards in the replay buffer, the oldest first.
    pub window: Vec<ShardId>,
    /// The number of the config in force. Version 0.1 did not record it.
    #[serde(default)]
    pub config: u64,
}

pub struct Learner<'a> {
    run: &'a Run,
    observer: &'a dyn Observer,
    settings: Learning,
    replay_bytes: usize,
    start: Game,
    replay: Replay,
    pub trainer: Trainer,
    pub ledger: Ledger,
    pub roll: Roll,
    /// Its window is out of date.
    bookmark: Bookmark,
    /// Shards that are stored and not yet read.
    pub unread: VecDeque<ShardId>,
}

/// A shard's games, if they are whole and legal.
pub fn checked_games(run: &Run, id: &ShardId) -> andernach_store::Result<Option<Games>> {
    let Some(games) = run.games(id)? else { return Ok(None) };
    let check = |game: &PlayedGame| match game.start {
        Some(_) if !run.variant().options().shuffle => {
            Err("a game does not start from the variant's position".into())
        }
        _ => game.replay(run.variant()).map(drop),
    };
    let damaged =
        |fault| Error::Damaged { place: run.place(Series::Games(&id.worker), id.sequence), fault };
    games.games.iter().try_for_each(check).map_err(damaged).map(|()| Some(games))
}

impl<'a> Learner<'a> {
    pub fn new(
        run: &'a Run,
        observer: &'a dyn Observer,
        (settings, replay_bytes): (Learning, usize),
        (trainer, bookmark): (Trainer, Bookmark),
    ) -> Result<Learner<'a>> {
        let variant = run.variant();
        let mut unread = run.shards()?;
        unread
            .retain(|id| bookmark.cursors.get(&id.worker).is_none_or(|&next| id.sequence >= next));
        unread.sort_by_key(|id| id.sequence);
        let mut learner = Learner {
            run,
            observer,
            settings,
            replay_bytes,
            start: Game::new(variant),
            replay: Replay::new(variant),
            trainer,
            ledger: Ledger::new(variant),
            roll: Roll::default(),
            bookmark,
            unread: unread.into(),
        };
        let mut lost = Vec::new();
        for id in std::mem::take(&mut learner.bookmark.window) {
            for series in [Series::Games(&id.worker), Series::Targets(&id.worker)] {
                if !run.has(series, id.sequence)? {
                    lost.push(run.place(series, id.sequence));
                }
            }
            if let Some((games, Some(targets))) = learner.load(&id)? {
                learner.replay.add(id, games.games, targets, &settings);
                learner.replay.trim(u64::MAX, replay_bytes);
            }
        }
        if let [first, others @ ..] = &lost[..] {
            let others = match others.len() {
                0 => String::new(),
                more => format!(" and {more} more files"),
            };
            observer
                .warn(&format!("the replay buffer has lost {first}{others}, and training goes on"));
        }
        Ok(learner)
    }

    pub fn totals(&mut self) -> &mut Totals {
        &mut self.bookmark.totals
    }

    pub fn window(&self) -> u64 {
        self.replay.positions()
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { window: self.replay.shards(), ..self.bookmark.clone() }
    }

    /// The sequence number after the last of this worker's that was read.
    pub fn cursor(&self, worker: &str) -> u64 {
        self.bookmark.cursors.get(worker).copied().unwrap_or(0)
    }

    /// The same, for the last that was read or is waiting to be.
    pub fn queued(&self, worker: &str) -> u64 {
        self.unread
            .iter()
            .rfind(|id| id.worker == worker)
            .map_or(self.cursor(worker), |id| id.sequence + 1)
    }

    /// The first shard that a worker of this name may write.
    pub fn next_shard(&self, worker: String) -> Result<ShardId> {
        let sequence = self.run.next_number(Series::Games(&worker))?.max(self.cursor(&worker));
        // Targets whose games a crash kept from being written.
        for orphan in
            self.run.numbers(Series::Targets(&worker))?.into_iter().filter(|&n| n >= sequence)
        {
            self.run.delete(Series::Targets(&worker), orphan)?;
        }
        Ok(ShardId { worker, sequence })
    }

    /// Sets aside whichever of the shard's files is damaged.
    fn load(&self, id: &ShardId) -> Result<Option<(Games, Option<Vec<Targets>>)>> {
        match self.load_known(id) {
            // One worker that is ahead of the learner must not stop the run.
            Err(error) if matches!(error.downcast_ref(), Some(Error::Newer { .. })) => {
                self.observer.warn(&format!("{error}, or training goes on without it"));
                Ok(None)
            }
            loaded => loaded,
        }
    }

    fn load_known(&self, id: &ShardId) -> Result<Option<(Games, Option<Vec<Targets>>)>> {
        let (run, series) = (self.run, Series::Games(&id.worker));
        let games = checked_games(run, id);
        let Some(games) = set_aside(run, self.observer, (series, id.sequence), games)? else {
            return Ok(None);
        };
        let file = (Series::Targets(&id.worker), id.sequence);
        let targets = set_aside(run, self.observer, file, run.targets(&games))?;
        Ok(Some((games, targets)))
    }

    /// Reads the next shard, if there is one.
    pub fn read(&mut self) -> Result<bool> {
        let Some(id) = self.unread.pop_front() else { return Ok(false) };
        let shard = self.load(&id)?;
        self.bookmark.cursors.insert(id.worker.clone(), id.sequence + 1);
        let Some((Games { header, games }, targets)) = shard else {
            self.bookmark.totals.rejected_shards += 1;
            return Ok(true);
        };
        self.roll.add(&header, games.len());
        let mut positions = 0;
        for game in &games {
            positions += (game.moves.len() - game.random_plies) as u64;
            self.ledger.add_game(&self.start, game.moves.len(), game.outcome);
        }
        let totals = &mut self.bookmark.totals;
        totals.games += games.len() as u64;
        totals.positions += positions;
        totals.simulations += header.simulations;
        // A young run's nets change too fast for any to count as old.
        if header.net + STALE_GRACE < self.trainer.steps() / 2 {
            totals.stale_shards += 1;
        } else if let Some(targets) = targets {
            self.bookmark.credit += self.settings.uses * positions as f64;
            self.replay.add(id, games, targets, &self.settings);
            self.replay
                .trim((self.settings.window * totals.positions as f64) as u64, self.replay_bytes);
        }
        Ok(true)
    }

    /// Gives up on training as often as the settings ask, to get to newer games.
    pub fn forgive(&mut self) {
        self.bookmark.credit = 0.0;
    }

    pub fn owes_a_step(&self) -> bool {
        self.bookmark.credit >= self.settings.batch.into() && self.replay.positions() > 0
    }

    /// Its batch and its rate follow from the seed and the step's number alone, so a run does not
    /// depend on where it was stopped or how long it was meant to be.
    pub fn step(&mut self) -> Result<()> {
        let Learning { batch, rate, rate_steps, weight_decay, policy_weight, average, .. } =
            self.settings;
        let (step, trainer) = (self.trainer.steps(), &mut self.trainer);
        if trainer.architecture().doubled(self.settings.width_at(step)).is_some() {
            trainer.widen();
        }
        let mut random = seeded(&[self.run.manifest.seed, step]);
        self.replay
            .draw(batch, &mut random, |game, value, policy| trainer.push(game, value, policy));
        let rate = rate / (1.0 + step as f64 / f64::from(rate_steps)).sqrt();
        let average_over = (average * step as f64).max(1.0);
        let losses =
            trainer.step(&Optimizer { rate, weight_decay, policy_weight, average_over })?;
        self.ledger.add_losses(&losses);
        self.bookmark.credit -= f64::from(batch);
        self.bookmark.totals.steps = trainer.steps();
        self.bookmark.totals.samples += u64::from(batch);
        Ok(())
    }
}
