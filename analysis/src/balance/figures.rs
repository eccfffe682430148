//! What some games say about White's advantage: the score, the share of draws, and their intervals.

use std::collections::BTreeMap;

use andernach_arena::elo;
use serde::Serialize;

use crate::playouts::Tally;
use crate::report::Point;
use crate::{Counts, Estimate};

/// Scores leave the unfinished games out. Play with no randomness has no intervals.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    pub games: u64,
    #[serde(flatten)]
    pub counts: Counts,
    pub distinct: u64,
    /// Games that transpose into each other during the sampled plies count as one here.
    pub distinct_after_opening: u64,
    /// The independently trained nets behind the figures.
    pub runs: usize,
    pub white_score: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub elo: Option<f64>,
    pub elo_interval: Option<[f64; 2]>,
    /// The probability that White's true score with these players is over a half.
    pub white_favoured: Option<f64>,
    /// The score of all games, if White had lost the unfinished ones and if White had won them.
    pub score_bounds: [f64; 2],
    pub decisive_share: Option<f64>,
    pub decisive_interval: Option<[f64; 2]>,
    pub white_share_of_decisive: Option<f64>,
    pub white_share_interval: Option<[f64; 2]>,
    pub mean_plies: f64,
    #[serde(skip)]
    pub(super) score: Option<Estimate>,
    #[serde(skip)]
    pub(super) decisive: Option<Estimate>,
}

/// What is added up over the games, apart from their results.
#[derive(Default)]
struct Sums {
    distinct: u64,
    distinct_after_opening: u64,
    plies: f64,
    /// Whether any net played more than one game over and over.
    varies: bool,
}

/// A fraction with its 95% interval, as far as the games give them.
#[derive(Clone, Copy, Debug)]
pub struct Fraction {
    pub value: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

/// Picks the figure that a chart plots.
pub type Statistic = fn(&Figures) -> Fraction;

impl Figures {
    /// White's score.
    pub fn score(&self) -> Fraction {
        Fraction { value: self.white_score, interval: self.interval }
    }

    /// The share of draws.
    pub fn draws(&self) -> Fraction {
        Fraction {
            value: self.decisive_share.map(|share| 1.0 - share),
            interval: self.decisive_interval.map(|[low, high]| [1.0 - high, 1.0 - low]),
        }
    }

    /// One figure of each, to plot at 0, 1, 2 and so on.
    pub(crate) fn points<'a>(
        all: impl IntoIterator<Item = &'a Figures>,
        statistic: Statistic,
    ) -> impl Iterator<Item = Point> {
        (0..).zip(all).filter_map(move |(x, figures)| {
            let Fraction { value, interval } = statistic(figures);
            Some(Point { x: x.into(), y: value?, interval })
        })
    }

    pub(crate) fn of_one(tally: &Tally) -> Figures {
        let sums = Sums {
            distinct: tally.distinct(),
            distinct_after_opening: tally.distinct_after_opening(),
            plies: tally.plies as f64,
            varies: tally.distinct() > 1,
        };
        Figures::new(&[tally.counts], sums)
    }

    /// Each part comes with its run, whose checkpoints count as one net.
    pub fn of_all<'a>(parts: impl Iterator<Item = (Option<u64>, &'a Figures)>) -> Figures {
        let mut runs: BTreeMap<Option<u64>, Counts> = BTreeMap::new();
        let mut sums = Sums::default();
        for (run, part) in parts {
            *runs.entry(run).or_default() += part.counts;
            sums.distinct += part.distinct;
            sums.distinct_after_opening += part.distinct_after_opening;
            sums.plies += part.mean_plies * part.games as f64;
            sums.varies |= part.distinct > 1;
        }
        Figures::new(&runs.into_values().collect::<Vec<_>>(), sums)
    }

    fn new(runs: &[Counts], sums: Sums) -> Figures {
        let Sums { distinct, distinct_after_opening, plies, varies } = sums;
        let counts: Counts = runs.iter().copied().sum();
        let score = Estimate::of_runs(runs.iter().map(Counts::scores));
        let decisive = Estimate::of_runs(runs.iter().map(Counts::decisions));
        let winner = Estimate::of_runs(runs.iter().map(Counts::winners));
        // One game played over and over has a mean, but no interval.
        let [sure_score, sure_decisive, sure_winner] =
            [score, decisive, winner].map(|estimate| estimate.filter(|_| varies));
        Figures {
            games: counts.games(),
            counts,
            distinct,
            distinct_after_opening,
            runs: runs.len(),
            white_score: score.map(|score| score.mean),
            interval: sure_score.map(|score| score.interval),
            elo: score.map(|score| elo::from_score(score.mean)),
            elo_interval: sure_score.map(|score| score.interval.map(elo::from_score)),
            white_favoured: sure_score.map(|score| score.above_half),
            score_bounds: counts.bounds(),
            decisive_share: decisive.map(|share| share.mean),
            decisive_interval: sure_decisive.map(|share| share.interval),
            white_share_of_decisive: winner.map(|share| share.mean),
            white_share_interval: sure_winner.map(|share| share.interval),
            mean_plies: plies / counts.games().max(1) as f64,
            score: sure_score,
            decisive: sure_decisive,
        }
    }
}
