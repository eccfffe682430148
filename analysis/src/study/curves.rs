//! White's score as a curve over training and over search, and whether it has settled.
//!
//! Weak players can agree on a score that stronger ones do not confirm, and no interval shows that.
//! So the runs' earlier checkpoints play too, and the last ones also play under PVS. Each curve's
//! last step is tested run by run, by a paired t test, in which a run's own bias cancels.

use andernach_rules::Game;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::balance::{Balance, Figures};
use crate::estimate::{mean_and_error, quantile};
use crate::playouts::{Playouts, Series};
use crate::report::{Axis, Block, Chart, Mark, Report, count, joined, percent, percents};
use crate::{Bot, Job, Variety};

/// The parts of a run's steps whose checkpoints play.
pub const EARLIER_PARTS: [f64; 2] = [0.25, 0.5];
const PART_NAMES: [&str; 3] = ["a quarter", "half", "all"];
/// The time of a game under PVS, as a part of one under MCTS with as many nodes.
pub const PVS_COST: f64 = 0.6;
/// A score has settled if its last step surely moved it by less than this.
const SETTLED: f64 = 0.02;

/// The games of all runs at one point of a curve.
#[derive(Clone, Debug, Serialize)]
pub struct CurvePoint {
    /// Of the nets, on average.
    pub steps: u64,
    pub search: &'static str,
    pub nodes: u64,
    #[serde(flatten)]
    pub figures: Figures,
    /// White's score with each run's net.
    #[serde(skip)]
    scores: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Settled,
    Moving,
    Unknown,
}

/// How White's score changed between two points.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shift {
    pub change: f64,
    pub interval: [f64; 2],
    pub trend: Trend,
}

#[derive(Clone, Debug, Serialize)]
pub struct Curves {
    /// At the middle budget, after a quarter, half and all of the training.
    pub training: Vec<CurvePoint>,
    /// At each budget.
    pub mcts: Vec<CurvePoint>,
    pub pvs: Vec<CurvePoint>,
    /// From half of the training to all of it.
    pub by_training: Option<Shift>,
    /// From the second largest budget to the largest.
    pub by_search: Option<Shift>,
    /// From MCTS to PVS, at the largest budget.
    pub by_pvs: Option<Shift>,
}

impl CurvePoint {
    fn new(bots: &[&Bot], search: &'static str, nodes: u64, by_net: &[Figures]) -> CurvePoint {
        CurvePoint {
            steps: bots.iter().filter_map(|bot| bot.step).sum::<u64>() / bots.len() as u64,
            search,
            nodes,
            figures: Figures::of_all(bots.iter().map(|bot| bot.run).zip(by_net)),
            scores: by_net.iter().map(|figures| figures.white_score).collect(),
        }
    }

    /// The standard error that the luck of the games alone gives its score.
    fn luck(&self) -> f64 {
        let counts = self.figures.counts;
        crate::Estimate::of_games(&counts.scores()).map_or(0.5, |score| score.error)
    }
}

impl Shift {
    fn between(from: &CurvePoint, to: &CurvePoint) -> Option<Shift> {
        let pairs = from.scores.iter().zip(&to.scores);
        let changes: Vec<f64> = pairs.filter_map(|(&from, &to)| Some(to? - from?)).collect();
        Shift::of(&changes, from.luck().hypot(to.luck()))
    }

    /// From each run's change. A few runs can agree by chance, so the interval is never narrower
    /// than the standard error `luck` of the games would make it.
    fn of(changes: &[f64], luck: f64) -> Option<Shift> {
        if changes.len() < 2 {
            return None;
        }
        let (change, error) = mean_and_error(changes);
        let by_runs = quantile(changes.len() as f64 - 1.0, 0.975) * error;
        let reach = by_runs.max(quantile(f64::INFINITY, 0.975) * luck);
        let trend = if change.abs() + reach < SETTLED {
            Trend::Settled
        } else if change.abs() > reach {
            Trend::Moving
        } else {
            Trend::Unknown
        };
        Some(Shift { change, interval: [change - reach, change + reach], trend })
    }

    fn in_points(&self) -> String {
        let [change, low, high] =
            [self.change, self.interval[0], self.interval[1]].map(|part| 100.0 * part);
        format!("{change:+.1} points ({low:+.1} to {high:+.1})")
    }
}

/// The nets of one rule set, and the balance of the last ones.
pub struct CurvePlan<'a> {
    pub balance: &'a Balance,
    /// For each run, a net for each of [`EARLIER_PARTS`].
    pub earlier: &'a [Vec<Bot>],
    pub middle_budget: u64,
    /// For each net and point.
    pub games: u64,
}

impl CurvePlan<'_> {
    fn series<'a>(&self, bots: &[&'a Bot], pvs: bool, nodes: u64) -> Vec<Series<'a>> {
        let start: &Game = &self.balance.rule_sets[0].start;
        let variety = Variety { pvs, ..self.balance.variety };
        let series = |(number, &bot): (usize, &&'a Bot)| {
            let search = if pvs { "pvs" } else { "mcts" };
            let step = bot.step.unwrap_or(0);
            let key = format!("curve-{search}-net{number}-step{step}-nodes{nodes}");
            Series { key, start: start.clone(), bot, variety, nodes, games: self.games }
        };
        bots.iter().enumerate().map(series).collect()
    }

    /// Saves its games beside those of the balance, in whose folder the job must be.
    pub fn measure(&self, job: &Job) -> Result<Curves> {
        let balance = self.balance;
        let last: Vec<&Bot> = balance.nets.iter().collect();
        let budgets = balance.rule_sets[0].budgets.iter().map(|budget| budget.nodes);
        let known = |nodes: u64| {
            let by_net: Vec<Figures> = balance.by_net(nodes).cloned().collect();
            CurvePoint::new(&last, "mcts", nodes, &by_net)
        };
        let mcts: Vec<CurvePoint> = budgets.clone().map(known).collect();

        let mut planned = Vec::new();
        for part in 0..EARLIER_PARTS.len() {
            let bots: Vec<&Bot> = self.earlier.iter().map(|nets| &nets[part]).collect();
            planned.push(self.series(&bots, false, self.middle_budget));
        }
        planned.extend(budgets.map(|nodes| self.series(&last, true, nodes)));
        let mut playouts = Playouts::new(job, balance.seed, planned.iter().flatten());
        let mut points = Vec::new();
        for all in &planned {
            let play = |series| Ok(Figures::of_one(&playouts.tally(series)?));
            let by_net = all.iter().map(play).collect::<Result<Vec<_>>>()?;
            let bots: Vec<&Bot> = all.iter().map(|series| series.bot).collect();
            let search = if all[0].variety.pvs { "pvs" } else { "mcts" };
            points.push(CurvePoint::new(&bots, search, all[0].nodes, &by_net));
        }
        let pvs = points.split_off(EARLIER_PARTS.len());
        let mut training = points;
        training.push(known(self.middle_budget));

        let last_step = |curve: &[CurvePoint]| {
            let [from, to] = curve.last_chunk()?;
            Shift::between(from, to)
        };
        Ok(Curves {
            by_training: last_step(&training),
            by_search: last_step(&mcts),
            by_pvs: mcts.last().zip(pvs.last()).and_then(|(from, to)| Shift::between(from, to)),
            training,
            mcts,
            pvs,
        })
    }
}

impl Curves {
    /// Each shift that was measured, with its cause in words.
    fn shifts(&self) -> impl Iterator<Item = (&'static str, Shift)> {
        let all = [
            ("the second half of training", self.by_training),
            ("the last step up in search", self.by_search),
            ("alpha-beta in place of MCTS", self.by_pvs),
        ];
        all.into_iter().filter_map(|(cause, shift)| Some((cause, shift?)))
    }

    /// Whether the score has settled, in one sentence.
    pub fn summary(&self) -> String {
        let moving = self.shifts().find(|(_, shift)| shift.trend == Trend::Moving);
        let is_settled = [self.by_training, self.by_search]
            .iter()
            .all(|shift| shift.is_some_and(|shift| shift.trend == Trend::Settled));
        match moving {
            Some((cause, shift)) => {
                format!("The score has not settled: {cause} moved it by {}.", shift.in_points())
            }
            None if is_settled => "The score has settled: neither the second half of training nor \
                the last step up in search moved it by as much as 2 points."
                .into(),
            None if self.mcts.len() < 2 => "More training was not shown to move the score, but \
                one search budget cannot show that it has settled; give several as --nodes."
                .into(),
            None => "More training and deeper search were not shown to move the score, but the \
                games are too few to say that it has settled."
                .into(),
        }
    }

    /// Every point once. The last over training is also one of those over search.
    fn points(&self) -> impl Iterator<Item = &CurvePoint> {
        self.training[..EARLIER_PARTS.len()].iter().chain(&self.mcts).chain(&self.pvs)
    }

    /// For a CSV file.
    pub fn rows(&self, rules: &str) -> impl Iterator<Item = Value> {
        self.points().map(move |point| joined(json!({ "rules": rules }), point))
    }

    pub fn describe(&self, report: &mut Report) {
        let sentence = |(cause, shift): (&str, Shift)| format!("{cause}, {}", shift.in_points());
        let shifts: Vec<String> = self.shifts().map(sentence).collect();
        if !shifts.is_empty() {
            report.text(format!(
                "What moved White's score, run by run, with 95% intervals: {}.",
                shifts.join("; ")
            ));
        }
        let rows = self.points().map(|point| {
            vec![
                count(point.steps),
                format!("{} {}", point.search.to_uppercase(), count(point.nodes)),
                percent(point.figures.white_score),
                percents(point.figures.interval),
                percent(point.figures.draws().value),
                count(point.figures.games),
            ]
        });
        report.table(&["steps", "search", "White's score", "95% interval", "draws", "games"], rows);

        let scores = |curve: &[CurvePoint]| -> Vec<_> {
            Figures::points(curve.iter().map(|point| &point.figures), Figures::score).collect()
        };
        let chart = |caption: String, x: Axis| {
            Chart::new(caption, Mark::Lines, x, Axis::Percent("White's score".into()))
                .guide(0.5, 0.0)
        };
        let nodes = count(self.training[0].nodes);
        let over_training = chart(
            format!("White's score as training went on, at {nodes} nodes, with 95% intervals."),
            Axis::Names("of the training".into(), PART_NAMES.map(String::from).into()),
        );
        let budgets = self.mcts.iter().map(|point| count(point.nodes)).collect();
        let over_search = chart(
            "White's score under each search, with 95% intervals.".into(),
            Axis::Names("nodes a move".into(), budgets),
        );
        report.add(Block::Charts(vec![
            over_training.series("", scores(&self.training)),
            over_search.series("MCTS", scores(&self.mcts)).series("PVS", scores(&self.pvs)),
        ]));
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    /// The trends of 1,000 studies of six runs. Each run's change strays by up to so much, and
    /// the luck of its games by up to a point.
    fn trends(truth: f64, stray: f64) -> impl Fn(Trend) -> usize {
        let mut random = andernach_search::seeded(&[1]);
        let luck = 0.01 / (3.0f64 * 6.0).sqrt();
        let study = |_| {
            let mut noise = |size: f64| size * random.random_range(-1.0..1.0);
            let changes = [(); 6].map(|()| truth + noise(stray) + noise(0.01));
            Shift::of(&changes, luck).unwrap().trend
        };
        let trends: Vec<Trend> = (0..1000).map(study).collect();
        move |wanted| trends.iter().filter(|&&trend| trend == wanted).count()
    }

    #[test]
    fn a_score_is_seldom_called_settled_or_moving_in_error() {
        assert!(trends(0.0, 0.0)(Trend::Settled) > 950);
        assert!(trends(0.0, 0.08)(Trend::Moving) < 70);
        assert!(trends(0.02, 0.02)(Trend::Settled) < 40);
        assert!(trends(0.05, 0.02)(Trend::Moving) > 950);
        assert!(Shift::of(&[0.1], 0.01).is_none());
    }

    #[test]
    fn a_lone_budget_is_not_blamed_on_too_few_games() {
        let figures = Figures::of_all(std::iter::empty());
        let point = CurvePoint { steps: 1, search: "mcts", nodes: 16, figures, scores: Vec::new() };
        let curves = Curves {
            training: Vec::new(),
            mcts: vec![point],
            pvs: Vec::new(),
            by_training: Shift::of(&[0.0, 0.0], 0.001),
            by_search: None,
            by_pvs: None,
        };
        assert!(curves.summary().contains("one search budget"));
    }
}
