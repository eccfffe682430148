//! The quickest wins that nets found against themselves: a game's traps, or its flaws.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use andernach_rules::{Color, Game};
use serde::Serialize;

use crate::report::line;

/// A win is short if it takes at most so many plies.
const MOST_PLIES: usize = 20;
/// Lines that first occur after so many others are counted only in the total.
const MOST_LINES: usize = 100_000;
const LISTED: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct ShortWin {
    #[serde(serialize_with = "crate::forced_win::in_lower_case")]
    pub winner: Color,
    pub reason: &'static str,
    pub plies: usize,
    pub games: u64,
    pub line: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct ShortWins {
    pub most_plies: usize,
    pub games: u64,
    /// The commonest first, and among equals the shortest.
    pub lines: Vec<ShortWin>,
}

#[derive(Default)]
pub struct ShortWinsBuilder {
    games: u64,
    by_line: BTreeMap<String, ShortWin>,
}

impl ShortWinsBuilder {
    /// Of the game from this ply of its history on.
    pub fn add(&mut self, game: &Game, first_ply: usize) {
        let plies = game.history().len() - first_ply;
        let Some(outcome) = game.outcome().filter(|_| plies <= MOST_PLIES) else { return };
        let Some(winner) = outcome.winner else { return };
        self.games += 1;
        let line = line(game, first_ply);
        if let Some(known) = self.by_line.get_mut(&line) {
            known.games += 1;
        } else if self.by_line.len() < MOST_LINES {
            let reason = outcome.reason.name();
            self.by_line.insert(line.clone(), ShortWin { winner, reason, plies, games: 1, line });
        }
    }

    pub fn finish(self) -> ShortWins {
        let mut lines: Vec<ShortWin> = self.by_line.into_values().collect();
        lines.sort_by_key(|win| (Reverse(win.games), win.plies));
        lines.truncate(LISTED);
        ShortWins { most_plies: MOST_PLIES, games: self.games, lines }
    }
}
