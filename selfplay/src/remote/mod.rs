//! A worker in a process of its own, which knows the learner only through the run's storage.
//!
//! Its threads play with the newest net (`player`), and hand their shards to one more thread, which
//! makes all requests (`uploader`): it writes heartbeats, follows the learner's beacons, and
//! uploads as far as they allow. The learner's side is in `training/remotes.rs`.

mod player;
mod uploader;
mod watch;

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use andernach_store::{Run, WorkerProgress};
use andernach_support::refuse;
use anyhow::Result;

use self::uploader::Uploader;

const POLL_EVERY: Duration = Duration::from_millis(250);

/// What a worker tells its user.
pub trait Listener {
    fn note(&self, text: &str);
    fn update(&self, progress: &WorkerProgress);
}

/// What a worker is asked to do.
pub struct WorkerPlan<'a> {
    pub run: &'a Path,
    /// The start of its name.
    pub name: &'a str,
    pub threads: usize,
    /// How long it waits for a learner to appear.
    pub wait: Duration,
}

/// Plays for the run until it ends or `stop` is set.
pub fn work(
    job: &WorkerPlan,
    listener: &dyn Listener,
    stop: &AtomicBool,
) -> Result<WorkerProgress> {
    let location = job.run.display();
    let storage = andernach_store::storage(job.run)?;
    let started = Instant::now();
    // Sleeps a moment, and says whether to go on waiting.
    let keep_waiting = || {
        std::thread::sleep(POLL_EVERY);
        !stop.load(Relaxed) && started.elapsed() < job.wait
    };
    if Run::find(storage.clone())?.is_none() {
        listener.note(&format!("there is no run at {location} yet; waiting for its learner"));
        while Run::find(storage.clone())?.is_none() && keep_waiting() {}
    }
    let run = match Run::find(storage)? {
        Some(run) => run,
        // Only `open` says what is wrong, but it connects anew, and would not wait out an outage.
        None => Run::open(job.run)?,
    };
    let name = unique_name(job.name);
    let mut uploader = Uploader::new(&run, listener, &name)?;

    // Only a beacon that comes after the uploader has started shows a learner that is alive.
    while !uploader.poll()? {
        if !keep_waiting() {
            uploader.delete_heartbeat()?;
            if !uploader.has_run_ended() && !stop.load(Relaxed) {
                refuse!(
                    "no learner is training {location}; start \"andernach train\" there, or raise \
                     --wait"
                );
            }
            return Ok(uploader.progress);
        }
    }
    listener.note(&format!("playing {} as {name}", run.variant()));
    play_and_upload(&run, &mut uploader, job.threads, stop)?;
    Ok(uploader.progress)
}

/// A worker's games are seeded by its name. With a random ending no two workers play the same
/// games, whatever their users call them.
fn unique_name(start: &str) -> String {
    let stem = start.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("{stem}-{:08x}", rand::random::<u32>())
}

fn play_and_upload(
    run: &Run,
    uploader: &mut Uploader,
    threads: usize,
    stop: &AtomicBool,
) -> Result<()> {
    let assignment = &Mutex::new(uploader.fetch_assignment()?);
    let is_over = &AtomicBool::new(false);
    let (sender, shards) = crossbeam_channel::bounded(0);
    std::thread::scope(|scope| {
        for (thread, sender) in std::iter::repeat_n(sender, threads).enumerate() {
            let name = format!("{}/{thread}", uploader.progress.name);
            scope.spawn(move || player::play(run, &name, assignment, sender, is_over));
        }
        let served = uploader.serve(&shards, threads, assignment, stop);
        is_over.store(true, Relaxed);
        // Finished games are kept, unless no learner will read them.
        let is_wanted = served.is_ok() && !uploader.has_run_ended();
        // This loop owns the receiver. Leaving it early drops that, which frees waiting players.
        for shard in shards {
            if is_wanted {
                uploader.upload(shard)?;
            }
        }
        served
    })
}
