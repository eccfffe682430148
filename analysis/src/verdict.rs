//! Whether a way of training is better than another, judged across the runs of each.
//!
//! Two runs of one setting differ by luck, and more games cannot remove that. So the unit is the
//! run. The spread of runs around their setting's mean is pooled over all settings, and gives
//! Student's intervals.

use serde::Serialize;

use crate::estimate::quantile;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Worse,
    /// The interval holds 0, or there is none.
    Unknown,
}

/// A setting's lead over the base.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Lead {
    pub elo: f64,
    /// None if each setting has one run, since nothing then shows the luck of training.
    pub elo_interval: Option<[f64; 2]>,
    pub verdict: Verdict,
}

impl Lead {
    /// The lead of a setting that won or lost every game against the base. Games then give no Elo,
    /// and bound it on one side only.
    pub fn unbounded(self) -> Lead {
        let elo = f64::INFINITY.copysign(self.elo);
        let open = |[low, high]: [f64; 2]| [low.min(elo), high.max(elo)];
        Lead { elo, elo_interval: self.elo_interval.map(open), ..self }
    }
}

/// The lead of each setting after the first, which is the base. `ratings` has the Elo of each
/// setting's runs, equally many of each.
///
/// `game_error` is the standard error of the gap between two runs that comes of their games alone.
/// The spread is never taken to be less, though a few runs may land close together by chance. The
/// intervals all hold together 95 times in 100 (by Bonferroni's rule), so that trying many things
/// does not make one of them look better.
pub fn leads(ratings: &[Vec<f64>], game_error: f64) -> Vec<Lead> {
    let repeats = ratings[0].len() as f64;
    let means: Vec<f64> = ratings.iter().map(|runs| runs.iter().sum::<f64>() / repeats).collect();
    let freedom = ratings.len() as f64 * (repeats - 1.0);
    let reach = (freedom > 0.0).then(|| {
        let mut squares = 0.0;
        for (runs, mean) in ratings.iter().zip(&means) {
            squares += runs.iter().map(|elo| (elo - mean).powi(2)).sum::<f64>();
        }
        let gap_variance = (2.0 * squares / freedom).max(game_error.powi(2));
        let tail = 0.025 / (ratings.len() - 1) as f64;
        quantile(freedom, 1.0 - tail) * (gap_variance / repeats).sqrt()
    });
    let lead = |mean: &f64| {
        let elo = mean - means[0];
        let verdict = match reach {
            Some(reach) if elo > reach => Verdict::Better,
            Some(reach) if elo < -reach => Verdict::Worse,
            _ => Verdict::Unknown,
        };
        Lead { elo, elo_interval: reach.map(|reach| [elo - reach, elo + reach]), verdict }
    };
    means[1..].iter().map(lead).collect()
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    /// How many of 1,000 sweeps of three runs a setting give any setting this verdict.
    fn sweeps_with(verdict: Verdict, true_leads: &[f64]) -> usize {
        let mut random = andernach_search::seeded(&[1]);
        // Nearly normal, with a deviation of 20 Elo.
        let mut luck = || (0..12).map(|_| random.random_range(-10.0..10.0)).sum::<f64>();
        let mut sweep = || {
            let runs = |lead: &f64| (0..3).map(|_| lead + luck()).collect();
            leads(&true_leads.iter().map(runs).collect::<Vec<_>>(), 5.0)
        };
        (0..1000).filter(|_| sweep().iter().any(|lead| lead.verdict == verdict)).count()
    }

    #[test]
    fn placebos_seldom_get_a_verdict_and_a_real_gain_nearly_always_does() {
        assert!(sweeps_with(Verdict::Better, &[0.0; 6]) <= 35);
        assert!(sweeps_with(Verdict::Better, &[0.0, 100.0]) > 950);
        assert!(sweeps_with(Verdict::Worse, &[0.0, -100.0]) > 950);
    }

    #[test]
    fn a_whitewash_keeps_its_verdict_and_its_near_bound_but_has_no_elo() {
        let fitted = leads(&[vec![0.0, 10.0], vec![-600.0, -610.0]], 20.0)[0];
        let lead = fitted.unbounded();
        assert_eq!((lead.elo, lead.verdict), (f64::NEG_INFINITY, Verdict::Worse));
        assert_eq!(lead.elo_interval, Some([f64::NEG_INFINITY, fitted.elo_interval.unwrap()[1]]));
    }

    #[test]
    fn one_run_each_or_too_few_games_give_no_verdict() {
        let alone = leads(&[vec![0.0], vec![500.0]], 1.0)[0];
        assert_eq!((alone.elo, alone.elo_interval, alone.verdict), (500.0, None, Verdict::Unknown));
        let agreeing = [vec![0.0, 0.0], vec![50.0, 50.0]];
        assert_eq!(leads(&agreeing, 1.0)[0].verdict, Verdict::Better);
        assert_eq!(leads(&agreeing, 40.0)[0].verdict, Verdict::Unknown);
    }
}
