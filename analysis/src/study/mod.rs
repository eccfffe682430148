//! The whole job for some rule sets: independent nets, balance, openings, and one report.

mod lines;
mod report;
mod sizes;

use std::path::Path;
use std::time::Duration;

use andernach_network::Net;
use andernach_rules::{Game, Variant};
use andernach_store::out::{self, Claim, OutFolder};
use andernach_store::refuse;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

pub use self::lines::MainLines;
use self::sizes::BOOK_NODES;
pub use self::sizes::Sizes;
use crate::balance::{self, Balance, Comparison, Size};
use crate::openings::{self, Census, Forcing, Openings};
use crate::report::Report;
use crate::{Bot, Job, Variety};

const FILE: &str = "resume/sizes.json";
const TERMS: &str = "resume/study.json";

#[derive(Debug)]
pub struct Plan {
    pub sets: Vec<Variant>,
    pub time: Duration,
    pub nets: u64,
    /// In rising order.
    pub budgets: Vec<u64>,
    pub variety: Variety,
    /// What else decides how nets are trained, which a resumed study must keep.
    pub training: serde_json::Value,
    pub seed: Option<u64>,
}

/// What a study needs of a trainer.
pub trait Nursery {
    /// A net that plays at the speed that a trained one will.
    fn stand_in(&self, variant: &Variant) -> Result<Net>;
    /// Trains the run in this folder, if need be, until it has had this much time.
    fn train(&self, folder: &Path, variant: &Variant, seed: u64, time: Duration) -> Result<Net>;
}

#[derive(Debug, Serialize)]
pub struct Finding {
    /// Its folder in the study's.
    pub folder: String,
    pub rules: String,
    pub sizes: Sizes,
    pub balance: Balance,
    pub openings: Openings,
    /// In the order of the forced moves.
    pub main_lines: MainLines,
}

#[derive(Debug, Serialize)]
pub struct Study {
    pub seed: u64,
    pub threads: usize,
    pub training_seconds: f64,
    pub findings: Vec<Finding>,
    /// Of each later rule set with the first.
    pub comparisons: Vec<Comparison>,
}

fn folder(index: usize, variant: &Variant) -> String {
    format!("{}-{}", index + 1, variant.name().replace(' ', "-"))
}

/// The sizes in a rule set's folder, which are stored once all its nets are trained.
fn stored_sizes(folder: &Path) -> Result<Option<Sizes>> {
    let Ok(sizes) = out::recall(folder, FILE)?.map(serde_json::from_value).transpose() else {
        refuse!("{} is damaged; delete it", folder.join(FILE).display());
    };
    Ok(sizes)
}

/// The [`Plan::training`] of the study in this folder, if one can be read there.
pub fn stored_training(folder: &Path) -> Option<serde_json::Value> {
    Some(out::recall(folder, TERMS).ok()??["settings"].take())
}

/// Takes a folder for a study. Each rule set's measurements have their own folders inside it.
pub fn claim(path: &Path) -> Result<OutFolder> {
    let results = &["report.html", "report.md", "study.json", "plots/#.svg"];
    Ok(OutFolder::claim(path, Claim { command: "study", results, inputs: &[] })?)
}

fn examine(
    plan: &Plan,
    (index, variant): (usize, &Variant),
    seed: u64,
    nursery: &dyn Nursery,
    job: &Job,
) -> Result<Finding> {
    let folder = folder(index, variant);
    let path = job.folder().unwrap_or(Path::new("")).join(&folder);
    let out = OutFolder::claim(&path, Claim { command: "study", results: &[], inputs: &[] })?;
    let job = job.within(&out);
    let sizes = stored_sizes(&path)?;
    let mut bots = Vec::new();
    for number in 1..=plan.nets {
        job.watcher.note(&format!("{variant}: net {number} of {}", plan.nets));
        let run = path.join(format!("run-{number}"));
        // A net that has been measured must stay as it is, even if its run's record of time is lost.
        let is_measured = sizes.is_some() && run.exists();
        let time = if is_measured { Duration::ZERO } else { plan.training_time() };
        let net = nursery.train(&run, variant, seed + 1000 * index as u64 + number, time)?;
        job.check_stop()?;
        bots.push(Bot::new(&format!("run-{number}"), Some(&net), variant));
    }
    let sizes = sizes.unwrap_or_else(|| plan.sizes(&bots[0], variant, job.threads, 10.0));
    job.remember(FILE, &sizes)?;

    job.watcher.note(&format!("{variant}: balance"));
    let seed = Some(seed + index as u64);
    let measurement = balance::Plan {
        starts: vec![Game::new(variant)],
        bots: bots.clone(),
        budgets: plan.budgets.clone(),
        size: Size::Games(sizes.balance_games),
        variety: plan.variety,
        seed,
    };
    let out = balance::claim(&path.join("balance"))?;
    let balance = balance::measure(&measurement, &job.within(&out))?;
    balance.publish(&job.within(&out))?;

    job.watcher.note(&format!("{variant}: openings"));
    let census = Census {
        sources: Vec::new(),
        variant: variant.clone(),
        filter: Default::default(),
        depth: 20,
        memory: 600 << 20,
    };
    let forcing = Some(Forcing {
        games: sizes.forced_games,
        nodes: plan.budgets[plan.forcing_budget()],
        variety: plan.variety,
    });
    let measurement = openings::Plan {
        census,
        root: None,
        positions: 5000,
        bots: bots.clone(),
        forcing,
        book: Some((sizes.book_positions as usize, BOOK_NODES)),
        seed,
    };
    let out = measurement.claim(&path.join("openings"))?;
    let mut openings = openings::measure(&measurement, &job.within(&out))?;
    openings.publish(&job.within(&out))?;
    openings.tree = Default::default();

    job.watcher.note(&format!("{variant}: main lines"));
    let (start, moves) = (Game::new(variant), openings.moves.iter().map(|figures| figures.mv));
    let nodes = sizes.line_nodes(&start, plan.nets);
    let main_lines = MainLines::find(&start, &moves.collect::<Vec<_>>(), &bots, nodes, &job)?;
    Ok(Finding { folder, rules: variant.to_string(), sizes, balance, openings, main_lines })
}

/// Says what the time buys for the study in this folder, and writes nothing.
pub fn announce(
    plan: &Plan,
    nursery: &dyn Nursery,
    path: &Path,
    threads: usize,
) -> Result<Vec<String>> {
    let forecast = |(index, variant): (usize, &Variant)| {
        let sizes = match stored_sizes(&path.join(folder(index, variant)))? {
            Some(sizes) => sizes,
            None => plan.sizes(
                &Bot::new("", Some(&nursery.stand_in(variant)?), variant),
                variant,
                threads,
                1.0,
            ),
        };
        Ok(plan.forecast(variant, sizes))
    };
    plan.sets.iter().enumerate().map(forecast).collect()
}

pub fn conduct(plan: &Plan, nursery: &dyn Nursery, job: &Job) -> Result<(Study, Report)> {
    let terms = json!({
        "rules": plan.sets, "time": plan.time.as_secs_f64(), "nets": plan.nets, "nodes": plan.budgets,
        "sampling": plan.variety, "settings": plan.training,
    });
    let folders = plan.sets.iter().enumerate().map(|(index, variant)| folder(index, variant));
    let folders: Vec<String> = folders.collect();
    let work: Vec<&str> = folders.iter().map(String::as_str).collect();
    let seed = job.settle(TERMS, terms, &work, plan.seed)?;
    let findings = plan
        .sets
        .iter()
        .enumerate()
        .map(|set| examine(plan, set, seed, nursery, job))
        .collect::<Result<Vec<_>>>()?;
    let comparisons = findings[1..].iter().map(|finding| {
        Comparison::of(&finding.balance.rule_sets[0], &findings[0].balance.rule_sets[0])
    });
    let (comparisons, training_seconds) =
        (comparisons.collect(), plan.training_time().as_secs_f64());
    let study = Study { seed, threads: job.threads, training_seconds, findings, comparisons };
    let report = report::whole(&study, job);
    job.write_json("study.json", &study)?;
    report.markdown().into_iter().try_for_each(|(name, text)| job.write(&name, text))?;
    job.conclude(report.html())?;
    Ok((study, report))
}
