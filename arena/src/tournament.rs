//! A round robin of paired games, of which a match is the smallest.

use std::ops::ControlFlow;

use andernach_rules::Game;
use andernach_search::seeded;
use rand::Rng;

use crate::{Contestant, Meeting, Played, Ratings, Tally, in_order, openings, play_pair};

#[derive(Clone, Debug)]
pub struct Tournament {
    /// Rounds start from these in turn.
    pub starts: Vec<Game>,
    pub random_plies: usize,
    /// In each round, every two players play a pair of games from the same opening.
    pub rounds: u64,
    pub max_plies: usize,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Results {
    players: usize,
    /// For each two players, the first one's.
    pub tallies: Vec<([usize; 2], Tally)>,
}

impl Results {
    pub fn games(&self) -> u64 {
        self.tallies.iter().map(|(_, tally)| tally.games()).sum()
    }

    /// The part of the tournament that has been played.
    pub fn done(&self, tournament: &Tournament) -> f64 {
        self.games() as f64 / (2 * tournament.rounds * self.tallies.len() as u64) as f64
    }

    pub fn ratings(&self) -> Ratings {
        let meetings =
            self.tallies.iter().map(|&(players, tally)| Meeting { players, pairs: tally.pairs });
        Ratings::fit(self.players, &meetings.collect::<Vec<_>>())
    }
}

impl Tournament {
    /// `fields` has a copy of all the players for each thread. `watch` sees each pair of games, in
    /// a fixed order, and can end the tournament.
    pub fn play(
        &self,
        fields: &mut [Vec<Contestant>],
        mut watch: impl FnMut(&Results, [usize; 2], &[Played; 2]) -> ControlFlow<()>,
    ) -> Results {
        let players = fields[0].len();
        let meetings: Vec<[usize; 2]> =
            (0..players).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
        let tallies = meetings.iter().map(|&pair| (pair, Tally::default())).collect();
        let (mut results, count) = (Results { players, tallies }, meetings.len() as u64);
        let play = |field: &mut Vec<Contestant>, job: u64| {
            let (round, meeting) = (job / count, (job % count) as usize);
            let mut random = seeded(&[self.seed, round]);
            let start = &self.starts[round as usize % self.starts.len()];
            let opening = openings::random(start, self.random_plies, &mut random);
            let sides = field.get_disjoint_mut(meetings[meeting]).expect("the two differ");
            (meeting, play_pair(sides, &opening, random.random(), self.max_plies))
        };
        let _ = in_order(0..self.rounds * count, fields, play, |(meeting, pair)| {
            results.tallies[meeting].1.add(&pair);
            watch(&results, meetings[meeting], &pair)
        });
        results
    }
}
