//! One `train` command from start to end.
//!
//! The calling thread starts the others and works as they do. Between its games and steps it also
//! does what only one thread may: it reads the shards of remote workers and sends them nets,
//! reports, and saves.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use andernach_network::Snapshot;
use andernach_store::{Progress, Totals, is_url};
use andernach_support::Observer;
use anyhow::{Result, anyhow};
use cpu_time::{ProcessTime, ThreadTime};

use super::archive::{self, Archive, Restored};
use super::events::Events;
use super::fleet::Fleet;
use super::intake::Intake;
use super::ladder::is_milestone;
use super::learner::Learner;
use super::ledger::{self, Ledger, Pace};
use super::lock;
use super::rater::{Rater, Referee};
use super::reader::Reader;
use super::setup::Setup;
use super::threads::{Shared, TrainingThread};
use crate::{Budget, Published, TrainingPlan, Worker};

const UPDATE_EVERY: Duration = Duration::from_millis(200);
/// The most CPU time that is kept back for the closing match, in seconds.
const LONGEST_CLOSING_MATCH: f64 = 8.0;

struct Session<'a> {
    plan: &'a TrainingPlan,
    setup: &'a Setup,
    observer: &'a dyn Observer,
    stop: &'a AtomicBool,
    shared: &'a Shared<'a>,
    reader: Reader<'a>,
    archive: Archive<'a>,
    fleet: Fleet<'a>,
    /// When remote workers last got a net.
    net_shared: Instant,
    events: Option<Events>,
    /// At the start of this command.
    before: Totals,
    started: Instant,
    saved: Instant,
    updated: Instant,
    pace: Pace,
    progress: Progress,
    /// The warnings that this command has given, without their figures.
    warned: HashSet<String>,
}

pub fn run(
    plan: &TrainingPlan,
    setup: &Setup,
    observer: &dyn Observer,
    stop: &AtomicBool,
) -> Result<()> {
    let started = Instant::now();
    let cpu = ProcessTime::try_now()?;
    let Setup { run, config, allowance, .. } = setup;
    let Restored { start, mut bookmark, ladder } = archive::restore(run, observer, &setup.first)?;
    bookmark.config = setup.check_config(bookmark.config, observer)?;
    let net = start.net()?;
    let first_step = net.origin.step;
    let last_step = match plan.budget {
        Budget::Steps(steps) => first_step.saturating_add(steps),
        _ => u64::MAX,
    };
    let shared = &Shared {
        run,
        selfplay: config.selfplay,
        learner: Learner::new(run.variant(), run.manifest.seed, config.learner, start, last_step),
        ladder: Mutex::new(ladder),
        net: Mutex::new(Published::new(&net)),
        intake: Mutex::new(Intake::new(setup, bookmark.clone())),
        learners: allowance.learners,
        threads: plan.threads,
        cpu,
        is_over: false.into(),
    };
    lock(&shared.learner.account).credit = bookmark.credit;
    let reader = Reader::new(run, observer, &shared.intake, &shared.learner)?;
    reader.restore_window(&bookmark.window)?;
    let events = plan.events.clone().or((!is_url(&plan.run)).then(|| plan.run.join("tensorboard")));
    let mut session = Session {
        plan,
        setup,
        observer,
        stop,
        shared,
        reader,
        archive: Archive::new(run, config.budget, bookmark.clone())?,
        fleet: Fleet::new(run, is_url(&plan.run))?,
        net_shared: started,
        events: events.map(|folder| Events::open(&folder, first_step)).transpose()?,
        before: bookmark.totals.clone(),
        started,
        saved: started,
        updated: started,
        pace: Pace::default(),
        progress: run.latest_progress()?,
        warned: HashSet::new(),
    };
    if is_milestone(first_step) {
        shared.keep_milestone(&net)?;
    }
    drop(net);
    session.train()?;
    session.finish()
}

impl<'a> Session<'a> {
    fn referee(&self) -> Referee<'a> {
        Referee { run: &self.setup.run, config: &self.setup.config }
    }

    /// The first threads are the first to learn, so the last ones are those that play and rate.
    fn threads(&self) -> Result<Vec<TrainingThread<'a>>> {
        let Setup { run, config, .. } = self.setup;
        let new = |number| TrainingThread::new(self.shared, number);
        let mut threads: Vec<_> = (0..self.plan.threads).map(new).collect();
        let players = &mut threads[self.plan.threads - self.plan.workers..];
        for (number, thread) in players.iter_mut().enumerate() {
            let next = self.reader.next_shard(format!("local-{number}"))?;
            thread.worker = Some(Worker::new(&run.manifest, config.selfplay, next));
        }
        if let Some(last) = threads.last_mut() {
            last.rater = Some(Rater::new(self.referee(), &self.shared.ladder));
        }
        Ok(threads)
    }

    /// Runs all threads until the budget is spent, the user interrupts, or one of them fails.
    /// After a failure nothing is saved, so the last save stands.
    fn train(&mut self) -> Result<()> {
        let shared = self.shared;
        // A worker's shards must be taken in in order, so those that a crash left come before any
        // new one. A single thread plays only once it has read and learned from them one by one.
        while shared.threads > 1 && self.reader.read()? {}
        let mut threads = self.threads()?;
        let (own, others) = threads.split_first_mut().expect("there is a thread");
        std::thread::scope(|scope| {
            let work = |thread: &mut TrainingThread| {
                while !shared.is_over.load(Relaxed) {
                    thread.work()?;
                }
                thread.flush()
            };
            let others: Vec<_> =
                others.iter_mut().map(|thread| scope.spawn(move || work(thread))).collect();
            let led = catch_unwind(AssertUnwindSafe(|| self.lead(own))).unwrap_or_else(|_| {
                Err(anyhow!(
                    "the learner panicked, as shown above; the same command resumes the run"
                ))
            });
            shared.is_over.store(true, Relaxed);
            // A short shard would change all that follows it.
            let flushed = if self.is_exact() { Ok(()) } else { own.flush() };
            let results =
                others.into_iter().map(|thread| thread.join().expect("threads catch their panics"));
            results.fold(led.and(flushed), Result::and)
        })
    }

    fn lead(&mut self, own: &mut TrainingThread) -> Result<()> {
        let end = self.end_of_training();
        while !self.stop.load(Relaxed) && !self.shared.is_over.load(Relaxed) && self.spent() < end {
            let clock = ThreadTime::try_now()?;
            let has_read = self.coordinate()?;
            let seconds = clock.elapsed().as_secs_f64();
            lock(&self.shared.intake).totals().serial_seconds += seconds;
            if !has_read {
                own.work()?;
            }
        }
        Ok(())
    }

    fn is_exact(&self) -> bool {
        let is_alone = self.plan.threads == 1 && self.plan.workers == 1 && self.fleet.is_empty();
        is_alone && matches!(self.plan.budget, Budget::Steps(_))
    }

    /// The part of the budget that is spent, from 0 to 1.
    fn spent(&self) -> f64 {
        let (spent, budget) = match self.plan.budget {
            Budget::Time(time) => (self.started.elapsed().as_secs_f64(), time.as_secs_f64()),
            Budget::CpuTime(time) => (self.shared.cpu.elapsed().as_secs_f64(), time.as_secs_f64()),
            Budget::Steps(steps) => {
                ((self.shared.learner.trainer.steps() - self.before.steps) as f64, steps as f64)
            }
        };
        if spent < budget { spent / budget } else { 1.0 }
    }

    /// The CPU seconds for the closing match of a command that has so many in all.
    fn closing_seconds(&self, cpu_seconds: f64) -> f64 {
        let config = &self.setup.config;
        // A resnet would play too few games in that time to tell anything.
        let share =
            if config.network.architecture().is_sparse() { config.rating.share } else { 0.0 };
        (cpu_seconds * share / 2.0).min(LONGEST_CLOSING_MATCH)
    }

    /// The part of the budget that is for training. The rest is for the closing match.
    fn end_of_training(&self) -> f64 {
        let cpu_seconds = match self.plan.budget {
            Budget::Time(time) => time.as_secs_f64() * self.plan.threads as f64,
            Budget::CpuTime(time) => time.as_secs_f64(),
            Budget::Steps(_) => return 1.0,
        };
        1.0 - self.closing_seconds(cpu_seconds) / cpu_seconds.max(1e-9)
    }

    /// How long training will go on, at its pace so far.
    fn seconds_left(&self) -> Option<f64> {
        let spent = self.spent();
        let rest = (self.end_of_training() - spent).max(0.0);
        (spent > 0.0).then(|| self.started.elapsed().as_secs_f64() * rest / spent)
    }

    /// Does whichever of its duties are due. True if it has read a shard, so that more may be.
    fn coordinate(&mut self) -> Result<bool> {
        if self.updated.elapsed() >= UPDATE_EVERY {
            self.report()?;
        }
        if self.fleet.is_due() {
            self.tend_fleet()?;
        }
        // A shard is left unread while all learners have work, which makes remote workers wait.
        Ok(self.shared.wanted_learners() < self.shared.learners && self.reader.read()?)
    }

    fn tend_fleet(&mut self) -> Result<()> {
        self.fleet.collect(&mut self.reader)?;
        let pause = (self.progress.totals.seconds / 100.0).clamp(0.5, 10.0);
        let snapshot = self.shared.learner.trainer.snapshot();
        if !self.fleet.is_empty()
            && self.net_shared.elapsed().as_secs_f64() >= pause
            && self.fleet.beacon.net != snapshot.origin.step
        {
            archive::put_net(&self.setup.run, &snapshot.net()?)?;
            self.fleet.beacon.net = snapshot.origin.step;
            self.net_shared = Instant::now();
        }
        self.fleet.signal(&self.reader)
    }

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

    fn report(&mut self) -> Result<()> {
        self.update_totals(&mut lock(&self.shared.intake));
        let has_backlog = self.reader.unread.len() > self.fleet.len();
        self.pace.observe(has_backlog || self.shared.is_behind());
        // A young run changes fast, and its curves need more points.
        let interval = (self.progress.totals.seconds / 8.0)
            .max(2.0)
            .min(self.setup.config.budget.save_seconds);
        if self.saved.elapsed().as_secs_f64() >= interval {
            self.save()?;
        }
        self.observer.update(self.spent(), &|| self.progress.headline());
        self.updated = Instant::now();
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.progress.seconds_left = self.seconds_left();
        // Under one lock, so that no shard comes in between the totals and the bookmark.
        let mut intake = lock(&self.shared.intake);
        let snapshot = self.update_totals(&mut intake);
        let bookmark = intake.bookmark(&self.shared.learner);
        let progress = &mut self.progress;
        let recent = intake.ledger.summary();
        // A last save just after another has seen too little to replace its figures.
        let has_seen_enough = recent.value_loss.is_some() && recent.mean_plies.is_some();
        if has_seen_enough || progress.recent.phases.is_empty() {
            progress.recent = recent;
            intake.ledger = Ledger::new(self.setup.run.variant());
        }
        let workers = intake.workers.progress();
        if !workers.is_empty() {
            progress.workers = workers;
        }
        drop(intake);
        let ladder = lock(&self.shared.ladder).clone();
        let (ratings, stall) = ladder.standings();
        progress.ratings = ratings;
        progress.gain = ladder.newest_gain();
        progress.window = lock(&self.shared.learner.account).replay.positions();
        progress.simulations_per_move = Some(self.shared.selfplay.at(bookmark.effort).simulations);
        progress.warnings = stall
            .into_iter()
            .chain(ledger::neglected(&progress.recent))
            .chain(self.pace.warning(self.shared.learners))
            .chain(self.archive.warning())
            .collect();
        // A warning's figures change from save to save, and that is no news.
        let gist = |warning: &String| warning.replace(|c: char| c.is_ascii_digit() || c == '-', "");
        for warning in progress.warnings.iter().filter(|it| self.warned.insert(gist(it))) {
            self.observer.note(&format!("warning: {warning}"));
        }
        self.archive.save(&snapshot, bookmark, ladder, progress)?;
        self.saved = Instant::now();
        Ok(self.events.iter_mut().try_for_each(|events| events.add(progress))?)
    }

    /// Rates the last net, in the time that was kept back for that.
    fn play_closing_match(&self) -> Result<()> {
        let shared = self.shared;
        let snapshot = shared.learner.trainer.snapshot();
        let earlier = lock(&shared.ladder).halfway_to(snapshot.origin.step);
        let allowed = self.closing_seconds(shared.cpu.elapsed().as_secs_f64());
        let is_wanted = allowed > 0.0 && snapshot.origin.step > self.before.steps;
        let Some(earlier) = earlier.filter(|_| is_wanted) else { return Ok(()) };

        let clock = ProcessTime::try_now()?;
        let should_stop = || self.stop.load(Relaxed) || clock.elapsed().as_secs_f64() >= allowed;
        let gain =
            self.referee().closing_match(&snapshot.net()?, earlier, shared.threads, should_stop);
        let mut ladder = lock(&shared.ladder);
        ladder.closing = gain.or(ladder.closing);
        ladder.seconds += clock.elapsed().as_secs_f64();
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let has_ended = self.spent() >= self.end_of_training();
        self.fleet.beacon.has_ended = has_ended;
        self.fleet.collect(&mut self.reader)?;
        self.fleet.signal(&self.reader)?;
        while !self.is_exact() && self.reader.read()? {}
        if has_ended {
            self.play_closing_match()?;
        }
        self.save()
    }
}

#[cfg(test)]
mod tests;
