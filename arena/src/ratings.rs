//! Ratings fitted jointly to all games, in the model of Bradley and Terry.
//!
//! Each player has a strength in logits, and its expected score against another is the logistic
//! function of their difference. Newton's method finds the likeliest strengths, and the inverse of
//! the information matrix there is their covariance.
//!
//! Games limit how far one player is above another only if the lower has scored against the higher,
//! or against someone who has, and so on (Ford, 1957). Without such a chain the lead has no upper
//! bound, and so no estimate.

use nalgebra::{DMatrix, DVector};

use crate::elo::{ELO_PER_LOGIT, Sample, Z95};

const MAX_STEPS: usize = 1000;
/// The fit has converged once a step changes no gap between two players by this many logits.
const TOLERANCE: f64 = 1e-6;
/// The precision of a prior that pulls each strength towards 0. It is so weak that it only gives a
/// place to players who are linked to no other.
const PRIOR_PRECISION: f64 = 1e-6;

/// The games between two players, by their numbers.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub players: [usize; 2],
    pub sample: Sample,
}

#[derive(Clone, Debug)]
pub struct Ratings {
    logits: DVector<f64>,
    /// None if the fit did not converge.
    covariance: Option<DMatrix<f64>>,
    /// By two players, whether the first has scored against the second, directly or by a chain.
    has_scored: DMatrix<bool>,
}

/// The transitive closure of "has scored against", by Warshall's algorithm.
fn chains_of_scores(players: usize, meetings: &[Meeting]) -> DMatrix<bool> {
    let mut has_scored = DMatrix::from_fn(players, players, |a, b| a == b);
    for &Meeting { players: [a, b], sample } in meetings {
        if sample.pairs.count() > 0 {
            has_scored[(a, b)] |= sample.score() > 0.0;
            has_scored[(b, a)] |= sample.score() < 1.0;
        }
    }
    for via in 0..players {
        for a in 0..players {
            for b in 0..players {
                let is_chained = has_scored[(a, via)] && has_scored[(via, b)];
                has_scored[(a, b)] |= is_chained;
            }
        }
    }
    has_scored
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
        for &Meeting { players: [a, b], sample } in meetings {
            let games = 2.0 * sample.pairs.count() as f64 * sample.weight;
            let gap = logits[a] - logits[b];
            let expected = 1.0 / (1.0 + (-gap).exp());
            // The half point and the one game are the added draw.
            let surplus = games * sample.score() + 0.5 - (games + 1.0) * expected;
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
        Ratings::fit_within(MAX_STEPS, players, meetings)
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
        Ratings { logits, covariance, has_scored: chains_of_scores(players, meetings) }
    }

    /// What the user must be told, if the ratings are not to be trusted.
    pub fn warning(&self) -> Option<String> {
        let words =
            "the fit of the ratings did not converge, so they are rough and have no intervals";
        self.covariance.is_none().then(|| words.into())
    }

    /// Whether games bound the difference between the two on both sides.
    pub fn are_linked(&self, a: usize, b: usize) -> bool {
        self.has_scored[(a, b)] && self.has_scored[(b, a)]
    }

    /// How many Elo `a` is above `b`, if games tell.
    pub fn rating(&self, a: usize, b: usize) -> Option<f64> {
        self.are_linked(a, b).then(|| self.difference(a, b))
    }

    /// How many Elo `a` is above `b` in the fit. It orders any players, but it is a rating only of
    /// those who [are linked](Ratings::are_linked).
    pub fn difference(&self, a: usize, b: usize) -> f64 {
        (self.logits[a] - self.logits[b]) * ELO_PER_LOGIT
    }

    /// The 95% interval of the difference. It treats each game as won or lost, so it is too wide
    /// where many are drawn. An end that games do not bound is infinite, as both are if the fit did
    /// not converge.
    pub fn interval(&self, a: usize, b: usize) -> [f64; 2] {
        let Some(covariance) = &self.covariance else { return [f64::NEG_INFINITY, f64::INFINITY] };
        let variance = covariance[(a, a)] + covariance[(b, b)] - 2.0 * covariance[(a, b)];
        let reach = Z95 * variance.max(0.0).sqrt() * ELO_PER_LOGIT;
        let [below, above] =
            [(a, b), (b, a)].map(|pair| if self.has_scored[pair] { reach } else { f64::INFINITY });
        [self.difference(a, b) - below, self.difference(a, b) + above]
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::elo::{Pairs, to_score};

    fn meeting(players: [usize; 2], pairs: [u64; 5]) -> Meeting {
        Meeting { players, sample: Sample::independent(Pairs(pairs)) }
    }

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
                meeting([a, b], pairs.0)
            });
            let [low, high] = Ratings::fit(5, &meetings).interval(4, 0);
            covered += u32::from((low..high).contains(&700.0));
        }
        assert!((368..394).contains(&covered), "{covered}");
    }

    #[test]
    fn a_fit_that_did_not_converge_says_so_and_claims_no_precision() {
        let meetings = [meeting([1, 0], [0, 0, 0, 1, 50])];
        let unfinished = Ratings::fit_within(2, 2, &meetings);
        assert!(unfinished.warning().unwrap().contains("did not converge"));
        assert_eq!(unfinished.interval(1, 0), [f64::NEG_INFINITY, f64::INFINITY]);
        assert_eq!(Ratings::fit(2, &meetings).warning(), None);
    }

    #[test]
    fn a_clean_sweep_is_finite() {
        let sweep = meeting([1, 0], [0, 0, 0, 0, 50]);
        let elo = Ratings::fit(3, &[sweep]).difference(1, 0);
        assert!((elo - 400.0 * 201f64.log10()).abs() < 0.1, "{elo}");
    }

    #[test]
    fn a_whitewash_gives_a_bound_and_no_rating_until_a_third_player_links_the_two() {
        let mut meetings =
            vec![meeting([1, 0], [0, 0, 0, 0, 50]), meeting([2, 0], [1, 0, 0, 0, 9])];
        let apart = Ratings::fit(3, &meetings);
        let [low, high] = apart.interval(1, 0);
        assert!(low > 400.0 && high == f64::INFINITY, "{low} {high}");
        assert_eq!([apart.rating(1, 0), apart.rating(1, 2)], [None; 2]);
        assert!(apart.rating(2, 0).is_some());

        meetings.push(meeting([2, 1], [9, 0, 0, 0, 1]));
        let linked = Ratings::fit(3, &meetings);
        assert!(linked.rating(1, 0).is_some() && linked.interval(1, 0)[1].is_finite());
    }
}
