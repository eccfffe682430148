//! Fetches the shards that this process has not played: those of remote workers, and of the run's
//! past. Each is checked move by move, and a damaged one is set aside.
//!
//! The queue of unread shards starts with those that the last save had not counted, and `remotes`
//! adds to it. The session reads from it whenever the learner can use more.

use std::collections::VecDeque;
use std::sync::Mutex;

use andernach_rules::Variant;
use andernach_store::{Games, PlayedGame, Run, Series, ShardId, Targets};
use andernach_support::{Error, Observer, lock};
use anyhow::Result;

use super::faults::set_aside;
use super::intake::Intake;
use super::learner::Learner;
use crate::config::Effort;

pub struct Reader<'a> {
    run: &'a Run,
    observer: &'a dyn Observer,
    intake: &'a Mutex<Intake<'a>>,
    learner: &'a Learner,
    /// Shards that are stored and not yet read.
    pub unread: VecDeque<ShardId>,
}

/// A shard as it was read.
struct StoredShard {
    games: Games,
    /// None if they are missing or damaged.
    targets: Option<Vec<Targets>>,
}

fn check_game(variant: &Variant, game: &PlayedGame) -> Result<(), String> {
    if game.start.is_some() && !variant.options().shuffle {
        return Err("a game does not start from the variant's position".into());
    }
    game.replay(variant).map(drop)
}

/// A shard's games, if they are whole and legal.
pub fn checked_games(run: &Run, id: &ShardId) -> andernach_support::Result<Option<Games>> {
    let Some(games) = run.games(id)? else { return Ok(None) };
    for game in &games.games {
        if let Err(fault) = check_game(run.variant(), game) {
            let place = run.place(Series::Games(&id.worker), id.sequence);
            return Err(Error::Damaged { place, fault });
        }
    }
    Ok(Some(games))
}

impl<'a> Reader<'a> {
    pub fn new(
        run: &'a Run,
        observer: &'a dyn Observer,
        intake: &'a Mutex<Intake<'a>>,
        learner: &'a Learner,
    ) -> Result<Reader<'a>> {
        let mut unread = run.shards()?;
        unread.retain(|id| id.sequence >= lock(intake).cursor(&id.worker));
        unread.sort_by_key(|id| id.sequence);
        Ok(Reader { run, observer, intake, learner, unread: unread.into() })
    }

    /// Fills the replay buffer with the shards that it held at the last save.
    pub fn restore_window(&self, window: &[ShardId]) -> Result<()> {
        let mut lost = Vec::new();
        for id in window {
            for series in [Series::Games(&id.worker), Series::Targets(&id.worker)] {
                if !self.run.has(series, id.sequence)? {
                    lost.push(self.run.place(series, id.sequence));
                }
            }
            if let Some(StoredShard { games, targets: Some(targets) }) = self.load(id)? {
                lock(self.intake).restore(self.learner, games, targets);
            }
        }
        if let [first, others @ ..] = &lost[..] {
            let others = match others.len() {
                0 => String::new(),
                more => format!(" and {more} more files"),
            };
            let loss = format!("the replay buffer has lost {first}{others}, and training goes on");
            self.observer.warn(&loss);
        }
        Ok(())
    }

    /// The sequence number after the last of this worker's that was read.
    pub fn cursor(&self, worker: &str) -> u64 {
        lock(self.intake).cursor(worker)
    }

    pub fn effort(&self) -> Effort {
        lock(self.intake).effort()
    }

    /// The sequence number after the last that was read or is waiting to be.
    pub fn queued(&self, worker: &str) -> u64 {
        self.unread
            .iter()
            .rfind(|id| id.worker == worker)
            .map_or(self.cursor(worker), |id| id.sequence + 1)
    }

    /// The first shard that a worker of this name may write.
    pub fn next_shard(&self, worker: String) -> Result<ShardId> {
        let sequence = self.run.next_number(Series::Games(&worker))?.max(self.cursor(&worker));
        // Targets are written before their games, so a crash may have left some that have none.
        for number in self.run.numbers(Series::Targets(&worker))? {
            if number >= sequence {
                self.run.delete(Series::Targets(&worker), number)?;
            }
        }
        Ok(ShardId { worker, sequence })
    }

    /// None if the shard's games are missing or damaged, or a later release wrote it.
    fn load(&self, id: &ShardId) -> Result<Option<StoredShard>> {
        match self.load_files(id) {
            // One worker with a newer release than the learner's must not stop the run.
            Err(error) if matches!(error.downcast_ref(), Some(Error::Newer { .. })) => {
                self.observer.warn(&format!("{error}, or training goes on without it"));
                Ok(None)
            }
            loaded => loaded,
        }
    }

    /// Sets aside whichever of the shard's files is damaged.
    fn load_files(&self, id: &ShardId) -> Result<Option<StoredShard>> {
        let Reader { run, observer, .. } = *self;
        let games = checked_games(run, id);
        let games = set_aside(run, observer, Series::Games(&id.worker), id.sequence, games)?;
        let Some(games) = games else { return Ok(None) };
        let targets = run.targets(&games);
        let targets = set_aside(run, observer, Series::Targets(&id.worker), id.sequence, targets)?;
        Ok(Some(StoredShard { games, targets }))
    }

    /// Reads the next shard, if there is one.
    pub fn read(&mut self) -> Result<bool> {
        let Some(id) = self.unread.pop_front() else { return Ok(false) };
        match self.load(&id)? {
            Some(StoredShard { games, targets }) => {
                lock(self.intake).admit(self.learner, games, targets)
            }
            None => lock(self.intake).reject(id),
        }
        Ok(true)
    }
}
