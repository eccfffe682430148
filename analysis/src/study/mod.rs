//! The whole job for some rule sets: independent nets, balance, openings, and one report.

mod lines;
mod report;
mod sizes;

use std::path::Path;
use std::time::Duration;

use andernach_network::Net;
use andernach_rules::{Game, Variant};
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

fn examine(
    plan: &Plan,
    (index, variant): (usize, &Variant),
    seed: u64,
    nursery: &dyn Nursery,
    job: &Job,
) -> Result<Finding> {
    let (folder, mut bots) = (folder(index, variant), Vec::new());
    let job = job.within(&folder);
    for number in 1..=plan.nets {
        job.watcher.note(&format!("{variant}: net {number} of {}", plan.nets));
        let run = job.out.clone().unwrap_or_default().join(format!("run-{number}"));
        let net = nursery.train(
            &run,
            variant,
            seed + 1000 * index as u64 + number,
            plan.training_time(),
        )?;
        job.check_stop()?;
        bots.push(Bot::new(&format!("run-{number}"), Some(&net), variant));
    }
    let sizes = match job.recall(FILE)? {
        Some(sizes) => serde_json::from_value(sizes)?,
        None => plan.sizes(&bots[0], variant, job.threads, 10.0),
    };
    job.remember(FILE, &sizes)?;

    job.watcher.note(&format!("{variant}: balance"));
    let (variety, seed, within) = (plan.variety, Some(seed + index as u64), job.within("balance"));
    let (starts, budgets, size) =
        (vec![Game::new(variant)], plan.budgets.clone(), Size::Games(sizes.balance_games));
    let balance = balance::measure(
        &balance::Plan { starts, bots: bots.clone(), budgets, size, variety, seed },
        &within,
    )?;
    balance.publish(&within)?;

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
        variety,
    });
    let (book, within) =
        (Some((sizes.book_positions as usize, BOOK_NODES)), job.within("openings"));
    let mut openings = openings::measure(
        &openings::Plan {
            census,
            root: None,
            positions: 5000,
            bots: bots.clone(),
            forcing,
            book,
            seed,
        },
        &within,
    )?;
    openings.publish(&within)?;
    openings.tree = Default::default();

    job.watcher.note(&format!("{variant}: main lines"));
    let (start, moves) = (Game::new(variant), openings.moves.iter().map(|figures| figures.mv));
    let nodes = sizes.line_nodes(&start, plan.nets);
    let main_lines = MainLines::find(&start, &moves.collect::<Vec<_>>(), &bots, nodes, &job)?;
    Ok(Finding { folder, rules: variant.to_string(), sizes, balance, openings, main_lines })
}

/// Says what the time buys, and does nothing more.
pub fn announce(plan: &Plan, nursery: &dyn Nursery, job: &Job) -> Result<Vec<String>> {
    let forecast = |(index, variant): (usize, &Variant)| {
        let sizes = match job.within(&folder(index, variant)).recall(FILE)? {
            Some(sizes) => serde_json::from_value(sizes)?,
            None => plan.sizes(
                &Bot::new("", Some(&nursery.stand_in(variant)?), variant),
                variant,
                job.threads,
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
    let seed = job.settle("resume/study.json", terms, plan.seed)?;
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
    job.remember("study.json", &study)?;
    job.write("report.html", report.html())?;
    report.markdown().into_iter().try_for_each(|(name, text)| job.write(&name, text))?;
    Ok((study, report))
}
