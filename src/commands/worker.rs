use std::path::PathBuf;
use std::time::Duration;

use andernach_selfplay::remote::{self, Job, Listener};
use andernach_store::WorkerProgress;
use anyhow::Result;

use crate::common::{self, Common};
use crate::output::{self, count};

/// Plays games for a run that another process trains, on this machine or another
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach worker --run s3://bucket/first")]
pub struct Args {
    /// The run: a shared directory, or s3://BUCKET/NAME
    #[arg(long, value_name = "DIR|URL")]
    run: PathBuf,
    /// What status calls it, before a random part
    #[arg(long, default_value = "worker")]
    name: String,
    /// How long to wait at the start for a learner
    #[arg(long, value_name = "T", default_value = "5m", value_parser = common::duration)]
    wait: Duration,
}

struct Log(std::cell::Cell<u32>);

impl Listener for Log {
    fn note(&self, text: &str) {
        output::note(text);
    }

    fn update(&self, progress: &WorkerProgress) {
        if self.0.replace(self.0.get() + 1) % 10 == 3 {
            let rate = count(progress.simulations_per_second.unwrap_or(0.0) as u64);
            output::note(&format!(
                "{} games uploaded, {rate} simulations/s",
                count(progress.games)
            ));
        }
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let name: String = args.name.chars().take(40).collect();
    let job = Job { run: &args.run, name: &name, threads: common.threads(), wait: args.wait };
    let progress = remote::work(&job, &Log(0.into()), common::interruption())?;
    common.print(&progress, || {
        format!(
            "{} uploaded {} games in {} shards",
            progress.name,
            count(progress.games),
            count(progress.shards)
        )
    })
}
