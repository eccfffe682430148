//! Tells which of a run's files are lost, so that no report silently rests on less than it seems to.
//!
//! A worker numbers its shards from 0 with no holes, so a missing number is a missing shard. The
//! trainer also deletes old shards on purpose, to keep within its disk budget. Before that it writes a
//! mark in [`Series::Expired`], below whose number nothing counts as lost.

use std::collections::BTreeMap;
use std::ops::Range;

use andernach_support::{Error, Result};

use crate::json::to_json;
use crate::series::EXPIRED_FOLDER;
use crate::{Progress, Run, Series, ShardId};

/// The shards of one worker that are gone, although the disk budget is not known to have taken them.
#[derive(Clone, Debug)]
pub struct Gap {
    pub shards: u64,
    /// A warning that names the first of them.
    pub message: String,
}

/// A run's shards, compared with those that it once had.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// Those that are stored, worker after worker.
    pub shards: Vec<ShardId>,
    pub gaps: Vec<Gap>,
    /// How many the trainer deleted to keep within its disk budget.
    pub expired: u64,
}

impl Run {
    /// Deletes old shards. It first records how far each worker's have expired, so that
    /// nobody takes them for lost.
    pub fn expire(&self, shards: &[ShardId]) -> Result<()> {
        // For each worker, the number after the last of its shards that goes.
        let mut ends = BTreeMap::new();
        for id in shards {
            let end = ends.entry(id.worker.as_str()).or_insert(0);
            *end = (id.sequence + 1).max(*end);
        }
        for (worker, end) in ends {
            let marks = Series::Expired(worker);
            self.put(marks, end, &to_json(&serde_json::json!({})))?;
            for &old in self.numbers(marks)?.iter().rev().skip(1) {
                self.delete(marks, old)?;
            }
        }
        for id in shards {
            self.delete(Series::Targets(&id.worker), id.sequence)?;
            self.delete(Series::Games(&id.worker), id.sequence)?;
        }
        Ok(())
    }

    /// `progress` tells how many shards each worker has written. Read it before this call, since a
    /// live run adds shards all the time.
    pub fn inventory(&self, progress: &Progress) -> Result<Inventory> {
        // For each worker, the number after the last shard that it is known to have written.
        let mut ends: BTreeMap<String, u64> = BTreeMap::new();
        ends.extend(self.workers()?.into_iter().map(|worker| (worker, 0)));
        ends.extend(
            self.storage.list(EXPIRED_FOLDER, "")?.into_iter().map(|folder| (folder.name, 0)),
        );
        ends.extend(progress.workers.iter().map(|worker| (worker.name.clone(), worker.shards)));

        let mut inventory = Inventory::default();
        for (worker, end) in ends {
            let stored = self.numbers(Series::Games(&worker))?;
            let mark = self.numbers(Series::Expired(&worker))?.pop().unwrap_or(0);
            // Some below the mark may remain, since the replay buffer still needed them.
            let (below_mark, from_mark) = stored.split_at(stored.partition_point(|&n| n < mark));
            inventory.expired += mark.saturating_sub(below_mark.len() as u64);
            inventory.gaps.extend(self.gap(&worker, mark..end, from_mark));
            let id = |&sequence: &u64| ShardId { worker: worker.clone(), sequence };
            inventory.shards.extend(stored.iter().map(id));
        }
        Ok(inventory)
    }

    /// The `expected` numbers that are not `stored`. The stored ones are in order, and none is below
    /// the range. If they go beyond it, then all up to the last of them are expected too.
    fn gap(&self, worker: &str, expected: Range<u64>, stored: &[u64]) -> Option<Gap> {
        let end = stored.last().map_or(0, |last| last.saturating_add(1)).max(expected.end);
        let shards = end.saturating_sub(expected.start).saturating_sub(stored.len() as u64);
        let first = (expected.start..end).find(|number| stored.binary_search(number).is_err())?;
        let place = self.place(Series::Games(worker), first);
        let message = match shards {
            ..=1 => format!("{place} is missing"),
            _ => format!("{place} is missing, and so are {} later shards beside it", shards - 1),
        };
        Some(Gap { shards, message })
    }

    /// A warning if the net of this save is gone, and no later one has replaced it.
    pub fn lost_net(&self, progress: &Progress) -> Result<Option<String>> {
        let step = progress.totals.steps;
        let is_lost = step > 0 && self.numbers(Series::Nets)?.last() < Some(&step);
        Ok(is_lost.then(|| format!("{} is missing", self.place(Series::Nets, step))))
    }

    /// The newest whole progress, and a warning for each newer one that is damaged or missing.
    pub fn last_save(&self) -> Result<(Progress, Vec<String>)> {
        const CONSEQUENCE: &str = "so the figures of that save are not known";
        let last_state = self.numbers(Series::LearnerStates)?.pop();
        let saves = self.numbers(Series::Progress)?;
        let mut warnings = Vec::new();
        if let Some(save) = last_state.filter(|save| Some(save) > saves.last()) {
            // A live trainer writes its state a moment before its progress.
            let place = self.place(Series::Progress, save);
            warnings.push(format!("{place} is missing or not yet written, {CONSEQUENCE}"));
        }
        for save in saves.into_iter().rev() {
            match self.progress_at(save) {
                Ok(Some(progress)) => return Ok((progress, warnings)),
                Ok(None) => {}
                Err(damage @ Error::Damaged { .. }) => {
                    warnings.push(format!("{damage}, {CONSEQUENCE}"))
                }
                Err(error) => return Err(error),
            }
        }
        Ok((Progress::default(), warnings))
    }
}
