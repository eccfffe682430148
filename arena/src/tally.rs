//! Counting the results of paired games.
//!
//! A game is first reduced to a [`GameSummary`], so that a resumed match can count its earlier
//! games without their moves.

use std::collections::{HashMap, HashSet};

use andernach_rules::pgn::GameResult;
use andernach_rules::{Color, position_id};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::elo::{Pairs, Sample};
use crate::{Played, Termination};

/// All of a game that a [`Tally`] needs. A match that can be resumed stores it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GameSummary {
    /// None for a draw or an unfinished game.
    white_won: Option<bool>,
    is_finished: bool,
    is_forfeit: bool,
    #[serde(default)]
    is_adjudicated: bool,
    /// A hash of the position that its opening led to, and of the moves from there.
    hash: u64,
}

impl GameSummary {
    pub fn of(played: &Played) -> GameSummary {
        let game = &played.game;
        let opening = played.opening();
        let mut hash = Xxh3::new();
        hash.update(&position_id(&opening).to_le_bytes());
        for &mv in &game.history()[opening.history().len()..] {
            hash.update(game.variant().uci(mv).as_bytes());
        }
        GameSummary {
            white_won: match played.result {
                GameResult::Win(winner) => Some(winner == Color::White),
                GameResult::Draw | GameResult::Unfinished => None,
            },
            is_finished: played.result != GameResult::Unfinished,
            is_forfeit: played.forfeit().is_some(),
            is_adjudicated: played.termination == Termination::Adjudication,
            hash: hash.digest(),
        }
    }
}

/// A player's results with one colour.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColourTally {
    pub wins: u64,
    pub losses: u64,
    pub games: u64,
}

impl ColourTally {
    /// An unfinished game counts as a draw does. With no games it is a half.
    pub fn score(&self) -> f64 {
        0.5 + (self.wins as f64 - self.losses as f64) / (2 * self.games.max(1)) as f64
    }
}

/// The results of paired games, for the first player.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub unfinished: u64,
    /// The first player's games with White, and with Black.
    pub by_colour: [ColourTally; 2],
    /// The games that each player lost by forfeit. They are among the wins and losses too.
    pub forfeits: [u64; 2],
    /// The games that the players' scores decided. They are among the wins, draws and losses too.
    pub adjudicated: u64,
    /// Here an unfinished game favours neither player, as a draw does.
    pub pairs: Pairs,
    hashes: HashSet<u64>,
    /// How often each game was played, by its hash and by whether the first player had White.
    copies: HashMap<(u64, bool), u64>,
    /// The sum of the squares of those numbers.
    squared_copies: u64,
}

impl Tally {
    /// The first player had White in the first game.
    pub fn add(&mut self, pair: [GameSummary; 2]) {
        let mut half_points = 0;
        for (game, is_white) in pair.into_iter().zip([true, false]) {
            let with_colour = &mut self.by_colour[usize::from(!is_white)];
            with_colour.games += 1;
            match game.white_won.map(|white_won| white_won == is_white) {
                Some(true) => {
                    self.wins += 1;
                    with_colour.wins += 1;
                    self.forfeits[1] += u64::from(game.is_forfeit);
                    half_points += 2;
                }
                Some(false) => {
                    self.losses += 1;
                    with_colour.losses += 1;
                    self.forfeits[0] += u64::from(game.is_forfeit);
                }
                None => {
                    if game.is_finished {
                        self.draws += 1;
                    } else {
                        self.unfinished += 1;
                    }
                    half_points += 1;
                }
            }
            self.adjudicated += u64::from(game.is_adjudicated);
            self.hashes.insert(game.hash);
            let copies = self.copies.entry((game.hash, is_white)).or_default();
            self.squared_copies += 2 * *copies + 1;
            *copies += 1;
        }
        self.pairs.0[half_points] += 1;
    }

    pub fn add_played(&mut self, pair: &[Played; 2]) {
        self.add(pair.each_ref().map(GameSummary::of));
    }

    pub fn games(&self) -> u64 {
        2 * self.pairs.count()
    }

    /// In all the games, whichever player had White.
    pub fn white_score(&self) -> f64 {
        let [as_white, as_black] = self.by_colour.map(|tally| tally.score());
        (as_white + 1.0 - as_black) / 2.0
    }

    /// The pairs, weighted by Kish's effective sample size, `(Σ copies)² / Σ copies²`.
    pub fn sample(&self) -> Sample {
        let weight = self.games().max(1) as f64 / self.squared_copies.max(1) as f64;
        Sample { pairs: self.pairs, weight }
    }

    /// How many of the games differ in the position after their opening, or in their moves.
    pub fn distinct_games(&self) -> u64 {
        self.hashes.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The weight of pairs whose games have these hashes.
    fn weight(hashes: &[[u64; 2]]) -> f64 {
        let drawn = |hash| GameSummary {
            white_won: None,
            is_finished: true,
            is_forfeit: false,
            is_adjudicated: false,
            hash,
        };
        let mut tally = Tally::default();
        for pair in hashes {
            tally.add(pair.map(drawn));
        }
        tally.sample().weight
    }

    #[test]
    fn each_colour_has_its_own_score() {
        let game = |white_won| GameSummary {
            white_won,
            is_finished: true,
            is_forfeit: false,
            is_adjudicated: false,
            hash: 0,
        };
        let mut tally = Tally::default();
        tally.add([Some(true), Some(true)].map(game));
        tally.add([Some(true), None].map(game));
        assert_eq!(tally.by_colour.map(|colour| colour.score()), [1.0, 0.25]);
        assert_eq!(tally.white_score(), 0.875);
    }

    #[test]
    fn a_game_counts_for_less_only_if_the_same_players_had_the_same_colours_in_it() {
        assert_eq!(weight(&[]), 1.0);
        assert_eq!(weight(&[[1, 1], [2, 3], [3, 2]]), 1.0);
        assert_eq!(weight(&[[1, 2]; 4]), 0.25);
        assert_eq!(weight(&[[1, 2], [1, 3]]), 4.0 / 6.0);
    }
}
