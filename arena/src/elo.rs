//! What paired games say about the difference between two players.

use andernach_search::Value;
use serde::{Deserialize, Serialize};

/// So many standard deviations hold 95% of a normal distribution.
pub const Z95: f64 = 1.959_963_984_540_054;
pub const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// Scores of 0 and 1 have no Elo, and JSON has no infinity.
const MOST_ELO: f64 = 2000.0;

/// The logistic Elo difference that gives this expected score, within ±2000.
pub fn from_score(score: f64) -> f64 {
    let score = score.clamp(0.0, 1.0);
    (400.0 * (score / (1.0 - score)).log10()).clamp(-MOST_ELO, MOST_ELO)
}

pub fn to_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

/// UCI's `score cp`. Pawns have no fixed worth here, so it is the Elo that the expected score stands for.
pub fn centipawns(value: Value) -> i32 {
    from_score(value.score().into()).round() as i32
}

pub fn from_centipawns(centipawns: i32) -> Value {
    Value(2.0 * to_score(centipawns.into()) as f32 - 1.0)
}

/// How often each of some evenly spaced scores from 0 to 1 occurred: three for games, five for
/// pairs of games.
#[derive(Clone, Copy, Debug)]
pub struct Scores<'a>(pub &'a [u64]);

impl Scores<'_> {
    fn outcomes(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        let top = (self.0.len() - 1) as f64;
        let seen = self.0.iter().enumerate().filter(|&(_, &count)| count > 0);
        seen.map(move |(i, &count)| (i as f64 / top, count as f64))
    }

    /// A half if there are no scores.
    pub fn mean(&self) -> f64 {
        match self.0.iter().sum::<u64>() {
            0 => 0.5,
            total => self.outcomes().map(|(score, n)| score * n).sum::<f64>() / total as f64,
        }
    }

    /// How much less likely the scores are, in nats, under the best multinomial that has this mean
    /// than under the best of all (Owen, "Empirical Likelihood", 2001). Scores that were never
    /// seen may take weight too, so a clean sweep still gets an honest interval.
    pub fn surprise(&self, mean: f64) -> f64 {
        let mean = mean.clamp(1e-12, 1.0 - 1e-12);
        let terms = || self.outcomes().map(|(score, count)| (score - mean, count));
        let slope = |t: f64| terms().map(|(gap, n)| n * gap / (1.0 + t * gap)).sum::<f64>();
        let best = bisect(-1.0 / (1.0 - mean), 1.0 / mean, |t| slope(t) > 0.0);
        terms().map(|(gap, count)| count * (best * gap).ln_1p()).sum::<f64>().max(0.0)
    }

    /// The 95% interval of the mean: those that a likelihood-ratio test does not reject.
    pub fn interval(&self) -> [f64; 2] {
        let rejects = |mean: f64| self.surprise(mean) > Z95 * Z95 / 2.0;
        let mean = self.mean();
        [bisect(0.0, mean, rejects), bisect(mean, 1.0, |mean| !rejects(mean))]
            .map(|end| (end * 1e9).round() / 1e9)
    }
}

/// The point up to which `holds` is true, and after which it is false.
fn bisect(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if holds(middle) { &mut low } else { &mut high } = middle;
    }
    (low + high) / 2.0
}

/// How many pairs of games gave the first player 0, ½, 1, 1½ and 2 points. The two games of an
/// opening are not independent, so the pair is the unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pairs(pub [u64; 5]);

impl Pairs {
    pub fn count(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn scores(&self) -> Scores<'_> {
        Scores(&self.0)
    }
}

/// A sequential test of "the difference is `elo[0]`" against "it is `elo[1]`", which errs one time
/// in twenty either way: the generalised SPRT, as Stockfish's Fishtest uses it.
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    pub elo: [f64; 2],
}

impl Sprt {
    /// ln(0.95 / 0.05).
    pub const BOUND: f64 = 2.944_438_979_166_44;

    pub fn log_likelihood_ratio(&self, pairs: &Pairs) -> f64 {
        let [null, alternative] = self.elo.map(|elo| pairs.scores().surprise(to_score(elo)));
        null - alternative
    }

    /// Once the test has ended, whether it chose the second hypothesis.
    pub fn verdict(&self, pairs: &Pairs) -> Option<bool> {
        let ratio = self.log_likelihood_ratio(pairs);
        (ratio.abs() >= Sprt::BOUND).then_some(ratio > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use andernach_search::{Random, seeded};
    use rand::Rng;

    use super::*;

    /// Openings so lopsided that most pairs are split, between players this far apart.
    fn add_pair(pairs: &mut Pairs, score: f64, random: &mut Random) {
        let bias = random.random_range(-0.4..0.4);
        let wins = [bias, -bias].map(|bias| usize::from(random.random_bool(score + bias)));
        pairs.0[2 * (wins[0] + wins[1])] += 1;
    }

    #[test]
    fn the_interval_covers_the_truth_nineteen_times_in_twenty() {
        let mut random = seeded(&[1]);
        let covers = |_: &u32| {
            let mut pairs = Pairs::default();
            (0..100).for_each(|_| add_pair(&mut pairs, 0.58, &mut random));
            let [low, high] = pairs.scores().interval();
            (low..high).contains(&0.58)
        };
        let covered = (0..2000).filter(covers).count();
        assert!((1870..1930).contains(&covered), "{covered}");
    }

    #[test]
    fn a_clean_sweep_leaves_room_for_doubt() {
        // Ten wins have likelihood p¹⁰.
        let [low, high] = Scores(&[0, 0, 10]).interval();
        assert!((low - (-Z95 * Z95 / 20.0).exp()).abs() < 1e-6 && high == 1.0, "{low} {high}");
        assert_eq!(Scores(&[0, 0, 0]).interval(), [0.0, 1.0]);
    }

    #[test]
    fn the_sprt_errs_about_once_in_twenty() {
        let (sprt, mut random) = (Sprt { elo: [0.0, 40.0] }, seeded(&[2]));
        for (truth, elo) in [false, true].into_iter().zip(sprt.elo) {
            let errs = |_: &u32| {
                let mut pairs = Pairs::default();
                while sprt.verdict(&pairs).is_none() {
                    add_pair(&mut pairs, to_score(elo), &mut random);
                }
                sprt.verdict(&pairs) != Some(truth)
            };
            let errors = (0..400).filter(errs).count();
            assert!((6..34).contains(&errors), "{errors}");
        }
    }
}
