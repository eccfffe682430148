//! Keeps a run within its disk budget, by deleting shards after each save.
//!
//! A shard is needed while either of the two kept learner states has it in its replay buffer, or
//! has not yet read it. Once it is not, its targets are deleted at once, unless the user keeps
//! them. Its games stay until the budget is short, and then the oldest go first.

use std::collections::{HashMap, HashSet, VecDeque};

use andernach_store::{Object, Run, Series, ShardId};
use anyhow::Result;

use super::intake::Bookmark;
use crate::config::Budgets;

/// The shards that a run could not go on without, from either kept state.
struct Needed<'a> {
    older: &'a Bookmark,
    /// The worker and the sequence number of each shard in either replay buffer.
    in_windows: HashSet<(&'a str, u64)>,
}

impl<'a> Needed<'a> {
    fn new(older: &'a Bookmark, newer: &'a Bookmark) -> Needed<'a> {
        let windows = older.window.iter().chain(&newer.window);
        Needed { older, in_windows: windows.map(|id| (&*id.worker, id.sequence)).collect() }
    }

    /// The older state must know the worker.
    fn contains(&self, worker: &str, sequence: u64) -> bool {
        sequence >= self.older.cursors[worker] || self.in_windows.contains(&(worker, sequence))
    }
}

struct KnownShard {
    id: ShardId,
    /// The file of its games.
    file: Object,
    /// What deleting it would free.
    bytes: u64,
}

pub struct Retention<'a> {
    run: &'a Run,
    disk_bytes: u64,
    /// Whether a shard's targets stay for as long as its games, and count in its size.
    keeps_targets: bool,
    /// The stored shards that have been listed so far, the oldest first.
    shards: VecDeque<KnownShard>,
    /// The run's size after the last save.
    used: u64,
    /// The workers that had no targets left to delete, with how far they had been read. Workers
    /// come and go, and those of long ago must not cost a listing at every save.
    settled: HashMap<String, u64>,
}

impl<'a> Retention<'a> {
    pub fn new(run: &'a Run, budget: Budgets) -> Retention<'a> {
        Retention {
            run,
            disk_bytes: u64::from(budget.disk_mb) << 20,
            keeps_targets: budget.keep_targets,
            shards: VecDeque::new(),
            used: 0,
            settled: HashMap::new(),
        }
    }

    /// Deletes what should go, given the bookmarks of the two kept states.
    pub fn enforce(
        &mut self,
        older: &Bookmark,
        newer: &Bookmark,
        progress_bytes: u64,
    ) -> Result<()> {
        let run = self.run;
        let needed = Needed::new(older, newer);
        let mut used = progress_bytes;
        let mut new_shards = Vec::new();
        for (worker, &read) in &older.cursors {
            if self.settled.get(worker) == Some(&read) {
                continue;
            }
            new_shards.extend(self.list_new_shards(worker)?);
            let target_bytes =
                if self.keeps_targets { 0 } else { self.prune_targets(worker, &needed)? };
            if target_bytes == 0 {
                self.settled.insert(worker.clone(), read);
            }
            used += target_bytes;
        }
        new_shards.sort_by(|a, b| (a.file.modified, &a.id).cmp(&(b.file.modified, &b.id)));
        self.shards.extend(new_shards);

        for series in [Series::Nets, Series::LearnerStates] {
            used += run.sizes(series)?.iter().map(|&(_, bytes)| bytes).sum::<u64>();
        }
        used += run.event_bytes()? + self.shards.iter().map(|shard| shard.bytes).sum::<u64>();
        self.used = used;
        self.expire_oldest(&needed)
    }

    /// This worker's shards after the last that is known.
    fn list_new_shards(&self, worker: &str) -> Result<Vec<KnownShard>> {
        let last_known = self.shards.iter().rfind(|shard| shard.id.worker == worker);
        let after = last_known.map(|shard| shard.id.sequence);
        let games = self.run.files_after(Series::Games(worker), after)?;
        let mut target_bytes = HashMap::new();
        if self.keeps_targets {
            // Targets are written before their games, so all of these games' are listed.
            for (sequence, file) in self.run.files_after(Series::Targets(worker), after)? {
                target_bytes.insert(sequence, file.bytes);
            }
        }
        let mut shards = Vec::new();
        for (sequence, file) in games {
            let bytes = file.bytes + target_bytes.get(&sequence).unwrap_or(&0);
            shards.push(KnownShard {
                id: ShardId { worker: worker.into(), sequence },
                file,
                bytes,
            });
        }
        Ok(shards)
    }

    /// Deletes this worker's targets that are not needed, and returns the size of the others.
    fn prune_targets(&self, worker: &str, needed: &Needed) -> Result<u64> {
        let mut kept = 0;
        for (sequence, bytes) in self.run.sizes(Series::Targets(worker))? {
            if needed.contains(worker, sequence) {
                kept += bytes;
            } else {
                self.run.delete(Series::Targets(worker), sequence)?;
            }
        }
        Ok(kept)
    }

    /// Deletes the oldest shards that are not needed, until the run is well within its budget.
    fn expire_oldest(&mut self, needed: &Needed) -> Result<()> {
        // A fifth is room for what is written before the next save.
        let limit = self.disk_bytes / 5 * 4;
        let mut expired = Vec::new();
        let mut place = 0;
        while self.used > limit
            && let Some(shard) = self.shards.get(place)
        {
            if needed.contains(&shard.id.worker, shard.id.sequence) {
                place += 1;
            } else {
                expired.push(shard.id.clone());
                self.used -= shard.bytes;
                self.shards.remove(place);
            }
        }
        Ok(self.run.expire(&expired)?)
    }

    pub fn warning(&self) -> Option<String> {
        (self.used > self.disk_bytes).then(|| {
            format!(
                "the run takes {} MB, although it keeps no old games; raise budget.disk_mb, or \
                 delete older files from nets/ and progress/",
                self.used >> 20
            )
        })
    }
}
