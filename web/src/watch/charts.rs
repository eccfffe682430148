//! A run's curves.

use std::collections::BTreeSet;

use andernach_analysis::report::{Axis, Chart, Mark, Point};
use andernach_messages::RunChart;
use andernach_store::{PhaseProgress, Progress, Rating};

/// A chart over the steps of training, which knows whether it has anything to show yet.
struct Curves {
    chart: Chart,
    has_line: bool,
}

impl Curves {
    fn new(caption: &str, axis: Axis) -> Curves {
        let steps = Axis::Number("training steps".into());
        Curves { chart: Chart::new(caption, Mark::Lines, steps, axis), has_line: false }
    }

    fn including_zero(self) -> Curves {
        Curves { chart: self.chart.guide(0.0, 0.0), ..self }
    }

    fn with(self, name: &str, points: impl IntoIterator<Item = Point>) -> Curves {
        let points: Vec<Point> = points.into_iter().collect();
        let has_line = self.has_line || points.windows(2).any(|pair| pair[0].x != pair[1].x);
        Curves { chart: self.chart.series(name, points), has_line }
    }
}

/// Every net that is rated is shown, since its interval tells how little is known of it.
fn rating(latest: &Progress) -> Curves {
    let caption = "Rating by games against the baselines and earlier nets, with 95% intervals.";
    let point = |rating: &Rating| {
        Some(Point { x: rating.step? as f64, y: rating.elo, interval: Some(rating.interval) })
    };
    let nets: Vec<Point> = latest.ratings.iter().filter_map(point).collect();
    let span = [nets.first(), nets.last()].map(|net| net.map_or(0.0, |point| point.x));
    let anchor = latest.ratings.first().map_or(Rating::RANDOM, Rating::anchor);
    let axis = Axis::Number(format!("Elo above {anchor}"));
    let mut curves = Curves::new(caption, axis).including_zero().with("the net", nets);
    for baseline in &latest.ratings {
        if baseline.step.is_none() && baseline.elo != 0.0 {
            curves = curves.with(&baseline.player, span.map(|x| Point::at(x, baseline.elo)));
        }
    }
    curves
}

/// The loss of the value or of the policy.
fn loss(saves: &[Progress], head: &str, read: fn(&PhaseProgress) -> Option<f64>) -> Curves {
    let caption = format!("The {head}'s cross-entropy, by phase.");
    let mut curves = Curves::new(&caption, Axis::Number(format!("{head} loss")));
    let phases = saves.last().map_or(&[][..], |latest| &latest.recent.phases);
    for (slot, phase) in phases.iter().enumerate() {
        let point = |save: &Progress| {
            Some(Point::at(save.totals.steps as f64, read(save.recent.phases.get(slot)?)?))
        };
        curves = curves.with(&phase.rule, saves.iter().filter_map(point));
    }
    curves
}

fn throughput(saves: &[Progress]) -> Curves {
    let points = saves.windows(2).filter_map(|pair| {
        let before = &pair[0].totals;
        let now = &pair[1].totals;
        let simulations = now.simulations.saturating_sub(before.simulations);
        let seconds = now.seconds - before.seconds;
        (seconds > 1.0).then(|| Point::at(now.steps as f64, simulations as f64 / seconds / 1000.0))
    });
    let axis = Axis::Number("thousand simulations/s".into());
    Curves::new("Throughput of all workers together.", axis).including_zero().with("", points)
}

/// Each reason for which games have ended since the save before, with how many did in one phase.
fn endings_of(save: &Progress) -> impl Iterator<Item = (&String, &u64)> {
    save.recent.phases.iter().flat_map(|phase| &phase.endings)
}

fn endings(saves: &[Progress]) -> Curves {
    let reasons: BTreeSet<_> = saves.iter().flat_map(endings_of).map(|(why, _)| why).collect();
    let axis = Axis::Percent("games".into());
    let mut curves = Curves::new("How the games end.", axis).including_zero();
    for reason in reasons {
        let share = |save: &Progress| {
            let all: u64 = endings_of(save).map(|(_, games)| games).sum();
            let own = endings_of(save).filter(|&(why, _)| why == reason);
            let own: u64 = own.map(|(_, games)| games).sum();
            (all > 0).then(|| Point::at(save.totals.steps as f64, own as f64 / all as f64))
        };
        curves = curves.with(reason, saves.iter().filter_map(share));
    }
    curves
}

pub fn all(saves: &[Progress], latest: &Progress) -> [RunChart; 5] {
    let all = [
        rating(latest),
        loss(saves, "value", |phase| phase.value_loss),
        loss(saves, "policy", |phase| phase.policy_loss),
        throughput(saves),
        endings(saves),
    ];
    all.map(|Curves { chart, has_line }| RunChart {
        svg: chart.svg(),
        caption: chart.caption,
        has_line,
    })
}
