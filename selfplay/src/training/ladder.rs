//! Rates a run's nets by games against the baselines and each other.

use std::sync::{Mutex, MutexGuard, PoisonError};

use andernach_arena::elo::{self, Pairs};
use andernach_arena::{Contestant, Limit, Meeting, Ratings, Tally, openings, play_pair};
use andernach_network::Brain;
use andernach_players::checkpoints;
use andernach_rules::Game;
use andernach_search::{AlphaBeta, Mcts, RandomPlayer, Searcher, Settings, seeded};
use andernach_store::{Rating, Run};
use serde::{Deserialize, Serialize};

use crate::config::Config;

const ALPHA_BETA_NODES: u64 = 1000;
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ladder {
    /// The nets' steps, in order. They are the rungs after the baselines.
    steps: Vec<u64>,
    /// A rung, a lower one, and the first one's results.
    meetings: Vec<([usize; 2], Pairs)>,
    pub seconds: f64,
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
    /// newer the fewer, with one that is near it in strength and that it has seldom met.
    fn next_meeting(&self) -> [usize; 2] {
        let downward = |rung: usize| self.games(|rungs| rungs[0] == rung);
        let need = |&rung: &usize| downward(rung) * (self.rungs() - rung).min(4) as u64;
        let rung = (1..self.rungs()).min_by_key(need).unwrap_or(1);
        if downward(rung) == 0 {
            return [rung, if rung == BASELINES { 0 } else { rung - 1 }];
        }
        let ratings = self.fit();
        let worth = |&other: &usize| {
            let score = elo::to_score(ratings.difference(rung, other));
            score * (1.0 - score) / (8 + self.games(|&rungs| rungs == [rung, other])) as f64
        };
        [rung, (0..rung).max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(0)]
    }

    fn record(&mut self, rungs: [usize; 2], new: Pairs) {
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
        (played.collect(), self.stall(&ratings))
    }

    fn stall(&self, ratings: &Ratings) -> Option<String> {
        let known =
            || (BASELINES..).zip(&self.steps).filter(|&(rung, _)| self.games_of(rung) >= 60);
        let (new, &step) = known().last().filter(|&(_, &step)| step >= 500)?;
        let (old, earlier) = known().filter(|&(_, &earlier)| earlier <= step / 2).last()?;
        let (gain, [low, high]) = (ratings.difference(new, old), ratings.interval(new, old));
        (gain < 10.0).then(|| {
            let [gain, low, high] = [gain, low, high].map(|elo| elo.round() as i64);
            format!(
                "the run is not improving: from step {earlier} to {step} the net gained {gain} Elo \
                 ({low} to {high}); try more selfplay.simulations or a lower learner.rate"
            )
        })
    }
}

pub fn lock(ladder: &Mutex<Ladder>) -> MutexGuard<'_, Ladder> {
    ladder.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Rater<'a> {
    run: &'a Run,
    config: &'a Config,
    ladder: &'a Mutex<Ladder>,
    /// The last few nets that played, the latest last.
    cache: Vec<(u64, Brain)>,
    /// The pairs of games between two fits.
    round: u64,
    /// How much CPU time the run must have used before the next round.
    due: f64,
}

impl<'a> Rater<'a> {
    pub fn new(run: &'a Run, config: &'a Config, ladder: &'a Mutex<Ladder>) -> Rater<'a> {
        // A resnet that evaluates one position at a time takes seconds for a game.
        let (round, due) =
            if config.network.architecture().is_sparse() { (4, 0.5) } else { (1, 200.0) };
        Rater { run, config, ladder, cache: Vec::new(), round, due }
    }

    fn contestant(&mut self, rung: usize, steps: &[u64]) -> Option<Contestant> {
        let (player, nodes): (Box<dyn Searcher>, _) = match rung {
            0 => (Box::new(RandomPlayer::default()), 1),
            1 => (Box::new(AlphaBeta::default()), ALPHA_BETA_NODES),
            _ => {
                let step = steps[rung - BASELINES];
                let net = match self.cache.iter().position(|&(cached, _)| cached == step) {
                    Some(place) => self.cache.remove(place).1,
                    None => Brain::new(Some(&checkpoints::at_step(self.run, step).ok()??)),
                };
                self.cache.drain(..self.cache.len().saturating_sub(5));
                self.cache.push((step, net.clone()));
                let settings = Settings { memory: 8 << 20, ..Settings::default() };
                let player = Mcts::new(net.evaluator(), settings);
                (Box::new(player), self.config.rating.nodes.into())
            }
        };
        Some(Contestant { player, limit: Limit::Nodes(nodes) })
    }

    /// Plays a round, if rating is within its share of the CPU time that this process has used.
    pub fn step(&mut self, cpu_seconds: f64) {
        if self.config.rating.share == 0.0 || cpu_seconds < self.due {
            return;
        }
        // The wall clock, since other threads evaluate a resnet.
        let (clock, ladder) = (std::time::Instant::now(), lock(self.ladder).clone());
        let (rungs, start) = (ladder.next_meeting(), Game::new(self.run.variant()));
        let mut tally = Tally::default();
        if let [Some(mut a), Some(mut b)] = rungs.map(|rung| self.contestant(rung, &ladder.steps)) {
            let first = ladder.games(|_| true);
            for seed in first..first + self.round {
                let opening =
                    openings::random(&start, 4, &mut seeded(&[self.run.manifest.seed, seed, 1]));
                tally.add_played(&play_pair(
                    [&mut a, &mut b],
                    &opening,
                    seed,
                    self.config.selfplay.max_plies as usize,
                ));
            }
        }
        let (spent, mut ladder) = (clock.elapsed().as_secs_f64(), lock(self.ladder));
        match tally.games() {
            0 => ladder.retire_missing(self.run),
            _ => ladder.record(rungs, tally.pairs),
        }
        ladder.seconds += spent;
        self.due += spent / self.config.rating.share;
    }
}

impl Ladder {
    /// Takes the nets that can no longer be read off the ladder, with their games.
    fn retire_missing(&mut self, run: &Run) {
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

    #[test]
    fn a_run_that_stops_gaining_is_warned_of() {
        let warning = |results: [u64; 5]| {
            let meetings = vec![([2, 0], Pairs([0, 0, 0, 5, 45])), ([3, 2], Pairs(results))];
            Ladder { steps: vec![1000, 2000], meetings, seconds: 0.0 }.standings().1
        };
        assert!(warning([10, 10, 10, 10, 10]).unwrap().contains("from step 1000 to 2000"));
        assert_eq!(warning([2, 5, 10, 13, 20]), None);
    }
}
