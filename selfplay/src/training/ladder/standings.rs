//! What the ladder's games show: ratings, and whether the run has stopped improving.

use andernach_arena::Ratings;
use andernach_store::Rating;

use super::{ALPHA_BETA, ALPHA_BETA_NODES, Ladder, RANDOM, Rung};

// A run has stalled if a gain that is measured this late and this well is small.
const STALL_MIN_STEP: u64 = 500;
const STALL_MIN_GAMES: u64 = 60;
const STALL_ELO: f64 = 10.0;
const STALL_UPPER_ELO: f64 = 50.0;

pub struct Standings {
    /// Of the rungs that games have placed on one scale, on which the first is at 0.
    pub ratings: Vec<Rating>,
    /// Present if the run has stopped improving, or has no ratings.
    pub warning: Option<String>,
}

impl Ladder {
    pub fn standings(&self) -> Standings {
        let fit = self.fit();
        if fit.warning().is_some() {
            let warning = "there are no ratings, since their fit did not converge";
            return Standings { ratings: Vec::new(), warning: Some(warning.into()) };
        }
        let rated = self.largest_linked_group(&fit);
        let ratings = rated.iter().map(|&rung| self.rating(&fit, rung, rated[0])).collect();
        Standings { ratings, warning: self.stall_warning() }
    }

    /// Of groups that are equally large, the one with the newest net.
    fn largest_linked_group(&self, fit: &Ratings) -> Vec<usize> {
        let group_of = |rung: usize| -> Vec<usize> {
            (0..self.rungs()).filter(|&other| fit.are_linked(rung, other)).collect()
        };
        let groups = (0..self.rungs()).map(group_of).filter(|group| group.len() > 1);
        groups.max_by_key(Vec::len).unwrap_or_default()
    }

    fn name(&self, rung: usize) -> String {
        match self.rung(rung) {
            Rung::Random => Rating::RANDOM.into(),
            Rung::AlphaBeta => format!("alphabeta at {ALPHA_BETA_NODES} nodes"),
            Rung::Net { step } => format!("step {step}"),
        }
    }

    fn rating(&self, fit: &Ratings, rung: usize, anchor: usize) -> Rating {
        Rating {
            player: self.name(rung),
            step: if let Rung::Net { step } = self.rung(rung) { Some(step) } else { None },
            elo: fit.difference(rung, anchor),
            interval: fit.interval(rung, anchor),
            above: Some(self.name(anchor)),
            games: self.games(|rungs| rungs.contains(&rung) && *rungs != [ALPHA_BETA, RANDOM]),
        }
    }

    fn stall_warning(&self) -> Option<String> {
        let gain = self.newest_gain()?;
        let is_measured = gain.step >= STALL_MIN_STEP && gain.games >= STALL_MIN_GAMES;
        let is_small = gain.elo < STALL_ELO && gain.interval[1] < STALL_UPPER_ELO;
        (is_measured && is_small).then(|| {
            format!(
                "the run is not improving: it gained {gain}; try more selfplay.simulations or a \
                 lower learner.rate"
            )
        })
    }
}
