//! A thread of a remote worker that plays games.
//!
//! Before each game it looks at the shared [`Assignment`], which the uploader replaces when the
//! learner has a new net or config. It hands each full shard to the uploader.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use andernach_store::{Run, ShardId};
use andernach_support::lock;
use crossbeam_channel::Sender;

use crate::config::{Effort, SelfPlay};
use crate::{PlayedShard, PublishedNet, Worker};

/// Each shard costs some requests, so a remote worker's first shards are already of the size
/// that a local worker's have from this sequence number on.
const FIRST_SEQUENCE: u64 = 30;

/// What the players play with.
#[derive(Clone)]
pub struct Assignment {
    pub net: PublishedNet,
    pub settings: SelfPlay,
    pub effort: Effort,
    /// The number of the config that the settings are from.
    pub config: u64,
}

/// The shard's id only seeds and sizes its games. The uploader gives it the one that it is stored
/// by.
fn new_worker(run: &Run, name: &str, assignment: &Assignment) -> Worker {
    let worker = format!("{name}/{}", assignment.config);
    Worker::new(&run.manifest, assignment.settings, ShardId { worker, sequence: FIRST_SEQUENCE })
}

/// Plays until `is_over` is set, or nobody takes its shards any more.
pub fn play(
    run: &Run,
    name: &str,
    shared: &Mutex<Assignment>,
    shards: Sender<PlayedShard>,
    is_over: &AtomicBool,
) {
    let mut assignment = lock(shared).clone();
    let mut worker = new_worker(run, name, &assignment);
    loop {
        let old_config = assignment.config;
        assignment = lock(shared).clone();
        let has_new_config = assignment.config != old_config;
        let is_last = is_over.load(Relaxed);
        let is_shard_due = is_last || worker.is_full(1) || has_new_config;
        if is_shard_due && let Some(shard) = worker.take_shard() {
            // Sending waits while the learner is behind or away.
            if shards.send(shard).is_err() {
                return;
            }
        }
        if is_last {
            return;
        }
        if has_new_config {
            worker = new_worker(run, name, &assignment);
        }
        worker.settings = assignment.settings.at(assignment.effort);
        worker.play(&assignment.net);
    }
}
