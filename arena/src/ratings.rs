//! Ratings fitted jointly to all games, in the model of Bradley and Terry.
//!
//! Each player has a strength in logits, and its expected score against another is the logistic
//! function of their difference. Newton's method finds the likeliest strengths, and the inverse of
//! the information matrix there is their covariance.

use nalgebra::{DMatrix, DVector};

use crate::elo::{ELO_PER_LOGIT, Pairs, Z95};

const MOST_STEPS: usize = 1000;
/// The fit has converged once a step changes no gap between two players by this many logits.
const TOLERANCE: f64 = 1e-6;
/// The precision of a prior that pulls each strength towards 0. It is so weak that it only gives a
/// place to players who are linked to no other.
const PRIOR_PRECISION: f64 = 1e-6;

/// The games between two players, by their numbers.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub players: [usize; 2],
    pub pairs: Pairs,
}

#[derive(Clone, Debug)]
pub struct Ratings {
    logits: DVector<f64>,
    /// None if the fit did not converge.
    covariance: Option<DMatrix<f64>>,
}

/// The derivatives of the log-likelihood, by each player's strength.
struct Derivatives {
    gradient: DVector<f64>,
    /// The second derivatives, negated.
    information: DMatrix<f64>,
}

impl Derivatives {
    fn at(logits: &DVector<f64>, meetings: &[Meeting]) -> Derivatives {
        let players = logits.len();
        let mut gradient = logits * -PRIOR_PRECISION;
        let mut information = DMatrix::identity(players, players) * PRIOR_PRECISION;
        for &Meeting { players: [a, b], pairs } in meetings {
            let games = 2.0 * pairs.count() as f64;
            let gap = logits[a] - logits[b];
            let expected = 1.0 / (1.0 + (-gap).exp());
            // The half point and the one game are the added draw.
            let surplus = games * pairs.scores().mean() + 0.5 - (games + 1.0) * expected;
            let weight = (games + 1.0) * expected * (1.0 - expected);
            for (one, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                gradient[one] += sign * surplus;
                information[(one, one)] += weight;
                information[(one, other)] -= weight;
            }
        }
        Derivatives { gradient, information }
    }
}

impl Ratings {
    /// Each meeting counts one drawn game more than it had, which keeps a clean sweep finite.
    pub fn fit(players: usize, meetings: &[Meeting]) -> Ratings {
        Ratings::fit_within(MOST_STEPS, players, meetings)
    }

    /// Newton's method, with no gap between two players who met moving by over a logit a step.
    fn fit_within(steps: usize, players: usize, meetings: &[Meeting]) -> Ratings {
        let mut logits = DVector::zeros(players);
        let mut covariance = None;
        for _ in 0..steps {
            let Derivatives { gradient, information } = Derivatives::at(&logits, meetings);
            let Some(factors) = information.cholesky() else { break };
            let step = factors.solve(&gradient);
            let gap_change = |&Meeting { players: [a, b], .. }| f64::abs(step[a] - step[b]);
            let largest_change = meetings.iter().map(gap_change).fold(0.0, f64::max);
            logits += step / largest_change.max(1.0);
            if largest_change < TOLERANCE {
                covariance = Some(factors.inverse());
                break;
            }
        }
        Ratings { logits, covariance }
    }

    /// What the user must be told, if the ratings are not to be trusted.
    pub fn warning(&self) -> Option<String> {
        let words =
            "the fit of the ratings did not converge, so they are rough and have no intervals";
        self.covariance.is_none().then(|| words.into())
    }

    /// How many Elo `a` is above `b`.
    pub fn difference(&self, a: usize, b: usize) -> f64 {
        (self.logits[a] - self.logits[b]) * ELO_PER_LOGIT
    }

    /// The 95% interval of the difference. It treats each game as won or lost, so it is too wide
    /// where many are drawn. It has no bounds if the fit did not converge.
    pub fn interval(&self, a: usize, b: usize) -> [f64; 2] {
        let Some(covariance) = &self.covariance else { return [f64::NEG_INFINITY, f64::INFINITY] };
        let variance = covariance[(a, a)] + covariance[(b, b)] - 2.0 * covariance[(a, b)];
        let deviation = variance.max(0.0).sqrt();
        [-1.0, 1.0].map(|side| self.difference(a, b) + side * Z95 * deviation * ELO_PER_LOGIT)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::elo::to_score;

    #[test]
    fn a_chain_of_meetings_recovers_the_true_ratings() {
        let truth = [0.0, 300.0, 500.0, 650.0, 700.0];
        let mut random = andernach_search::seeded(&[3]);
        let mut covered = 0;
        for _ in 0..400 {
            let meetings = [[1, 0], [2, 1], [3, 1], [3, 2], [4, 3], [4, 2]].map(|[a, b]| {
                let mut pairs = Pairs::default();
                for _ in 0..100 {
                    let wins = (0..2).filter(|_| random.random_bool(to_score(truth[a] - truth[b])));
                    pairs.0[2 * wins.count()] += 1;
                }
                Meeting { players: [a, b], pairs }
            });
            let [low, high] = Ratings::fit(5, &meetings).interval(4, 0);
            covered += u32::from((low..high).contains(&700.0));
        }
        assert!((368..394).contains(&covered), "{covered}");
    }

    #[test]
    fn a_fit_that_did_not_converge_says_so_and_claims_no_precision() {
        let meetings = [Meeting { players: [1, 0], pairs: Pairs([0, 0, 0, 1, 50]) }];
        let unfinished = Ratings::fit_within(2, 2, &meetings);
        assert!(unfinished.warning().unwrap().contains("did not converge"));
        assert_eq!(unfinished.interval(1, 0), [f64::NEG_INFINITY, f64::INFINITY]);
        assert_eq!(Ratings::fit(2, &meetings).warning(), None);
    }

    #[test]
    fn a_clean_sweep_is_finite() {
        let sweep = Meeting { players: [1, 0], pairs: Pairs([0, 0, 0, 0, 50]) };
        let elo = Ratings::fit(3, &[sweep]).difference(1, 0);
        assert!((elo - 400.0 * 201f64.log10()).abs() < 0.1, "{elo}");
    }
}
