//! Trains a game's run in the data folder, for which the user chooses no place and no settings.
//!
//! Several processes may want the same game at once. One trains, and the others wait until the run
//! is ready, or take over if that one stops.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use andernach_files::Lock;
use andernach_network::Net;
use andernach_players::best_source;
use andernach_rules::Variant;
use andernach_store::{DataFolder, LearnedGame, Series};
use andernach_support::{Observer, refuse};
use anyhow::Result;

use crate::config::Changes;
use crate::{Budget, InitialNet, TrainingPlan};

/// The most that one run takes.
const RUN_BUDGET: &str = "budget.disk_mb=1000";
/// The most that all runs of under a minute take together.
const CHEAP_RUNS_BYTES: u64 = 2 << 30;
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub struct Lesson<'a> {
    pub data: &'a DataFolder,
    pub variant: &'a Variant,
    /// How much longer to train. With None, what is left of the first lesson.
    pub time: Option<Duration>,
    pub threads: usize,
    pub observer: &'a dyn Observer,
    pub stop: &'a AtomicBool,
}

impl Lesson<'_> {
    fn game(&self) -> Option<LearnedGame> {
        self.data.find(self.variant)
    }

    fn is_needed(&self) -> bool {
        let is_ready = || self.game().is_some_and(|game| self.data.is_ready(&game));
        !self.stop.load(Ordering::Relaxed) && (self.time.is_some() || !is_ready())
    }

    fn time_so_far(&self) -> Duration {
        let seconds = self.game().map_or(0.0, |game| game.useful_seconds);
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }

    /// Waits for the run's lock. None if the lesson is no longer needed.
    fn take_turn(&self, run: &Path) -> Result<Option<Lock>> {
        let variant = self.variant;
        while self.is_needed() {
            if let Some(lock) = DataFolder::lock(run)? {
                return Ok(self.is_needed().then_some(lock));
            }
            if self.time.is_some() {
                refuse!("another process is learning {variant}; wait for it, or stop it");
            }
            let done = self.time_so_far().div_duration_f64(self.data.first_lesson);
            self.observer.update(done, &|| format!("another process is learning {variant}"));
            std::thread::sleep(LOOK_EVERY);
        }
        Ok(None)
    }

    /// The net that the run starts from. None if it has begun, or no net helps.
    fn start(&self) -> Result<Option<Net>> {
        if let Some(game) = self.game()
            && !game.run.numbers(Series::Nets)?.is_empty()
        {
            return Ok(None);
        }
        let source = best_source(self.variant, Some(self.data), self.threads);
        if source.is_none() {
            self.observer.note("starting from nothing, since no other game's net helps here");
        }
        Ok(source)
    }

    fn train(&self, run: &Path, time: Duration) -> Result<()> {
        let known_seed = self.game().map(|game| game.run.manifest.seed);
        let seed = known_seed.unwrap_or_else(|| rand::random::<u32>().into());
        let mut changes = Changes::default().for_run(self.variant, seed);
        if known_seed.is_none() {
            changes.set(RUN_BUDGET)?;
        }
        let plan = TrainingPlan {
            run: run.into(),
            events: None,
            changes,
            init: self.start()?.map(InitialNet::from),
            budget: Budget::Time(time),
            threads: self.threads,
            workers: self.threads,
        };
        crate::train(&plan, self.observer, self.stop).map(drop)
    }

    /// Returns the game's run, unless it was stopped before there was one.
    pub fn give(&self) -> Result<Option<LearnedGame>> {
        let run = self.data.run_path(self.variant);
        let Some(_lock) = self.take_turn(&run)? else { return Ok(self.game()) };
        if let Some(time) = self.time {
            self.train(&run, time)?;
        }
        // On a busy machine one round is not enough.
        while self.time.is_none() && self.is_needed() {
            self.train(&run, self.data.first_lesson.saturating_sub(self.time_so_far()))?;
        }

        self.game().inspect(LearnedGame::mark_used);
        for game in self.data.make_room(CHEAP_RUNS_BYTES)? {
            let unused = game.run.variant();
            self.observer.note(&format!(
                "forgot {unused} to make room; it will be learned again when it is \
                    next used"
            ));
        }
        Ok(self.game())
    }
}
