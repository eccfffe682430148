//! The learner's side of remote workers.
//!
//! Workers announce themselves with heartbeats. The learner answers with beacons, which name the
//! net and the config to play with, and say how far it has read each worker's shards.
//!
//! It lists only the workers that are alive, and asks for each one's next shard by name, so the
//! cost of finding new shards does not grow with the run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use andernach_store::{Beacon, Run, Series, ShardId};
use anyhow::Result;

use super::faults::taken_over;
use super::reader::Reader;

const POLL_EVERY: Duration = Duration::from_millis(250);
/// A listing costs far more than asking by name, and heartbeats are seconds apart.
const LIST_EVERY: Duration = Duration::from_secs(1);
/// The longest between two polls. It is well short of the time after which workers take the
/// learner to be away.
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// A worker that is silent for so long is no longer asked for shards, until its next heartbeat.
const GONE: Duration = Duration::from_secs(600);
/// The pause after a poll is so many times as long as the poll took, so that over a slow link most
/// of the time is still left for learning.
const PAUSE_FACTOR: u32 = 4;

struct RemoteWorker {
    /// The number of its newest heartbeat, and when that was first seen.
    heartbeat: u64,
    heard: Instant,
    /// The sequence number after the last that is queued.
    queued: u64,
}

pub struct RemoteWorkers<'a> {
    run: &'a Run,
    /// Whether beacons are written even with no workers. In a bucket they stand in for the lock on
    /// a directory.
    always_signals: bool,
    workers: BTreeMap<String, RemoteWorker>,
    pub beacon: Beacon,
    next_beacon: u64,
    next_poll: Instant,
    /// When the heartbeats were last listed.
    listed: Option<Instant>,
    /// When the last beacon was written.
    signalled: Option<Instant>,
}

impl<'a> RemoteWorkers<'a> {
    pub fn new(run: &'a Run, always_signals: bool) -> Result<RemoteWorkers<'a>> {
        let config = run.next_number(Series::Configs)?.saturating_sub(1);
        let beacon = Beacon { learner: rand::random(), config, ..Beacon::default() };
        let next_beacon = run.next_number(Series::Beacons)?;
        Ok(RemoteWorkers {
            run,
            always_signals,
            workers: BTreeMap::new(),
            beacon,
            next_beacon,
            next_poll: Instant::now(),
            listed: None,
            signalled: None,
        })
    }

    pub fn len(&self) -> usize {
        self.workers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.workers.is_empty()
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next_poll
    }

    /// Finds new workers, and notes which of the others still live.
    fn list_workers(&mut self, reader: &mut Reader) -> Result<()> {
        let heard = Instant::now();
        self.listed = Some(heard);
        for (name, heartbeat) in self.run.heartbeats()? {
            let queued = reader.queued(&name);
            let remote =
                self.workers.entry(name).or_insert(RemoteWorker { heartbeat, heard, queued });
            if remote.heartbeat != heartbeat {
                remote.heartbeat = heartbeat;
                remote.heard = heard;
            }
        }
        Ok(())
    }

    /// Queues the shards that have arrived.
    pub fn collect(&mut self, reader: &mut Reader) -> Result<()> {
        let started = Instant::now();
        // At the end, even a worker that has only just come must be told.
        if self.beacon.has_ended || self.listed.is_none_or(|time| time.elapsed() >= LIST_EVERY) {
            self.list_workers(reader)?;
        }
        let mut gone = Vec::new();
        for (name, remote) in &mut self.workers {
            while self.run.has(Series::Games(name), remote.queued)? {
                reader.unread.push_back(ShardId { worker: name.clone(), sequence: remote.queued });
                remote.queued += 1;
            }
            if remote.heard.elapsed() > GONE {
                self.run.delete_heartbeat(name, remote.heartbeat)?;
                gone.push(name.clone());
            }
        }
        self.workers.retain(|name, _| !gone.contains(name));
        let pause = (PAUSE_FACTOR * started.elapsed()).clamp(POLL_EVERY, LONGEST_PAUSE);
        self.next_poll = Instant::now() + pause;
        Ok(())
    }

    /// Whether another learner has written beacons, and deleted the one with our next number, so
    /// that writing it would not fail. It would have deleted our last one first, so while that is
    /// there no listing is needed.
    fn is_overtaken(&self) -> Result<bool> {
        if self.signalled.is_some() && self.run.has(Series::Beacons, self.next_beacon - 1)? {
            return Ok(false);
        }
        Ok(self.run.next_number(Series::Beacons)? > self.next_beacon)
    }

    /// Tells the workers that the learner lives, and how far it has read.
    pub fn signal(&mut self, reader: &Reader) -> Result<()> {
        self.beacon.simulations = reader.effort().0;
        let cursors: BTreeMap<String, u64> =
            self.workers.keys().map(|name| (name.clone(), reader.cursor(name))).collect();
        let has_news = cursors != self.beacon.cursors || self.beacon.has_ended;
        self.beacon.cursors = cursors;
        let is_needed = self.always_signals || !self.is_empty();
        let is_due = has_news || self.signalled.is_none_or(|time| time.elapsed() >= Beacon::EVERY);
        if !is_needed || !is_due {
            return Ok(());
        }
        if self.is_overtaken()? || !self.run.put_beacon(self.next_beacon, &self.beacon)? {
            return Err(taken_over(self.run).into());
        }
        self.next_beacon += 1;
        self.signalled = Some(Instant::now());
        Ok(())
    }
}
