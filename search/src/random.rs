//! The weakest baseline: a player that moves at random.

use andernach_rules::Game;
use rand::seq::IndexedRandom;

use crate::{Forfeit, Limits, Line, Monitor, Random, Report, Searcher, seeded};

/// Plays each legal move with the same chance.
#[derive(Debug)]
pub struct RandomPlayer(Random);

impl Default for RandomPlayer {
    fn default() -> Self {
        RandomPlayer(seeded(&[0]))
    }
}

impl Searcher for RandomPlayer {
    fn new_game(&mut self, seed: u64) {
        self.0 = seeded(&[seed]);
    }

    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        _: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let chosen = limits.root_moves(game).choose(&mut self.0).copied();
        Ok(Report { lines: chosen.map(Line::bare).into_iter().collect(), ..Report::default() })
    }
}
