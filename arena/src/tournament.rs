//! A round robin or a gauntlet of paired games. A match is the smallest of either.
//!
//! The pairs of games have a fixed order, round by round, and each one's opening depends only on
//! the seed and its round. So a tournament can stop after any pair, and go on from there.

use std::ops::ControlFlow;

use andernach_rules::Game;
use andernach_search::seeded;
use andernach_support::in_order;
use rand::Rng;

use crate::{
    Adjudication, Contestant, GameSummary, Meeting, Played, Ratings, Tally, openings, play_pair,
};

#[derive(Clone, Debug)]
pub struct Tournament {
    /// Rounds start from these in turn.
    pub starts: Vec<Game>,
    pub random_plies: usize,
    /// In each round, every two players who meet play a pair of games from the same opening.
    pub rounds: u64,
    pub adjudication: Adjudication,
    pub seed: u64,
}

/// Who meets whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    RoundRobin,
    /// The first player meets each of the others.
    Gauntlet,
}

/// The games of a tournament so far.
#[derive(Clone, Debug)]
pub struct Results {
    players: usize,
    /// Each two players who meet, and the results of the first against the second.
    pub tallies: Vec<([usize; 2], Tally)>,
    /// How many pairs of games have been counted.
    pairs: u64,
}

impl Results {
    pub fn new(players: usize, pairing: Pairing) -> Results {
        let mut tallies = Vec::new();
        for second in 0..players {
            for first in 0..second {
                if first == 0 || pairing == Pairing::RoundRobin {
                    tallies.push(([first, second], Tally::default()));
                }
            }
        }
        Results { players, tallies, pairs: 0 }
    }

    /// Counts the next pair of games in the tournament's order, and returns who played it.
    pub fn add(&mut self, pair: [GameSummary; 2]) -> [usize; 2] {
        let meeting = (self.pairs % self.tallies.len() as u64) as usize;
        let (players, tally) = &mut self.tallies[meeting];
        tally.add(pair);
        self.pairs += 1;
        *players
    }

    pub fn games(&self) -> u64 {
        2 * self.pairs
    }

    /// The part of the tournament that has been played.
    pub fn done(&self, tournament: &Tournament) -> f64 {
        self.pairs as f64 / (tournament.rounds * self.tallies.len() as u64) as f64
    }

    pub fn ratings(&self) -> Ratings {
        let meeting = |(players, tally): &([usize; 2], Tally)| Meeting {
            players: *players,
            sample: tally.sample(),
        };
        Ratings::fit(self.players, &self.tallies.iter().map(meeting).collect::<Vec<_>>())
    }
}

impl Tournament {
    /// Plays a round's opening with each of these two as White.
    pub fn play_round(&self, round: u64, sides: [&mut Contestant; 2]) -> [Played; 2] {
        let mut random = seeded(&[self.seed, round]);
        let start = &self.starts[round as usize % self.starts.len()];
        let opening = openings::random(start, self.random_plies, &mut random);
        play_pair(sides, &opening, random.random(), self.adjudication)
    }

    /// Plays the games that `results` does not have yet. `players_by_thread` has a copy of all the
    /// players for each thread. `on_pair` sees each pair of games, in order, with who played it,
    /// and can end the tournament.
    pub fn play<B>(
        &self,
        players_by_thread: &mut [Vec<Contestant>],
        results: &mut Results,
        mut on_pair: impl FnMut(&Results, [usize; 2], &[Played; 2]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let meetings: Vec<[usize; 2]> =
            results.tallies.iter().map(|(players, _)| *players).collect();
        let per_round = meetings.len() as u64;
        let play = |players: &mut Vec<Contestant>, job: u64| {
            let sides = players.get_disjoint_mut(meetings[(job % per_round) as usize]);
            self.play_round(job / per_round, sides.expect("the two differ"))
        };
        in_order(results.pairs..self.rounds * per_round, players_by_thread, play, |pair| {
            let players = results.add(pair.each_ref().map(GameSummary::of));
            on_pair(results, players, &pair)
        })
    }
}
