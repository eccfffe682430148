//! White's score as a curve over training and over search.
//!
//! Weak players can agree on a score that stronger ones do not confirm, and no interval shows that.
//! So the runs' earlier nets play too, and the last ones also play with fewer nodes and under the
//! other search. Each step is tested run by run, by a paired t test, in which a run's own bias cancels.

use andernach_rules::Game;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::evidence::{Evidence, blend};
use super::{Cell, Figures};
use crate::playouts::{Playouts, Series};
use crate::report::{Axis, Block, Chart, Mark, Point, Report, count, joined, percent, percents};
use crate::{Bot, Counts, Job, MoveSampling, SearchChoice};

/// The curve over training has the largest budget divided by this.
const BUDGET_RATIO: u64 = 4;
/// PVS searches about so many nodes in the time that MCTS takes for one.
const PVS_SPEED: u64 = 2;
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
    #[serde(skip)]
    by_run: Vec<Counts>,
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
    /// At a quarter of the largest budget, after a quarter, half and all of the training. A run
    /// that has kept few nets gives fewer points.
    pub training: Vec<CurvePoint>,
    /// Of the last nets, in rising order of nodes.
    pub mcts: Vec<CurvePoint>,
    pub pvs: Vec<CurvePoint>,
    /// From half of the training to all of it.
    pub by_training: Option<Shift>,
    /// From a quarter of the largest budget to all of it.
    pub by_search: Option<Shift>,
    /// From MCTS to PVS, at the largest budget and in about the same time.
    pub by_pvs: Option<Shift>,
    /// None if a run has no earlier net.
    #[serde(skip)]
    pub(super) evidence: Option<Evidence>,
}

impl CurvePoint {
    fn new(all: &[Series], by_net: &[Figures]) -> CurvePoint {
        let Series { bot, sampling, nodes, .. } = all[0];
        let bots = || all.iter().map(|series| series.bot);
        CurvePoint {
            steps: bots().filter_map(|bot| bot.step).sum::<u64>() / all.len() as u64,
            search: search_name(sampling, bot, nodes),
            nodes,
            figures: Figures::of_all(bots().map(Bot::unit).zip(by_net)),
            by_run: by_net.iter().map(|figures| figures.counts).collect(),
        }
    }
}

fn search_name(sampling: MoveSampling, bot: &Bot, nodes: u64) -> &'static str {
    if sampling.uses_pvs(bot, nodes) { "pvs" } else { "mcts" }
}

impl Shift {
    pub(super) fn between(from: &[Counts], to: &[Counts]) -> Option<Shift> {
        let estimate = blend(&[(-1.0, from), (1.0, to)])?;
        // No score can change by more than all of it.
        let [low, high] = estimate.interval.map(|end| end.clamp(-1.0, 1.0));
        let trend = if -SETTLED < low && high < SETTLED {
            Trend::Settled
        } else if low > 0.0 || high < 0.0 {
            Trend::Moving
        } else {
            Trend::Unknown
        };
        Some(Shift { change: estimate.mean, interval: [low, high], trend })
    }

    fn in_points(&self) -> String {
        let [change, low, high] =
            [self.change, self.interval[0], self.interval[1]].map(|part| 100.0 * part);
        format!("{change:+.1} points ({low:+.1} to {high:+.1})")
    }
}

/// The budget of the curve over training.
pub fn low_budget(largest: u64) -> u64 {
    (largest / BUDGET_RATIO).max(1)
}

/// The search that does not play this bot's main games, with the nodes that take it as long.
pub fn other_search(sampling: MoveSampling, bot: &Bot, nodes: u64) -> (MoveSampling, u64) {
    match sampling.uses_pvs(bot, nodes) {
        true => {
            (MoveSampling { search: SearchChoice::Mcts, ..sampling }, (nodes / PVS_SPEED).max(1))
        }
        false => (MoveSampling { search: SearchChoice::Pvs, ..sampling }, nodes * PVS_SPEED),
    }
}

/// The main games of one rule set, to which the curves add.
pub(super) struct CurvePlan<'a> {
    /// The rule set's place in its measurement.
    pub set: usize,
    pub start: &'a Game,
    /// For each budget in rising order, a series for each run.
    pub main: &'a [Series<'a>],
    /// Their results.
    pub cells: &'a [Cell],
    pub seed: u64,
}

impl<'a> CurvePlan<'a> {
    /// One for each run's series at the largest budget, with as many games.
    fn series(
        &self,
        top: &[Series<'a>],
        net: impl Fn(&'a Bot) -> &'a Bot,
        (sampling, nodes): (MoveSampling, u64),
    ) -> Vec<Series<'a>> {
        let series = |(number, main): (usize, &Series<'a>)| {
            let bot = net(main.bot);
            let search = search_name(sampling, bot, nodes);
            let step = bot.step.unwrap_or(0);
            let key =
                format!("curve-rules{}-{search}-net{number}-step{step}-nodes{nodes}", self.set);
            Series { key, start: self.start.clone(), bot, sampling, nodes, games: main.games }
        };
        top.iter().enumerate().map(series).collect()
    }

    pub fn measure(&self, job: &Job) -> Result<Curves> {
        let budgets: Vec<&[Series]> = self.main.chunk_by(|a, b| a.nodes == b.nodes).collect();
        let top = budgets[budgets.len() - 1];
        let Series { bot, sampling, nodes, .. } = top[0];
        let low = low_budget(nodes);
        let mut by_nodes = Vec::new();
        for (all, cells) in budgets.iter().zip(self.cells.chunks(top.len())) {
            let by_net: Vec<Figures> = cells.iter().map(|cell| cell.figures.clone()).collect();
            by_nodes.push(CurvePoint::new(all, &by_net));
        }

        let stages = top.iter().map(|series| series.bot.earlier.len()).min().unwrap_or(0);
        let mut planned = Vec::new();
        for stage in 0..stages {
            planned.push(self.series(top, |bot| &bot.earlier[stage], (sampling, low)));
        }
        planned.push(self.series(top, |bot| bot, other_search(sampling, bot, nodes)));
        if by_nodes.iter().all(|point| point.nodes != low) {
            planned.push(self.series(top, |bot| bot, (sampling, low)));
        }
        let mut playouts = Playouts::new(job, self.seed, planned.iter().flatten());
        let mut training = Vec::new();
        for all in &planned {
            let play = |series| Ok(Figures::of_one(&playouts.tally(series)?));
            let by_net = all.iter().map(play).collect::<Result<Vec<_>>>()?;
            training.push(CurvePoint::new(all, &by_net));
        }
        let mut last_nets = training.split_off(stages);
        let rival = last_nets.remove(0);
        let main = by_nodes[by_nodes.len() - 1].clone();
        by_nodes.extend(last_nets);
        training.extend(by_nodes.iter().find(|point| point.nodes == low).cloned());
        Ok(Curves::new(training, by_nodes, &main, rival))
    }
}

impl Curves {
    /// `by_nodes` has the last nets at each budget, and `main` is that of the largest.
    fn new(
        training: Vec<CurvePoint>,
        mut by_nodes: Vec<CurvePoint>,
        main: &CurvePoint,
        rival: CurvePoint,
    ) -> Curves {
        let runs = |point: &CurvePoint| point.by_run.clone();
        let [mcts, pvs] = if main.search == "mcts" { [main, &rival] } else { [&rival, main] };
        let searches = [runs(mcts), runs(pvs)];
        let last_stages = training.last_chunk().map(|[half, all]| [runs(half), runs(all)]);
        let shift = |[from, to]: &[Vec<Counts>; 2]| Shift::between(from, to);
        let by_training = last_stages.as_ref().and_then(shift);
        let by_pvs = shift(&searches);
        let shallow = training.last().filter(|point| point.nodes < main.nodes);
        let by_search = shallow.and_then(|point| Shift::between(&point.by_run, &main.by_run));
        let evidence = last_stages.map(|last_stages| Evidence {
            weakest: runs(&training[0]),
            last_stages,
            searches,
        });

        by_nodes.push(rival);
        by_nodes.sort_by_key(|point| point.nodes);
        let (mcts, pvs) = by_nodes.into_iter().partition(|point| point.search == "mcts");
        Curves { training, mcts, pvs, by_training, by_search, by_pvs, evidence }
    }

    /// Each shift that was measured, with its cause in words.
    fn shifts(&self) -> impl Iterator<Item = (&'static str, Shift)> {
        let all = [
            ("the second half of training", self.by_training),
            ("a search four times as large", self.by_search),
            ("alpha-beta in place of MCTS", self.by_pvs),
        ];
        all.into_iter().filter_map(|(cause, shift)| Some((cause, shift?)))
    }

    /// Every point once. The last over training is also one of those over search.
    fn points(&self) -> impl Iterator<Item = &CurvePoint> {
        self.training[..self.training.len() - 1].iter().chain(&self.mcts).chain(&self.pvs)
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
                "How stronger play changed White's score, with 95% intervals: {}.",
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

        report.add(Block::Charts(vec![self.over_training(), self.over_search()]));
    }

    fn over_training(&self) -> Chart {
        let nodes = count(self.training[0].nodes);
        let steps = self.training.iter().map(|point| count(point.steps)).collect();
        let figures = self.training.iter().map(|point| &point.figures);
        let caption =
            format!("White's score as training went on, at {nodes} nodes, with 95% intervals.");
        score_chart(caption, Axis::Names("steps".into(), steps))
            .series("", Figures::points(figures, Figures::score))
    }

    fn over_search(&self) -> Chart {
        let mut budgets: Vec<u64> = self.mcts.iter().chain(&self.pvs).map(|at| at.nodes).collect();
        budgets.sort_unstable();
        budgets.dedup();
        let plotted = |point: &CurvePoint| {
            let x = budgets.binary_search(&point.nodes).ok()? as f64;
            Some(Point { x, y: point.figures.white_score?, interval: point.figures.interval })
        };
        let x = Axis::Names("nodes a move".into(), budgets.iter().map(|&n| count(n)).collect());
        score_chart("White's score under each search, with 95% intervals.".into(), x)
            .series("MCTS", self.mcts.iter().filter_map(plotted))
            .series("PVS", self.pvs.iter().filter_map(plotted))
    }
}

fn score_chart(caption: String, x: Axis) -> Chart {
    Chart::new(caption, Mark::Lines, x, Axis::Percent("White's score".into())).guide(0.5, 0.0)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    /// The trends of 1,000 studies of six runs, each of whose changes strays by up to so much, and by
    /// a point more.
    fn trends(truth: f64, stray: f64) -> impl Fn(Trend) -> usize {
        let mut random = andernach_search::seeded(&[1]);
        let games = |score: f64| {
            let white_wins = (15_000.0 * score) as u32;
            Counts { white_wins, black_wins: 15_000 - white_wins, ..Counts::default() }
        };
        let study = |_| {
            let mut noise = |size: f64| size * random.random_range(-1.0..1.0);
            let after = [(); 6].map(|()| games(0.5 + truth + noise(stray) + noise(0.01)));
            Shift::between(&[games(0.5); 6], &after).unwrap().trend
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
    }
}
