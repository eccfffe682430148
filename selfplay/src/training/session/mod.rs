//! One `train` command from start to end.
//!
//! The calling thread starts the others and works as they do. Between its games and steps it also
//! does what only one thread may: it reads the shards of remote workers and sends them nets,
//! reports, and saves.

mod budget;
mod progress;

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use andernach_files::is_url;
use andernach_store::{Progress, Series, Totals};
use andernach_support::{Observer, lock};
use anyhow::Result;
use cpu_time::{ProcessTime, ThreadTime};

use super::archive::{self, Archive};
use super::events::Events;
use super::intake::Intake;
use super::ladder::is_milestone;
use super::learner::Learner;
use super::rater::{Rater, RatingGames};
use super::reader::Reader;
use super::remotes::RemoteWorkers;
use super::setup::Setup;
use super::state::LearnerState;
use super::stats::Backlog;
use super::threads::{Shared, TrainingThread, panic_as_error};
use crate::{Budget, PublishedNet, TrainingPlan, Worker};

const UPDATE_EVERY: Duration = Duration::from_millis(200);
/// Remote workers get a new net each time that the run's age has grown by a hundredth, but with a
/// pause of between these many seconds.
const SHARE_DIVISOR: f64 = 100.0;
const MIN_SHARE_SECONDS: f64 = 0.5;
const MAX_SHARE_SECONDS: f64 = 10.0;

struct Session<'a> {
    plan: &'a TrainingPlan,
    setup: &'a Setup,
    observer: &'a dyn Observer,
    stop: &'a AtomicBool,
    shared: &'a Shared<'a>,
    reader: Reader<'a>,
    archive: Archive<'a>,
    remotes: RemoteWorkers<'a>,
    /// When remote workers last got a net.
    net_shared: Instant,
    events: Option<Events>,
    /// The run's totals at the start of this command.
    before: Totals,
    started: Instant,
    /// When it last saved.
    saved: Instant,
    /// When it last reported.
    updated: Instant,
    backlog: Backlog,
    progress: Progress,
    /// The warnings that this command has given, without their figures.
    warned: HashSet<String>,
}

/// Restores the learner, trains, and saves.
pub fn run(
    plan: &TrainingPlan,
    setup: &Setup,
    observer: &dyn Observer,
    stop: &AtomicBool,
) -> Result<()> {
    // Loading the library is no part of the time that the user gave to training.
    andernach_network::prepare_libtorch();
    let started = Instant::now();
    let cpu = ProcessTime::try_now()?;
    let Setup { run, config, allowance, .. } = setup;
    let LearnerState { snapshot: start, mut bookmark, ladder } =
        LearnerState::restore(run, observer, &setup.first)?;
    bookmark.config = run.numbers(Series::Configs)?.pop().unwrap_or(0);
    bookmark.settings = Some(toml::to_string(config)?);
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
        net: Mutex::new(PublishedNet::new(&net)),
        intake: Mutex::new(Intake::new(setup, bookmark.clone())),
        learners: allowance.learners,
        threads: plan.threads,
        cpu,
        is_over: false.into(),
    };
    lock(&shared.learner.account).credit = bookmark.credit;
    let reader = Reader::new(run, observer, &shared.intake, &shared.learner)?;
    reader.restore_window(&bookmark.window)?;
    let is_bucket = is_url(&plan.run);
    let usual_events = (!is_bucket).then(|| plan.run.join("tensorboard"));
    let events = plan.events.clone().or(usual_events);
    let mut session = Session {
        plan,
        setup,
        observer,
        stop,
        shared,
        reader,
        archive: Archive::new(run, config.budget, bookmark.clone())?,
        remotes: RemoteWorkers::new(run, is_bucket)?,
        net_shared: started,
        events: events.map(|folder| Events::open(&folder, first_step)).transpose()?,
        before: bookmark.totals.clone(),
        started,
        saved: started,
        updated: started,
        backlog: Backlog::default(),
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
    fn rating_games(&self) -> RatingGames<'a> {
        RatingGames { run: &self.setup.run, config: &self.setup.config }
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
            last.rater = Some(Rater::new(self.rating_games(), &self.shared.ladder));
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
            let others: Vec<_> =
                others.iter_mut().map(|thread| scope.spawn(move || thread.run())).collect();
            let led = panic_as_error("the learner", || self.lead(own));
            shared.is_over.store(true, Relaxed);
            // An exact run drops its open shard and plays it again when resumed, since a short
            // shard would change all that follows it.
            let flushed = if self.is_exact() { Ok(()) } else { own.flush() };
            let mut result = led.and(flushed);
            for thread in others {
                result = result.and(thread.join().expect("threads catch their panics"));
            }
            result
        })
    }

    /// The calling thread's loop: its duties first, and then the work of any thread.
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

    /// Whether this command must repeat exactly, wherever it is stopped and resumed.
    fn is_exact(&self) -> bool {
        let is_alone = self.plan.threads == 1 && self.plan.workers == 1 && self.remotes.is_empty();
        is_alone && matches!(self.plan.budget, Budget::Steps(_))
    }

    /// Does whichever of its duties are due. True if it has read a shard, since more may be
    /// waiting.
    fn coordinate(&mut self) -> Result<bool> {
        if self.updated.elapsed() >= UPDATE_EVERY {
            self.report()?;
        }
        if self.remotes.is_due() {
            self.serve_remotes()?;
        }
        // A shard is left unread while all learners have work, which makes remote workers wait.
        Ok(self.shared.wanted_learners() < self.shared.learners && self.reader.read()?)
    }

    /// Queues the remote workers' new shards, and sends them the newest net and a beacon.
    fn serve_remotes(&mut self) -> Result<()> {
        self.remotes.collect(&mut self.reader)?;
        let pause = (self.progress.totals.seconds / SHARE_DIVISOR)
            .clamp(MIN_SHARE_SECONDS, MAX_SHARE_SECONDS);
        let snapshot = self.shared.learner.trainer.snapshot();
        if !self.remotes.is_empty()
            && self.net_shared.elapsed().as_secs_f64() >= pause
            && self.remotes.beacon.net != snapshot.origin.step
        {
            archive::put_net(&self.setup.run, &snapshot.net()?)?;
            self.remotes.beacon.net = snapshot.origin.step;
            self.net_shared = Instant::now();
        }
        self.remotes.signal(&self.reader)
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
        let gain = self.rating_games().closing_match(
            &snapshot.net()?,
            earlier,
            shared.threads,
            should_stop,
        );
        let mut ladder = lock(&shared.ladder);
        ladder.closing = gain.or(ladder.closing);
        ladder.seconds += clock.elapsed().as_secs_f64();
        Ok(())
    }

    /// Takes in the last shards, and saves. If the budget is spent, as it is not after an
    /// interruption, it also dismisses the remote workers and plays the closing match.
    fn finish(&mut self) -> Result<()> {
        let has_ended = self.spent() >= self.end_of_training();
        self.remotes.beacon.has_ended = has_ended;
        self.remotes.collect(&mut self.reader)?;
        self.remotes.signal(&self.reader)?;
        while !self.is_exact() && self.reader.read()? {}
        if has_ended {
            self.play_closing_match()?;
        }
        self.save()
    }
}

#[cfg(test)]
mod tests;
