//! The results of a run's rating games.
//!
//! The ladder's rungs are two baselines and the nets of the milestones. `pairing` chooses who plays
//! next, and `standings` rates the rungs by one fit over their games. The distance to a
//! baseline is long and poorly known, so what tells whether a run still improves is the gain: a net's
//! score against the one of half its steps.

mod pairing;
mod standings;

use andernach_arena::elo::{Pairs, Sample};
use andernach_arena::{Meeting, Ratings};
use andernach_players::checkpoints;
use andernach_store::{Gain, Run};
use serde::{Deserialize, Serialize};

pub use self::standings::Standings;

pub const ALPHA_BETA_NODES: u64 = 1000;
/// Fewer pairs of games say nothing of a gain.
const MIN_PAIRS: u64 = 10;
/// The ladder's first rungs are the random player and alpha-beta.
const BASELINES: usize = 2;
const RANDOM: usize = 0;
const ALPHA_BETA: usize = 1;

/// The steps whose nets are kept and rated. They grow apart as the net's progress slows: each is
/// half as many again as the last, until the gap is 8192, and later an eighth more. All are
/// multiples of 4, at which the trainer has just decayed its weights.
pub fn milestones() -> impl Iterator<Item = u64> {
    let gap = |step: u64| (step / 2).min((step / 8).max(8192)).max(32);
    std::iter::successors(Some(0u64), move |&step| step.checked_add(gap(step) / 4 * 4))
}

pub fn is_milestone(step: u64) -> bool {
    milestones().find(|&milestone| milestone >= step) == Some(step)
}

/// From the later net's results against the earlier, if there are enough.
pub fn gain(from_step: u64, step: u64, sample: &Sample) -> Option<Gain> {
    (sample.pairs.count() >= MIN_PAIRS).then(|| Gain {
        from_step,
        step,
        elo: sample.elo(),
        interval: sample.elo_interval(),
        games: 2 * sample.pairs.count(),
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

impl Record {
    fn is_whitewash(&self) -> bool {
        [0.0, 1.0].contains(&self.pairs.scores().mean())
    }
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
            RANDOM => Rung::Random,
            ALPHA_BETA => Rung::AlphaBeta,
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
            let record = self.record_of([rung, self.halfway_rung(step)?])?;
            gain(self.halfway_to(step)?, step, &Sample::independent(record.pairs))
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

    fn record_of(&self, rungs: [usize; 2]) -> Option<&Record> {
        self.meetings.iter().find(|record| record.rungs == rungs)
    }

    /// Games between the baselines are left out. Alpha-beta draws a few of them by stalemate or
    /// repetition however far ahead it is, so they would put it far below nets that it can beat.
    fn fit(&self) -> Ratings {
        let records = self.meetings.iter().filter(|record| record.rungs != [ALPHA_BETA, RANDOM]);
        let meeting = |record: &Record| Meeting {
            players: record.rungs,
            sample: Sample::independent(record.pairs),
        };
        Ratings::fit(self.rungs(), &records.map(meeting).collect::<Vec<_>>())
    }

    pub fn record(&mut self, rungs: [usize; 2], new: Pairs) {
        match self.meetings.iter_mut().find(|record| record.rungs == rungs) {
            Some(Record { pairs, .. }) => pairs.0 = std::array::from_fn(|i| pairs.0[i] + new.0[i]),
            None => self.meetings.push(Record { rungs, pairs: new }),
        }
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
    use andernach_arena::elo;
    use rand::Rng;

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

    fn rated(ladder: &Ladder) -> Vec<String> {
        ladder.standings().ratings.into_iter().map(|rating| rating.player).collect()
    }

    #[test]
    fn only_players_that_games_have_linked_are_rated() {
        let mut ladder = ladder([0, 10, 20, 30, 40]);
        // Neither a draw against the random player nor a whitewash of a net places alpha-beta.
        ladder.record([ALPHA_BETA, RANDOM], Pairs([0, 0, 0, 1, 20]));
        ladder.record([2, ALPHA_BETA], Pairs([4, 0, 0, 0, 0]));
        assert_eq!(rated(&ladder), ["random", "step 1000", "step 2000"]);
        ladder.record([4, ALPHA_BETA], Pairs([2, 1, 1, 0, 0]));
        assert_eq!(rated(&ladder)[1], "alphabeta at 1000 nodes");
    }

    #[test]
    fn nets_that_never_lose_to_the_random_player_are_rated_among_themselves() {
        let mut ladder = ladder([0, 10, 20, 30, 40]);
        ladder.meetings[0].pairs = Pairs([0, 0, 0, 0, 24]);
        let newest = ladder.standings().ratings.pop().unwrap();
        assert_eq!(rated(&ladder), ["step 1000", "step 2000"]);
        assert!(newest.anchor() == "step 1000" && (newest.elo - 190.0).abs() < 2.0, "{newest:?}");
    }

    #[test]
    fn the_ladder_finds_where_alpha_beta_stands_among_the_nets() {
        let truth = [0.0, 2000.0, 300.0, 700.0, 1100.0, 1400.0, 1650.0, 1850.0, 1950.0];
        let mut random = andernach_search::seeded(&[1]);
        let mut ladder = Ladder::default();
        for step in milestones().take(truth.len() - BASELINES) {
            ladder.add(step);
            for _ in 0..8 {
                let rungs = ladder.next_meeting();
                let score = elo::to_score(truth[rungs[0]] - truth[rungs[1]]);
                let mut pairs = Pairs::default();
                for _ in 0..4 {
                    pairs.0[2 * (0..2).filter(|_| random.random_bool(score)).count()] += 1;
                }
                ladder.record(rungs, pairs);
            }
        }
        let ratings = ladder.standings().ratings;
        let alpha_beta = ratings.iter().find(|it| it.player.starts_with("alphabeta")).unwrap();
        let lead = ratings.last().unwrap().elo - alpha_beta.elo;
        assert!((lead + 50.0).abs() < 200.0, "{ratings:?}");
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
