use std::ffi::OsString;
use std::path::PathBuf;

use andernach_arena::{Limit, Pairing};
use andernach_players::Player;
use andernach_selfplay::config::{Changes, Config};
use andernach_selfplay::sweep::{Sweep, Trial};
use andernach_store::out::{Claim, OutFolder};
use andernach_support::refuse;
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::{self, Common};
use crate::matches::{Contest, Terms, report};
use crate::output::{self, Meter, table};
use crate::{measuring, nets};

const USUAL_LIMIT: Limit = Limit::Time(std::time::Duration::from_micros(500));

/// Trains several settings for equal CPU time, and rates them in a round robin
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach sweep --out runs/sweep --cpu-time 2m --try learner.uses=2 --try \"network.width=256 learner.rate=0.0007\""
)]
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
    cpu_time: std::time::Duration,
    /// The runs of each setting, with different seeds. One cannot show the luck of training
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=16))]
    repeats: u8,
    /// Keeps the runs here, and resumes from here
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten, next_help_heading = "The round robin, by default at 0.5 ms a move")]
    terms: Terms,
}

/// The base's settings and each `--try`'s, with their names.
fn settings(base: &Changes, tries: &[String]) -> Result<Vec<(String, Config)>> {
    let variant = base.variant(&Default::default())?;
    let mut settings: Vec<(String, Config)> = Vec::new();
    for words in [""].into_iter().chain(tries.iter().map(String::as_str)) {
        let mut changes = base.clone();
        words.split_whitespace().try_for_each(|setting| changes.set(setting))?;
        let config = changes.config(Config::default())?;
        if changes.variant(&Default::default())? != variant || changes.seed != base.seed {
            refuse!("--try {words:?} changes the game or the seed; try only settings of training");
        }
        if let Some((name, _)) = settings.iter().find(|(_, other)| *other == config) {
            refuse!("--try {words:?} is the same as {name}; leave it out");
        }
        settings.push((if words.is_empty() { "the base" } else { words }.into(), config));
    }
    Ok(settings)
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let base = super::train::changes(args.config.as_ref(), &args.set, common)?;
    let variant = base.variant(&Default::default())?;
    let mut settings = settings(&base, &args.tries)?;
    args.terms.tournament(&variant, 0)?;

    let out = OutFolder::claim(&args.out, Claim { command: "sweep", results: &[], inputs: &[] })?;
    let meter = Meter::start();
    let job = measuring::job(&meter, Some(&out), common);
    let seed = job.settle("sweep.json", json!({ "rules": variant }), &[], base.seed)?;
    let has_run = |changes: &Changes| -> Result<bool> {
        Ok(Trial::new(&args.out, &variant, &changes.config(Config::default())?, seed)?.exists())
    };
    let first_defaults = base.over_first_defaults();
    if !has_run(&base)? && has_run(&first_defaults)? {
        settings = self::settings(&first_defaults, &args.tries)?;
    }
    let repeats = u64::from(args.repeats);
    let trials = settings.iter().flat_map(|(_, config)| {
        (0..repeats).map(|repeat| Trial::new(&args.out, &variant, config, seed + repeat))
    });
    let trials = trials.collect::<Result<Vec<_>>>()?;
    let command = |trial: &Trial, seconds: f64| {
        let words = [
            "train",
            "--supervised",
            "--threads",
            "1",
            "--device",
            &common.device,
            "--cpu-time",
            &format!("{seconds:.3}s"),
            "--run",
        ]
        .map(OsString::from);
        [&words[..], &[trial.folder.clone().into()]].concat()
    };
    let sweep = Sweep {
        out: &out,
        trials: &trials,
        time: args.cpu_time,
        threads: job.threads,
        arguments: &command,
        stop: common::interruption(),
    };
    let warnings =
        sweep.train(|done| meter.update(done, || format!("training {} runs", trials.len())))?;
    job.check_stop()?;
    drop(meter);
    warnings.iter().for_each(|warning| output::warn(warning));

    let entrant = |(index, trial): (usize, &Trial)| {
        let (name, repeat) = (&settings[index / repeats as usize].0, index % repeats as usize + 1);
        let name = if repeats > 1 { format!("{name}, run {repeat}") } else { name.clone() };
        Ok(Player::of_net(&name, nets::load(&trial.folder.to_string_lossy())?))
    };
    let mut entrants = trials.iter().enumerate().map(entrant).collect::<Result<Vec<_>>>()?;
    Player::share_search(&mut entrants, args.terms.search.algorithm);
    let contest = Contest {
        tournament: args.terms.tournament(&variant, seed)?,
        pairing: Pairing::RoundRobin,
        limit: args.terms.limit().or(Some(USUAL_LIMIT)),
        sprt: None,
        pgn: args.terms.pgn.as_deref(),
        threads: common.threads(),
    };
    let fields = contest.fields(&mut entrants)?;
    let results = contest.play(&entrants, fields, None)?;

    let (ratings, runs) = (results.ratings(), repeats as usize);
    let mean = |setting: usize| {
        (0..runs).map(|run| ratings.difference(setting * runs + run, run)).sum::<f64>()
            / runs as f64
    };
    let means: Vec<_> =
        settings.iter().enumerate().map(|(index, (name, _))| (name, mean(index))).collect();
    let (json, text) = report::ratings(&results, &entrants, seed);
    let means_json = means.iter().map(|(name, elo)| json!({ "settings": name, "elo": elo }));
    let json = output::joined(json, &json!({ "settings": means_json.collect::<Vec<_>>() }));
    common.print(&json, || match runs {
        1 => text + "The intervals cover the games alone. Give --repeats to see how much runs differ by luck.",
        _ => format!("{text}\n{}", table(&["settings", "mean Elo"], means.iter().map(|&(name, elo)| vec![name.clone(), output::signed(elo, None)]))),
    })
}
