//! `train`: turns the flags into a plan for self-play, and prints the run's status at the end.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use andernach_players::BUILTIN;
use andernach_rules::Variant;
use andernach_selfplay::{Budget, InitialNet, TrainingPlan};
use andernach_support::refuse;
use anyhow::Result;
use clap::{ArgGroup, value_parser};

use crate::common::{self, Common};
use crate::output::{self, Meter};
use crate::trying;

/// Trains a net by self-play. Repeat the command to train the same run further
#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("budget").required(true))]
#[command(after_help = "Example:\n  andernach train --run runs/first --time 10m")]
pub struct Args {
    /// A TOML file of settings; configs/default.toml lists them all
    config: Option<PathBuf>,
    /// The run's directory, or s3://BUCKET/NAME
    #[arg(long, value_name = "DIR|URL")]
    run: PathBuf,
    /// Train for this long, as in 90s, 10m or 2h
    #[arg(long, group = "budget", value_name = "T", value_parser = common::duration)]
    time: Option<Duration>,
    /// Train until all threads together have used this much CPU time
    #[arg(long, group = "budget", value_name = "T", value_parser = common::duration)]
    cpu_time: Option<Duration>,
    /// Train for this many steps. With --threads 1 and a seed, a run then repeats exactly
    #[arg(long, group = "budget", value_name = "N")]
    steps: Option<u64>,
    /// The threads that play games [default: all, when they are not learning]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=1024))]
    workers: Option<u16>,
    /// Changes one setting, as in learner.uses=3
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Starts a new run from this net, which may be of another game
    #[arg(long, value_name = "NET")]
    init: Option<String>,
    /// Where TensorBoard's events go [default: tensorboard in the run's directory; none for a
    /// bucket]
    #[arg(long, value_name = "DIR")]
    events: Option<PathBuf>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let changes = trying::changes(args.config.as_deref(), &args.set, common)?;
    if let Some(note) = changes.variant(&Variant::default()).as_ref().ok().and_then(Variant::note) {
        output::warn(note);
    }
    let init = trying::init(args.init.as_deref(), &changes, &Variant::default())?;
    let threads = common.threads();
    let workers = args.workers.map_or(threads, usize::from);
    if common.threads.is_some() && workers > threads {
        refuse!("--workers {workers} needs more than --threads {threads}; leave one of them out");
    }
    if workers == 0 {
        output::note(
            "this process plays no games; start \"andernach worker --run\" with the same run to \
             play them",
        );
    }
    let budget = args.time.map(Budget::Time).or(args.cpu_time.map(Budget::CpuTime));
    let budget = budget.unwrap_or(Budget::Steps(args.steps.unwrap_or(0)));
    let is_builtin = args.init.as_deref() == Some(BUILTIN);
    let plan = TrainingPlan {
        run: args.run,
        events: args.events,
        changes,
        init: init.map(|net| InitialNet { net, is_builtin }),
        budget,
        threads: threads.max(workers),
        workers,
    };

    let stop = common::interruption();
    let meter = Meter::start();
    let run = andernach_selfplay::train(&plan, &meter, stop)?;
    drop(meter);
    if stop.load(Ordering::Relaxed) {
        output::note("stopped and saved; the same command resumes the run");
    }
    super::status::print(&run, common)
}
