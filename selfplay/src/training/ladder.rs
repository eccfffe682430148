//! The results of a run's rating games, and which to play next.
//!
//! The ladder's rungs are two baselines and the nets of the milestones. One fit over all their
//! games gives each a rating above the random player. That distance is long and poorly known, so
//! what tells whether a run still improves is the gain: a net's score against the one of half its
//! steps.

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
const RANDOM: usize = 0;

/// A rung's need of games falls with its age, but no further than for the fourth newest.
const MOST_AGE_FACTOR: usize = 4;
/// Added to the games that two rungs have played, so that a pair with none is not worth endlessly
/// much.
const PRIOR_GAMES: u64 = 8;

// A run has stalled if a gain that is measured this late and this well is small.
const STALL_LEAST_STEP: u64 = 500;
const STALL_LEAST_GAMES: u64 = 60;
const STALL_ELO: f64 = 10.0;
const STALL_UPPER_ELO: f64 = 50.0;

/// The steps whose nets are kept and rated. They grow apart as the net's progress slows: each is
/// half as many again as the last, until the gap is 8192, and later an eighth more. All are
/// multiples of 4, at which the trainer has just averaged its weights.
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

/// The games between two rungs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "StoredRecord", into = "StoredRecord")]
struct Record {
    /// A rung, and a lower one.
    rungs: [usize; 2],
    /// The first one's results.
    pairs: Pairs,
}

/// A learner state has each record as an array.
type StoredRecord = ([usize; 2], Pairs);

impl From<StoredRecord> for Record {
    fn from((rungs, pairs): StoredRecord) -> Record {
        Record { rungs, pairs }
    }
}

impl From<Record> for StoredRecord {
    fn from(record: Record) -> StoredRecord {
        (record.rungs, record.pairs)
    }
}

pub struct Standings {
    /// Of the rungs that have played.
    pub ratings: Vec<Rating>,
    /// Present if the run has stopped improving, or has no ratings.
    pub warning: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ladder {
    /// The nets' steps, in order. They are the rungs after the baselines.
    steps: Vec<u64>,
    meetings: Vec<Record>,
    /// The time that all the run's rating games have taken.
    pub seconds: f64,
    /// The result of the last closing match.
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

    /// The step of the earlier net that is nearest to having half of these steps.
    pub fn halfway_to(&self, step: u64) -> Option<u64> {
        Some(self.steps[self.halfway_rung(step)? - BASELINES])
    }

    /// The gain of the newest net for which it is known.
    pub fn newest_gain(&self) -> Option<Gain> {
        let of_net = |(rung, &step): (usize, &u64)| {
            let rungs = [rung, self.halfway_rung(step)?];
            let record = self.meetings.iter().find(|record| record.rungs == rungs)?;
            gain(self.halfway_to(step)?, step, &record.pairs)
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
            .filter(|record| counts(&record.rungs))
            .map(|record| 2 * record.pairs.count())
            .sum()
    }

    fn games_of(&self, rung: usize) -> u64 {
        self.games(|rungs| rungs.contains(&rung))
    }

    fn games_against_lower(&self, rung: usize) -> u64 {
        self.games(|rungs| rungs[0] == rung)
    }

    fn games_between(&self, higher: usize, lower: usize) -> u64 {
        self.games(|&rungs| rungs == [higher, lower])
    }

    fn fit(&self) -> Ratings {
        let meetings =
            self.meetings.iter().map(|&Record { rungs, pairs }| Meeting { players: rungs, pairs });
        Ratings::fit(self.rungs(), &meetings.collect::<Vec<_>>())
    }

    /// The two rungs whose games would tell most. The higher is the one with the fewest games
    /// against those below it, where the newest rungs count as having fewer.
    pub fn next_meeting(&self) -> [usize; 2] {
        let weighted_games = |&rung: &usize| {
            self.games_against_lower(rung) * (self.rungs() - rung).min(MOST_AGE_FACTOR) as u64
        };
        let rung = (1..self.rungs()).min_by_key(weighted_games).unwrap_or(1);
        [rung, self.opponent_for(rung)]
    }

    /// A rung's first games tie it to the ladder. After that, two in three of a net's games are
    /// against the net of half its steps, and the others against a rung that is near it in strength
    /// and that it has seldom met.
    fn opponent_for(&self, rung: usize) -> usize {
        let played = self.games_against_lower(rung);
        if played == 0 {
            return if rung == BASELINES { RANDOM } else { rung - 1 };
        }
        if let Rung::Net { step } = self.rung(rung)
            && let Some(halfway) = self.halfway_rung(step)
            && 3 * self.games_between(rung, halfway) < 2 * played
        {
            return halfway;
        }
        let ratings = self.fit();
        let worth = |&other: &usize| {
            let score = elo::to_score(ratings.difference(rung, other));
            score * (1.0 - score) / (PRIOR_GAMES + self.games_between(rung, other)) as f64
        };
        (0..rung).max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(RANDOM)
    }

    pub fn record(&mut self, rungs: [usize; 2], new: Pairs) {
        match self.meetings.iter_mut().find(|record| record.rungs == rungs) {
            Some(Record { pairs, .. }) => pairs.0 = std::array::from_fn(|i| pairs.0[i] + new.0[i]),
            None => self.meetings.push(Record { rungs, pairs: new }),
        }
    }

    fn rating(&self, ratings: &Ratings, rung: usize) -> Rating {
        let (player, step) = match self.rung(rung) {
            Rung::Random => ("random".into(), None),
            Rung::AlphaBeta => (format!("alphabeta at {ALPHA_BETA_NODES} nodes"), None),
            Rung::Net { step } => (format!("step {step}"), Some(step)),
        };
        Rating {
            player,
            step,
            elo: ratings.difference(rung, RANDOM),
            interval: ratings.interval(rung, RANDOM),
            games: self.games_of(rung),
        }
    }

    pub fn standings(&self) -> Standings {
        let fit = self.fit();
        if fit.warning().is_some() {
            let warning = "there are no ratings, since their fit did not converge";
            return Standings { ratings: Vec::new(), warning: Some(warning.into()) };
        }
        let all = (0..self.rungs()).map(|rung| self.rating(&fit, rung));
        let ratings = all.filter(|rating| rating.games > 0).collect();
        Standings { ratings, warning: self.stall_warning() }
    }

    fn stall_warning(&self) -> Option<String> {
        let gain = self.newest_gain()?;
        let is_measured = gain.step >= STALL_LEAST_STEP && gain.games >= STALL_LEAST_GAMES;
        let is_small = gain.elo < STALL_ELO && gain.interval[1] < STALL_UPPER_ELO;
        (is_measured && is_small).then(|| {
            format!(
                "the run is not improving: it gained {gain}; try more selfplay.simulations or a \
                 lower learner.rate"
            )
        })
    }

    /// Takes the nets that can no longer be read off the ladder, with their games.
    pub fn retire_missing(&mut self, run: &Run) {
        let is_missing = |&step: &u64| !matches!(checkpoints::at_step(run, step), Ok(Some(_)));
        while let Some(net) = self.steps.iter().position(is_missing) {
            let gone = BASELINES + net;
            self.steps.remove(net);
            self.meetings.retain(|record| !record.rungs.contains(&gone));
            for Record { rungs, .. } in &mut self.meetings {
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
            Record { rungs: [2, 0], pairs: Pairs([0, 0, 0, 5, 45]) },
            Record { rungs: [3, 2], pairs: Pairs([0, 0, 0, 0, 4]) },
            Record { rungs: [4, 2], pairs: Pairs(results) },
        ];
        Ladder { steps: vec![1000, 1400, 2000], meetings, ..Ladder::default() }
    }

    #[test]
    fn a_record_is_stored_as_an_array() {
        let stored = "[[3,2],[0,1,2,3,4]]";
        let record: Record = serde_json::from_str(stored).unwrap();
        assert_eq!(record.rungs, [3, 2]);
        assert_eq!(serde_json::to_string(&record).unwrap(), stored);
    }

    #[test]
    fn a_run_that_stops_gaining_is_warned_of() {
        let warning = |results| ladder(results).standings().warning;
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
