//! `worker`: self-play for a run whose learner is another process.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use andernach_selfplay::remote::{self, Listener, WorkerPlan};
use andernach_store::WorkerProgress;
use anyhow::Result;

use crate::common::{self, Common};
use crate::output::{self, count, plural};

const LONGEST_NAME: usize = 40;
/// The updates before the first line of progress, and from each line to the next.
const UPDATES_BEFORE_FIRST_LINE: u32 = 3;
const UPDATES_PER_LINE: u32 = 10;

/// Plays games for a run that another process trains, on this machine or another
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach worker --run s3://bucket/first")]
pub struct Args {
    /// The run: a shared directory, or s3://BUCKET/NAME
    #[arg(long, value_name = "DIR|URL")]
    run: PathBuf,
    /// The worker's name in status. A random ending is added to it
    #[arg(long, default_value = "worker")]
    name: String,
    /// How long to wait at the start for a learner
    #[arg(long, value_name = "T", default_value = "5m", value_parser = common::duration)]
    wait: Duration,
}

#[derive(Default)]
struct Log {
    updates: Cell<u32>,
}

impl Listener for Log {
    fn note(&self, text: &str) {
        output::note(text);
    }

    fn update(&self, progress: &WorkerProgress) {
        let earlier_updates = self.updates.replace(self.updates.get() + 1);
        if earlier_updates % UPDATES_PER_LINE == UPDATES_BEFORE_FIRST_LINE {
            let rate = count(progress.simulations_per_second.unwrap_or(0.0) as u64);
            output::note(&format!(
                "{} games uploaded, {rate} simulations/s",
                count(progress.games)
            ));
        }
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let name: String = args.name.chars().take(LONGEST_NAME).collect();
    let job =
        WorkerPlan { run: &args.run, name: &name, threads: common.threads(), wait: args.wait };
    let progress = remote::work(&job, &Log::default(), common::interruption())?;
    common.print(&progress, || {
        format!(
            "{} uploaded {} in {}",
            progress.name,
            plural(progress.games, "game"),
            plural(progress.shards, "shard")
        )
    })
}
