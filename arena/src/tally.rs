//! Counting the results of paired games.
//!
//! A game is first reduced to a [`GameSummary`], so that a resumed match can count its earlier
//! games without their moves.

use std::collections::HashSet;

use andernach_rules::Color;
use andernach_rules::pgn::GameResult;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::elo::Pairs;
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
    /// A hash of its start and its moves.
    hash: u64,
}

impl GameSummary {
    pub fn of(played: &Played) -> GameSummary {
        let game = &played.game;
        let mut hash = Xxh3::new();
        hash.update(game.start_fen().as_bytes());
        for &mv in game.history() {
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

/// The results of paired games, for the first player.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub unfinished: u64,
    /// The games that each player lost by forfeit. They are among the wins and losses too.
    pub forfeits: [u64; 2],
    /// The games that the players' scores decided. They are among the wins, draws and losses too.
    pub adjudicated: u64,
    /// Here an unfinished game favours neither player, as a draw does.
    pub pairs: Pairs,
    hashes: HashSet<u64>,
}

impl Tally {
    /// The first player had White in the first game.
    pub fn add(&mut self, pair: [GameSummary; 2]) {
        let mut half_points = 0;
        for (game, is_white) in pair.into_iter().zip([true, false]) {
            match game.white_won.map(|white_won| white_won == is_white) {
                Some(true) => {
                    self.wins += 1;
                    self.forfeits[1] += u64::from(game.is_forfeit);
                    half_points += 2;
                }
                Some(false) => {
                    self.losses += 1;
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
        }
        self.pairs.0[half_points] += 1;
    }

    pub fn add_played(&mut self, pair: &[Played; 2]) {
        self.add(pair.each_ref().map(GameSummary::of));
    }

    pub fn games(&self) -> u64 {
        2 * self.pairs.count()
    }

    /// How many of the games differ in their start or their moves.
    pub fn distinct_games(&self) -> u64 {
        self.hashes.len() as u64
    }
}
