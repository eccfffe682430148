//! The small, short-lived files by which the learner and remote workers know of each other.
//!
//! The learner writes a [`Beacon`], which says what to play with. Each worker writes a heartbeat,
//! which is its [`WorkerProgress`]. Since no file is ever changed, each is replaced by writing one
//! with the next number and deleting an older one.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use andernach_support::Result;
use serde::{Deserialize, Serialize};

use crate::json::{from_json, to_json};
use crate::{Run, Series, WorkerProgress};

const HEARTBEAT_FOLDER: &str = "workers";
/// Workers ask for each beacon by its number, so one must stay until they have had time to look.
/// A learner writes at most four a second.
const KEPT_BEACONS: u64 = 8;

/// Seconds since 1970.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

/// The learner's sign of life.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Beacon {
    /// A random number for each learner. Without it two learners could write the same bytes, and
    /// in a bucket each would take the other's beacon for its own.
    pub learner: u32,
    /// Whether the learner's budget is spent.
    pub has_ended: bool,
    /// The numbers of the net and the config to play with.
    pub net: u64,
    pub config: u64,
    /// The simulations for each move, if the config leaves them to the learner.
    #[serde(default)]
    pub simulations: u32,
    /// For each live worker, the sequence number of the next shard that the learner will read.
    pub cursors: BTreeMap<String, u64>,
}

impl Beacon {
    /// How often a learner writes one when it has no news.
    pub const EVERY: Duration = Duration::from_secs(1);
}

fn heartbeat_key(worker: &str, number: u64) -> String {
    format!("{HEARTBEAT_FOLDER}/{worker}.{number:010}.json")
}

/// The worker and the number in a heartbeat's file name.
fn parse_heartbeat_name(name: &str) -> Option<(String, u64)> {
    let (worker, number) = name.strip_suffix(".json")?.split_once('.')?;
    Some((worker.into(), number.parse().ok()?))
}

impl Run {
    /// False if another learner has taken the number.
    pub fn put_beacon(&self, number: u64, beacon: &Beacon) -> Result<bool> {
        let is_ours = self.put(Series::Beacons, number, &to_json(beacon))?;
        if let Some(old) = number.checked_sub(KEPT_BEACONS) {
            self.delete(Series::Beacons, old)?;
        }
        Ok(is_ours)
    }

    /// A damaged beacon is as good as none, since another soon follows.
    pub fn beacon_at(&self, number: u64) -> Result<Option<Beacon>> {
        Ok(self.get(Series::Beacons, number)?.and_then(|file| from_json(&file).ok()))
    }

    /// The newest beacon, with its number.
    pub fn beacon(&self) -> Result<Option<(u64, Beacon)>> {
        let Some(&number) = self.numbers(Series::Beacons)?.last() else { return Ok(None) };
        Ok(self.beacon_at(number)?.map(|beacon| (number, beacon)))
    }

    pub fn put_heartbeat(&self, number: u64, worker: &WorkerProgress) -> Result<()> {
        self.storage.put(&heartbeat_key(&worker.name, number), &to_json(worker))?;
        if let Some(old) = number.checked_sub(1) {
            self.delete_heartbeat(&worker.name, old)?;
        }
        Ok(())
    }

    pub fn delete_heartbeat(&self, worker: &str, number: u64) -> Result<()> {
        self.storage.delete(&heartbeat_key(worker, number))
    }

    /// The number of each remote worker's last heartbeat.
    pub fn heartbeats(&self) -> Result<BTreeMap<String, u64>> {
        let files = self.storage.list(HEARTBEAT_FOLDER, "")?;
        Ok(files.iter().filter_map(|file| parse_heartbeat_name(&file.name)).collect())
    }

    /// What the remote workers last said of themselves.
    pub fn remote_workers(&self) -> Result<Vec<WorkerProgress>> {
        let mut workers = Vec::new();
        for (name, number) in self.heartbeats()? {
            let mut file = self.storage.get(&heartbeat_key(&name, number))?;
            if file.is_none() {
                // The worker has replaced it since the listing.
                file = self.storage.get(&heartbeat_key(&name, number + 1))?;
            }
            workers.extend(file.and_then(|file| from_json(&file).ok()));
        }
        Ok(workers)
    }
}
