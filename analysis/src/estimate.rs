//! A mean score with its uncertainty, from the games of one net or of several.
//!
//! The games of one net are independent, and give an interval by themselves. Several nets also
//! differ from each other, so then each net's mean is one observation in a t interval.

use andernach_arena::elo::{Scores, Z95};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The points at which [`Estimate::chance`] samples each distribution.
const GRID_POINTS: u32 = 400;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    /// At 95%.
    pub interval: [f64; 2],
    /// The probability that the truth is over a half, under a flat prior.
    pub above_half: f64,
    /// Its standard error.
    pub error: f64,
    /// The degrees of freedom of the t distribution that `error` scales. Infinite for a normal one.
    freedom: f64,
}

fn student(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("there is a degree of freedom")
}

/// The value that a t distribution stays under with this probability.
pub fn quantile(freedom: f64, probability: f64) -> f64 {
    match freedom.is_finite() {
        true => student(freedom).inverse_cdf(probability),
        false => Normal::standard().inverse_cdf(probability),
    }
}

/// The mean of two values or more, and its standard error.
pub fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (mean, (variance / count).sqrt())
}

/// The mean of two independent values or more, and Student's 95% interval for it.
pub fn mean_with_interval(values: &[f64]) -> (f64, [f64; 2]) {
    let (mean, error) = mean_and_error(values);
    let reach = quantile(values.len() as f64 - 1.0, 0.975) * error;
    (mean, [mean - reach, mean + reach])
}

impl Estimate {
    /// From independent games, given how often each of some evenly spaced scores occurred.
    pub fn of_games(counts: &[u64]) -> Option<Estimate> {
        counts.iter().any(|&count| count > 0).then(|| {
            let scores = Scores(counts);
            let mean = scores.mean();
            let interval = scores.interval();
            let deviations = (2.0 * scores.log_likelihood_ratio(0.5)).sqrt().copysign(mean - 0.5);
            let error = (interval[1] - interval[0]) / (2.0 * Z95);
            let above_half = Normal::standard().cdf(deviations);
            Estimate { mean, interval, above_half, error, freedom: f64::INFINITY }
        })
    }

    /// From independently trained nets. Each has a true score of its own, so the unit is the net
    /// and not the game, and the interval is Student's on their means.
    pub fn of_runs<const N: usize>(runs: impl IntoIterator<Item = [u64; N]>) -> Option<Estimate> {
        let runs: Vec<[u64; N]> = runs.into_iter().filter(|run| *run != [0; N]).collect();
        let means: Vec<f64> = runs.iter().map(|run| Scores(run).mean()).collect();
        // Equal means, as when every game is drawn, would claim certainty.
        if means.iter().all(|&mean| mean == means[0]) {
            let pooled: [u64; N] = std::array::from_fn(|i| runs.iter().map(|run| run[i]).sum());
            return Estimate::of_games(&pooled);
        }
        let (mean, error) = mean_and_error(&means);
        let freedom = means.len() as f64 - 1.0;
        let reach = quantile(freedom, 0.975) * error;
        let interval = [mean - reach, mean + reach].map(|end| end.clamp(0.0, 1.0));
        Some(Estimate {
            mean,
            interval,
            above_half: student(freedom).cdf((mean - 0.5) / error),
            error,
            freedom,
        })
    }

    /// From one value for each of two runs or more. A few runs can agree by chance, so the interval
    /// is never narrower than the standard error `luck` of their games would make it.
    pub(crate) fn of_values(values: &[f64], luck: f64) -> Estimate {
        let (mean, spread) = mean_and_error(values);
        let reach = |(error, freedom): (f64, f64)| quantile(freedom, 0.975) * error;
        let by_runs = (spread, values.len() as f64 - 1.0);
        let by_games = (luck, f64::INFINITY);
        let wider = if reach(by_runs) > reach(by_games) { by_runs } else { by_games };
        let (error, freedom) = wider;
        let above_half = match freedom.is_finite() {
            true => student(freedom).cdf((mean - 0.5) / error),
            false => Normal::standard().cdf((mean - 0.5) / error),
        };
        let reach = reach(wider);
        Estimate { mean, interval: [mean - reach, mean + reach], above_half, error, freedom }
    }

    /// With an interval that reaches so many times as far on either side.
    pub fn widened(self, factor: f64) -> Estimate {
        let stretch = |end: f64| (self.mean + factor * (end - self.mean)).clamp(0.0, 1.0);
        Estimate { interval: self.interval.map(stretch), error: factor * self.error, ..self }
    }

    /// So many equally likely values of the true score: evenly spaced quantiles.
    fn possible_truths(&self, count: u32) -> Vec<f64> {
        let at = |i| quantile(self.freedom, (f64::from(i) + 0.5) / f64::from(count));
        (0..count).map(|i| self.mean + self.error * at(i)).collect()
    }

    /// The probability that `holds` for the truths behind two independent estimates.
    pub fn chance(&self, other: &Estimate, holds: impl Fn(f64, f64) -> bool) -> f64 {
        // Different counts, so that equal estimates give no ties.
        let ours = self.possible_truths(GRID_POINTS);
        let theirs = other.possible_truths(GRID_POINTS + 1);
        let hits: usize =
            ours.iter().map(|&a| theirs.iter().filter(|&&b| holds(a, b)).count()).sum();
        hits as f64 / (ours.len() * theirs.len()) as f64
    }
}

#[cfg(test)]
mod tests {
    use andernach_search::{Random, seeded};
    use rand::Rng;

    use super::*;

    fn games(count: u32, score: f64, draws: f64, random: &mut Random) -> [u64; 3] {
        let mut counts = [0; 3];
        for _ in 0..count {
            let draw: f64 = random.random();
            let is_win = draw < score - draws / 2.0;
            let is_no_loss = draw < score + draws / 2.0;
            counts[usize::from(is_no_loss) + usize::from(is_win)] += 1;
        }
        counts
    }

    #[test]
    fn the_interval_covers_the_truth_about_95_times_in_100() {
        // The nets, their games, the true score, how far nets stray from it, and the draws.
        let cases = [
            (1, 400, 0.53, 0.0, 0.05),
            (1, 400, 0.51, 0.0, 0.95),
            (1, 60, 0.9, 0.0, 0.1),
            (2, 400, 0.5, 0.04, 0.05),
            (3, 200, 0.55, 0.0, 0.3),
            (8, 200, 0.49, 0.06, 0.05),
            (5, 400, 0.505, 0.01, 0.95),
        ];
        let mut random = seeded(&[1]);
        for case @ (nets, count, truth, spread, draws) in cases {
            let covers = |_: &u32| {
                let run = |_| {
                    let stray: f64 = (0..3).map(|_| random.random_range(-0.5..0.5)).sum();
                    games(count, truth + spread * stray, draws, &mut random)
                };
                let [low, high] = Estimate::of_runs((0..nets).map(run)).unwrap().interval;
                (low..=high).contains(&truth)
            };
            let covered = (0..2000).filter(covers).count();
            assert!((1860..=1940).contains(&covered), "{covered} of 2000 for {case:?}");
        }
    }

    #[test]
    fn several_nets_get_the_textbook_t_interval() {
        let estimate = Estimate::of_runs([[55, 0, 45], [47, 0, 53], [48, 0, 52]]).unwrap();
        let reach = 4.302_653 * (0.0019f64 / 3.0).sqrt();
        assert!((estimate.interval[1] - 0.5 - reach).abs() < 1e-5);
        assert!((estimate.above_half - 0.5).abs() < 1e-6);
        let all_drawn = Estimate::of_runs([[0, 50, 0], [0, 50, 0]]).unwrap();
        assert!(all_drawn.interval[0] < 0.495 && Estimate::of_runs([[0; 3]]).is_none());
    }

    #[test]
    fn chances_follow_the_normal_distribution() {
        let [a, b] =
            [[5000, 5000], [4900, 5100]].map(|counts| Estimate::of_games(&counts).unwrap());
        // They differ by √2 standard errors of the difference.
        assert!((b.chance(&a, |b, a| b > a) - 0.9214).abs() < 0.003);
        assert!((b.above_half - 0.9772).abs() < 0.001);
    }
}
