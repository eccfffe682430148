//! The whole job for some rule sets: several nets, balance, openings, and one report.
//!
//! A study first says what its time will buy (`forecast`). For each rule set in turn it trains its nets, fixes the numbers of games (`sizes`), and then
//! measures the balance, its curves, the first moves and their main lines. Every part saves its
//! work in the rule set's folder, so the same command resumes and a larger one adds to it (`terms`).

mod forecast;
mod lines;
mod report;
mod schedule;
mod sizes;
mod terms;

use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_files::out::{self, Claim, OutFolder};
use andernach_files::write_whole;
use andernach_network::{Checkpoint, Net, NetFile};
use andernach_rules::{Game, Variant};
use andernach_store::{Directory, Gain, Storage};
use andernach_support::refuse;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

pub use self::forecast::{Forecast, forecast};
pub use self::lines::MainLines;
use self::schedule::in_round;
pub use self::sizes::Sizes;
use self::sizes::{BOOK_NODES, Trial};
use self::terms::Scope;
pub use self::terms::{Recalled, TERMS, recall, stored_training};
use crate::balance::{self, Balance, Comparison, Curves, Enlargement, Sequel, Size, Standings};
use crate::openings::{self, BookSize, CountingPlan, Forcing, Openings};
use crate::report::{Report, joined, to_csv};
use crate::{Bot, Job, MoveSampling};

/// The most seconds of trial games at each budget.
const TRIAL_SECONDS: f64 = 10.0;
/// A net whose time has bought this part of the steps that a verdict needs trains on until it has
/// them all, so that a slightly wrong forecast does not waste the whole study.
const NEARLY_ENOUGH: f64 = 0.75;
/// The opening tree's plies, its memory in bytes, and the positions that are exported.
const TREE_DEPTH: usize = 20;
const TREE_MEMORY: usize = 600 << 20;
const TREE_POSITIONS: usize = 5000;
/// Times whose ratio is under this are the same but for rounding.
const TIME_TOLERANCE: f64 = 1.001;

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
    /// Those of the sets that are changes to the first. Their nets start from its nets.
    pub tweaks: Vec<Variant>,
    /// For the whole study, with what earlier commands have spent.
    pub time: Duration,
    /// For each rule set. With None, as many as the time can make strong enough.
    pub nets: Option<u64>,
    /// In rising order.
    pub budgets: Vec<u64>,
    pub sampling: MoveSampling,
    /// Every setting of training. It is stored, so that a resumed study can train as it began.
    pub training: serde_json::Value,
    /// What every run starts from, if not from random weights.
    pub init: Option<Init>,
    pub seed: Option<u64>,
    /// For advice on a new study.
    pub sequel: Sequel,
    /// The command that resumes this one, but for its `--time` and `--nets`.
    pub command: String,
}

impl Request {
    pub const MAX_NETS: u64 = 100;

    /// Forced moves need many games, so they get the second smallest of three budgets or more.
    fn middle_budget(&self) -> u64 {
        self.budgets[usize::from(self.budgets.len() > 2)]
    }
}

/// One of a study's runs.
#[derive(Clone, Copy)]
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
    /// Random weights, with the architecture that runs will have.
    fn untrained(&self, variant: &Variant) -> Net;
    /// The net that runs of this variant start from, if not from random weights.
    fn first_net(&self, variant: &Variant) -> Result<Option<Checkpoint>>;
    /// Trains the run, if need be, until it has had its time.
    fn train(&self, run: RunPlan) -> Result<Trained>;
    /// Trains it for so many more steps, whatever its time.
    fn train_on(&self, run: RunPlan, steps: u64) -> Result<Trained>;
    /// The simulations of self-play that pay for one step.
    fn simulations_per_step(&self) -> f64;
    /// The run's kept net that is nearest to this step.
    fn checkpoint(&self, folder: &Path, step: u64) -> Result<Net>;
}

#[derive(Debug, Serialize)]
pub struct Finding {
    /// Its folder in the study's.
    pub folder: String,
    pub rules: String,
    /// Whether each net started from the net of the same number of the first rule set.
    pub is_tweak: bool,
    /// Of each net.
    pub training_seconds: f64,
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
    /// Of each net of the first rule set.
    pub training_seconds: f64,
    /// From 1. It rises each time that the nets are trained further.
    pub round: usize,
    pub init: Option<String>,
    pub findings: Vec<Finding>,
    /// Of each later rule set with the first.
    pub comparisons: Vec<Comparison>,
    /// None if there is one rule set.
    pub standings: Option<Standings>,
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

    fn sizes_by_trial(&self, bot: &Bot, threads: usize) -> Sizes {
        let trial = Trial { bot, variant: self.variant, threads, max_seconds: TRIAL_SECONDS };
        let has_curves = forecast::forced_win(self.variant, self.scope).is_none();
        Sizes::by_trial(self.request, self.scope, &trial, has_curves)
    }

    /// The net that runs start from, if any. Its copy under `name` is kept from the first run on,
    /// since the original may change before a run is resumed or added.
    fn kept_net(
        &self,
        name: &str,
        original: impl FnOnce() -> Result<Option<NetFile>>,
    ) -> Result<Option<Net>> {
        let name = format!("resume/{name}.safetensors");
        let copy = self.path.join(&name);
        let file = match Directory(self.path.clone()).get(&name)? {
            Some(file) => file,
            None => {
                let Some(file) = original()? else { return Ok(None) };
                write_whole(&copy, file.bytes())?;
                file.bytes().to_vec()
            }
        };
        let Ok(net) = Net::decode(&file) else {
            refuse!("{} is damaged; delete it", copy.display());
        };
        Ok(Some(net))
    }

    /// What the run of this number starts from. Each run of a tweak has a parent of its own, so the
    /// runs stay independent of one another.
    fn first_net(&self, number: u64, firsts: &[Bot], trainer: &dyn Trainer) -> Result<Option<Net>> {
        if self.scope.is_tweak(self.index) {
            let parent = &firsts[number as usize - 1];
            return self.kept_net(&format!("init-{number}"), || Ok(parent.file.clone()));
        }
        self.kept_net("init", || Ok(trainer.first_net(self.variant)?.map(|first| first.file)))
    }

    fn train(
        &self,
        study_seed: u64,
        firsts: &[Bot],
        trainer: &dyn Trainer,
        job: &Job,
    ) -> Result<Vec<Bot>> {
        let balance = out::read_state(&self.path.join(self.in_round("balance")), balance::TERMS)?;
        let measured = balance.and_then(|terms| Some(terms["nets"].as_array()?.len())).unwrap_or(0);
        let full_time = Duration::from_secs_f64(self.scope.training_seconds(self.index));
        let mut bots = Vec::new();
        for number in 1..=self.scope.nets {
            job.observer.note(&format!("{}: net {number} of {}", self.variant, self.scope.nets));
            let name = format!("run-{number}");
            let folder = &self.run_folder(&name);
            // A net that has been measured must stay as it is, even if its run's record of time is lost.
            let is_measured = number <= measured as u64 && folder.exists();
            let time = if is_measured { Duration::ZERO } else { full_time };
            let seed = study_seed + 1000 * self.index as u64 + number;
            let init = self.first_net(number, firsts, trainer)?;
            let run = RunPlan { folder, variant: self.variant, seed, init: init.as_ref(), time };
            let as_bot = |Trained { checkpoint, gain }| {
                job.check_stop()?;
                // Nets from one `--init` carry that net's seed, but each run is a unit of its own.
                let bot = Bot::of_checkpoint(&name, &checkpoint, self.variant);
                anyhow::Ok(Bot { run: Some(seed), gain, ..bot })
            };
            let mut bot = as_bot(trainer.train(run)?)?;
            let steps = bot.all_steps.unwrap_or(0);
            if !is_measured && bot.is_weak() && steps as f64 >= NEARLY_ENOUGH * bot.min_steps as f64
            {
                bot = as_bot(trainer.train_on(run, bot.min_steps - steps)?)?;
            }
            bots.push(bot.with_earlier_nets(|step| trainer.checkpoint(folder, step))?);
        }
        Ok(bots)
    }

    fn openings(&self, balance: &Balance, sizes: Sizes, job: &Job) -> Result<Openings> {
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
            bots: balance.nets.clone(),
            forcing: Some(Forcing {
                games: sizes.forced_games,
                nodes: self.request.middle_budget(),
                sampling: self.request.sampling,
                // In an unfair game the worse moves matter too, since they may make it fair.
                is_raced: !balance.judgement.conclusion.names_a_side(),
            }),
            book: Some(BookSize {
                positions: sizes.book_positions as usize,
                nodes: BOOK_NODES,
                plies: 0,
            }),
            seed: Some(balance.seed),
        };
        let out = plan.claim(&self.path.join(self.in_round("openings")))?;
        let job = job.within(&out);
        let mut openings = openings::measure(&plan, &job)?;
        openings.publish(&job)?;
        // It is large, and the study's report does not need it.
        openings.tree = Default::default();
        Ok(openings)
    }

    fn sequel(&self, threads: usize) -> Sequel {
        let enlargement = Enlargement {
            command: self.request.command.clone(),
            seconds: self.scope.seconds(),
            threads,
            nets: self.scope.nets,
            max_nets: Request::MAX_NETS,
        };
        Sequel { enlargement: Some(enlargement), ..self.request.sequel.clone() }
    }

    /// `firsts` are the nets of the first rule set, unless this is it.
    fn examine(
        &self,
        study_seed: u64,
        firsts: &[Bot],
        trainer: &dyn Trainer,
        job: &Job,
    ) -> Result<Finding> {
        let Part { request, variant, .. } = *self;
        let claim = Claim { command: "study", results: &[], inputs: &[] };
        let out = OutFolder::claim(&self.path, claim)?;
        let job = job.within(&out);
        let stage = |name: &str| job.observer.note(&format!("{variant}: {name}"));
        let start = Game::new(variant);
        let seed = study_seed + self.index as u64;

        let stored_sizes = self.stored_sizes()?;
        let bots = self.train(study_seed, firsts, trainer, &job)?;
        let sizes = stored_sizes.unwrap_or_else(|| self.sizes_by_trial(&bots[0], job.threads));
        job.write_state(&self.state_file("sizes"), &sizes)?;
        let sizes = sizes.extended(self.scope);

        stage("balance, and how it changes with training and search");
        let plan = balance::BalancePlan {
            starts: vec![start.clone()],
            bots: bots.clone(),
            budgets: request.budgets.clone(),
            size: Size::Games(sizes.balance_games),
            sampling: request.sampling,
            seed: Some(seed),
            always_curves: true,
            sequel: self.sequel(job.threads),
        };
        let balance_out = balance::claim(&self.path.join(self.in_round("balance")))?;
        let balance_job = job.within(&balance_out);
        let balance = balance::measure(&plan, &balance_job)?;
        balance.publish(&balance_job)?;

        stage("openings");
        let openings = self.openings(&balance, sizes, &job)?;

        stage("main lines");
        let moves: Vec<_> = openings.moves.iter().map(|figures| figures.mv).collect();
        let nodes = sizes.line_nodes(&start, self.scope.nets);
        let voters = lines::Voters { start: &start, bots: &bots, nodes };
        let main_lines = voters.main_lines(&moves, &self.state_file("lines"), &job)?;
        Ok(Finding {
            folder: self.scope.folder(self.index),
            rules: variant.to_string(),
            is_tweak: self.scope.is_tweak(self.index),
            training_seconds: self.scope.training_seconds(self.index),
            sizes,
            curves: balance.rule_sets[0].curves.clone(),
            balance,
            openings,
            main_lines,
        })
    }
}

impl Study {
    fn write_tables(&self, job: &Job) -> Result<()> {
        let overview = self.findings.iter().map(|Finding { rules, balance, .. }| {
            let row = joined(json!({ "rules": rules }), &balance.top);
            joined(row, &json!({ "conclusion": balance.judgement.conclusion }))
        });
        job.write("study.csv", to_csv(overview)?)?;
        let curves = self.findings.iter().flat_map(|finding| {
            finding.curves.iter().flat_map(|curves| curves.rows(&finding.rules))
        });
        job.write("curves.csv", to_csv(curves)?)
    }
}

/// Makes the study that was forecast.
pub fn conduct(
    request: &Request,
    Forecast { scope, .. }: &Forecast,
    trainer: &dyn Trainer,
    job: &Job,
) -> Result<(Study, Report)> {
    let path = job.folder().unwrap_or(Path::new(""));
    let seed = scope.check_terms(request, job)?;
    let mut findings: Vec<Finding> = Vec::new();
    for part in Part::all(request, scope, path) {
        let firsts = findings.first().map_or(&[][..], |first| &first.balance.nets);
        findings.push(part.examine(seed, firsts, trainer, job)?);
    }
    let sets: Vec<_> = findings.iter().map(|finding| &finding.balance.rule_sets[0]).collect();
    let study = Study {
        seed,
        threads: job.threads,
        training_seconds: scope.schedule.current().training,
        round: scope.schedule.round(),
        init: request.init.as_ref().map(|init| init.name.clone()),
        comparisons: sets[1..].iter().map(|set| Comparison::of(set, sets[0])).collect(),
        standings: Standings::of(&sets),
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
