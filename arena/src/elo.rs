//! What paired games say about the difference between two players.
//!
//! An expected score and an Elo difference convert to each other by the logistic curve. The
//! confidence interval and the sequential test both rest on [`Scores::log_likelihood_ratio`], which
//! assumes nothing about how often games are drawn.

use andernach_search::Value;
use serde::{Deserialize, Serialize};

/// This many standard deviations hold 95% of a normal distribution.
pub const Z95: f64 = 1.959_963_984_540_054;
/// An advantage of this many Elo multiplies the odds by ten.
const ELO_PER_DECADE: f64 = 400.0;
/// And one of this many multiplies them by e.
pub const ELO_PER_LOGIT: f64 = ELO_PER_DECADE / std::f64::consts::LN_10;
/// The score of a certain win.
pub const MAX_CENTIPAWNS: i32 = 2000;
/// A supposed mean is kept this far from 0 and 1, where the likelihood may be 0.
const MEAN_MARGIN: f64 = 1e-12;
/// Each halves the interval, which leaves about 10⁻¹² of it.
const BISECTIONS: u32 = 40;
/// The ends of an interval are rounded to one part in this many, so that 0 and 1 come out exactly.
const INTERVAL_RESOLUTION: f64 = 1e9;

/// The logistic Elo difference that gives this expected score. It is infinite for a score of 0 or
/// 1, which JSON shows as `null`.
pub fn from_score(score: f64) -> f64 {
    let score = score.clamp(0.0, 1.0);
    ELO_PER_DECADE * (score / (1.0 - score)).log10()
}

/// The expected score of a player who is this many Elo stronger.
pub fn to_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / ELO_PER_DECADE))
}

/// UCI's `score cp`. Pawns have no fixed worth here, so it is the Elo that the expected score
/// stands for.
pub fn centipawns(value: Value) -> i32 {
    (from_score(value.score().into()).round() as i32).clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS)
}

/// The inverse of [`centipawns`].
pub fn from_centipawns(centipawns: i32) -> Value {
    Value(2.0 * to_score(centipawns.into()) as f32 - 1.0)
}

/// How often each of some evenly spaced scores from 0 to 1 occurred: three for games, five for
/// pairs of games.
#[derive(Clone, Copy, Debug)]
pub struct Scores<'a>(pub &'a [u64]);

/// A score that has occurred, and how often.
struct Observation {
    score: f64,
    count: f64,
}

impl Scores<'_> {
    fn observations(&self) -> impl Iterator<Item = Observation> {
        let top = (self.0.len() - 1) as f64;
        let seen = self.0.iter().enumerate().filter(|&(_, &count)| count > 0);
        seen.map(move |(i, &count)| Observation { score: i as f64 / top, count: count as f64 })
    }

    /// The mean score, or a half if there are no scores.
    pub fn mean(&self) -> f64 {
        let total: u64 = self.0.iter().sum();
        if total == 0 {
            return 0.5;
        }
        self.observations().map(|seen| seen.score * seen.count).sum::<f64>() / total as f64
    }

    /// How much less likely the scores are, in nats, under the best multinomial that has this mean
    /// than under the best of all (Owen, "Empirical Likelihood", 2001). Scores that were never
    /// seen may take weight too, so a clean sweep still gets an honest interval.
    ///
    /// It is the maximum over λ of `Σ count × ln(1 + λ (score − mean))`, where λ is such that the
    /// logarithm exists for every score from 0 to 1. The sum is concave in λ.
    pub fn log_likelihood_ratio(&self, mean: f64) -> f64 {
        let mean = mean.clamp(MEAN_MARGIN, 1.0 - MEAN_MARGIN);
        let is_rising = |lambda: f64| {
            let slope = |Observation { score, count }| {
                let gap = score - mean;
                count * gap / (1.0 + lambda * gap)
            };
            self.observations().map(slope).sum::<f64>() > 0.0
        };
        let lambda = bisect(-1.0 / (1.0 - mean), 1.0 / mean, is_rising);
        let term = |Observation { score, count }| count * (lambda * (score - mean)).ln_1p();
        self.observations().map(term).sum::<f64>().max(0.0)
    }

    /// The 95% interval of the mean: the means that a likelihood-ratio test does not reject.
    pub fn interval(&self) -> [f64; 2] {
        self.weighted_interval(1.0)
    }

    /// The same, if each score counts for this part of an independent one.
    fn weighted_interval(&self, weight: f64) -> [f64; 2] {
        let rejects = |mean: f64| weight * self.log_likelihood_ratio(mean) > Z95 * Z95 / 2.0;
        let mean = self.mean();
        let low = bisect(0.0, mean, rejects);
        let high = bisect(mean, 1.0, |mean| !rejects(mean));
        [low, high].map(|end| (end * INTERVAL_RESOLUTION).round() / INTERVAL_RESOLUTION)
    }
}

/// The point up to which `holds` is true, and after which it is false.
fn bisect(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if holds(middle) {
            low = middle;
        } else {
            high = middle;
        }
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

/// Pairs of games as evidence. A game that repeats another adds to the score, but tells nothing new.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub pairs: Pairs,
    /// The part of an independent pair that each counts for: 1 if no game repeats.
    pub weight: f64,
}

impl Sample {
    pub fn independent(pairs: Pairs) -> Sample {
        Sample { pairs, weight: 1.0 }
    }

    /// The first player's mean score.
    pub fn score(&self) -> f64 {
        self.pairs.scores().mean()
    }

    /// The score's 95% interval.
    pub fn interval(&self) -> [f64; 2] {
        self.pairs.scores().weighted_interval(self.weight)
    }

    /// The first player's lead. After a whitewash it is infinite, as is one end of its interval.
    pub fn elo(&self) -> f64 {
        from_score(self.score())
    }

    pub fn elo_interval(&self) -> [f64; 2] {
        self.interval().map(from_score)
    }
}

/// A sequential test of "the difference is `elo[0]`" against "it is `elo[1]`", which errs one time
/// in twenty either way: the generalised SPRT, as Stockfish's Fishtest uses it.
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    pub elo: [f64; 2],
}

impl Sprt {
    /// The test ends when the log-likelihood ratio is this far from 0: ln(0.95 / 0.05).
    pub const BOUND: f64 = 2.944_438_979_166_44;

    /// Positive if the pairs favour the second hypothesis.
    pub fn log_likelihood_ratio(&self, sample: &Sample) -> f64 {
        let [null, alternative] =
            self.elo.map(|elo| sample.pairs.scores().log_likelihood_ratio(to_score(elo)));
        sample.weight * (null - alternative)
    }

    /// Once the test has ended, whether it chose the second hypothesis.
    pub fn verdict(&self, sample: &Sample) -> Option<bool> {
        let ratio = self.log_likelihood_ratio(sample);
        (ratio.abs() >= Sprt::BOUND).then_some(ratio > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use andernach_search::{Random, seeded};
    use rand::Rng;

    use super::*;

    /// The expected values for these pairs were computed separately, by solving for the likeliest
    /// five probabilities with the given mean and comparing the two multinomials' likelihoods.
    const MIXED: Pairs = Pairs([5, 20, 40, 25, 10]);

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-8, "{found} is not {expected}");
    }

    #[test]
    fn four_hundred_elo_are_odds_of_ten_to_one() {
        let known =
            [(0.0, 0.5), (400.0, 10.0 / 11.0), (-800.0, 1.0 / 101.0), (190.848_501_888, 0.75)];
        for (elo, score) in known {
            assert_close(to_score(elo), score);
            assert_close(from_score(score), elo);
        }
        assert_close(ELO_PER_LOGIT, 173.717_792_761);
    }

    #[test]
    fn a_whitewash_gives_only_a_bound_on_the_elo() {
        let lost = Sample::independent(Pairs([10, 0, 0, 0, 0]));
        let [low, high] = lost.elo_interval();
        assert_eq!([lost.elo(), low], [f64::NEG_INFINITY; 2]);
        assert!((high - from_score(1.0 - (-Z95 * Z95 / 20.0).exp())).abs() < 1e-3, "{high}");
    }

    #[test]
    fn pairs_that_are_played_five_times_tell_no_more_than_once() {
        let once = Sample::independent(MIXED);
        let repeated = Sample { pairs: Pairs(MIXED.0.map(|count| 5 * count)), weight: 0.2 };
        let sprt = Sprt { elo: [0.0, 10.0] };
        assert_eq!(repeated.interval(), once.interval());
        assert_close(sprt.log_likelihood_ratio(&repeated), sprt.log_likelihood_ratio(&once));
    }

    #[test]
    fn centipawns_are_the_elo_of_a_value() {
        let values = [-1.0, -0.5, 0.0, 0.5, 1.0].map(Value);
        assert_eq!(values.map(centipawns), [-2000, -191, 0, 191, 2000]);
        for (centipawns, value) in [(0, 0.0), (400, 9.0 / 11.0), (-800, -99.0 / 101.0)] {
            assert!((from_centipawns(centipawns).0 - value).abs() < 1e-6, "{centipawns}");
        }
    }

    #[test]
    fn the_mean_weighs_evenly_spaced_scores() {
        assert_close(Scores(&[1, 2, 5]).mean(), 0.75);
        assert_close(Scores(&[0, 0, 0]).mean(), 0.5);
        assert_close(MIXED.scores().mean(), 0.5375);
        assert_eq!(MIXED.count(), 100);
    }

    #[test]
    fn without_draws_the_log_likelihood_ratio_is_the_binomial_likelihood_ratio() {
        for mean in [0.01, 0.5, 0.7, 0.9, 0.99] {
            let expected = 30.0 * f64::ln(0.3 / (1.0 - mean)) + 70.0 * f64::ln(0.7 / mean);
            assert_close(Scores(&[30, 0, 70]).log_likelihood_ratio(mean), expected);
        }
    }

    #[test]
    fn the_log_likelihood_ratio_of_mixed_results_is_that_of_the_likeliest_multinomial() {
        assert_close(MIXED.scores().log_likelihood_ratio(0.5), 1.086_097_357);
        assert_close(MIXED.scores().log_likelihood_ratio(0.6), 3.002_983_695);
        assert_close(MIXED.scores().log_likelihood_ratio(0.5375), 0.0);
    }

    #[test]
    fn scores_that_were_never_seen_take_the_weight_that_the_mean_needs() {
        // A mean of 0.6 is reached by 80% draws and 20% wins, and one of 0.25 by half draws and
        // half losses.
        assert_close(Scores(&[0, 10, 0]).log_likelihood_ratio(0.6), -10.0 * f64::ln(0.8));
        assert_close(Scores(&[0, 10, 0]).log_likelihood_ratio(0.25), -10.0 * f64::ln(0.5));
    }

    #[test]
    fn an_impossible_mean_is_very_surprising_but_finite() {
        // It is taken to be 10⁻¹² from the end, where a win and a loss have likelihood 10⁻¹².
        for mean in [0.0, 1.0] {
            let ratio = Scores(&[1, 0, 1]).log_likelihood_ratio(mean);
            assert!((ratio - f64::ln(0.25e12)).abs() < 1e-3, "{ratio}");
        }
    }

    #[test]
    fn the_interval_ends_where_twice_the_log_likelihood_ratio_is_the_chi_squared_quantile() {
        assert_close(Z95 * Z95, 3.841_458_821);
        assert_eq!(Scores(&[30, 0, 70]).interval(), [0.605_904_589, 0.783_972_08]);
        assert_eq!(MIXED.scores().interval(), [0.487_489_248, 0.587_368_455]);
    }

    #[test]
    fn bisection_finds_a_square_root() {
        assert!((bisect(1.0, 3.0, |x| x * x < 2.0) - 2f64.sqrt()).abs() < 1e-11);
    }

    #[test]
    fn the_sprt_ends_when_its_ratio_passes_walds_bound() {
        assert_close(Sprt::BOUND, f64::ln(19.0));
        let mixed = Sample::independent(MIXED);
        assert_close(Sprt { elo: [0.0, 10.0] }.log_likelihood_ratio(&mixed), 0.671_579_917);

        // With only whole pairs won or lost it is Wald's test of a coin: each win adds
        // ln(0.640 / 0.5) = 0.247, and each loss ln(0.360 / 0.5) = −0.329.
        let sprt = Sprt { elo: [0.0, 100.0] };
        let pairs = |wins, losses| Sample::independent(Pairs([losses, 0, 0, 0, wins]));
        assert_close(sprt.log_likelihood_ratio(&pairs(3, 1)), 3.0 * 0.246_961_635 - 0.328_684_638);
        assert_eq!(sprt.verdict(&pairs(11, 0)), None);
        assert_eq!(sprt.verdict(&pairs(12, 0)), Some(true));
        assert_eq!(sprt.verdict(&pairs(0, 8)), None);
        assert_eq!(sprt.verdict(&pairs(0, 9)), Some(false));
    }

    /// Adds a pair in which the first player expects this score, from an opening that favours one
    /// side.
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
            for _ in 0..100 {
                add_pair(&mut pairs, 0.58, &mut random);
            }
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
        let sprt = Sprt { elo: [0.0, 40.0] };
        let mut random = seeded(&[2]);
        for (truth, elo) in [false, true].into_iter().zip(sprt.elo) {
            let errs = |_: &u32| {
                let mut pairs = Pairs::default();
                while sprt.verdict(&Sample::independent(pairs)).is_none() {
                    add_pair(&mut pairs, to_score(elo), &mut random);
                }
                sprt.verdict(&Sample::independent(pairs)) != Some(truth)
            };
            let errors = (0..400).filter(errs).count();
            assert!((6..34).contains(&errors), "{errors}");
        }
    }
}
