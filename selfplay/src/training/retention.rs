//! Keeps a run within its disk budget, by deleting shards after each save.
//!
//! A shard is needed while either of the two kept learner states has it in its replay buffer, or
//! has not yet read it. Once it is not, it stays until the budget is short. Then the oldest targets
//! go, since they take the most room, and only when none are left do the oldest games. With
//! `budget.keep_targets`, each shard goes whole instead.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::SystemTime;

use andernach_store::{Run, Series, ShardId};
use anyhow::Result;

use super::bookmark::Bookmark;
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
    fn contains(&self, ShardId { worker, sequence }: &ShardId) -> bool {
        *sequence >= self.older.cursors[worker] || self.in_windows.contains(&(&**worker, *sequence))
    }
}

/// The file of a shard's games, or of its targets.
struct ShardFile {
    id: ShardId,
    modified: SystemTime,
    bytes: u64,
}

/// The files of one of those kinds that have been listed so far, the oldest first.
struct Files {
    series: fn(&str) -> Series<'_>,
    known: VecDeque<ShardFile>,
}

impl Files {
    fn new(series: fn(&str) -> Series<'_>) -> Files {
        Files { series, known: VecDeque::new() }
    }

    /// Adds these workers' files after the last that is known of each.
    fn list_new(&mut self, run: &Run, workers: &[&String]) -> Result<()> {
        let mut new = Vec::new();
        for &worker in workers {
            let last_known = self.known.iter().rfind(|file| file.id.worker == *worker);
            let after = last_known.map(|file| file.id.sequence);
            for (sequence, file) in run.files_after((self.series)(worker), after)? {
                let id = ShardId { worker: worker.clone(), sequence };
                new.push(ShardFile { id, modified: file.modified, bytes: file.bytes });
            }
        }
        new.sort_by(|a, b| (a.modified, &a.id).cmp(&(b.modified, &b.id)));
        self.known.extend(new);
        Ok(())
    }

    fn bytes(&self) -> u64 {
        self.known.iter().map(|file| file.bytes).sum()
    }

    /// Forgets the oldest file whose shard passes the test, and returns it.
    fn take_oldest(&mut self, test: impl Fn(&ShardId) -> bool) -> Option<ShardFile> {
        let place = self.known.iter().position(|file| test(&file.id))?;
        self.known.remove(place)
    }
}

pub struct Retention<'a> {
    run: &'a Run,
    disk_bytes: u64,
    /// Whether a shard's targets stay for as long as its games.
    keeps_targets: bool,
    games: Files,
    targets: Files,
    /// The run's size after the last save.
    used: u64,
    /// How far each worker had been read when its files were last listed. Workers come and go, and
    /// those of long ago must not cost a listing at every save.
    listed: HashMap<String, u64>,
}

impl<'a> Retention<'a> {
    pub fn new(run: &'a Run, budget: Budgets) -> Retention<'a> {
        Retention {
            run,
            disk_bytes: u64::from(budget.disk_mb) << 20,
            keeps_targets: budget.keep_targets,
            games: Files::new(|worker| Series::Games(worker)),
            targets: Files::new(|worker| Series::Targets(worker)),
            used: 0,
            listed: HashMap::new(),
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
        let mut active = Vec::new();
        for (worker, &read) in &older.cursors {
            let newest = newer.cursors.get(worker).copied().unwrap_or(read);
            if self.listed.insert(worker.clone(), newest) != Some(newest) {
                active.push(worker);
            }
        }
        // Targets are written before their games, so in this order no listed games lack theirs.
        self.games.list_new(run, &active)?;
        self.targets.list_new(run, &active)?;

        self.used = progress_bytes + run.event_bytes()? + self.games.bytes() + self.targets.bytes();
        for series in [Series::Nets, Series::LearnerStates] {
            self.used += run.sizes(series)?.iter().map(|&(_, bytes)| bytes).sum::<u64>();
        }
        let needed = Needed::new(older, newer);
        if !self.keeps_targets {
            self.delete_oldest_targets(&needed)?;
        }
        self.expire_oldest_shards(&needed)
    }

    /// A fifth of the budget is kept free, for what is written before the next save.
    fn is_short_of_room(&self) -> bool {
        self.used > self.disk_bytes / 5 * 4
    }

    fn delete_oldest_targets(&mut self, needed: &Needed) -> Result<()> {
        while self.is_short_of_room()
            && let Some(file) = self.targets.take_oldest(|id| !needed.contains(id))
        {
            self.run.delete(Series::Targets(&file.id.worker), file.id.sequence)?;
            self.used -= file.bytes;
        }
        Ok(())
    }

    fn expire_oldest_shards(&mut self, needed: &Needed) -> Result<()> {
        let mut expired = Vec::new();
        while self.is_short_of_room()
            && let Some(games) = self.games.take_oldest(|id| !needed.contains(id))
        {
            let targets = self.targets.take_oldest(|id| *id == games.id);
            self.used -= games.bytes + targets.map_or(0, |file| file.bytes);
            expired.push(games.id);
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use andernach_rules::Variant;
    use andernach_store::{Directory, Manifest};

    use super::*;
    use crate::config::Config;

    /// The shards whose games and whose targets are left of ten, within a budget of so many MB.
    /// Each has 0.2 MB of games and 0.8 MB of targets, and the last two are in the replay buffer.
    fn left_within(disk_mb: u32, keep_targets: bool) -> [Vec<u64>; 2] {
        let folder = tempfile::tempdir().unwrap();
        let storage = Arc::new(Directory(folder.path().into()));
        let run = Run::create(storage, Manifest::new(Variant::default(), 1)).unwrap();
        let all = [Series::Games("w"), Series::Targets("w")];
        for sequence in 0..10 {
            run.put(all[0], sequence, &vec![0; 200 << 10]).unwrap();
            run.put(all[1], sequence, &vec![0; 800 << 10]).unwrap();
        }
        let bookmark = Bookmark {
            cursors: [("w".into(), 10)].into(),
            window: [8, 9].map(|sequence| ShardId { worker: "w".into(), sequence }).into(),
            ..Bookmark::default()
        };
        let budget = Budgets { disk_mb, keep_targets, ..Config::default().budget };
        let mut retention = Retention::new(&run, budget);
        for _ in 0..2 {
            retention.enforce(&bookmark, &bookmark, 0).unwrap();
        }
        all.map(|series| run.numbers(series).unwrap())
    }

    fn from(first: u64) -> Vec<u64> {
        (first..10).collect()
    }

    #[test]
    fn targets_stay_while_there_is_room_and_go_before_games() {
        assert_eq!(left_within(13, false), [from(0), from(0)]);
        assert_eq!(left_within(10, false), [from(0), from(3)]);
        assert_eq!(left_within(4, false), [from(2), from(8)]);
        assert_eq!(left_within(1, false), [from(8), from(8)]);
    }

    #[test]
    fn kept_targets_go_with_their_games() {
        assert_eq!(left_within(10, true), [from(2), from(2)]);
    }
}
