use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_analysis::study::{self, Nursery, Plan};
use andernach_network::Net;
use andernach_rules::Variant;
use andernach_selfplay::Budget;
use andernach_selfplay::config::{Changes, Config};
use andernach_store::Run;
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::{self, Common};
use crate::measuring::{self, Sampling};
use crate::nets;
use crate::output::Meter;

/// Trains several nets for a game, measures its balance and openings, and writes one report
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach study --time 1h --out reports/study --compare phase_length=6 --compare chess"
)]
pub struct Args {
    /// A TOML file of training settings
    config: Option<PathBuf>,
    /// Changes one of those
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The time for all of it, which the rule sets share equally
    #[arg(long, value_name = "T", value_parser = common::duration)]
    time: Duration,
    /// Keeps the runs and writes the reports here, and resumes from here
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Another rule set: changes to the first, as in phase_length=6, or a variant and any changes to it
    #[arg(long, value_name = "RULES")]
    compare: Vec<String>,
    /// The independently trained nets for each rule set
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u64).range(2..=100))]
    nets: u64,
    /// The search budgets, in nodes a move
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "16,64,256", value_parser = value_parser!(u64).range(1..=100_000_000))]
    nodes: Vec<u64>,
    #[command(flatten)]
    sampling: Sampling,
    /// Only says what the time would buy
    #[arg(long)]
    dry_run: bool,
}

struct Trainer<'a> {
    changes: Changes,
    config: Config,
    common: &'a Common,
    meter: &'a Meter,
}

impl Nursery for Trainer<'_> {
    fn stand_in(&self, variant: &Variant) -> Result<Net> {
        let architecture = self.config.network.architecture();
        if !architecture.is_sparse() {
            andernach_store::refuse!(
                "a study plays games one by one, which is too slow with a resnet; train sparse nets"
            );
        }
        Ok(nets::builtin(variant).unwrap_or_else(|| Net::random(variant, architecture, 0)))
    }

    fn train(&self, folder: &Path, variant: &Variant, seed: u64, time: Duration) -> Result<Net> {
        let spent = Run::open(folder)
            .and_then(|run| run.latest_progress())
            .map_or(0.0, |progress| progress.totals.seconds);
        let left = time.saturating_sub(Duration::try_from_secs_f64(spent).unwrap_or(time));
        if !left.is_zero() {
            let (changes, budget) = (self.changes.for_run(variant, seed), Budget::Time(left));
            let plan = andernach_selfplay::Plan {
                run: folder.into(),
                events: None,
                changes,
                init: None,
                budget,
                threads: self.common.threads(),
                workers: self.common.threads(),
            };
            andernach_selfplay::train(&plan, self.meter, common::interruption())?;
        }
        Ok(andernach_players::checkpoints::newest(&Run::open(folder)?, &|fault| {
            self.meter.warn(fault)
        })?)
    }
}

pub fn run(mut args: Args, common: &Common) -> Result<()> {
    let mut changes = super::train::changes(args.config.as_ref(), &args.set, common)?;
    let first_defaults = changes.over_first_defaults();
    if study::stored_training(&args.out) == Some(json!(first_defaults.config(Config::default())?)) {
        changes = first_defaults;
    }
    let meter = Meter::start();
    let config = changes.config(Config::default())?;
    args.nodes.sort_unstable();
    args.nodes.dedup();
    let plan = Plan {
        sets: super::balance::rule_sets(changes.variant(&Variant::default())?, &args.compare)?,
        time: args.time,
        nets: args.nets,
        budgets: args.nodes,
        variety: args.sampling.variety(),
        training: json!(config),
        seed: changes.seed,
    };
    let out = (!args.dry_run).then(|| study::claim(&args.out)).transpose()?;
    let job = measuring::job(&meter, out.as_ref(), common);
    let trainer = Trainer { changes, config, common, meter: &meter };
    let forecasts = study::announce(&plan, &trainer, &args.out, job.threads)?;
    let text = forecasts
        .iter()
        .map(|forecast| textwrap::fill(forecast, 100) + "\n")
        .collect::<Vec<_>>()
        .join("\n");
    if args.dry_run {
        return common.print(&json!({ "forecasts": forecasts }), || text);
    }
    meter.note(&text);
    let (study, report) = study::conduct(&plan, &trainer, &job)?;
    drop(meter);
    measuring::print(&study, &report, Some(&args.out), common)
}
