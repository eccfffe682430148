//! The results of a run's rating games, and which to play next.
//!
//! The ladder's rungs are two baselines and the nets of the milestones. One fit over all their games
//! gives each a rating above the random player. That distance is long and poorly known, so what
//! tells whether a run still improves is the gain: a net's score against the one of half its steps.

use andernach_arena::elo::{self, Pairs};
use andernach_arena::{Meeting, Ratings};
use andernach_players::checkpoints;
use andernach_store::{Gain, Rating, Run};
use serde::{Deserialize, Serialize};

pub const ALPHA_BETA_NODES: u64 = 1000;
/// Fewer pairs of games say nothing of a gain.
const LEAST_PAIRS: u64 = 10;
/// The ladder's first rungs are the random player and alpha-beta.
const BASELINES: usize = 2;

/// The steps whose nets are kept and rated. They grow apart as the net's progress slows.
pub fn milestones() -> impl Iterator<Item = u64> {
    let gap = |step: u64| (step / 2).min((step / 8).max(8192)).max(32);
    std::iter::successors(Some(0u64), move |&step| step.checked_add(gap(step) / 4 * 4))
}

pub fn is_milestone(step: u64) -> bool {
    milestones().find(|&milestone| milestone >= step) == Some(step)
}

/// From the later net's results against the earlier, if there are enough.
pub fn gain(from_step: u64, step: u64, pairs: &Pairs) -> Option<Gain> {
    (pairs.count() >= LEAST_PAIRS).then(|| Gain {
        from_step,
        step,
        elo: elo::from_score(pairs.scores().mean()),
        interval: pairs.scores().interval().map(elo::from_score),
        games: 2 * pairs.count(),
    })
}

#[derive(Clone, Copy, Debug)]
pub enum Rung {
    Random,
    AlphaBeta,
    Net { step: u64 },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ladder {
    /// The nets' steps, in order. They are the rungs after the baselines.
    steps: Vec<u64>,
    /// A rung, a lower one, and the first one's results.
    meetings: Vec<([usize; 2], Pairs)>,
    pub seconds: f64,
    /// Of the last net of the last command that ran to its end.
    #[serde(default)]
    pub closing: Option<Gain>,
}

impl Ladder {
    pub fn add(&mut self, step: u64) {
        if self.steps.last() < Some(&step) {
            self.steps.push(step);
        }
    }

    fn rungs(&self) -> usize {
        BASELINES + self.steps.len()
    }

    pub fn rung(&self, rung: usize) -> Rung {
        match rung {
            0 => Rung::Random,
            1 => Rung::AlphaBeta,
            _ => Rung::Net { step: self.steps[rung - BASELINES] },
        }
    }

    /// The rung of the earlier net that is nearest to having half of these steps.
    fn halfway_rung(&self, step: u64) -> Option<usize> {
        let earlier = (BASELINES..).zip(&self.steps).filter(|&(_, &earlier)| earlier < step);
        Some(earlier.min_by_key(|(_, earlier)| earlier.abs_diff(step / 2))?.0)
    }

    /// That net's step.
    pub fn halfway_to(&self, step: u64) -> Option<u64> {
        Some(self.steps[self.halfway_rung(step)? - BASELINES])
    }

    /// Of the newest net for which it is known.
    pub fn newest_gain(&self) -> Option<Gain> {
        let of_net = |(rung, &step): (usize, &u64)| {
            let rungs = [rung, self.halfway_rung(step)?];
            let (_, pairs) = self.meetings.iter().find(|(met, _)| *met == rungs)?;
            gain(self.halfway_to(step)?, step, pairs)
        };
        let gains = (BASELINES..).zip(&self.steps).filter_map(of_net).chain(self.closing);
        gains.max_by_key(|gain| gain.step)
    }

    pub fn all_games(&self) -> u64 {
        self.games(|_| true)
    }

    fn games(&self, counts: impl Fn(&[usize; 2]) -> bool) -> u64 {
        self.meetings
            .iter()
            .filter(|(rungs, _)| counts(rungs))
            .map(|(_, pairs)| 2 * pairs.count())
            .sum()
    }

    fn games_of(&self, rung: usize) -> u64 {
        self.games(|rungs| rungs.contains(&rung))
    }

    fn fit(&self) -> Ratings {
        let meetings = self.meetings.iter().map(|&(players, pairs)| Meeting { players, pairs });
        Ratings::fit(self.rungs(), &meetings.collect::<Vec<_>>())
    }

    /// The meeting that would tell most: of a rung that has few games against those below it, the
    /// newer the fewer. Two in three of a net's games are against the net of half its steps, and
    /// the others against a rung that is near it in strength and that it has seldom met.
    pub fn next_meeting(&self) -> [usize; 2] {
        let downward = |rung: usize| self.games(|rungs| rungs[0] == rung);
        let need = |&rung: &usize| downward(rung) * (self.rungs() - rung).min(4) as u64;
        let rung = (1..self.rungs()).min_by_key(need).unwrap_or(1);
        if downward(rung) == 0 {
            return [rung, if rung == BASELINES { 0 } else { rung - 1 }];
        }
        if let Rung::Net { step } = self.rung(rung)
            && let Some(halfway) = self.halfway_rung(step)
            && 3 * self.games(|&rungs| rungs == [rung, halfway]) < 2 * downward(rung)
        {
            return [rung, halfway];
        }
        let ratings = self.fit();
        let worth = |&other: &usize| {
            let score = elo::to_score(ratings.difference(rung, other));
            score * (1.0 - score) / (8 + self.games(|&rungs| rungs == [rung, other])) as f64
        };
        [rung, (0..rung).max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(0)]
    }

    pub fn record(&mut self, rungs: [usize; 2], new: Pairs) {
        match self.meetings.iter_mut().find(|(old, _)| *old == rungs) {
            Some((_, pairs)) => pairs.0 = std::array::from_fn(|i| pairs.0[i] + new.0[i]),
            None => self.meetings.push((rungs, new)),
        }
    }

    /// The rungs that have played, and a warning if the run has stopped improving or has no ratings.
    pub fn standings(&self) -> (Vec<Rating>, Option<String>) {
        let ratings = self.fit();
        if ratings.warning().is_some() {
            return (
                Vec::new(),
                Some("there are no ratings, since their fit did not converge".into()),
            );
        }
        let rating = |rung: usize| {
            let step = rung.checked_sub(BASELINES).map(|net| self.steps[net]);
            let player = match step {
                Some(step) => format!("step {step}"),
                None if rung == 0 => "random".into(),
                None => format!("alphabeta at {ALPHA_BETA_NODES} nodes"),
            };
            let (elo, interval) = (ratings.difference(rung, 0), ratings.interval(rung, 0));
            Rating { player, step, elo, interval, games: self.games_of(rung) }
        };
        let played = (0..self.rungs()).map(rating).filter(|rating| rating.games > 0);
        (played.collect(), self.stall())
    }

    fn stall(&self) -> Option<String> {
        let gain = self.newest_gain().filter(|gain| gain.step >= 500 && gain.games >= 60)?;
        (gain.elo < 10.0 && gain.interval[1] < 50.0).then(|| {
            format!(
                "the run is not improving: it gained {gain}; try more selfplay.simulations or a \
                 lower learner.rate"
            )
        })
    }

    /// Takes the nets that can no longer be read off the ladder, with their games.
    pub fn retire_missing(&mut self, run: &Run) {
        while let Some(net) = self
            .steps
            .iter()
            .position(|&step| !matches!(checkpoints::at_step(run, step), Ok(Some(_))))
        {
            let gone = BASELINES + net;
            self.steps.remove(net);
            self.meetings.retain(|(rungs, _)| !rungs.contains(&gone));
            for (rungs, _) in &mut self.meetings {
                *rungs = rungs.map(|rung| rung - usize::from(rung > gone));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ladder(results: [u64; 5]) -> Ladder {
        let meetings = vec![
            ([2, 0], Pairs([0, 0, 0, 5, 45])),
            ([3, 2], Pairs([0, 0, 0, 0, 4])),
            ([4, 2], Pairs(results)),
        ];
        Ladder { steps: vec![1000, 1400, 2000], meetings, ..Ladder::default() }
    }

    #[test]
    fn a_run_that_stops_gaining_is_warned_of() {
        let warning = |results| ladder(results).standings().1;
        assert!(warning([40, 40, 40, 40, 40]).unwrap().contains("from step 1000 to 2000"));
        assert_eq!(warning([2, 5, 10, 13, 20]), None);
    }

    #[test]
    fn the_gain_is_the_newest_nets_over_that_of_half_its_steps() {
        let mut ladder = ladder([0, 10, 20, 30, 40]);
        let gain = ladder.newest_gain().unwrap();
        assert_eq!((gain.from_step, gain.step, gain.games), (1000, 2000, 200));
        // A score of three quarters.
        assert!((gain.elo - 190.85).abs() < 0.01);
        assert!(gain.interval[0] > 130.0 && gain.interval[1] < 250.0);
        for (step, expected) in [(1900, 2000), (2100, 2100)] {
            ladder.closing = Some(Gain { step, ..gain });
            assert_eq!(ladder.newest_gain().unwrap().step, expected);
        }
    }
}
