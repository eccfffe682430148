//! First-player advantage, after "Assessing Game Balance with AlphaZero" (Tomašev, Paquet,
//! Hassabis and Kramnik, 2020).
//!
//! Each net plays itself at each budget of search under each rule set. Those games are a [`Cell`].
//! The cells of one budget give its [`Figures`], with the training run as the unit, and the games
//! at the largest budget also give the [`Anatomy`]. A forced win, if one is found, is the verdict.
//! Otherwise there is one only if several runs and their [`Curves`] earn it (`evidence`, `judgement`).

mod anatomy;
mod calibration;
mod comparison;
mod curves;
mod doubt;
mod drama;
mod evidence;
mod figures;
mod games_report;
mod judgement;
mod pieces;
mod regression;
mod report;
mod sequel;
mod short_wins;
mod warnings;

use std::path::Path;

use andernach_arena::elo::Z95;
use andernach_files::out::{Claim, OutFolder};
use andernach_rules::Game;
use andernach_search::Evaluator;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::anatomy::Anatomy;
use self::anatomy::{AnatomyBuilder, Observation};
pub use self::comparison::{Comparison, Standings};
use self::curves::CurvePlan;
pub use self::curves::Curves;
pub(crate) use self::curves::{low_budget, other_search};
pub use self::doubt::Doubt;
pub(crate) use self::doubt::{MIN_NODES, MIN_RUNS};
pub use self::evidence::Conclusion;
pub(crate) use self::evidence::FAIR_SCORES;
pub use self::figures::{Figures, Fraction, Statistic};
pub use self::judgement::Judgement;
pub use self::pieces::{PieceValue, PieceValues};
pub use self::sequel::{Enlargement, NextStep, Sequel};
use crate::playouts::{Playouts, Series};
use crate::report::{Report, count, line, to_csv, unusual_start};
use crate::{Bot, Counts, ForcedWin, Job, MoveSampling, WinSearch};

/// The file of a measurement's terms, in its folder.
pub const TERMS: &str = "resume/balance.json";
/// The games of each net and budget from which `--precision` estimates how many are needed.
const PILOT_GAMES: u64 = 400;
/// The solver gets so many nodes for each one that a ply of all the games takes, which comes to
/// about a hundredth of their time.
const SOLVER_SHARE: u64 = 10;
const MIN_SOLVER_NODES: u64 = 50_000;
const MAX_SOLVER_SECONDS: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// For each rule set, net and budget.
    Games(u64),
    /// Enough games for chance to move White's score by no more than this, at 95%.
    Precision(f64),
}

#[derive(Clone, Debug)]
pub struct BalancePlan {
    /// A position under each rule set. The first is the main one.
    pub starts: Vec<Game>,
    pub bots: Vec<Bot>,
    /// Nodes a move, in rising order.
    pub budgets: Vec<u64>,
    pub size: Size,
    pub sampling: MoveSampling,
    pub seed: Option<u64>,
    /// Whether the curves are measured even where they cannot bring a verdict.
    pub always_curves: bool,
    pub sequel: Sequel,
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
    #[serde(flatten)]
    pub proof: WinSearch,
    #[serde(flatten)]
    pub judgement: Judgement,
    pub budgets: Vec<Budget>,
    pub curves: Option<Curves>,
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

    pub fn verdict(&self) -> String {
        let start = unusual_start(&self.start);
        match &self.proof.forced_win {
            Some(win) => win.verdict(start.as_deref()),
            None => self.judgement.in_words(&self.top().figures, start.as_deref()),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Balance {
    /// Of the first rule set, as are the verdict and the forced win.
    #[serde(flatten)]
    pub top: Budget,
    pub verdict: String,
    #[serde(flatten)]
    pub judgement: Judgement,
    pub forced_win: Option<ForcedWin>,
    pub warnings: Vec<String>,
    pub cells: Vec<Cell>,
    pub rule_sets: Vec<RuleSet>,
    pub comparisons: Vec<Comparison>,
    /// None if there is one rule set.
    pub standings: Option<Standings>,
    pub nets: Vec<Bot>,
    pub seed: u64,
    #[serde(flatten)]
    pub sampling: MoveSampling,
}

impl BalancePlan {
    /// The nets that play a rule set, with their numbers: all but those that were trained on another
    /// of the sets, unless that leaves none.
    fn players(&self, start: &Game) -> Vec<(usize, &Bot)> {
        let is_trained_on = |bot: &Bot, set: &Game| bot.trained_on.as_ref() == Some(set.variant());
        let has_own_net = self.bots.iter().any(|bot| is_trained_on(bot, start));
        let is_wanted = |bot: &Bot| {
            let belongs_to_a_set = self.starts.iter().any(|set| is_trained_on(bot, set));
            !has_own_net || is_trained_on(bot, start) || !belongs_to_a_set
        };
        let able = |bot: &Bot| bot.plays.contains(start.variant());
        self.bots.iter().enumerate().filter(|(_, bot)| able(bot) && is_wanted(bot)).collect()
    }

    /// For each rule set, a series for each budget and net. `stage` sets their seeds apart.
    fn series(&self, stage: &str, games: u64) -> Vec<Vec<Series<'_>>> {
        let of_set = |(set, start): (usize, &Game)| {
            let mut all = Vec::new();
            for &nodes in &self.budgets {
                for (number, bot) in self.players(start) {
                    let key = format!("{stage}rules{set}-net{number}-nodes{nodes}");
                    let sampling = self.sampling;
                    all.push(Series { key, start: start.clone(), bot, sampling, nodes, games });
                }
            }
            all
        };
        self.starts.iter().enumerate().map(of_set).collect()
    }

    /// Sizes each series from pilot games, which then count for nothing: a number of games that
    /// depended on their own results would bias those.
    fn series_by_pilot(
        &self,
        job: &Job,
        seed: u64,
        precision: f64,
    ) -> Result<Vec<Vec<Series<'_>>>> {
        let pilots = self.series("pilot-", PILOT_GAMES);
        let mut playouts = Playouts::new(job, seed, pilots.iter().flatten());
        let mut all = self.series("", 0);
        for (pilot, series) in pilots.iter().flatten().zip(all.iter_mut().flatten()) {
            let needed = games_needed(playouts.tally(pilot)?.counts, precision);
            series.games = (needed / self.players(&pilot.start).len() as f64).ceil() as u64;
        }
        let total: u64 = all.iter().flatten().map(|series| series.games).sum();
        job.observer.note(&format!("the pilot asks for {} games", count(total)));
        Ok(all)
    }

    /// What a rule set's games show, with the curves if they were needed for that.
    fn judge(
        &self,
        proof: &WinSearch,
        games: &CurvePlan,
        job: &Job,
    ) -> Result<(Judgement, Option<Curves>)> {
        if let Some(win) = &proof.forced_win {
            return Ok((Judgement::proved(win.winner), None));
        }
        let bots: Vec<&Bot> = self.players(games.start).into_iter().map(|(_, bot)| bot).collect();
        let nodes = self.budgets[self.budgets.len() - 1];
        let doubt = Doubt::beforehand(&bots, games.start.variant(), self.sampling, nodes);
        let mut curves = None;
        if doubt.is_none() || self.always_curves {
            curves = match games.measure(job) {
                Ok(curves) => Some(curves),
                // Another version's measurement may lack these games, and cannot get them now.
                Err(_) if job.check_can_play().is_err() => None,
                Err(error) => return Err(error),
            };
            job.check_stop()?;
        }
        let evidence = curves.as_ref().and_then(|curves| curves.evidence.as_ref());
        Ok((Judgement::new(doubt, evidence, &bots, &self.sequel), curves))
    }

    /// All that gives saved games their meaning, beside the bots.
    fn terms(&self) -> Value {
        let position = |start: &Game| (start.start_fen(), line(start, 0));
        json!({
            "rules": self.starts.iter().map(Game::variant).collect::<Vec<_>>(),
            "position": self.starts.iter().map(position).collect::<Vec<_>>(),
            "sampling": self.sampling,
        })
    }
}

/// How many games like the pilot's pin the score down to ± `precision`.
fn games_needed(mut counts: Counts, precision: f64) -> f64 {
    // A few wins more than were seen, lest a lucky pilot ask for too few.
    counts += Counts { white_wins: 2, black_wins: 2, ..Counts::default() };
    let finished = counts.finished() as f64;
    let mean = counts.white_points() / finished;
    let mean_square = (f64::from(counts.white_wins) + f64::from(counts.draws) / 4.0) / finished;
    let games_per_finished = (counts.games() as f64 / finished).min(4.0);
    1.05 * (mean_square - mean * mean) * (Z95 / precision).powi(2) * games_per_finished
}

/// Takes a folder for a measurement's files.
pub fn claim(path: &Path) -> Result<OutFolder> {
    let results = &["report.html", "balance.json", "balance.csv", "pieces.csv", "games.pgn"];
    let claim = Claim { command: "balance", results, inputs: &[] };
    Ok(OutFolder::claim_for_player(path, claim, TERMS, &Bot::player())?)
}

/// Looks for a forced win, with a small part of the time that these games will take.
fn search_for_win(start: &Game, all: &[Series]) -> WinSearch {
    let work = all.iter().map(|series| series.games.saturating_mul(series.nodes));
    let nodes = work.fold(0, u64::saturating_add).saturating_mul(SOLVER_SHARE);
    let most = MAX_SOLVER_SECONDS * WinSearch::nodes_in_a_second(start);
    let bot = all.first().map(|series| series.bot);
    WinSearch::run(start, bot, nodes.clamp(MIN_SOLVER_NODES, most))
}

/// The figures of all nets together, at each budget.
fn by_budget(cells: &[Cell]) -> Vec<Budget> {
    let budget = |cells: &[Cell]| Budget {
        nodes: cells[0].nodes,
        figures: Figures::of_all(cells.iter().map(|cell| (cell.run, &cell.figures))),
    };
    cells.chunk_by(|a, b| a.nodes == b.nodes).map(budget).collect()
}

pub fn measure(plan: &BalancePlan, job: &Job) -> Result<Balance> {
    let seed = job.check_terms_of_bots(TERMS, plan.terms(), &plan.bots, plan.seed)?;
    let all = match plan.size {
        Size::Games(games) => plan.series("", games),
        Size::Precision(precision) => plan.series_by_pilot(job, seed, precision)?,
    };
    let mut playouts = Playouts::new(job, seed, all.iter().flatten());
    let mut pgn = job.create("games.pgn")?;
    let writes_pgn = job.out.is_some();
    let mut cells = Vec::new();
    let mut rule_sets = Vec::new();
    for (set, (start, of_set)) in plan.starts.iter().zip(&all).enumerate() {
        let rules = start.variant().to_string();
        let proof = search_for_win(start, of_set);
        let first_ply = start.history().len();
        let first_cell = cells.len();
        let mut anatomy = AnatomyBuilder::new(start);
        for series in of_set {
            let Series { bot, nodes, .. } = *series;
            let is_top = plan.budgets.last() == Some(&nodes);
            let digest = |game: &Game, evaluator: &mut dyn Evaluator| {
                let net = bot.has_net().then_some(evaluator);
                let observation = is_top.then(|| Observation::of(game, first_ply, net));
                (observation, writes_pgn.then(|| series.pgn(game, "andernach balance")))
            };
            let tally = playouts.play(series, digest, |(observation, text)| {
                if let Some(observation) = observation {
                    anatomy.add(bot.unit(), observation);
                }
                pgn.write(&text.unwrap_or_default())
            })?;
            let figures = Figures::of_one(&tally);
            let net = bot.name.clone();
            cells.push(Cell { rules: rules.clone(), net, nodes, figures, run: bot.unit() });
        }
        let curve_plan = CurvePlan { set, start, main: of_set, cells: &cells[first_cell..], seed };
        let (judgement, curves) = plan.judge(&proof, &curve_plan, job)?;
        rule_sets.push(RuleSet {
            rules,
            fen: start.fen(),
            proof,
            judgement,
            curves,
            budgets: by_budget(&cells[first_cell..]),
            anatomy: anatomy.finish(),
            start: start.clone(),
        });
    }
    pgn.finish()?;

    let main = &rule_sets[0];
    let mut balance = Balance {
        top: main.top().clone(),
        verdict: main.verdict(),
        judgement: main.judgement.clone(),
        forced_win: main.proof.forced_win.clone(),
        warnings: Vec::new(),
        cells,
        comparisons: Comparison::all(&rule_sets),
        standings: Standings::of(&rule_sets.iter().collect::<Vec<_>>()),
        rule_sets,
        nets: plan.bots.clone(),
        seed,
        sampling: plan.sampling,
    };
    balance.warnings = warnings::all(&balance, plan);
    Ok(balance)
}

impl Balance {
    fn piece_rows(&self) -> Vec<Value> {
        let mut rows = Vec::new();
        for set in &self.rule_sets {
            for stage in &set.anatomy.piece_values {
                let place = json!({ "rules": set.rules, "stage": stage.stage });
                let row = |value| crate::report::joined(place.clone(), value);
                rows.extend(stage.pieces.iter().map(row));
            }
        }
        rows
    }

    /// Makes the report, and writes it with the data if the job has a folder.
    pub fn publish(&self, job: &Job) -> Result<Report> {
        let report = report::whole(self, job);
        if job.out.is_some() {
            job.write("pieces.csv", to_csv(self.piece_rows())?)?;
            job.write("balance.csv", to_csv(self.cells.iter().map(|cell| json!(cell)))?)?;
            job.write_json("balance.json", self)?;
            job.conclude(report.html())?;
        }
        Ok(report)
    }
}
