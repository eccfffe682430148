//! First-player advantage, after "Assessing Game Balance with AlphaZero" (Tomašev, Paquet,
//! Hassabis and Kramnik, 2020).

mod anatomy;
mod figures;
mod pieces;
mod report;

use std::collections::HashSet;
use std::path::Path;

use andernach_arena::Played;
use andernach_arena::elo::Z95;
use andernach_rules::Game;
use andernach_rules::pgn::GameResult;
use andernach_store::out::{Claim, OutFolder};
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

pub use self::anatomy::Anatomy;
use self::anatomy::{Dissection, Observation};
pub use self::figures::{Comparison, Figures, Reading};
pub use self::pieces::{PieceValue, PieceValues};
use crate::playouts::{Playouts, Series, hash_from};
use crate::report::{Csv, Report};
use crate::{Bot, Counts, Job, Variety};

/// The games of each net and budget from which `--precision` estimates how many are needed.
const PILOT: u64 = 400;

#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// For each rule set, net and budget.
    Games(u64),
    /// Enough games for chance to move White's score by no more than this, at 95%.
    Precision(f64),
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// A position under each rule set. The first is the main one.
    pub starts: Vec<Game>,
    pub bots: Vec<Bot>,
    /// Nodes a move, in rising order.
    pub budgets: Vec<u64>,
    pub size: Size,
    pub variety: Variety,
    pub seed: Option<u64>,
}

/// The games of one net at one budget under one rule set.
#[derive(Clone, Debug, Serialize)]
pub struct Cell {
    pub rules: String,
    pub net: String,
    pub nodes: u64,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(skip)]
    run: Option<u64>,
}

/// The games of all nets at one budget.
#[derive(Clone, Debug, Serialize)]
pub struct Budget {
    pub nodes: u64,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, Serialize)]
pub struct RuleSet {
    pub rules: String,
    pub fen: String,
    pub budgets: Vec<Budget>,
    /// Of the games at the largest budget.
    #[serde(flatten)]
    pub anatomy: Anatomy,
    #[serde(skip)]
    pub start: Game,
}

impl RuleSet {
    /// At the largest budget.
    pub fn top(&self) -> &Budget {
        self.budgets.last().expect("there is a budget")
    }

    /// In the average game.
    pub(crate) fn captures(&self) -> f64 {
        self.anatomy.captures as f64 / self.top().figures.games as f64
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Balance {
    /// Of the first rule set.
    #[serde(flatten)]
    pub top: Budget,
    pub verdict: String,
    pub warnings: Vec<String>,
    pub cells: Vec<Cell>,
    pub rule_sets: Vec<RuleSet>,
    pub comparisons: Vec<Comparison>,
    pub nets: Vec<Bot>,
    pub seed: u64,
    #[serde(flatten)]
    pub variety: Variety,
}

/// The nets that play a rule set: all but those that were trained on another of the sets, unless
/// that leaves none.
fn cast<'a>(plan: &'a Plan, start: &Game) -> Vec<(usize, &'a Bot)> {
    let is_trained_on = |bot: &Bot, start: &Game| bot.trained_on.as_ref() == Some(start.variant());
    let fits = |bot: &Bot| {
        is_trained_on(bot, start) || !plan.starts.iter().any(|other| is_trained_on(bot, other))
    };
    let is_open = !plan.bots.iter().any(|bot| is_trained_on(bot, start));
    plan.bots
        .iter()
        .enumerate()
        .filter(|(_, bot)| bot.plays.contains(start.variant()) && (is_open || fits(bot)))
        .collect()
}

/// A series for each rule set, budget and net, in that order, with its rule set's place.
fn layout<'a>(plan: &'a Plan, stage: &str, games: u64) -> (Vec<usize>, Vec<Series<'a>>) {
    let mut all = Vec::new();
    for (set, start) in plan.starts.iter().enumerate() {
        for &nodes in &plan.budgets {
            for (number, bot) in cast(plan, start) {
                let key = format!("{stage}rules{set}-net{number}-nodes{nodes}");
                all.push((set, Series { key, start: start.clone(), bot, nodes, games }));
            }
        }
    }
    all.into_iter().unzip()
}

/// Sizes each series from pilot games, which then count for nothing: a number of games that
/// depended on their own results would bias those.
fn size_by_pilot(plan: &Plan, job: &Job, seed: u64, precision: f64) -> Result<Vec<u64>> {
    let (sets, pilots) = layout(plan, "pilot-", PILOT);
    let (mut playouts, mut sizes) = (Playouts::new(job, plan.variety, seed, &pilots), Vec::new());
    for (&set, series) in sets.iter().zip(&pilots) {
        // A few games of each kind more than were seen, lest a lucky pilot ask for too few.
        let mut counts = Counts { white_wins: 2, black_wins: 2, ..Counts::default() };
        playouts.play(
            series,
            |game, _| GameResult::of(game.outcome()),
            |result| {
                counts.add(result);
                Ok(())
            },
        )?;
        let (finished, mean) =
            (counts.finished() as f64, counts.white_points() / counts.finished() as f64);
        let variance =
            (f64::from(counts.white_wins) + f64::from(counts.draws) / 4.0) / finished - mean * mean;
        let needed = 1.05
            * variance
            * (Z95 / precision).powi(2)
            * (counts.games() as f64 / finished).min(4.0);
        sizes.push((needed / cast(plan, &plan.starts[set]).len() as f64).ceil() as u64);
    }
    job.watcher.note(&format!(
        "the pilot asks for {} games",
        crate::report::count(sizes.iter().sum::<u64>())
    ));
    Ok(sizes)
}

/// Takes a folder for a measurement's files.
pub fn claim(path: &Path) -> Result<OutFolder> {
    let results = &["report.html", "balance.json", "balance.csv", "pieces.csv", "games.pgn"];
    Ok(OutFolder::claim(path, Claim { command: "balance", results, inputs: &[] })?)
}

pub fn measure(plan: &Plan, job: &Job) -> Result<Balance> {
    let terms = json!({
        "rules": plan.starts.iter().map(Game::variant).collect::<Vec<_>>(),
        "position": plan.starts.iter().map(|start| (start.start_fen(), crate::report::line(start, 0))).collect::<Vec<_>>(),
        "nets": plan.bots.iter().map(|bot| &bot.checksum).collect::<Vec<_>>(),
        "sampling": plan.variety,
    });
    let seed = job.settle("resume/balance.json", terms, &["resume"], plan.seed)?;
    let (sets, mut all) = layout(plan, "", 0);
    let sizes = match plan.size {
        Size::Games(games) => vec![games; all.len()],
        Size::Precision(precision) => size_by_pilot(plan, job, seed, precision)?,
    };
    all.iter_mut().zip(sizes).for_each(|(series, games)| series.games = games);

    let mut playouts = Playouts::new(job, plan.variety, seed, &all);
    let mut pgn = job.create("games.pgn")?;
    let mut dissections: Vec<Dissection> = plan.starts.iter().map(Dissection::new).collect();
    let (mut cells, writes_pgn) = (Vec::new(), job.out.is_some());
    for (&set, series) in sets.iter().zip(&all) {
        let (is_top, name) = (plan.budgets.last() == Some(&series.nodes), &*series.bot.name);
        let (mut counts, mut plies, mut seen) =
            (Counts::default(), 0, [HashSet::new(), HashSet::new()]);
        let first = series.start.history().len();
        let digest = |game: &Game, evaluator: &mut dyn andernach_search::Evaluator| {
            let observation =
                is_top.then(|| Observation::of(game, first, series.bot.run.map(|_| evaluator)));
            let played = Played::by_the_rules(game.clone());
            let text = writes_pgn.then(|| {
                played
                    .pgn([name; 2])
                    .tag("Event", "andernach balance")
                    .tag("Nodes", series.nodes)
                    .to_string()
            });
            (
                played,
                observation,
                text,
                [first, first + plan.variety.sample_plies].map(|ply| hash_from(game, ply)),
            )
        };
        playouts.play(series, digest, |(played, observation, text, hashes)| {
            let moves = played.game.history();
            seen.iter_mut().zip(hashes).for_each(|(seen, hash)| seen.extend([hash]));
            counts.add(played.result);
            plies += (moves.len() - first) as u64;
            observation.into_iter().for_each(|game| dissections[set].add(series.bot.run, game));
            pgn.write(&text.unwrap_or_default())
        })?;
        let figures = Figures::of_one(counts, seen.map(|seen| seen.len() as u64), plies);
        let rules = series.start.variant().to_string();
        cells.push(Cell {
            rules,
            net: name.into(),
            nodes: series.nodes,
            figures,
            run: series.bot.run,
        });
    }
    pgn.finish()?;

    let rule_set = |(set, (start, dissection)): (usize, (&Game, Dissection))| {
        let budget = |&nodes: &u64| {
            let own =
                sets.iter().zip(&cells).filter(|&(&of, cell)| of == set && cell.nodes == nodes);
            Budget {
                nodes,
                figures: Figures::of_all(own.map(|(_, cell)| (cell.run, &cell.figures))),
            }
        };
        let (rules, budgets) =
            (start.variant().to_string(), plan.budgets.iter().map(budget).collect());
        RuleSet {
            rules,
            fen: start.fen(),
            budgets,
            anatomy: dissection.finish(),
            start: start.clone(),
        }
    };
    let rule_sets: Vec<RuleSet> =
        plan.starts.iter().zip(dissections).enumerate().map(rule_set).collect();
    let top = rule_sets[0].top().clone();
    let mut balance = Balance {
        verdict: top.figures.verdict(),
        top,
        warnings: Vec::new(),
        cells,
        comparisons: Comparison::all(&rule_sets),
        rule_sets,
        nets: plan.bots.clone(),
        seed,
        variety: plan.variety,
    };
    balance.warnings = report::warnings(&balance, plan, &all);
    Ok(balance)
}

impl Balance {
    /// Makes the report, and writes it with the data if the job has a folder.
    pub fn publish(&self, job: &Job) -> Result<Report> {
        let report = report::whole(self, job);
        if job.out.is_some() {
            let pieces = self.rule_sets.iter().flat_map(|set| {
                set.anatomy.piece_values.iter().flat_map(move |stage| {
                    stage.pieces.iter().map(move |value| {
                        json!({
                            "rules": set.rules, "stage": stage.stage, "piece": value.piece,
                            "elo": value.elo, "elo_interval": value.elo_interval,
                            "pawns": value.pawns, "pawns_interval": value.pawns_interval,
                            "rooks": value.rooks, "rooks_interval": value.rooks_interval,
                        })
                    })
                })
            });
            job.write("pieces.csv", Csv::of(pieces)?)?;
            job.write("balance.csv", Csv::of(self.cells.iter().map(|cell| json!(cell)))?)?;
            job.write_json("balance.json", self)?;
            job.conclude(report.html())?;
        }
        Ok(report)
    }
}
