//! Reading a run's games, one shard at a time, and accounting for those that are gone.

use std::ops::RangeInclusive;

use andernach_rules::pgn::GameResult;
use andernach_store::{Games, Inventory, PlayedGame, Run, Series, ShardId, Targets};
use andernach_support::{Error, refuse};
use anyhow::Result;
use rayon::prelude::*;

use super::reader::{ReadGame, ReadOutcome};
use super::repeats::Fingerprint;
use super::{GameReader, StoredGame};

impl GameReader<'_> {
    /// None, and counted as an omission, if it is damaged or has just expired.
    fn shard(&mut self, run: &Run, id: &ShardId) -> Result<Option<Games>> {
        match run.games(id) {
            Ok(Some(shard)) => return Ok(Some(shard)),
            Ok(None) => self.omissions.expired += 1,
            Err(error @ Error::Damaged { .. }) => self.skip(1, error.to_string()),
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }

    /// The shard's targets, if they are wanted and the run has them whole.
    fn targets(&mut self, run: &Run, shard: &Games) -> Result<Option<Vec<Targets>>> {
        if !self.wants_targets {
            return Ok(None);
        }
        let targets = match run.targets(shard) {
            Err(error @ Error::Damaged { .. }) => {
                self.omissions.note(error.to_string().into());
                None
            }
            read => read?,
        };
        if targets.is_none() {
            self.omissions.without_targets += shard.games.len() as u64;
        }
        Ok(targets)
    }

    /// Replays the shard's games, if its net is within these steps of training.
    fn replay_shard<T: Send>(
        &mut self,
        run: &Run,
        id: &ShardId,
        shard: &Games,
        steps: &RangeInclusive<u64>,
        digest: &(impl Fn(StoredGame) -> T + Sync),
    ) -> Result<Vec<ReadOutcome<T>>> {
        let generation = shard.header.net;
        if !steps.contains(&generation) {
            return Ok(shard.games.iter().map(|_| ReadOutcome::Filtered).collect());
        }
        let variant = self.variant;
        let finds_exports = self.finds_exports;
        let place = run.place(Series::Games(&id.worker), id.sequence);
        let targets = self.targets(run, shard)?;
        let read = |(number, played): (usize, &PlayedGame)| {
            let game = match played.replay(variant) {
                Ok(game) => game,
                Err(fault) => return ReadOutcome::Skipped(format!("{place}: {fault}").into()),
            };
            let stored = StoredGame {
                game,
                result: GameResult::of(played.outcome),
                random_plies: played.random_plies,
                forced_plies: 0,
                generation: Some(generation),
                targets: targets.as_ref().map(|all| all[number].clone()),
            };
            ReadOutcome::Read(ReadGame {
                fingerprint: finds_exports.then(|| Fingerprint::of(&stored)),
                digested: digest(stored),
                is_shortened: false,
                notes: Vec::new(),
            })
        };
        Ok(self.pool.install(|| shard.games.par_iter().enumerate().map(read).collect()))
    }

    pub(super) fn read_run<T: Send>(
        &mut self,
        run: &Run,
        digest: &(impl Fn(StoredGame) -> T + Sync),
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let location = run.location();
        if run.variant() != self.variant {
            refuse!(
                "{location} is a run of {}, not {}; read one game at a time",
                run.variant(),
                self.variant
            );
        }
        let (progress, faults) = run.last_save()?;
        for fault in faults {
            self.omissions.note(fault.into());
        }
        let steps = self.filter.steps(Some(progress.totals.steps))?;
        let Inventory { mut shards, gaps, expired } = run.inventory(&progress)?;
        let mut has_every_shard = gaps.is_empty() && expired == 0;
        self.omissions.expired += expired;
        for gap in gaps {
            self.skip(gap.shards, gap.message);
        }

        let mut games_found = 0;
        shards.sort_by_key(|id| id.sequence);
        for (index, id) in shards.iter().enumerate() {
            let Some(shard) = self.shard(run, id)? else {
                has_every_shard = false;
                continue;
            };
            games_found += shard.games.len() as u64;
            if self.repeats.check_shard(&shard) {
                let note =
                    format!("games of {location} are also in an earlier source, and count once");
                self.omissions.note(note.into());
                continue;
            }
            let batch = self.replay_shard(run, id, &shard, &steps, digest)?;
            // A shard's size grows with its number, so the games so far go as the square of that.
            let done = ((index + 1) as f64 / shards.len() as f64).powi(2);
            self.accept(batch, done, take)?;
        }
        // The last shards of a worker that left long ago leave no gap in any numbering.
        if has_every_shard && games_found < progress.totals.games {
            let lost = progress.totals.games - games_found;
            self.skip(lost, format!("{lost} games that {location} has played are missing"));
        }
        Ok(())
    }
}
