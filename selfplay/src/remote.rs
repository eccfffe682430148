//! A worker in a process of its own, which knows the learner only through the run's storage.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use andernach_store::{Beacon, Games, Run, ShardId, Targets, WorkerProgress, refuse};
use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender};

use crate::config::{Config, SelfPlay};
use crate::{Published, Worker, nets};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const BEAT_EVERY: Duration = Duration::from_secs(3);
/// A learner that gives no sign for so long is away.
const AWAY: Duration = Duration::from_secs(15);
/// Each shard costs some requests, so a remote worker's start as large as a local one's later ones.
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
    let hire = |orders: &Orders| {
        let first =
            ShardId { worker: format!("{name}/{}", orders.config), sequence: FIRST_SEQUENCE };
        (Worker::new(&run.manifest, orders.settings, first), orders.config)
    };
    let (mut worker, mut config) = hire(&read());
    loop {
        let (orders, is_last) = (read(), is_over.load(Relaxed));
        // Sending waits while the learner is behind or away.
        if (is_last || worker.is_full() || config != orders.config)
            && worker.take_shard().is_some_and(|shard| shards.send(shard).is_err())
            || is_last
        {
            return;
        }
        if config != orders.config {
            (worker, config) = hire(&orders);
        }
        worker.play(&orders.net);
    }
}

/// The one thread that talks to the storage.
struct Courier<'a> {
    run: &'a Run,
    listener: &'a dyn Listener,
    progress: WorkerProgress,
    beats: u64,
    beaten: Option<Instant>,
    /// The time and the simulations at each recent upload.
    uploads: Vec<(Instant, u64)>,
    /// The last beacon's number, and when it was new.
    seen: (Option<u64>, Instant),
    beacon: Beacon,
}

impl Courier<'_> {
    fn beat(&mut self) -> Result<()> {
        if self.beaten.is_none_or(|time| time.elapsed() >= BEAT_EVERY) {
            self.uploads.retain(|(time, _)| time.elapsed().as_secs() < 30);
            let rate = |(first, _): &(Instant, u64)| {
                self.uploads[1..].iter().map(|upload| upload.1).sum::<u64>() as f64
                    / first.elapsed().as_secs_f64()
            };
            (self.progress.simulations_per_second, self.progress.last_seen) =
                (self.uploads.first().map(rate), andernach_store::now());
            self.run.put_heartbeat(self.beats, &self.progress)?;
            self.listener.update(&self.progress);
            (self.beats, self.beaten) = (self.beats + 1, Some(Instant::now()));
        }
        Ok(())
    }

    /// Whether there is a new beacon.
    fn look(&mut self) -> Result<bool> {
        self.beat()?;
        let Some((number, beacon)) =
            self.run.beacon()?.filter(|&(number, _)| Some(number) != self.seen.0)
        else {
            return Ok(false);
        };
        (self.seen, self.beacon) = ((Some(number), Instant::now()), beacon);
        Ok(true)
    }

    fn orders(&self) -> Result<Orders> {
        let net = nets::newest(self.run, &|warning| self.listener.note(warning))?;
        let settings = Config::stored(self.run)?.context("the run has no config")?.selfplay;
        Ok(Orders { net: Published::new(&net), settings, config: self.beacon.config })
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
    fn carry(
        &mut self,
        (shards, threads): (&Receiver<Shard>, usize),
        orders: &RwLock<Orders>,
        stop: &AtomicBool,
    ) -> Result<()> {
        let (mut played, mut was_away) = ((self.beacon.net, self.beacon.config), false);
        while !stop.load(Relaxed) && !self.beacon.has_ended {
            let (next_look, is_away) = (Instant::now() + LOOK_EVERY, self.seen.1.elapsed() > AWAY);
            if is_away != std::mem::replace(&mut was_away, is_away) {
                self.listener.note(if is_away {
                    "the learner is away; waiting for it"
                } else {
                    "the learner is back"
                });
            }
            let room = self
                .beacon
                .cursors
                .get(&self.progress.name)
                .map_or(0, |read| read + 2 * threads as u64 + 2);
            while !is_away && self.progress.shards < room {
                match shards.recv_deadline(next_look) {
                    Ok(shard) => self.upload(shard)?,
                    Err(error) if error.is_timeout() => break,
                    Err(_) => anyhow::bail!("the players have panicked, as shown above"),
                }
            }
            std::thread::sleep(next_look.saturating_duration_since(Instant::now()));
            if self.look()?
                && std::mem::replace(&mut played, (self.beacon.net, self.beacon.config)) != played
            {
                let new = self.orders()?;
                *orders.write().unwrap_or_else(PoisonError::into_inner) = new;
            }
        }
        Ok(())
    }
}

/// Plays for the run until it ends or `stop` is set. It waits so long for a learner to appear.
pub fn work(
    location: &Path,
    (name, threads): (&str, usize),
    wait: Duration,
    listener: &dyn Listener,
    stop: &AtomicBool,
) -> Result<WorkerProgress> {
    let (storage, started) = (andernach_store::storage(location)?, Instant::now());
    let is_patient = || {
        std::thread::sleep(LOOK_EVERY);
        !stop.load(Relaxed) && started.elapsed() < wait
    };
    if Run::find(storage.clone())?.is_none() {
        listener.note(&format!(
            "there is no run at {} yet; waiting for its learner",
            location.display()
        ));
        while Run::find(storage.clone())?.is_none() && is_patient() {}
    }
    let run = &Run::open(location)?;
    // Never the same twice, so neither are its seeds, whatever other workers are called.
    let name = format!(
        "{}-{:08x}",
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
        rand::random::<u32>()
    );
    let (progress, seen) =
        (WorkerProgress { name: name.clone(), ..Default::default() }, (None, started));
    let mut courier = Courier {
        run,
        listener,
        progress,
        beats: 0,
        beaten: None,
        uploads: Vec::new(),
        seen,
        beacon: Beacon::default(),
    };

    // Only a beacon that comes after the first look shows a learner that is alive.
    courier.look()?;
    while !courier.look()? {
        if !is_patient() {
            run.delete_heartbeat(&name, courier.beats - 1)?;
            if !courier.beacon.has_ended && !stop.load(Relaxed) {
                refuse!(
                    "no learner is training {}; start \"andernach train\" there, or raise --wait",
                    location.display()
                );
            }
            return Ok(courier.progress);
        }
    }
    listener.note(&format!("playing {} as {name}", run.variant()));

    let (orders, is_over, (sender, shards)) =
        (&RwLock::new(courier.orders()?), &AtomicBool::new(false), crossbeam_channel::bounded(0));
    std::thread::scope(|scope| {
        for (thread, sender) in std::iter::repeat_n(sender, threads).enumerate() {
            let name = format!("{name}/{thread}");
            scope.spawn(move || play(run, name, orders, sender, is_over));
        }
        let carried = courier.carry((&shards, threads), orders, stop);
        is_over.store(true, Relaxed);
        // Finished games are kept, unless no learner will read them.
        let wanted = carried.is_ok() && !courier.beacon.has_ended;
        carried
            .and(shards.into_iter().filter(|_| wanted).try_for_each(|shard| courier.upload(shard)))
    })?;
    Ok(courier.progress)
}
