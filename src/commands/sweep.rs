//! `sweep`: trains a run for each setting and seed, each in a child process with one thread, and then
//! rates the runs' nets in a round robin and gives its verdict on each setting.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use andernach_analysis::verdict::{self, Lead, Verdict};
use andernach_arena::elo::Z95;
use andernach_arena::{Limit, Pairing, Results};
use andernach_files::out::{Claim, OutFolder};
use andernach_matches::Contest;
use andernach_matches::report::{self, Summary};
use andernach_players::Player;
use andernach_selfplay::config::Config;
use andernach_selfplay::sweep::{self, Length, Sweep, Trial};
use andernach_support::Observer;
use anyhow::Result;
use clap::{ArgGroup, value_parser};
use serde_json::json;

use crate::common::{self, Common};
use crate::match_terms::Terms;
use crate::output::{self, Meter, table};
use crate::trying::{self, Setting};
use crate::{measuring, nets};

const USUAL_LIMIT: Limit = Limit::Time(Duration::from_micros(500));

/// Trains several settings for equal CPU time or steps, and says which play better
#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("length").required(true))]
#[command(after_help = "Example:\n  andernach sweep --out runs/sweep --cpu-time 2m --repeats 3 \
        --try learner.uses=2 --try \"network.width=256 learner.rate=0.0007\"")]
pub struct Args {
    /// A TOML file with the base settings
    config: Option<PathBuf>,
    /// Changes one of the base settings, as in learner.uses=3
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A setting to rate against the base. To change several at once, separate them with spaces
    #[arg(long = "try", value_name = "SETTINGS", required = true)]
    tries: Vec<String>,
    /// The CPU time for each run, on one thread
    #[arg(long, group = "length", value_name = "T", value_parser = common::duration)]
    cpu_time: Option<Duration>,
    /// Or the training steps for each run, which ignores how fast or slow a setting is
    #[arg(long, group = "length", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Starts each run from this net, to try settings late in training
    #[arg(long, value_name = "NET")]
    init: Option<String>,
    /// The runs of each setting, with different seeds. A verdict needs two or more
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

/// The arguments of the child process that trains a run.
fn train_command(trial: &Trial, device: &str) -> Vec<OsString> {
    let words = ["train", "--supervised", "--threads", "1", "--device", device, "--run"];
    words.into_iter().map(OsString::from).chain([trial.folder.clone().into()]).collect()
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

/// Each setting's lead over the base, which is the first, and has none.
fn leads(results: &Results, settings: usize, repeats: usize) -> Vec<Lead> {
    let ratings = results.ratings();
    let of_runs = |setting: usize| {
        (0..repeats).map(|run| ratings.difference(setting * repeats + run, 0)).collect()
    };
    // After a whitewash only one end of an interval is finite.
    let error = |player: usize| {
        let reaches = ratings.interval(player, 0).map(|end| end - ratings.difference(player, 0));
        reaches[0].abs().min(reaches[1]) / Z95
    };
    let others = 1..settings * repeats;
    let game_error = others.clone().map(error).sum::<f64>() / others.len() as f64;
    let mut leads = verdict::leads(&(0..settings).map(of_runs).collect::<Vec<_>>(), game_error);
    for (setting, lead) in (1..).zip(&mut leads) {
        let is_linked = |run| (0..repeats).any(|base| ratings.are_linked(run, base));
        if !(setting * repeats..).take(repeats).any(is_linked) {
            *lead = lead.unbounded();
        }
    }
    leads
}

/// The table that ends a sweep. `trials` has the runs of each setting together.
fn verdicts(results: &Results, settings: &[Setting], trials: &[Trial]) -> Result<Summary> {
    let repeats = trials.len() / settings.len();
    let leads = leads(results, settings.len(), repeats);
    let leads = std::iter::once(None).chain(leads.into_iter().map(Some));
    let mut listed = Vec::new();
    let mut rows = Vec::new();
    for ((Setting { name, .. }, runs), lead) in
        settings.iter().zip(trials.chunks(repeats)).zip(leads)
    {
        let mut steps = 0.0;
        let mut seconds = 0.0;
        for trial in runs {
            let totals = trial.totals()?;
            steps += totals.steps as f64 / repeats as f64;
            seconds += totals.cpu_seconds / repeats as f64;
        }
        let entry = json!({ "settings": name, "elo": 0.0, "steps": steps, "cpu_seconds": seconds });
        listed.push(output::joined(entry, &lead.map_or(json!({}), |lead| json!(lead))));
        let elo = lead.map(|lead| output::signed(lead.elo, lead.elo_interval));
        let verdict = lead.map(|lead| match lead.verdict {
            Verdict::Better => "better",
            Verdict::Worse => "worse",
            Verdict::Unknown => "not known",
        });
        rows.push(vec![
            name.clone(),
            format!("{steps:.0}"),
            format!("{seconds:.0}"),
            elo.unwrap_or_default(),
            verdict.unwrap_or_default().into(),
        ]);
    }
    let advice = if repeats == 1 {
        "One run of each cannot show the luck of training. For a verdict, add --repeats 3."
    } else {
        "These intervals cover the luck of training too. There is a 95% chance that all of them \
         hold the true figure. More --repeats or --games narrow them."
    };
    let table = table(&["settings", "steps", "CPU seconds", "mean Elo", "verdict"], rows);
    let text = format!("{}\n{}", table.trim_end(), output::wrapped(advice));
    Ok(Summary { json: json!({ "settings": listed }), text })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let base = trying::changes(args.config.as_deref(), &args.set, common)?;
    let init = trying::init(args.init.as_deref(), &base, &Default::default())?;
    let variant =
        base.variant(&init.as_ref().map(|net| net.variant.clone()).unwrap_or_default())?;
    let stored = sweep::stored_trials(&args.out)?;
    let defaults = sweep::defaults(&stored, &base, Config::starting_from(init.as_ref()))?;
    let settings = trying::settings(&base, &args.tries, &variant, &defaults)?;
    // Wrong terms are refused before any time is spent on training.
    args.terms.tournament(&variant, 0)?;

    let out = OutFolder::claim(&args.out, Claim { command: "sweep", results: &[], inputs: &[] })?;
    let meter = Meter::start();
    let job = measuring::job(&meter, Some(&out), common);
    let terms = json!({ "rules": variant, "init": init.as_ref().map(|net| net.origin) });
    let seed = job.check_terms("sweep.json", terms, &[], base.seed)?;
    let repeats = usize::from(args.repeats);
    let mut trials = Vec::new();
    for setting in &settings {
        for repeat in 0..repeats as u64 {
            trials.push(Trial::new(&args.out, &stored, &variant, &setting.config, seed + repeat)?);
        }
    }
    let sweep = Sweep {
        out: &out,
        trials: &trials,
        length: args.cpu_time.map_or(Length::Steps(args.steps.unwrap_or(0)), Length::CpuTime),
        init: init.as_ref(),
        threads: job.threads,
        arguments: &|trial| train_command(trial, &common.device),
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
    let lineups = contest.lineups(&mut players, &output::warn)?;
    let results = contest.play(&players, lineups, None, &Meter::stoppable())?;

    let Summary { json, text } = report::ratings(&results, &players, seed, &output::warn);
    let verdicts = verdicts(&results, &settings, &trials)?;
    common.print(&output::joined(json, &verdicts.json), || format!("{text}\n{}", verdicts.text))
}
