//! What a caller asks of training.

use std::path::PathBuf;
use std::time::Duration;

use andernach_network::Net;

use crate::config::Changes;

/// How much more to train.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    Time(Duration),
    CpuTime(Duration),
    Steps(u64),
}

/// The net that a new run starts from.
#[derive(Debug)]
pub struct InitialNet {
    pub net: Net,
    /// Whether it was named as `builtin`, which an upgrade may have changed since the run began.
    pub is_builtin: bool,
}

impl From<Net> for InitialNet {
    fn from(net: Net) -> InitialNet {
        InitialNet { net, is_builtin: false }
    }
}

/// One `train` command.
#[derive(Debug)]
pub struct TrainingPlan {
    /// A directory, or a bucket's URL.
    pub run: PathBuf,
    /// The folder for TensorBoard's events, if not the one in the run's directory.
    pub events: Option<PathBuf>,
    /// To the run's stored settings, or to the defaults for a new run.
    pub changes: Changes,
    pub init: Option<InitialNet>,
    pub budget: Budget,
    /// At least one. Any of them may learn.
    pub threads: usize,
    /// How many of the threads may also play.
    pub workers: usize,
}
