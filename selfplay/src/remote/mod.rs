//! A worker in a process of its own, which knows the learner only through the run's storage.
//!
//! Its threads play with the newest net, and hand their shards to one more thread, which makes all
//! requests: it writes heartbeats, follows the learner's beacons, and uploads as far as they allow.

mod watch;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use andernach_store::{Beacon, Games, Run, ShardId, Targets, WorkerProgress};
use andernach_support::refuse;
use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender};

use self::watch::Watch;
use crate::config::{Config, Effort, SelfPlay};
use crate::{Published, Worker};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const BEAT_EVERY: Duration = Duration::from_secs(3);
/// A learner that gives no sign for so long is away.
const AWAY: Duration = Duration::from_secs(15);
/// The rate that a heartbeat gives is over so long a time.
const RATE_WINDOW: Duration = Duration::from_secs(30);
/// Each shard costs some requests, so a remote worker's first shards are already of the size
/// that a local worker's have from this sequence number on.
const FIRST_SEQUENCE: u64 = 30;

/// What a worker tells its user.
pub trait Listener {
    fn note(&self, text: &str);
    fn update(&self, progress: &WorkerProgress);
}

/// What the players play with.
#[derive(Clone)]
struct Orders {
    net: Published,
    settings: SelfPlay,
    effort: Effort,
    config: u64,
}

type Shard = (Games, Vec<Targets>);

fn play(
    run: &Run,
    name: String,
    orders: &RwLock<Orders>,
    shards: Sender<Shard>,
    is_over: &AtomicBool,
) {
    let read = || orders.read().unwrap_or_else(PoisonError::into_inner).clone();
    let new_worker = |orders: &Orders| {
        let first =
            ShardId { worker: format!("{name}/{}", orders.config), sequence: FIRST_SEQUENCE };
        Worker::new(&run.manifest, orders.settings, first)
    };
    let mut orders = read();
    let mut worker = new_worker(&orders);
    loop {
        let config = orders.config;
        orders = read();
        let is_last = is_over.load(Relaxed);
        let is_due = is_last || worker.is_full(1) || config != orders.config;
        // Sending waits while the learner is behind or away.
        let is_cut_off =
            is_due && worker.take_shard().is_some_and(|shard| shards.send(shard).is_err());
        if is_last || is_cut_off {
            return;
        }
        if config != orders.config {
            worker = new_worker(&orders);
        }
        worker.settings = orders.settings.at(orders.effort);
        worker.play(&orders.net);
    }
}

/// The one thread that talks to the storage.
struct Uploader<'a> {
    run: &'a Run,
    listener: &'a dyn Listener,
    watch: Watch<'a>,
    progress: WorkerProgress,
    heartbeats: u64,
    last_heartbeat: Option<Instant>,
    /// The time and the simulations at each recent upload.
    uploads: Vec<(Instant, u64)>,
}

impl Uploader<'_> {
    fn beat(&mut self) -> Result<()> {
        if self.last_heartbeat.is_some_and(|time| time.elapsed() < BEAT_EVERY) {
            return Ok(());
        }
        self.uploads.retain(|(time, _)| time.elapsed() < RATE_WINDOW);
        self.progress.simulations_per_second =
            self.uploads.split_first().map(|((first, _), later)| {
                let simulations: u64 = later.iter().map(|(_, simulations)| simulations).sum();
                simulations as f64 / first.elapsed().as_secs_f64()
            });
        self.progress.last_seen = andernach_store::now();
        self.run.put_heartbeat(self.heartbeats, &self.progress)?;
        self.listener.update(&self.progress);
        self.heartbeats += 1;
        self.last_heartbeat = Some(Instant::now());
        Ok(())
    }

    /// Whether there is a new beacon.
    fn look(&mut self) -> Result<bool> {
        self.beat()?;
        Ok(self.watch.look()?)
    }

    fn orders(&self) -> Result<Orders> {
        let net = andernach_players::checkpoints::newest(self.run, &|warning| {
            self.listener.note(warning)
        })?;
        let settings = Config::stored(self.run)?.context("the run has no config")?.selfplay;
        let Beacon { config, simulations, .. } = self.watch.beacon;
        Ok(Orders { net: Published::new(&net), settings, effort: Effort(simulations), config })
    }

    fn upload(&mut self, (mut games, targets): Shard) -> Result<()> {
        self.beat()?;
        games.header.id =
            ShardId { worker: self.progress.name.clone(), sequence: self.progress.shards };
        self.run.put_shard(&games, &targets)?;
        self.progress.shards += 1;
        self.progress.games += games.games.len() as u64;
        self.uploads.push((Instant::now(), games.header.simulations));
        Ok(())
    }

    /// Uploads what the learner has room for, until the run ends.
    fn serve(
        &mut self,
        shards: &Receiver<Shard>,
        threads: usize,
        orders: &RwLock<Orders>,
        stop: &AtomicBool,
    ) -> Result<()> {
        let mut was_away = false;
        while !stop.load(Relaxed) && !self.watch.beacon.has_ended {
            let next_look = Instant::now() + LOOK_EVERY;
            let is_away = self.watch.silent_for() > AWAY;
            match (was_away, is_away) {
                (false, true) => self.listener.note("the learner is away; waiting for it"),
                (true, false) => self.listener.note("the learner is back"),
                _ => {}
            }
            was_away = is_away;

            let read = self.watch.beacon.cursors.get(&self.progress.name);
            let room = read.map_or(0, |read| read + 2 * threads as u64 + 2);
            while !is_away && self.progress.shards < room {
                match shards.recv_deadline(next_look) {
                    Ok(shard) => self.upload(shard)?,
                    Err(error) if error.is_timeout() => break,
                    Err(_) => anyhow::bail!("the players have panicked, as shown above"),
                }
            }
            std::thread::sleep(next_look.saturating_duration_since(Instant::now()));

            let in_use = (self.watch.beacon.net, self.watch.beacon.config);
            if self.look()? && (self.watch.beacon.net, self.watch.beacon.config) != in_use {
                let new = self.orders()?;
                *orders.write().unwrap_or_else(PoisonError::into_inner) = new;
            }
        }
        Ok(())
    }
}

/// What a worker is asked to do.
pub struct Job<'a> {
    pub run: &'a Path,
    /// The start of its name.
    pub name: &'a str,
    pub threads: usize,
    /// How long it waits for a learner to appear.
    pub wait: Duration,
}

/// Plays for the run until it ends or `stop` is set.
pub fn work(job: &Job, listener: &dyn Listener, stop: &AtomicBool) -> Result<WorkerProgress> {
    let location = job.run.display();
    let storage = andernach_store::storage(job.run)?;
    let started = Instant::now();
    let waits_on = || {
        std::thread::sleep(LOOK_EVERY);
        !stop.load(Relaxed) && started.elapsed() < job.wait
    };
    if Run::find(storage.clone())?.is_none() {
        listener.note(&format!("there is no run at {location} yet; waiting for its learner"));
        while Run::find(storage.clone())?.is_none() && waits_on() {}
    }
    // Only `open` says what is wrong, but it connects anew, and would not wait out an outage.
    let run = &Run::find(storage)?.map_or_else(|| Run::open(job.run), Ok)?;
    // Never the same twice, so neither are its seeds, whatever other workers are called.
    let stem = job.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = format!("{stem}-{:08x}", rand::random::<u32>());
    let mut uploader = Uploader {
        run,
        listener,
        watch: Watch::start(run)?,
        progress: WorkerProgress { name: name.clone(), ..Default::default() },
        heartbeats: 0,
        last_heartbeat: None,
        uploads: Vec::new(),
    };

    // Only a beacon that comes after the watch has started shows a learner that is alive.
    while !uploader.look()? {
        if !waits_on() {
            run.delete_heartbeat(&name, uploader.heartbeats - 1)?;
            if !uploader.watch.beacon.has_ended && !stop.load(Relaxed) {
                refuse!(
                    "no learner is training {location}; start \"andernach train\" there, or raise --wait"
                );
            }
            return Ok(uploader.progress);
        }
    }
    listener.note(&format!("playing {} as {name}", run.variant()));

    let orders = &RwLock::new(uploader.orders()?);
    let is_over = &AtomicBool::new(false);
    let (sender, shards) = crossbeam_channel::bounded(0);
    std::thread::scope(|scope| {
        for (thread, sender) in std::iter::repeat_n(sender, job.threads).enumerate() {
            let name = format!("{name}/{thread}");
            scope.spawn(move || play(run, name, orders, sender, is_over));
        }
        let served = uploader.serve(&shards, job.threads, orders, stop);
        is_over.store(true, Relaxed);
        // Finished games are kept, unless no learner will read them.
        let is_wanted = served.is_ok() && !uploader.watch.beacon.has_ended;
        let mut last_shards = shards.into_iter().filter(|_| is_wanted);
        served.and(last_shards.try_for_each(|shard| uploader.upload(shard)))
    })?;
    Ok(uploader.progress)
}
