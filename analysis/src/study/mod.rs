//! The whole job for some rule sets: independent nets, balance, openings, and one report.

mod report;

use std::path::Path;
use std::time::{Duration, Instant};

use andernach_arena::elo::Z95;
use andernach_network::Net;
use andernach_rules::{Game, Variant};
use andernach_search::{Limit, Player, seeded};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::balance::{self, Balance, Comparison, Size};
use crate::openings::{self, Census, Forcing, Openings};
use crate::report::{Report, count, percent};
use crate::{Bot, Job, Variety};

/// The parts of a rule set's time. What is left is for the book and the reports.
const TRAINING: f64 = 0.55;
const BALANCE: f64 = 0.24;
const FORCING: f64 = 0.16;
const BOOK: f64 = 0.02;
const BOOK_NODES: u64 = 20_000;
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

/// How much of each measurement one rule set's time buys. It is fixed before any game counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    /// For each net and budget.
    pub balance_games: u64,
    /// For each net and first move.
    pub forced_games: u64,
    pub book_positions: u64,
}

impl Plan {
    fn seconds(&self, part: f64) -> f64 {
        part * self.time.as_secs_f64() / self.sets.len() as f64
    }

    fn training_time(&self) -> Duration {
        Duration::from_secs_f64(self.seconds(TRAINING) / self.nets as f64)
    }

    /// Forced moves need many games, so they get the smallest budget that is not the very smallest.
    fn forcing_nodes(&self) -> u64 {
        self.budgets[usize::from(self.budgets.len() > 2)]
    }

    /// From a second of play on all threads.
    fn sizes(&self, bot: &Bot, variant: &Variant, threads: usize) -> Sizes {
        const NODES: u64 = 60;
        let started = Instant::now();
        let play = |thread: usize| {
            let (mut player, mut random, mut games, mut plies) =
                (bot.player(), seeded(&[thread as u64]), 0.0, 0.0);
            while games == 0.0 || started.elapsed().as_secs_f64() < self.seconds(0.01).min(1.0) {
                let mut game =
                    andernach_arena::openings::random(&Game::new(variant), 4, &mut random);
                while game.outcome().is_none() && game.history().len() < self.variety.max_plies {
                    let Ok(mv) = player.choose(&game, Limit::Nodes(NODES)) else { break };
                    game.play_unchecked(mv);
                }
                (games, plies) = (games + 1.0, plies + game.history().len() as f64);
            }
            [games, plies].map(|done| done * NODES as f64 / started.elapsed().as_secs_f64())
        };
        // Each second: games times their nodes a move, and nodes.
        let [pace, speed] = std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..threads).map(|thread| scope.spawn(move || play(thread))).collect();
            threads
                .into_iter()
                .flat_map(|thread| thread.join())
                .fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d])
        });
        let games = |part, nodes: u64| {
            (0.85 * self.seconds(part) * pace / (nodes * self.nets) as f64).clamp(2.0, 1e6) as u64
        };
        Sizes {
            balance_games: games(BALANCE, self.budgets.iter().sum()),
            forced_games: games(
                FORCING,
                self.forcing_nodes() * (Game::new(variant).legal_moves().len() as u64 + 2),
            ),
            book_positions: (self.seconds(BOOK) * speed / (3 * BOOK_NODES) as f64)
                .clamp(8.0, 20_000.0) as u64,
        }
    }

    fn forecast(&self, variant: &Variant, sizes: Sizes) -> String {
        let reach = |games: u64| percent(Z95 * 0.5 / ((games * self.nets) as f64).sqrt());
        let luck = percent(
            crate::estimate::quantile(self.nets as f64 - 1.0, 0.975) * 0.01
                / (self.nets as f64).sqrt(),
        );
        format!(
            "{variant}: {} nets of {:.0} s each; about {} games for each net and budget, and {} for each net and first move. \
             Chance in the games then moves White's score by up to ±{}, and a first move's by ±{}. If nets differ by a point, \
             that alone gives ±{luck}.",
            self.nets,
            self.training_time().as_secs_f64(),
            count(sizes.balance_games),
            count(sizes.forced_games),
            reach(sizes.balance_games),
            reach(sizes.forced_games),
        )
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    /// Its folder in the study's.
    pub folder: String,
    pub rules: String,
    pub sizes: Sizes,
    pub balance: Balance,
    pub openings: Openings,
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
        None => plan.sizes(&bots[0], variant, job.threads),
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
    let forcing = Some(Forcing { games: sizes.forced_games, nodes: plan.forcing_nodes(), variety });
    let (book, within) =
        (Some((sizes.book_positions as usize, BOOK_NODES)), job.within("openings"));
    let mut openings = openings::measure(
        &openings::Plan { census, root: None, positions: 5000, bots, forcing, book, seed },
        &within,
    )?;
    openings.publish(&within)?;
    openings.tree = Default::default();
    Ok(Finding { folder, rules: variant.to_string(), sizes, balance, openings })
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
