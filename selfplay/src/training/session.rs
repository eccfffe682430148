//! The threads of one `train` command.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use andernach_store::{Progress, Run, ShardId, Totals, is_url};
use anyhow::{Result, anyhow};
use cpu_time::{ProcessTime, ThreadTime};
use crossbeam_channel::{Receiver, Sender};

use super::archive::{self, Archive};
use super::events::Events;
use super::fleet::Fleet;
use super::ladder::{self, Ladder, Rater, is_milestone};
use super::learner::Learner;
use super::ledger::{self, Ledger};
use super::setup::Setup;
use crate::{Budget, Observer, Plan, Published, Standing, Worker};

/// Workers get a new net at least this often, in steps.
const PUBLISH_EVERY: u64 = 64;
const UPDATE_EVERY: Duration = Duration::from_millis(200);

/// What the threads share.
struct Hub<'a> {
    run: &'a Run,
    net: RwLock<Published>,
    shards: Sender<ShardId>,
    ladder: Mutex<Ladder>,
    cpu: ProcessTime,
    is_over: AtomicBool,
    /// Whether workers should wait, as they do once some are remote.
    is_behind: AtomicBool,
}

/// What a thread does when it is not learning.
struct Hand<'a> {
    hub: &'a Hub<'a>,
    worker: Option<Worker>,
    rater: Option<Rater<'a>>,
}

impl Hand<'_> {
    fn step(&mut self) -> Result<()> {
        if let Some(rater) = &mut self.rater {
            rater.step(self.hub.cpu.elapsed().as_secs_f64());
        }
        let Some(worker) = self.worker.as_mut().filter(|_| !self.hub.is_behind.load(Relaxed))
        else {
            std::thread::sleep(Duration::from_millis(5));
            return Ok(());
        };
        let net = self.hub.net.read().unwrap_or_else(PoisonError::into_inner).clone();
        worker.play(&net);
        if worker.is_full() { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if let Some((games, targets)) = self.worker.as_mut().and_then(Worker::take_shard) {
            self.hub.run.put_shard(&games, &targets)?;
            self.hub.shards.send(games.header.id)?;
        }
        Ok(())
    }

    /// A step, or the last flush, with a panic as an error.
    fn guarded(&mut self, work: fn(&mut Self) -> Result<()>) -> Result<()> {
        let panicked =
            |_| Err(anyhow!("a worker panicked, as shown above; the same command resumes the run"));
        let done = catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(panicked);
        if done.is_err() {
            self.hub.is_over.store(true, Relaxed);
            self.worker = None;
        }
        done
    }
}

/// The learner's thread.
struct Session<'a> {
    plan: &'a Plan,
    setup: &'a Setup,
    observer: &'a dyn Observer,
    hub: &'a Hub<'a>,
    shards: Receiver<ShardId>,
    learner: Learner<'a>,
    archive: Archive<'a>,
    fleet: Fleet<'a>,
    /// When remote workers last got a net.
    shared: Instant,
    events: Option<Events>,
    /// At the start of this command.
    before: Totals,
    started: Instant,
    saved: Instant,
    updated: Instant,
    progress: Progress,
    /// The warnings that this command has given, without their figures.
    warned: HashSet<String>,
}

pub fn run(plan: &Plan, setup: &Setup, observer: &dyn Observer, stop: &AtomicBool) -> Result<()> {
    let (started, cpu) = (Instant::now(), ProcessTime::try_now()?);
    let Setup { run, config, .. } = setup;
    let (mut trainer, mut bookmark, ladder) = archive::restore(run, observer, setup.first.clone())?;
    bookmark.config = setup.check_config(bookmark.config, observer)?;
    let (sender, shards) = crossbeam_channel::unbounded();
    let net = RwLock::new(Published::new(trainer.net()?));
    let hub = &Hub {
        run,
        net,
        shards: sender,
        ladder: Mutex::new(ladder),
        cpu,
        is_over: false.into(),
        is_behind: false.into(),
    };
    let events = plan.events.clone().or((!is_url(&plan.run)).then(|| plan.run.join("tensorboard")));
    let mut session = Session {
        plan,
        setup,
        observer,
        hub,
        shards,
        archive: Archive::new(run, config.budget, bookmark.clone())?,
        fleet: Fleet::new(run, is_url(&plan.run))?,
        shared: started,
        events: events.map(|folder| Events::open(&folder, trainer.steps())).transpose()?,
        before: bookmark.totals.clone(),
        learner: Learner::new(
            run,
            observer,
            (config.learner, setup.replay_bytes),
            (trainer, bookmark),
        )?,
        started,
        saved: started,
        updated: started,
        progress: run.latest_progress()?,
        warned: HashSet::new(),
    };
    session.keep_milestone()?;

    let mut hands: Vec<Hand> = Vec::new();
    hands.extend((!plan.learner_plays).then_some(Hand { hub, worker: None, rater: None }));
    for number in 0..plan.workers {
        let next = session.learner.next_shard(format!("local-{number}"))?;
        hands.push(Hand {
            hub,
            worker: Some(Worker::new(&run.manifest, config.selfplay, next)),
            rater: None,
        });
    }
    hands.last_mut().expect("the learner has a thread").rater =
        Some(Rater::new(run, config, &hub.ladder));
    let (own, others) = hands.split_first_mut().expect("the learner has a thread");

    let (learned, played) = std::thread::scope(|scope| {
        let work = |hand: &mut Hand| {
            while !hub.is_over.load(Relaxed) {
                hand.guarded(Hand::step)?;
            }
            hand.guarded(Hand::flush)
        };
        let threads: Vec<_> =
            others.iter_mut().map(|hand| scope.spawn(move || work(hand))).collect();
        let mut own_games = Ok(());
        let learned = catch_unwind(AssertUnwindSafe(|| {
            while !stop.load(Relaxed) && !hub.is_over.load(Relaxed) && session.spent() < 1.0 {
                if !session.step()? {
                    own_games = own.guarded(Hand::step);
                }
            }
            Ok(())
        }));
        hub.is_over.store(true, Relaxed);
        // A short shard would change all that follows it.
        if !session.is_exact() {
            own_games = own_games.and(own.guarded(Hand::flush));
        }
        let results =
            threads.into_iter().map(|thread| thread.join().expect("hands catch their panics"));
        (learned, results.fold(own_games, Result::and))
    });
    // After the learner's own failure its weights are not to be trusted, so the last save stands.
    learned.unwrap_or_else(|_| {
        Err(anyhow!("the learner panicked, as shown above; the same command resumes the run"))
    })?;
    played.and(session.finish())
}

impl Session<'_> {
    fn is_alone(&self) -> bool {
        self.plan.learner_plays && self.plan.workers == 1 && self.fleet.is_empty()
    }

    fn is_exact(&self) -> bool {
        self.is_alone() && matches!(self.plan.budget, Budget::Steps(_))
    }

    fn spent(&self) -> f64 {
        let part = |spent: f64, budget: f64| if spent < budget { spent / budget } else { 1.0 };
        match self.plan.budget {
            Budget::Time(time) => part(self.started.elapsed().as_secs_f64(), time.as_secs_f64()),
            Budget::CpuTime(time) => part(self.hub.cpu.elapsed().as_secs_f64(), time.as_secs_f64()),
            Budget::Steps(steps) => {
                part((self.learner.trainer.steps() - self.before.steps) as f64, steps as f64)
            }
        }
    }

    /// Does the learner's next job. False if there is none.
    fn step(&mut self) -> Result<bool> {
        if self.updated.elapsed() >= UPDATE_EVERY {
            self.report()?;
        }
        self.learner.unread.extend(self.shards.try_iter());
        if self.fleet.is_due() {
            self.tend_fleet()?;
        }
        // Alone on a machine, workers do not wait for the learner: cores would idle, and fresh
        // games are worth more than using older ones as often as was planned.
        let may_skip = self.plan.workers > 0 && self.fleet.is_empty() && !self.is_alone();
        if may_skip && self.learner.unread.len() > 2 * self.plan.workers {
            self.learner.forgive();
        }
        let is_behind = !self.fleet.is_empty() && self.learner.unread.len() > 2 * self.plan.workers;
        self.hub.is_behind.store(is_behind, Relaxed);
        if !self.learner.owes_a_step() {
            return self.learner.read();
        }
        let clock = ThreadTime::try_now()?;
        self.learner.step()?;
        self.keep_milestone()?;
        if !self.learner.owes_a_step() || self.learner.trainer.steps().is_multiple_of(PUBLISH_EVERY)
        {
            let net = Published::new(self.learner.trainer.net()?);
            *self.hub.net.write().unwrap_or_else(PoisonError::into_inner) = net;
        }
        self.learner.totals().learner_seconds += clock.elapsed().as_secs_f64();
        Ok(true)
    }

    fn tend_fleet(&mut self) -> Result<()> {
        self.fleet.collect(&mut self.learner)?;
        let pause = (self.progress.totals.seconds / 100.0).clamp(0.5, 10.0);
        if !self.fleet.is_empty()
            && self.shared.elapsed().as_secs_f64() >= pause
            && self.fleet.beacon.net != self.learner.trainer.steps()
        {
            self.archive.put_net(self.learner.trainer.net()?)?;
            (self.fleet.beacon.net, self.shared) = (self.learner.trainer.steps(), Instant::now());
        }
        self.fleet.signal(&self.learner)
    }

    fn keep_milestone(&mut self) -> Result<()> {
        let step = self.learner.trainer.steps();
        if is_milestone(step) {
            self.archive.put_net(self.learner.trainer.net()?)?;
            ladder::lock(&self.hub.ladder).add(step);
        }
        Ok(())
    }

    fn read_clocks(&mut self) {
        let totals = self.learner.totals();
        totals.seconds = self.before.seconds + self.started.elapsed().as_secs_f64();
        totals.cpu_seconds = self.before.cpu_seconds + self.hub.cpu.elapsed().as_secs_f64();
        totals.rating_seconds = ladder::lock(&self.hub.ladder).seconds;
        self.progress.totals = totals.clone();
    }

    fn report(&mut self) -> Result<()> {
        self.read_clocks();
        // A young run changes fast, and its curves need more points.
        let interval = (self.progress.totals.seconds / 8.0)
            .max(2.0)
            .min(self.setup.config.budget.save_seconds);
        if self.saved.elapsed().as_secs_f64() >= interval {
            self.save()?;
        }
        self.observer.update(&Standing { progress: &self.progress, spent: self.spent() });
        self.updated = Instant::now();
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let ledger =
            std::mem::replace(&mut self.learner.ledger, Ledger::new(self.setup.run.variant()));
        let (recent, ladder) = (ledger.summary(), ladder::lock(&self.hub.ladder).clone());
        let progress = &mut self.progress;
        // A last save just after another has seen too little to replace its figures.
        if recent.value_loss.is_some() && recent.mean_plies.is_some()
            || progress.recent.phases.is_empty()
        {
            progress.recent = recent;
        } else {
            self.learner.ledger = ledger;
        }
        let (ratings, stall) = ladder.standings();
        let warnings: Vec<String> = stall
            .into_iter()
            .chain(ledger::neglected(&progress.recent))
            .chain(self.archive.warning())
            .collect();
        // A warning's figures change from save to save, and that is no news.
        let gist = |warning: &String| warning.replace(|c: char| c.is_ascii_digit() || c == '-', "");
        for warning in warnings.iter().filter(|warning| self.warned.insert(gist(warning))) {
            self.observer.note(&format!("warning: {warning}"));
        }
        (progress.ratings, progress.warnings, progress.window) =
            (ratings, warnings, self.learner.window());
        let workers = self.learner.roll.workers();
        if !workers.is_empty() {
            progress.workers = workers;
        }
        let bookmark = self.learner.bookmark();
        self.archive.save(&mut self.learner.trainer, bookmark, ladder, progress)?;
        self.saved = Instant::now();
        Ok(self.events.iter_mut().try_for_each(|events| events.add(progress))?)
    }

    fn finish(&mut self) -> Result<()> {
        self.learner.unread.extend(self.shards.try_iter());
        self.fleet.beacon.has_ended = self.spent() >= 1.0;
        self.fleet.collect(&mut self.learner)?;
        self.fleet.signal(&self.learner)?;
        while !self.is_exact() && self.learner.read()? {}
        self.read_clocks();
        self.save()
    }
}

#[cfg(test)]
mod tests;
