//! Saves and restores the learner, and keeps the run directory within its budget.

use std::collections::{HashMap, HashSet, VecDeque};

use andernach_network::tensors::Format;
use andernach_network::{Architecture, Net, Origin, Snapshot};
use andernach_players::checkpoints;
use andernach_store::{Progress, Run, Series, ShardId, Totals};
use andernach_support::{Error, Observer, refuse};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::intake::Bookmark;
use super::ladder::{Ladder, is_milestone};
use super::set_aside;
use crate::config::Budgets;

const STATE: Format = Format { kind: "learner state", version: 1, half_precision: false };

#[derive(Serialize, Deserialize)]
struct Header {
    origin: Origin,
    #[serde(flatten)]
    architecture: Architecture,
    #[serde(flatten)]
    bookmark: Bookmark,
    ladder: Ladder,
}

pub struct Restored {
    pub start: Snapshot,
    pub bookmark: Bookmark,
    pub ladder: Ladder,
}

/// Goes on from the newest whole learner state, or else from the newest whole net, or else from
/// `first`, which must have the run's variant and kind of net.
pub fn restore(run: &Run, observer: &dyn Observer, first: &Net) -> Result<Restored> {
    let mut newest = None;
    for step in run.numbers(Series::Nets)? {
        newest = set_aside(run, observer, (Series::Nets, step), checkpoints::at_step(run, step))?
            .or(newest);
    }
    if let Some(net) = newest.as_ref().filter(|net| !net.architecture.is_like(&first.architecture))
    {
        refuse!(
            "the nets of {} are {:?}, unlike its config; start a new run from one with --init",
            run.location(),
            net.architecture
        );
    }
    let net = newest.as_ref().unwrap_or(first);
    for save in run.numbers(Series::LearnerStates)?.into_iter().rev() {
        let place = || run.place(Series::LearnerStates, save);
        let decode = |file: Vec<u8>| {
            let (header, matrices) =
                STATE.decode::<Header>(&file).map_err(|e| checkpoints::located(e, place()))?;
            let Header { origin, architecture, mut bookmark, ladder } = header;
            let start = Snapshot::restore(net, origin, architecture, matrices)
                .map_err(|fault| Error::Damaged { place: place(), fault })?;
            bookmark.totals.steps = origin.step;
            Ok(Restored { start, bookmark, ladder })
        };
        let restored = run.get(Series::LearnerStates, save)?.map(decode).transpose();
        if let Some(restored) = set_aside(run, observer, (Series::LearnerStates, save), restored)? {
            withdraw_nets(run, observer, restored.start.origin.step)?;
            return Ok(restored);
        }
    }
    let mut bookmark = Bookmark::default();
    let steps = net.origin.step;
    if steps > 0 {
        observer.warn(&format!(
            "{} has no learner state, so training goes on from the net of step {steps}",
            run.location()
        ));
        // The games are counted anew as they are read.
        let totals = run.latest_progress()?.totals;
        bookmark.totals = Totals { games: 0, positions: 0, simulations: 0, steps, ..totals };
    }
    Ok(Restored { start: Snapshot::of(net), bookmark, ladder: Ladder::default() })
}

/// Takes out the nets of steps that are about to be trained again, which would pass for the new
/// ones. Those that a crash caught before any save are deleted. Those that were once saved are
/// kept in `undone/`, since the learner's state may have been put back by hand.
fn withdraw_nets(run: &Run, observer: &dyn Observer, steps: u64) -> Result<()> {
    let saved = run.latest_progress()?.totals.steps;
    let mut later = run.numbers(Series::Nets)?;
    later.retain(|&step| step > steps);
    let Some(last) = later.last() else { return Ok(()) };
    for &step in &later {
        if step <= saved {
            run.move_into("undone", Series::Nets, step)?;
        }
        run.delete(Series::Nets, step)?;
    }
    let fate =
        if later[0] <= saved { "those that were saved are in undone/" } else { "they are deleted" };
    observer.warn(&format!(
        "{} goes on from step {steps}, so its later nets, up to step {last}, no longer count; {fate}",
        run.location()
    ));
    Ok(())
}

pub fn put_net(run: &Run, net: &Net) -> Result<()> {
    run.put(Series::Nets, net.origin.step, &net.encode())?;
    Ok(())
}

pub struct Archive<'a> {
    run: &'a Run,
    disk_bytes: u64,
    /// Whether a shard's targets stay for as long as its games, and count in its size.
    keeps_targets: bool,
    next_save: u64,
    /// That of the save before, which a damaged state falls back to.
    previous: Bookmark,
    /// The stored games that the learner has read, the oldest first, with their sizes.
    games: VecDeque<(ShardId, u64)>,
    progress_bytes: u64,
    /// After the last save.
    used: u64,
    /// The workers that had no targets left, with how far they had been read.
    settled: HashMap<String, u64>,
}

impl<'a> Archive<'a> {
    pub fn new(run: &'a Run, budget: Budgets, previous: Bookmark) -> Result<Archive<'a>> {
        let next_save =
            run.next_number(Series::LearnerStates)?.max(run.next_number(Series::Progress)?);
        let progress_bytes = run.sizes(Series::Progress)?.iter().map(|&(_, bytes)| bytes).sum();
        Ok(Archive {
            run,
            disk_bytes: u64::from(budget.disk_mb) << 20,
            keeps_targets: budget.keep_targets,
            next_save,
            previous,
            games: VecDeque::new(),
            progress_bytes,
            used: 0,
            settled: HashMap::new(),
        })
    }

    pub fn save(
        &mut self,
        snapshot: &Snapshot,
        bookmark: Bookmark,
        ladder: Ladder,
        progress: &Progress,
    ) -> Result<()> {
        let run = self.run;
        let save = self.next_save;
        put_net(run, &snapshot.net()?)?;
        let Snapshot { origin, architecture, .. } = *snapshot;
        let header = Header { origin, architecture, bookmark, ladder };
        let state = snapshot.matrices();
        let state =
            STATE.encode(&header, state.iter().map(|(name, matrix)| (name.as_str(), matrix)));
        if !run.put(Series::LearnerStates, save, &state)? {
            refuse!("another trainer has taken over {}, so this one stops", run.location());
        }
        self.progress_bytes += run.put_progress(save, progress)?;
        self.next_save += 1;

        for &old in run.numbers(Series::LearnerStates)?.iter().rev().skip(2) {
            run.delete(Series::LearnerStates, old)?;
        }
        let is_spent = |&step: &u64| step < header.origin.step && !is_milestone(step);
        for step in run.numbers(Series::Nets)?.into_iter().filter(is_spent) {
            run.delete(Series::Nets, step)?;
        }
        self.expire(&header.bookmark)?;
        self.previous = header.bookmark;
        Ok(())
    }

    /// Deletes the targets that neither kept state needs, unless the user wants them, and then the
    /// oldest shards beyond the budget.
    fn expire(&mut self, bookmark: &Bookmark) -> Result<()> {
        let run = self.run;
        let windows = self.previous.window.iter().chain(&bookmark.window);
        let needed: HashSet<(&str, u64)> = windows.map(|id| (&*id.worker, id.sequence)).collect();
        let (mut used, mut new) = (self.progress_bytes, Vec::new());
        for (worker, &read) in &self.previous.cursors {
            // Workers come and go, and those of long ago must not cost a listing at every save.
            if self.settled.get(worker) == Some(&read) {
                continue;
            }
            let last =
                self.games.iter().rfind(|(id, _)| id.worker == *worker).map(|(id, _)| id.sequence);
            let games = run.files_after(Series::Games(worker), last)?;
            let mut kept = HashMap::new();
            let before = used;
            if self.keeps_targets {
                // Targets are written before their games, so all of these games' are listed.
                let targets = run.files_after(Series::Targets(worker), last)?;
                kept.extend(targets.into_iter().map(|(sequence, file)| (sequence, file.bytes)));
            } else {
                for (sequence, bytes) in run.sizes(Series::Targets(worker))? {
                    match sequence >= read || needed.contains(&(worker, sequence)) {
                        true => used += bytes,
                        false => run.delete(Series::Targets(worker), sequence)?,
                    }
                }
            }
            if used == before {
                self.settled.insert(worker.clone(), read);
            }
            for (sequence, file) in games {
                let bytes = file.bytes + kept.get(&sequence).unwrap_or(&0);
                new.push((file.modified, ShardId { worker: worker.clone(), sequence }, bytes));
            }
        }
        new.sort();
        self.games.extend(new.into_iter().map(|(_, id, bytes)| (id, bytes)));

        for series in [Series::Nets, Series::LearnerStates] {
            used += run.sizes(series)?.iter().map(|&(_, bytes)| bytes).sum::<u64>();
        }
        used += run.event_bytes()? + self.games.iter().map(|&(_, bytes)| bytes).sum::<u64>();
        let mut oldest = 0;
        let mut expired = Vec::new();
        // A fifth is room for what is written before the next save.
        while let Some((id, bytes)) =
            self.games.get(oldest).filter(|_| used > self.disk_bytes / 5 * 4)
        {
            if id.sequence >= self.previous.cursors[&id.worker]
                || needed.contains(&(&id.worker, id.sequence))
            {
                oldest += 1;
                continue;
            }
            expired.push(id.clone());
            used -= bytes;
            self.games.remove(oldest);
        }
        self.used = used;
        Ok(run.expire(&expired)?)
    }

    pub fn warning(&self) -> Option<String> {
        let words = "although it keeps no old games; raise budget.disk_mb, or delete older files from nets/ and progress/";
        (self.used > self.disk_bytes)
            .then(|| format!("the run takes {} MB, {words}", self.used >> 20))
    }
}
