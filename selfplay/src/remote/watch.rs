//! Follows the learner's beacons at little cost.
//!
//! On S3 a listing costs over ten times as much as a read, and every worker pays it. So while
//! beacons keep coming, the next is asked for by its number. They are listed only when many have
//! piled up, or after a silence, which means that the learner is away, or has deleted the next
//! beacon before it was read.

use std::time::{Duration, Instant};

use andernach_store::{Beacon, Run};
use andernach_support::Result;

/// Twice the longest that a learner at work leaves between beacons.
const SILENCE: Duration = Duration::from_secs(2);
/// Over a slow link, beacons may come faster than they can be read one by one.
const MAX_READS: usize = 4;

pub struct BeaconWatch<'a> {
    run: &'a Run,
    /// The newest that has been seen.
    pub beacon: Beacon,
    /// The number after that beacon's.
    next: u64,
    /// When that beacon was first seen.
    seen: Instant,
    /// When the beacons were last listed.
    listed: Instant,
}

impl<'a> BeaconWatch<'a> {
    /// Starts from the beacon that is there now, which may be a dead learner's.
    pub fn start(run: &'a Run) -> Result<BeaconWatch<'a>> {
        let now = Instant::now();
        let mut watch =
            BeaconWatch { run, beacon: Beacon::default(), next: 0, seen: now, listed: now };
        watch.list()?;
        Ok(watch)
    }

    pub fn silent_for(&self) -> Duration {
        self.seen.elapsed()
    }

    /// Whether there is a new beacon.
    pub fn poll(&mut self) -> Result<bool> {
        let before = self.next;
        if self.silent_for() < SILENCE {
            self.catch_up()?;
        } else if self.listed.elapsed() >= SILENCE {
            self.list()?;
        }
        Ok(self.next != before)
    }

    fn catch_up(&mut self) -> Result<()> {
        for _ in 0..MAX_READS {
            let Some(beacon) = self.run.beacon_at(self.next)? else { return Ok(()) };
            self.accept(self.next, beacon);
        }
        self.list()
    }

    fn list(&mut self) -> Result<()> {
        self.listed = Instant::now();
        if let Some((number, beacon)) = self.run.beacon()?
            && number + 1 != self.next
        {
            self.accept(number, beacon);
        }
        Ok(())
    }

    fn accept(&mut self, number: u64, beacon: Beacon) {
        self.beacon = beacon;
        self.next = number + 1;
        self.seen = Instant::now();
    }
}
