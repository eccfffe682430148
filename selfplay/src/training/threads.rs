//! What each thread of a `train` command does: learn, rate or play, whichever is needed.
//!
//! The threads are numbered, and the steps that are owed decide how many learn: the first does for
//! any, and each further one joins in when some more have piled up. So the threads share themselves
//! out as the speeds of playing and learning require, every game is learned from, and none waits.
//!
//! Early in a run nothing matters more than how soon a game improves the net that plays the next.
//! So a thread takes its own shard into the replay buffer, and few steps are left to pile up.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use andernach_network::{Net, Snapshot};
use andernach_store::Run;
use andernach_support::lock;
use anyhow::{Result, anyhow};
use cpu_time::{ProcessTime, ThreadTime};

use super::archive::put_net;
use super::intake::Intake;
use super::ladder::{Ladder, is_milestone};
use super::learner::{Learner, Loader};
use super::rater::Rater;
use crate::config::SelfPlay;
use crate::{PlayedShard, PublishedNet, Worker};

/// Workers get a new net at least this often, in steps.
const PUBLISH_EVERY: u64 = 64;
/// A young net changes fast, so it is published more often: its age divided by this is the gap.
const PUBLISH_DIVISOR: u64 = 128;
/// Publishing copies the whole net, so several threads leave at least this many steps between.
const MIN_PUBLISH_GAP: u64 = 4;
/// Each learning thread is there for some owed steps. Their number is the steps taken so far
/// divided by this, from 1 to [`MAX_OWED_PER_LEARNER`], since a young run can least afford a
/// delay.
const OWED_DIVISOR: u64 = 256;
const MAX_OWED_PER_LEARNER: u64 = 16;
/// The learner is behind once the owed steps call for this many times the threads that there are.
const BEHIND_FACTOR: usize = 4;
/// How long a thread sleeps when it may neither learn nor play.
const IDLE_SLEEP: Duration = Duration::from_millis(2);

/// Does the work, and turns a panic in it into an error that names `who`.
pub fn panic_as_error(who: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(anyhow!("{who} panicked, as shown above; the same command resumes the run"))
    })
}

/// What the threads share.
pub struct Shared<'a> {
    pub run: &'a Run,
    pub selfplay: SelfPlay,
    pub learner: Learner,
    pub ladder: Mutex<Ladder>,
    pub intake: Mutex<Intake<'a>>,
    /// The net that workers play with.
    pub net: Mutex<PublishedNet>,
    /// The most threads that may learn at once.
    pub learners: usize,
    pub threads: usize,
    /// The CPU time since this command began.
    pub cpu: ProcessTime,
    /// Tells all threads to finish.
    pub is_over: AtomicBool,
}

impl Shared<'_> {
    /// The threads that the owed steps call for, which may be more than can learn.
    pub fn wanted_learners(&self) -> usize {
        let owed_per_learner =
            (self.learner.trainer.steps() / OWED_DIVISOR).clamp(1, MAX_OWED_PER_LEARNER);
        self.learner.owed_steps().div_ceil(owed_per_learner) as usize
    }

    /// Whether the threads that cannot learn must stop playing, until the others have caught up.
    pub fn is_behind(&self) -> bool {
        self.learners < self.threads && self.wanted_learners() > BEHIND_FACTOR * self.threads
    }

    /// Stores the net, and puts it on the ladder.
    pub fn keep_milestone(&self, net: &Net) -> Result<()> {
        put_net(self.run, net)?;
        lock(&self.ladder).add(net.origin.step);
        Ok(())
    }

    /// A thread on its own publishes just before it plays, which is also what a resumed run does.
    fn is_time_to_publish(&self, step: u64) -> bool {
        if self.threads == 1 {
            return self.learner.owed_steps() == 0 || step.is_multiple_of(PUBLISH_EVERY);
        }
        let age = self.learner.age(step);
        let gap = (age / PUBLISH_DIVISOR).clamp(MIN_PUBLISH_GAP, PUBLISH_EVERY);
        step.is_multiple_of(gap.next_power_of_two())
    }

    /// Keeps the net if it is a milestone, and gives it to the workers if it is time to.
    fn after_step(&self, snapshot: &Snapshot) -> Result<()> {
        let step = snapshot.origin.step;
        if is_milestone(step) {
            self.keep_milestone(&snapshot.net()?)?;
        }
        if self.is_time_to_publish(step) {
            let clock = ThreadTime::now();
            let new = PublishedNet::new(&snapshot.net()?);
            let mut net = lock(&self.net);
            // A thread that was held up must not take the workers back to an older net.
            if new.step > net.step {
                *net = new;
            }
            drop(net);
            lock(&self.learner.account).log.cpu_seconds += clock.elapsed().as_secs_f64();
        }
        Ok(())
    }
}

pub struct TrainingThread<'a> {
    shared: &'a Shared<'a>,
    number: usize,
    /// Made at the thread's first step, since many threads never take one.
    loader: Option<Loader>,
    pub worker: Option<Worker>,
    pub rater: Option<Rater<'a>>,
}

impl<'a> TrainingThread<'a> {
    pub fn new(shared: &'a Shared<'a>, number: usize) -> TrainingThread<'a> {
        TrainingThread { shared, number, loader: None, worker: None, rater: None }
    }

    /// Takes a training step, if one is owed and this thread is needed for it.
    fn learn(&mut self) -> Result<bool> {
        let shared = self.shared;
        if self.number >= shared.wanted_learners().min(shared.learners) {
            return Ok(false);
        }
        let loader = self.loader.get_or_insert_with(|| shared.learner.loader());
        let Some(snapshot) = shared.learner.step(loader)? else { return Ok(false) };
        shared.after_step(&snapshot)?;
        Ok(true)
    }

    /// Plays the rating games that are due, and then some self-play.
    fn play(&mut self) -> Result<()> {
        let shared = self.shared;
        if let Some(rater) = &mut self.rater {
            rater.play_if_due(shared.cpu.elapsed().as_secs_f64());
        }
        let Some(worker) = self.worker.as_mut().filter(|_| !shared.is_behind()) else {
            std::thread::sleep(IDLE_SLEEP);
            return Ok(());
        };
        let net = lock(&shared.net).clone();
        worker.settings = shared.selfplay.at(lock(&shared.intake).effort());
        worker.play(&net);
        if worker.is_full(shared.threads) { self.store_shard() } else { Ok(()) }
    }

    fn store_shard(&mut self) -> Result<()> {
        if let Some(PlayedShard { games, targets }) =
            self.worker.as_mut().and_then(Worker::take_shard)
        {
            self.shared.run.put_shard(&games, &targets)?;
            let mut intake = lock(&self.shared.intake);
            let clock = ThreadTime::now();
            intake.admit(&self.shared.learner, games, Some(targets));
            intake.totals().serial_seconds += clock.elapsed().as_secs_f64();
        }
        Ok(())
    }

    /// Works for some milliseconds: one training step, or else one game.
    pub fn work(&mut self) -> Result<()> {
        self.catching_panics(|thread| if thread.learn()? { Ok(()) } else { thread.play() })
    }

    /// Works until the run is over.
    pub fn run(&mut self) -> Result<()> {
        while !self.shared.is_over.load(Relaxed) {
            self.work()?;
        }
        self.flush()
    }

    /// Stores the games that do not yet fill a shard.
    pub fn flush(&mut self) -> Result<()> {
        self.catching_panics(TrainingThread::store_shard)
    }

    /// Turns a panic into an error. Any error ends the run.
    fn catching_panics(&mut self, work: fn(&mut Self) -> Result<()>) -> Result<()> {
        let done = panic_as_error("a worker", || work(self));
        if done.is_err() {
            self.shared.is_over.store(true, Relaxed);
            self.worker = None;
        }
        done
    }
}
