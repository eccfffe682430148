//! A session's reports to the user, and its saves.
//!
//! Reports come several times a second, and only bring the totals up to date. A save gathers all
//! the figures and warnings of a progress file, and stores them with the learner's state.

use std::time::Instant;

use andernach_network::Snapshot;
use andernach_support::lock;
use anyhow::Result;

use super::Session;
use crate::training::intake::Intake;
use crate::training::ladder::{Ladder, Standings};
use crate::training::state::LearnerState;
use crate::training::stats::{RecentStats, neglected_phases};

/// A young run changes fast, and its curves need more points. So the time between saves is the
/// run's age divided by this, until that reaches `budget.save_seconds`.
const SAVE_DIVISOR: f64 = 8.0;
const MIN_SAVE_SECONDS: f64 = 2.0;

/// A warning's figures change from save to save, which does not make it a new one.
fn without_figures(warning: &str) -> String {
    warning.replace(|c: char| c.is_ascii_digit() || c == '-', "")
}

impl Session<'_> {
    /// Brings the totals up to date, and returns the trainer that they describe.
    fn update_totals(&mut self, intake: &mut Intake) -> Snapshot {
        let learner = &self.shared.learner;
        let snapshot = learner.trainer.snapshot();
        intake.count_steps(learner, snapshot.origin.step);
        let totals = intake.totals();
        totals.seconds = self.before.seconds + self.started.elapsed().as_secs_f64();
        totals.cpu_seconds = self.before.cpu_seconds + self.shared.cpu.elapsed().as_secs_f64();
        totals.rating_seconds = lock(&self.shared.ladder).seconds;
        self.progress.totals = totals.clone();
        snapshot
    }

    /// Tells the observer how far the run is, and saves if it is time to.
    pub(super) fn report(&mut self) -> Result<()> {
        self.update_totals(&mut lock(&self.shared.intake));
        let are_shards_waiting = self.reader.unread.len() > self.remotes.len();
        self.backlog.observe(are_shards_waiting || self.shared.is_behind());
        let interval = (self.progress.totals.seconds / SAVE_DIVISOR)
            .max(MIN_SAVE_SECONDS)
            .min(self.setup.config.budget.save_seconds);
        if self.saved.elapsed().as_secs_f64() >= interval {
            self.save()?;
        }
        self.observer.update(self.spent(), &|| self.progress.headline());
        self.updated = Instant::now();
        Ok(())
    }

    /// Moves the figures since the last save into the progress.
    fn take_recent(&mut self, intake: &mut Intake) {
        let recent = intake.stats.summary();
        // A last save just after another has seen too little to replace its figures.
        let has_seen_enough = recent.value_loss.is_some() && recent.mean_plies.is_some();
        if has_seen_enough || self.progress.recent.phases.is_empty() {
            self.progress.recent = recent;
            intake.stats = RecentStats::new(self.setup.run.variant());
        }
        let workers = intake.workers.progress();
        if !workers.is_empty() {
            self.progress.workers = workers;
        }
    }

    /// Puts the ratings and all warnings into the progress, and gives the user those that are new.
    fn update_ratings_and_warnings(&mut self, ladder: &Ladder) {
        let Standings { ratings, warning } = ladder.standings();
        self.progress.ratings = ratings;
        self.progress.gain = ladder.newest_gain();
        self.progress.warnings = warning
            .into_iter()
            .chain(neglected_phases(&self.progress.recent))
            .chain(self.backlog.warning(self.shared.learners))
            .chain(self.archive.warning())
            .collect();
        for warning in &self.progress.warnings {
            if self.warned.insert(without_figures(warning)) {
                self.observer.note(&format!("warning: {warning}"));
            }
        }
    }

    pub(super) fn save(&mut self) -> Result<()> {
        let shared = self.shared;
        self.progress.seconds_left = self.seconds_left();
        // Under one lock, so that no shard comes in between the totals and the bookmark.
        let mut intake = lock(&shared.intake);
        let snapshot = self.update_totals(&mut intake);
        let bookmark = intake.bookmark(&shared.learner);
        self.take_recent(&mut intake);
        drop(intake);

        let ladder = lock(&shared.ladder).clone();
        self.progress.window = lock(&shared.learner.account).replay.positions();
        self.progress.simulations_per_move = Some(shared.selfplay.at(bookmark.effort).simulations);
        self.update_ratings_and_warnings(&ladder);

        self.archive.save(LearnerState { snapshot, bookmark, ladder }, &self.progress)?;
        self.saved = Instant::now();
        if let Some(events) = &mut self.events {
            events.add(&self.progress)?;
        }
        Ok(())
    }
}
