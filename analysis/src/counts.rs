//! Wins, draws and unfinished games, and the scores that follow from them.

use std::iter::Sum;
use std::ops::AddAssign;

use andernach_rules::Color;
use andernach_rules::pgn::GameResult;
use serde::Serialize;

/// The results of some games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub white_wins: u32,
    pub draws: u32,
    pub black_wins: u32,
    pub unfinished: u32,
}

impl Counts {
    pub fn add(&mut self, result: GameResult) {
        match result {
            GameResult::Win(Color::White) => self.white_wins += 1,
            GameResult::Win(Color::Black) => self.black_wins += 1,
            GameResult::Draw => self.draws += 1,
            GameResult::Unfinished => self.unfinished += 1,
        }
    }

    pub fn games(&self) -> u64 {
        self.finished() + u64::from(self.unfinished)
    }

    pub fn finished(&self) -> u64 {
        self.scores().iter().sum()
    }

    /// How often White scored 0, ½ and 1.
    pub fn scores(&self) -> [u64; 3] {
        [self.black_wins, self.draws, self.white_wins].map(u64::from)
    }

    /// How many finished games were drawn, and how many were not.
    pub fn decisions(&self) -> [u64; 2] {
        [self.draws.into(), self.finished() - u64::from(self.draws)]
    }

    /// How many games Black won, and how many White did.
    pub fn winners(&self) -> [u64; 2] {
        [self.black_wins, self.white_wins].map(u64::from)
    }

    pub fn white_points(&self) -> f64 {
        f64::from(self.white_wins) + f64::from(self.draws) / 2.0
    }

    /// In the finished games, if there are any.
    pub fn white_score(&self) -> Option<f64> {
        (self.finished() > 0).then(|| self.white_points() / self.finished() as f64)
    }

    /// White's score if White had lost every unfinished game, and if White had won them all.
    pub fn bounds(&self) -> [f64; 2] {
        [0, self.unfinished]
            .map(|won| (self.white_points() + f64::from(won)) / self.games().max(1) as f64)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.white_wins += other.white_wins;
        self.draws += other.draws;
        self.black_wins += other.black_wins;
        self.unfinished += other.unfinished;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(all: I) -> Counts {
        let mut total = Counts::default();
        for counts in all {
            total += counts;
        }
        total
    }
}
