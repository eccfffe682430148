//! `study`: turns the flags into a request, and gives the study a trainer that runs in this process.

use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_analysis::study::{self, Init, Request, RunPlan, Trained, Trainer};
use andernach_network::{Checkpoint, Net};
use andernach_players::{builtin_checkpoint, checkpoints};
use andernach_rules::{Game, Variant};
use andernach_selfplay::config::{Changes, Config};
use andernach_selfplay::{Budget, InitialNet, TrainingPlan};
use andernach_store::Run;
use andernach_support::{Observer, refuse};
use anyhow::Result;
use clap::value_parser;
use serde_json::{Value, json};

use crate::common::{self, Common};
use crate::measuring::{self, RuleSets, SamplingFlags};
use crate::nets::{self, NamedNet};
use crate::output::{self, Meter};

/// The simulations for each move with which a run begins, if its config leaves the choice to it. When
/// it takes more, it also uses each position more often.
const FIRST_SIMULATIONS: u32 = 24;

/// Trains several nets for a game, measures its balance and openings, and writes one report
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach study --time 1h --out reports/study \
        --compare phase_length=6 --compare chess")]
pub struct Args {
    /// A TOML file of training settings
    config: Option<PathBuf>,
    /// Changes one training setting, as in learner.uses=3
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The time for the whole study, including any already spent in the same --out
    #[arg(long, value_name = "T", value_parser = common::duration)]
    time: Duration,
    /// Keeps the runs and writes the reports here, and resumes or enlarges the study that is here
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_name = "RULES", help = measuring::COMPARE_HELP)]
    compare: Vec<String>,
    /// The independently trained nets for each rule set [default: from 3 to 8, as the time allows]
    #[arg(
        long,
        value_name = "N",
        value_parser = value_parser!(u64).range(2..=Request::MAX_NETS)
    )]
    nets: Option<u64>,
    /// Starts every run from this net. The nets are then stronger, but not independent, so they give
    /// no verdict
    #[arg(long, value_name = "NET")]
    init: Option<String>,
    /// The search budgets, in nodes a move
    #[arg(
        long,
        value_name = "N,…",
        value_delimiter = ',',
        default_value = "16,64,256",
        value_parser = value_parser!(u64).range(1..=100_000_000)
    )]
    nodes: Vec<u64>,
    #[command(flatten)]
    sampling: SamplingFlags,
    /// Only says how many nets and games fit in the time
    #[arg(long)]
    dry_run: bool,
}

/// Trains a study's runs in this process, one after another.
struct LocalTrainer<'a> {
    changes: Changes,
    config: Config,
    init: Option<NamedNet>,
    /// The study's first rule set.
    main: Variant,
    common: &'a Common,
    meter: &'a Meter,
}

impl LocalTrainer<'_> {
    /// Trains within the budget, if there is one, and gives the run as it then stands.
    fn train_for(&self, run: RunPlan, budget: Option<Budget>) -> Result<Trained> {
        if let Some(budget) = budget {
            let plan = TrainingPlan {
                run: run.folder.into(),
                events: None,
                changes: self.changes.for_run(run.variant, run.seed),
                init: run.init.cloned().map(InitialNet::from),
                budget,
                threads: self.common.threads(),
                workers: self.common.threads(),
            };
            andernach_selfplay::train(&plan, self.meter, common::interruption())?;
        }
        let run = Run::open(run.folder)?;
        let checkpoint = checkpoints::read_newest(&run, &|fault| self.meter.warn(fault))?;
        Ok(Trained {
            checkpoint,
            gain: run.latest_progress().ok().and_then(|progress| progress.gain),
        })
    }
}

impl Trainer for LocalTrainer<'_> {
    /// `builtin` is the rule set's own net if it has one, and else the first rule set's.
    fn first_net(&self, variant: &Variant) -> Result<Option<Checkpoint>> {
        let Some(named) = &self.init else { return Ok(None) };
        let builtin = || [variant, &self.main].into_iter().find_map(builtin_checkpoint);
        match named.own_checkpoint().or_else(builtin) {
            Some(checkpoint) => Ok(Some(checkpoint)),
            None => Err(nets::no_builtin_init(&variant.to_string())),
        }
    }

    fn stand_in(&self, variant: &Variant) -> Result<Net> {
        let init = self.first_net(variant)?.map(|first| first.net);
        let configured = self.config.architecture();
        if !init.as_ref().map_or(configured, |net| net.architecture).is_sparse() {
            refuse!(
                "a study plays games one by one, which is too slow with a resnet; train sparse nets"
            );
        }
        let carried = init.and_then(|net| net.continued(variant, self.config.inputs).ok());
        let trained = carried.or_else(|| nets::builtin(variant));
        Ok(trained.unwrap_or_else(|| self.untrained(variant)))
    }

    fn untrained(&self, variant: &Variant) -> Net {
        Net::random(variant, self.config.architecture(), 0)
    }

    fn train(&self, run: RunPlan) -> Result<Trained> {
        let progress = Run::open(run.folder).and_then(|run| run.latest_progress());
        let spent = progress.map_or(0.0, |progress| progress.totals.seconds);
        let left = run.time.saturating_sub(Duration::try_from_secs_f64(spent).unwrap_or(run.time));
        self.train_for(run, (!left.is_zero()).then_some(Budget::Time(left)))
    }

    fn train_on(&self, run: RunPlan, steps: u64) -> Result<Trained> {
        self.train_for(run, Some(Budget::Steps(steps)))
    }

    fn simulations_per_step(&self) -> f64 {
        let Config { selfplay, learner, .. } = &self.config;
        let simulations =
            if selfplay.simulations == 0 { FIRST_SIMULATIONS } else { selfplay.simulations };
        f64::from(learner.batch) * f64::from(simulations) / learner.uses
    }

    fn checkpoint(&self, folder: &Path, step: u64) -> Result<Net> {
        measuring::nearest_net(&Run::open(folder)?, step, &|fault| self.meter.warn(fault))
    }
}

/// Each setting of a config in JSON, as `--set` takes it.
fn assignments(config: &Value) -> Vec<String> {
    let mut all = Vec::new();
    for (section, settings) in config.as_object().into_iter().flatten() {
        for (key, value) in settings.as_object().into_iter().flatten() {
            all.push(format!("{section}.{key}={value}"));
        }
    }
    all
}

/// Has a study that has begun train as it did then, whatever the defaults are now. A change to one of
/// its settings is refused.
fn keep_stored_training(changes: &mut Changes, folder: &Path) -> Result<()> {
    let Some(stored) = study::stored_training(folder) else { return Ok(()) };
    let mut recorded = Changes::default();
    for assignment in assignments(&stored) {
        recorded.set(&assignment)?;
    }
    let began_with = recorded.config(Config::unnamed())?;
    // Only what differs is set, so that an --init net still gives the sizes of [network].
    let given = assignments(&json!(changes.config(Config::default())?));
    let mut resumed = changes.clone();
    for assignment in assignments(&json!(began_with)).iter().filter(|then| !given.contains(then)) {
        resumed.set(assignment)?;
    }
    if let Some(change) = changes.config(began_with.clone())?.changes_from(&began_with).first() {
        refuse!(
            "{} holds a study that differs in its settings, since this would change {change}; \
             choose another --out, or leave that out",
            folder.display()
        );
    }
    *changes = resumed;
    Ok(())
}

pub fn run(mut args: Args, common: &Common) -> Result<()> {
    let mut changes = crate::trying::changes(args.config.as_deref(), &args.set, common)?;
    keep_stored_training(&mut changes, &args.out)?;
    let meter = Meter::start();
    let config = changes.config(Config::default())?;
    args.nodes.sort_unstable();
    args.nodes.dedup();
    let main = changes.variant(&Variant::default())?;
    let init = args.init.as_deref().map(nets::load).transpose()?;
    let init_file = init.as_ref().and_then(NamedNet::own_checkpoint).map(|first| first.file);
    let RuleSets { all: sets, tweaks } = RuleSets::new(main.clone(), &args.compare)?;
    let request = Request {
        sets,
        tweaks,
        time: args.time,
        nets: args.nets,
        budgets: args.nodes,
        sampling: args.sampling.sampling(Some(&args.out), study::TERMS),
        training: json!(config),
        init: init.as_ref().map(|named| Init::new(&named.name, init_file.as_ref())),
        seed: changes.seed,
        sequel: measuring::sequel(&Game::new(&main), &args.compare, common),
        // The study remembers its rule sets.
        command: measuring::command_without(&["--time", "--nets", "--compare", "--json"]),
    };
    if let Some(recalled) = study::recall(&request, &args.out)? {
        drop(meter);
        output::note(&measuring::read_only_note(&args.out));
        return common.print(&recalled.json, || recalled.markdown.clone());
    }
    let out = (!args.dry_run).then(|| study::claim(&args.out)).transpose()?;
    let job = measuring::job(&meter, out.as_ref(), common);
    let trainer = LocalTrainer { changes, config, init, main, common, meter: &meter };
    let forecast = study::forecast(&request, &trainer, &args.out, job.threads)?;
    let paragraphs = forecast.forecasts.iter().chain(&forecast.notes);
    let text: Vec<String> = paragraphs.map(|words| output::wrapped(words) + "\n").collect();
    if args.dry_run {
        return common.print(&forecast, || text.join("\n"));
    }
    meter.note(&text.join("\n"));
    let (study, report) = study::conduct(&request, &forecast, &trainer, &job)?;
    drop(meter);
    measuring::print(&study, &report, out.as_ref(), common)
}
