//! What a caller asks of training, and what it hears back.

use std::path::PathBuf;
use std::time::Duration;

use andernach_network::Net;
use andernach_store::Progress;

use crate::config::Changes;

/// How much more to train.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    Time(Duration),
    CpuTime(Duration),
    Steps(u64),
}

#[derive(Debug)]
pub struct Plan {
    /// A directory, or a bucket's URL.
    pub run: PathBuf,
    /// The folder for TensorBoard's events, if not the one in the run's directory.
    pub events: Option<PathBuf>,
    pub changes: Changes,
    /// The net that a new run starts from.
    pub init: Option<Net>,
    pub budget: Budget,
    /// At least one. Any of them may learn.
    pub threads: usize,
    /// Those of the threads that may also play.
    pub workers: usize,
}

/// Where training stands.
#[derive(Debug)]
pub struct Standing<'a> {
    /// Its totals are of this moment, and the rest is of the last save.
    pub progress: &'a Progress,
    /// The part of the budget that is spent.
    pub spent: f64,
}

pub trait Observer {
    /// Something that the user should know.
    fn note(&self, text: &str);
    /// Something that is missing, or was dropped.
    fn warn(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }
    /// Called a few times a second.
    fn update(&self, standing: &Standing);
}
