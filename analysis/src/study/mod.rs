//! The whole job for some rule sets: several nets, balance, openings, and one report.
//!
//! For each rule set in turn a study trains its nets, fixes the numbers of games (`sizes`), and then
//! measures the balance, its curves, the first moves and their main lines. Every part saves its
//! work in the rule set's folder, so the same command resumes and a larger one adds to it (`terms`).

mod curves;
mod lines;
mod report;
mod schedule;
mod sizes;
mod terms;

use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_network::{Checkpoint, Net, NetFile};
use andernach_rules::{Game, Variant};
use andernach_store::out::{self, Claim, OutFolder};
use andernach_store::{Directory, Gain, Storage, write_whole};
use andernach_support::refuse;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use self::curves::CurvePlan;
pub use self::curves::Curves;
pub use self::lines::MainLines;
use self::schedule::in_round;
pub use self::sizes::Sizes;
use self::sizes::{BOOK_NODES, Trial};
use self::terms::Scope;
pub use self::terms::{Recalled, recall, stored_training};
use crate::balance::{self, Balance, Comparison, Size};
use crate::openings::{self, BookSize, CountingPlan, Forcing, Openings};
use crate::report::{Report, count, joined, plural, to_csv};
use crate::{Bot, Job, Variety, WinSearch};

/// The most seconds of trial games at each budget, for a forecast and for the study itself.
const FORECAST_TRIAL_SECONDS: f64 = 1.0;
const TRIAL_SECONDS: f64 = 10.0;
/// The first search for a forced win gets this part of the study's time, and two seconds at most.
const CHECK_PART: f64 = 0.002;
const MOST_CHECK_SECONDS: f64 = 2.0;
/// The opening tree's plies, its memory in bytes, and the positions that are exported.
const TREE_DEPTH: usize = 20;
const TREE_MEMORY: usize = 600 << 20;
const TREE_POSITIONS: usize = 5000;
/// Times whose ratio is under this are the same but for rounding.
const TIME_TOLERANCE: f64 = 1.001;
/// In a rule set's folder, the copy of the net that its runs start from.
const INIT_COPY: &str = "resume/init.safetensors";

/// The net that runs start from.
#[derive(Debug)]
pub struct Init {
    /// As the user gave it.
    pub name: String,
    /// The same for the same net, by whatever name.
    id: String,
}

impl Init {
    /// With no file it is each rule set's builtin net.
    pub fn new(name: &str, file: Option<&NetFile>) -> Init {
        Init { name: name.into(), id: file.map_or(name.into(), NetFile::checksum) }
    }
}

/// What one command asks for.
#[derive(Debug)]
pub struct Request {
    pub sets: Vec<Variant>,
    /// For the whole study, with what earlier commands have spent.
    pub time: Duration,
    pub nets: u64,
    /// In rising order.
    pub budgets: Vec<u64>,
    pub variety: Variety,
    /// Every setting of training. It is stored, so that a resumed study can train as it began.
    pub training: serde_json::Value,
    /// What every run starts from, if not from random weights.
    pub init: Option<Init>,
    pub seed: Option<u64>,
}

impl Request {
    pub const MOST_NETS: u64 = 100;

    /// Forced moves and curves need many games, so they get the second smallest of three budgets or more.
    fn middle_budget(&self) -> u64 {
        self.budgets[usize::from(self.budgets.len() > 2)]
    }
}

/// One of a study's runs.
pub struct RunPlan<'a> {
    pub folder: &'a Path,
    pub variant: &'a Variant,
    pub seed: u64,
    pub init: Option<&'a Net>,
    /// In all, with what it has had.
    pub time: Duration,
}

/// What a run has come to.
pub struct Trained {
    pub checkpoint: Checkpoint,
    pub gain: Option<Gain>,
}

/// What a study needs of a trainer.
pub trait Trainer {
    /// A net that plays at the speed that a trained one will.
    fn stand_in(&self, variant: &Variant) -> Result<Net>;
    /// The net that runs of this variant start from, if not from random weights.
    fn first_net(&self, variant: &Variant) -> Result<Option<Checkpoint>>;
    /// Trains the run, if need be, until it has had its time.
    fn train(&self, run: RunPlan) -> Result<Trained>;
    /// The run's kept net that is nearest to this step.
    fn checkpoint(&self, folder: &Path, step: u64) -> Result<Net>;
}

#[derive(Debug, Serialize)]
pub struct Finding {
    /// Its folder in the study's.
    pub folder: String,
    pub rules: String,
    pub sizes: Sizes,
    pub balance: Balance,
    pub curves: Option<Curves>,
    pub openings: Openings,
    /// In the order of the forced moves.
    pub main_lines: MainLines,
}

#[derive(Debug, Serialize)]
pub struct Study {
    pub seed: u64,
    pub threads: usize,
    /// Of each net.
    pub training_seconds: f64,
    /// From 1. It rises each time that the nets are trained further.
    pub round: usize,
    pub init: Option<String>,
    pub findings: Vec<Finding>,
    /// Of each later rule set with the first.
    pub comparisons: Vec<Comparison>,
}

/// Takes a folder for a study. Each rule set's measurements have their own folders inside it.
pub fn claim(path: &Path) -> Result<OutFolder> {
    let results =
        &["report.html", "report.md", "study.json", "study.csv", "curves.csv", "plots/#.svg"];
    Ok(OutFolder::claim(path, Claim { command: "study", results, inputs: &[] })?)
}

/// The work on one rule set, in the current round.
struct Part<'a> {
    request: &'a Request,
    scope: &'a Scope,
    /// The rule set's place in the scope.
    index: usize,
    variant: &'a Variant,
    path: PathBuf,
}

impl<'a> Part<'a> {
    fn all(
        request: &'a Request,
        scope: &'a Scope,
        study: &'a Path,
    ) -> impl Iterator<Item = Part<'a>> {
        scope.sets.iter().enumerate().map(move |(index, variant)| Part {
            request,
            scope,
            index,
            variant,
            path: study.join(scope.folder(index)),
        })
    }

    fn in_round(&self, name: &str) -> String {
        in_round(name, self.scope.schedule.round())
    }

    fn state_file(&self, name: &str) -> String {
        format!("resume/{}.json", self.in_round(name))
    }

    fn run_folder(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The sizes that the round began with, which are stored once its nets are trained.
    fn stored_sizes(&self) -> Result<Option<Sizes>> {
        let name = self.state_file("sizes");
        let Some(file) = out::read_state(&self.path, &name)? else { return Ok(None) };
        let Some(sizes) = Sizes::from_file(file) else {
            refuse!("{} is damaged; delete it", self.path.join(name).display());
        };
        Ok(Some(sizes))
    }

    fn sizes_by_trial(&self, bot: &Bot, threads: usize, most_seconds: f64) -> Sizes {
        let trial = Trial { bot, variant: self.variant, threads, most_seconds };
        Sizes::by_trial(self.request, self.scope, &trial)
    }

    /// It is kept from the first run on, so that runs which are added later start from the same net.
    fn first_net(&self, trainer: &dyn Trainer) -> Result<Option<Net>> {
        let copy = self.path.join(INIT_COPY);
        if let Some(file) = Directory(self.path.clone()).get(INIT_COPY)? {
            let Ok(net) = Net::decode(&file) else {
                refuse!("{} is damaged; delete it", copy.display());
            };
            return Ok(Some(net));
        }
        let Some(first) = trainer.first_net(self.variant)? else { return Ok(None) };
        write_whole(&copy, first.file.bytes())?;
        Ok(Some(first.net))
    }

    fn train(&self, study_seed: u64, trainer: &dyn Trainer, job: &Job) -> Result<Vec<Bot>> {
        let balance = out::read_state(&self.path.join(self.in_round("balance")), balance::TERMS)?;
        let measured = balance.and_then(|terms| Some(terms["nets"].as_array()?.len())).unwrap_or(0);
        let full_time = Duration::from_secs_f64(self.scope.schedule.current().training);
        let init = self.first_net(trainer)?;
        let mut bots = Vec::new();
        for number in 1..=self.scope.nets {
            job.observer.note(&format!("{}: net {number} of {}", self.variant, self.scope.nets));
            let name = format!("run-{number}");
            let folder = self.run_folder(&name);
            // A net that has been measured must stay as it is, even if its run's record of time is lost.
            let is_measured = number <= measured as u64 && folder.exists();
            let time = if is_measured { Duration::ZERO } else { full_time };
            let seed = study_seed + 1000 * self.index as u64 + number;
            let run =
                RunPlan { folder: &folder, variant: self.variant, seed, init: init.as_ref(), time };
            let Trained { checkpoint, gain } = trainer.train(run)?;
            job.check_stop()?;
            // Nets from one `--init` carry that net's seed, but each run is still a unit of its own.
            let bot = Bot::of_checkpoint(&name, &checkpoint, self.variant);
            bots.push(Bot { run: Some(seed), gain, ..bot });
        }
        Ok(bots)
    }

    /// For each run, its checkpoints on the curve over training.
    fn earlier_nets(&self, bots: &[Bot], trainer: &dyn Trainer) -> Result<Vec<Vec<Bot>>> {
        let at_part = |last: &Bot, part: f64| {
            let step = (part * last.step.unwrap_or(0) as f64) as u64;
            let net = trainer.checkpoint(&self.run_folder(&last.name), step)?;
            Ok(Bot { run: last.run, ..Bot::new(&last.name, Some(&net), self.variant) })
        };
        let of_run = |last| curves::EARLIER_PARTS.iter().map(|&part| at_part(last, part)).collect();
        bots.iter().map(of_run).collect()
    }

    fn openings(&self, bots: &[Bot], sizes: Sizes, seed: u64, job: &Job) -> Result<Openings> {
        let plan = openings::OpeningsPlan {
            counting: CountingPlan {
                sources: Vec::new(),
                variant: self.variant.clone(),
                filter: Default::default(),
                depth: TREE_DEPTH,
                memory: TREE_MEMORY,
            },
            root: None,
            positions: TREE_POSITIONS,
            bots: bots.into(),
            forcing: Some(Forcing {
                games: sizes.forced_games,
                nodes: self.request.middle_budget(),
                variety: self.request.variety,
                is_raced: true,
            }),
            book: Some(BookSize {
                positions: sizes.book_positions as usize,
                nodes: BOOK_NODES,
                plies: 0,
            }),
            seed: Some(seed),
        };
        let out = plan.claim(&self.path.join(self.in_round("openings")))?;
        let job = job.within(&out);
        let mut openings = openings::measure(&plan, &job)?;
        openings.publish(&job)?;
        // It is large, and the study's report does not need it.
        openings.tree = Default::default();
        Ok(openings)
    }

    fn examine(&self, study_seed: u64, trainer: &dyn Trainer, job: &Job) -> Result<Finding> {
        let Part { request, variant, .. } = *self;
        let claim = Claim { command: "study", results: &[], inputs: &[] };
        let out = OutFolder::claim(&self.path, claim)?;
        let job = job.within(&out);
        let stage = |name: &str| job.observer.note(&format!("{variant}: {name}"));
        let start = Game::new(variant);
        let seed = study_seed + self.index as u64;

        let stored_sizes = self.stored_sizes()?;
        let bots = self.train(study_seed, trainer, &job)?;
        let sizes = stored_sizes
            .unwrap_or_else(|| self.sizes_by_trial(&bots[0], job.threads, TRIAL_SECONDS));
        job.write_state(&self.state_file("sizes"), &sizes)?;
        let sizes = sizes.extended(self.scope);

        stage("balance");
        let plan = balance::BalancePlan {
            starts: vec![start.clone()],
            bots: bots.clone(),
            budgets: request.budgets.clone(),
            size: Size::Games(sizes.balance_games),
            variety: request.variety,
            seed: Some(seed),
        };
        let balance_out = balance::claim(&self.path.join(self.in_round("balance")))?;
        let balance_job = job.within(&balance_out);
        let balance = balance::measure(&plan, &balance_job)?;
        balance.publish(&balance_job)?;

        let mut curves = None;
        if balance.forced_win.is_none() {
            stage("curves over training and search");
            let earlier = &self.earlier_nets(&bots, trainer)?;
            let middle_budget = request.middle_budget();
            let plan =
                CurvePlan { balance: &balance, earlier, middle_budget, games: sizes.curve_games };
            curves = Some(plan.measure(&balance_job)?);
        }

        stage("openings");
        let openings = self.openings(&bots, sizes, seed, &job)?;

        stage("main lines");
        let moves: Vec<_> = openings.moves.iter().map(|figures| figures.mv).collect();
        let nodes = sizes.line_nodes(&start, self.scope.nets);
        let voters = lines::Voters { start: &start, bots: &bots, nodes };
        let main_lines = voters.main_lines(&moves, &self.state_file("lines"), &job)?;
        Ok(Finding {
            folder: self.scope.folder(self.index),
            rules: variant.to_string(),
            sizes,
            balance,
            curves,
            openings,
            main_lines,
        })
    }
}

/// What a study would do.
#[derive(Debug, Serialize)]
pub struct Forecast {
    /// What the time buys for each rule set.
    pub forecasts: Vec<String>,
    /// What the user should know before the time is spent.
    pub notes: Vec<String>,
}

/// How the study in a folder goes beyond what this command asks for.
fn beyond_request(request: &Request, scope: &Scope) -> Option<String> {
    let is_larger = scope.sets.len() > request.sets.len()
        || scope.nets > request.nets
        || scope.seconds() > TIME_TOLERANCE * request.time.as_secs_f64();
    is_larger.then(|| {
        format!(
            "A study keeps all its work, and gives each net the same time. So this one comes to {} \
             with {} nets each, and {} s in all, of which earlier commands have spent some.",
            plural(scope.sets.len() as u64, "rule set"),
            scope.nets,
            count(scope.seconds().round() as u64)
        )
    })
}

/// Says what the time buys for the study in this folder, and writes nothing.
pub fn forecast(
    request: &Request,
    trainer: &dyn Trainer,
    path: &Path,
    threads: usize,
) -> Result<Forecast> {
    let scope = Scope::of(request, path)?;
    let mut forecasts = Vec::new();
    let mut notes = Vec::from_iter(beyond_request(request, &scope));
    let check_seconds = (CHECK_PART * scope.seconds()).min(MOST_CHECK_SECONDS);
    for part in Part::all(request, &scope, path) {
        let variant = part.variant;
        let sizes = match part.stored_sizes()? {
            Some(sizes) => sizes,
            None => {
                let bot = Bot::new("", Some(&trainer.stand_in(variant)?), variant);
                part.sizes_by_trial(&bot, threads, FORECAST_TRIAL_SECONDS)
            }
        };
        forecasts.push(sizes.extended(&scope).forecast(variant, &scope));
        let start = Game::new(variant);
        let nodes = check_seconds * WinSearch::nodes_in_a_second(&start) as f64;
        if let Some(win) = WinSearch::run(&start, None, nodes as u64).forced_win {
            notes.push(format!("{variant} needs no study of its balance. {}", win.verdict(None)));
        }
    }
    Ok(Forecast { forecasts, notes })
}

impl Study {
    fn write_tables(&self, job: &Job) -> Result<()> {
        let overview = self
            .findings
            .iter()
            .map(|finding| joined(json!({ "rules": finding.rules }), &finding.balance.top));
        job.write("study.csv", to_csv(overview)?)?;
        let curves = self.findings.iter().flat_map(|finding| {
            finding.curves.iter().flat_map(|curves| curves.rows(&finding.rules))
        });
        job.write("curves.csv", to_csv(curves)?)
    }
}

pub fn conduct(request: &Request, trainer: &dyn Trainer, job: &Job) -> Result<(Study, Report)> {
    let path = job.folder().unwrap_or(Path::new(""));
    let scope = Scope::of(request, path)?;
    let seed = scope.check_terms(request, job)?;
    let parts = Part::all(request, &scope, path);
    let findings =
        parts.map(|part| part.examine(seed, trainer, job)).collect::<Result<Vec<_>>>()?;
    let first = &findings[0].balance.rule_sets[0];
    let compare = |finding: &Finding| Comparison::of(&finding.balance.rule_sets[0], first);
    let study = Study {
        seed,
        threads: job.threads,
        training_seconds: scope.schedule.current().training,
        round: scope.schedule.round(),
        init: request.init.as_ref().map(|init| init.name.clone()),
        comparisons: findings[1..].iter().map(compare).collect(),
        findings,
    };
    let report = report::whole(&study, job);
    job.write_json("study.json", &study)?;
    study.write_tables(job)?;
    for (name, text) in report.markdown() {
        job.write(&name, text)?;
    }
    job.conclude(report.html())?;
    Ok((study, report))
}
