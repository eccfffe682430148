//! The one thread of a remote worker that talks to the storage.
//!
//! It writes heartbeats, by which the learner finds this worker, and follows the learner's beacons.
//! A beacon says how many of this worker's shards have been read. Only a few more are uploaded, so
//! the players wait when the learner is behind or away.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use andernach_players::checkpoints;
use andernach_store::{Beacon, Run, ShardId, WorkerProgress};
use andernach_support::lock;
use anyhow::{Context, Result, bail};
use crossbeam_channel::Receiver;

use super::player::Assignment;
use super::watch::BeaconWatch;
use super::{Listener, POLL_EVERY};
use crate::config::{Config, Effort};
use crate::{PlayedShard, PublishedNet};

const HEARTBEAT_EVERY: Duration = Duration::from_secs(3);
/// A learner that gives no sign for so long is away.
const AWAY: Duration = Duration::from_secs(15);
/// The rate that a heartbeat gives is over so long a time.
const RATE_WINDOW: Duration = Duration::from_secs(30);

struct Upload {
    time: Instant,
    simulations: u64,
}

pub struct Uploader<'a> {
    run: &'a Run,
    listener: &'a dyn Listener,
    watch: BeaconWatch<'a>,
    pub progress: WorkerProgress,
    heartbeats: u64,
    last_heartbeat: Option<Instant>,
    /// Those within [`RATE_WINDOW`], the oldest first.
    uploads: Vec<Upload>,
}

impl<'a> Uploader<'a> {
    pub fn new(run: &'a Run, listener: &'a dyn Listener, name: &str) -> Result<Uploader<'a>> {
        Ok(Uploader {
            run,
            listener,
            watch: BeaconWatch::start(run)?,
            progress: WorkerProgress { name: name.into(), ..Default::default() },
            heartbeats: 0,
            last_heartbeat: None,
            uploads: Vec::new(),
        })
    }

    /// Whether the newest beacon says that the learner has spent its budget.
    pub fn has_run_ended(&self) -> bool {
        self.watch.beacon.has_ended
    }

    /// The first upload only starts the clock, since its games were played before it.
    fn simulations_per_second(&self) -> Option<f64> {
        let (first, later) = self.uploads.split_first()?;
        let simulations: u64 = later.iter().map(|upload| upload.simulations).sum();
        Some(simulations as f64 / first.time.elapsed().as_secs_f64())
    }

    fn write_heartbeat_if_due(&mut self) -> Result<()> {
        if self.last_heartbeat.is_some_and(|time| time.elapsed() < HEARTBEAT_EVERY) {
            return Ok(());
        }
        self.uploads.retain(|upload| upload.time.elapsed() < RATE_WINDOW);
        self.progress.simulations_per_second = self.simulations_per_second();
        self.progress.last_seen = andernach_store::now();
        self.run.put_heartbeat(self.heartbeats, &self.progress)?;
        self.listener.update(&self.progress);
        self.heartbeats += 1;
        self.last_heartbeat = Some(Instant::now());
        Ok(())
    }

    /// Leaves no sign of this worker for a later learner. It must have polled at least once.
    pub fn delete_heartbeat(&self) -> Result<()> {
        Ok(self.run.delete_heartbeat(&self.progress.name, self.heartbeats - 1)?)
    }

    /// Whether there is a new beacon.
    pub fn poll(&mut self) -> Result<bool> {
        self.write_heartbeat_if_due()?;
        Ok(self.watch.poll()?)
    }

    /// Fetches the run's newest net and config.
    pub fn fetch_assignment(&self) -> Result<Assignment> {
        let net = checkpoints::newest(self.run, &|warning| self.listener.note(warning))?;
        let settings = Config::stored(self.run)?.context("the run has no config")?.selfplay;
        let Beacon { config, simulations, .. } = self.watch.beacon;
        Ok(Assignment {
            net: PublishedNet::new(&net),
            settings,
            effort: Effort(simulations),
            config,
        })
    }

    /// Stores the shard as this worker's next, whichever of its threads played it.
    pub fn upload(&mut self, PlayedShard { mut games, targets }: PlayedShard) -> Result<()> {
        self.write_heartbeat_if_due()?;
        games.header.id =
            ShardId { worker: self.progress.name.clone(), sequence: self.progress.shards };
        self.run.put_shard(&games, &targets)?;
        self.progress.shards += 1;
        self.progress.games += games.games.len() as u64;
        self.uploads.push(Upload { time: Instant::now(), simulations: games.header.simulations });
        Ok(())
    }

    /// Uploads shards as they come, until the deadline or until enough are unread.
    fn upload_until(
        &mut self,
        deadline: Instant,
        shards: &Receiver<PlayedShard>,
        threads: usize,
    ) -> Result<()> {
        // A learner that has not yet found this worker takes none.
        let Some(&read) = self.watch.beacon.cursors.get(&self.progress.name) else { return Ok(()) };
        let max_unread = 2 * threads as u64 + 2;
        while self.progress.shards < read + max_unread {
            match shards.recv_deadline(deadline) {
                Ok(shard) => self.upload(shard)?,
                Err(error) if error.is_timeout() => break,
                Err(_) => bail!("the players have panicked, as shown above"),
            }
        }
        Ok(())
    }

    /// Uploads the players' shards and renews their assignment, until the run ends or `stop` is
    /// set.
    pub fn serve(
        &mut self,
        shards: &Receiver<PlayedShard>,
        threads: usize,
        assignment: &Mutex<Assignment>,
        stop: &AtomicBool,
    ) -> Result<()> {
        let mut was_away = false;
        while !stop.load(Relaxed) && !self.has_run_ended() {
            let next_poll = Instant::now() + POLL_EVERY;
            let is_away = self.watch.silent_for() > AWAY;
            match (was_away, is_away) {
                (false, true) => self.listener.note("the learner is away; waiting for it"),
                (true, false) => self.listener.note("the learner is back"),
                _ => {}
            }
            was_away = is_away;

            if !is_away {
                self.upload_until(next_poll, shards, threads)?;
            }
            std::thread::sleep(next_poll.saturating_duration_since(Instant::now()));

            let Beacon { net, config, .. } = self.watch.beacon;
            if self.poll()? && (self.watch.beacon.net != net || self.watch.beacon.config != config)
            {
                let new = self.fetch_assignment()?;
                *lock(assignment) = new;
            }
        }
        Ok(())
    }
}
