//! Ratings fitted jointly to all games, in the model of Bradley and Terry.

use nalgebra::{DMatrix, DVector};

use crate::elo::{ELO_PER_LOGIT, Pairs, Z95};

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

impl Ratings {
    /// Each meeting counts one drawn game more than it had, which keeps a clean sweep finite.
    pub fn fit(players: usize, meetings: &[Meeting]) -> Ratings {
        Ratings::fit_within(1000, players, meetings)
    }

    /// Newton's method, with no gap between two players who met moving by over a logit a step.
    fn fit_within(steps: usize, players: usize, meetings: &[Meeting]) -> Ratings {
        // So weak a pull towards 0 only gives a place to players who are linked to no other.
        const PULL: f64 = 1e-6;
        let mut logits = DVector::zeros(players);
        let mut covariance = None;
        for _ in 0..steps {
            let mut slope = &logits * -PULL;
            let mut information = DMatrix::identity(players, players) * PULL;
            for &Meeting { players: [a, b], pairs } in meetings {
                let games = 2.0 * pairs.count() as f64;
                let gap: f64 = logits[a] - logits[b];
                let expected = 1.0 / (1.0 + (-gap).exp());
                let surplus = games * pairs.scores().mean() + 0.5 - (games + 1.0) * expected;
                let weight = (games + 1.0) * expected * (1.0 - expected);
                for (one, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                    slope[one] += sign * surplus;
                    information[(one, one)] += weight;
                    information[(one, other)] -= weight;
                }
            }
            let Some(factors) = information.cholesky() else { break };
            let step = factors.solve(&slope);
            let widest = |m: &Meeting| f64::abs(step[m.players[0]] - step[m.players[1]]);
            let widest = meetings.iter().map(widest).fold(0.0, f64::max);
            logits += step / widest.max(1.0);
            if widest < 1e-6 {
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
        let Some(c) = &self.covariance else { return [f64::NEG_INFINITY, f64::INFINITY] };
        let deviation = (c[(a, a)] + c[(b, b)] - 2.0 * c[(a, b)]).max(0.0).sqrt();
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
        let (truth, mut random) =
            ([0.0, 300.0, 500.0, 650.0, 700.0], andernach_search::seeded(&[3]));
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
