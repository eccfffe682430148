//! `sweep`: trains a run for each setting and seed, each in a child process with one thread, and then
//! rates the runs' nets in a round robin.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use andernach_arena::{Limit, Pairing, Results};
use andernach_players::Player;
use andernach_rules::Variant;
use andernach_selfplay::config::{Changes, Config};
use andernach_selfplay::sweep::{Sweep, Trial};
use andernach_store::out::{Claim, OutFolder};
use andernach_support::{Observer, refuse};
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::{self, Common};
use crate::matches::report::{self, Summary};
use crate::matches::{Contest, Terms};
use crate::output::{self, Meter, table};
use crate::{measuring, nets};

const USUAL_LIMIT: Limit = Limit::Time(Duration::from_micros(500));

/// Trains several settings for equal CPU time, and rates them in a round robin
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach sweep --out runs/sweep --cpu-time 2m \
        --try learner.uses=2 --try \"network.width=256 learner.rate=0.0007\"")]
pub struct Args {
    /// The settings that all start from
    config: Option<PathBuf>,
    /// Changes one of those
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Settings to rate against those. Spaces part several that change together
    #[arg(long = "try", value_name = "SETTINGS", required = true)]
    tries: Vec<String>,
    /// The CPU time for each run, on one thread
    #[arg(long, value_name = "T", value_parser = common::duration)]
    cpu_time: Duration,
    /// The runs of each setting, with different seeds. One cannot show the luck of training
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        value_parser = value_parser!(u8).range(1..=16)
    )]
    repeats: u8,
    /// Keeps the runs here, and resumes from here
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten, next_help_heading = "The round robin, by default at 0.5 ms a move")]
    terms: Terms,
}

/// One way to train that is compared with the others.
struct Setting {
    name: String,
    config: Config,
}

/// The base, and then each `--try`.
fn settings(base: &Changes, tries: &[String]) -> Result<Vec<Setting>> {
    let variant = base.variant(&Variant::default())?;
    let mut settings =
        vec![Setting { name: "the base".into(), config: base.config(Config::default())? }];
    for words in tries {
        let mut changes = base.clone();
        for setting in words.split_whitespace() {
            changes.set(setting)?;
        }
        let config = changes.config(Config::default())?;
        if changes.variant(&Variant::default())? != variant || changes.seed != base.seed {
            refuse!("--try {words:?} changes the game or the seed; try only settings of training");
        }
        if let Some(Setting { name, .. }) = settings.iter().find(|other| other.config == config) {
            refuse!("--try {words:?} is the same as {name}; leave it out");
        }
        settings.push(Setting { name: words.clone(), config });
    }
    Ok(settings)
}

/// The arguments of the child process that trains a run for so much more CPU time.
fn train_command(trial: &Trial, seconds: f64, device: &str) -> Vec<OsString> {
    let time = format!("{seconds:.3}s");
    let flags = ["--supervised", "--threads", "1", "--device", device, "--cpu-time", &time];
    let mut words = vec![OsString::from("train")];
    words.extend(flags.map(OsString::from));
    words.push("--run".into());
    words.push(trial.folder.clone().into());
    words
}

/// Each run's newest net. `trials` has the runs of each setting together.
fn players(settings: &[Setting], trials: &[Trial], repeats: usize) -> Result<Vec<Player>> {
    let mut players = Vec::new();
    for (Setting { name, .. }, runs) in settings.iter().zip(trials.chunks(repeats)) {
        for (number, trial) in (1..).zip(runs) {
            let name = if repeats > 1 { format!("{name}, run {number}") } else { name.clone() };
            players.push(Player::of_net(&name, nets::load(&trial.folder.to_string_lossy())?));
        }
    }
    Ok(players)
}

/// For each setting, the mean lead of its runs over the base's runs with the same seeds.
fn mean_elos(results: &Results, settings: usize, repeats: usize) -> Vec<f64> {
    let ratings = results.ratings();
    let mean = |setting: usize| {
        let leads = (0..repeats).map(|run| ratings.difference(setting * repeats + run, run));
        leads.sum::<f64>() / repeats as f64
    };
    (0..settings).map(mean).collect()
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let base = super::train::changes(args.config.as_deref(), &args.set, common)?;
    let variant = base.variant(&Variant::default())?;
    let mut settings = settings(&base, &args.tries)?;
    // Wrong terms are refused before any time is spent on training.
    args.terms.tournament(&variant, 0)?;

    let out = OutFolder::claim(&args.out, Claim { command: "sweep", results: &[], inputs: &[] })?;
    let meter = Meter::start();
    let job = measuring::job(&meter, Some(&out), common);
    let seed = job.check_terms("sweep.json", json!({ "rules": variant }), &[], base.seed)?;
    let has_run = |changes: &Changes| -> Result<bool> {
        Ok(Trial::new(&args.out, &variant, &changes.config(Config::default())?, seed)?.exists())
    };
    // A sweep that was begun under the defaults of the first release goes on with them.
    let first_defaults = base.over_defaults_of_0_1();
    if !has_run(&base)? && has_run(&first_defaults)? {
        settings = self::settings(&first_defaults, &args.tries)?;
    }
    let repeats = usize::from(args.repeats);
    let mut trials = Vec::new();
    for setting in &settings {
        for repeat in 0..repeats as u64 {
            trials.push(Trial::new(&args.out, &variant, &setting.config, seed + repeat)?);
        }
    }
    let sweep = Sweep {
        out: &out,
        trials: &trials,
        time: args.cpu_time,
        threads: job.threads,
        arguments: &|trial, seconds| train_command(trial, seconds, &common.device),
        stop: common::interruption(),
    };
    let warnings =
        sweep.train(|done| meter.update(done, &|| format!("training {} runs", trials.len())))?;
    job.check_stop()?;
    drop(meter);
    output::warn_all(&warnings);

    let mut players = players(&settings, &trials, repeats)?;
    Player::share_search(&mut players, args.terms.search.algorithm);
    let contest = Contest {
        tournament: args.terms.tournament(&variant, seed)?,
        pairing: Pairing::RoundRobin,
        limit: args.terms.limit().or(Some(USUAL_LIMIT)),
        sprt: None,
        pgn: args.terms.pgn.as_deref(),
        threads: common.threads(),
    };
    let lineups = contest.lineups(&mut players)?;
    let results = contest.play(&players, lineups, None)?;

    let elos = mean_elos(&results, settings.len(), repeats);
    let means = || settings.iter().map(|setting| &setting.name).zip(&elos);
    let Summary { json, text } = report::ratings(&results, &players, seed);
    let listed: Vec<_> =
        means().map(|(name, elo)| json!({ "settings": name, "elo": elo })).collect();
    common.print(&output::joined(json, &json!({ "settings": listed })), || {
        if repeats == 1 {
            let caveat = "The intervals cover the games alone. Give --repeats to see how much runs \
                differ by luck.";
            return text + caveat;
        }
        let rows = means().map(|(name, &elo)| vec![name.clone(), output::signed(elo, None)]);
        format!("{text}\n{}", table(&["settings", "mean Elo"], rows))
    })
}
