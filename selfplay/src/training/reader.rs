//! Fetches the shards that this process has not played: those of remote workers, and of the run's
//! past. Each is checked move by move, and a damaged one is set aside.

use std::collections::VecDeque;
use std::sync::Mutex;

use andernach_store::{Games, PlayedGame, Run, Series, ShardId, Targets};
use andernach_support::{Error, Observer};
use anyhow::Result;

use super::intake::Intake;
use super::learner::Learner;
use super::{lock, set_aside};
use crate::config::Effort;

pub struct Reader<'a> {
    run: &'a Run,
    observer: &'a dyn Observer,
    intake: &'a Mutex<Intake<'a>>,
    learner: &'a Learner,
    /// Shards that are stored and not yet read.
    pub unread: VecDeque<ShardId>,
}

/// A shard's games, if they are whole and legal.
pub fn checked_games(run: &Run, id: &ShardId) -> andernach_support::Result<Option<Games>> {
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
            if let Some((games, Some(targets))) = self.load(id)? {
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
        let run = self.run;
        let series = Series::Games(&id.worker);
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
        match self.load(&id)? {
            Some((games, targets)) => lock(self.intake).admit(self.learner, games, targets),
            None => lock(self.intake).reject(id),
        }
        Ok(true)
    }
}
