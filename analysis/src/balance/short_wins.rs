//! The quickest wins that nets found against themselves: a game's traps, or its flaws.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use andernach_arena::openings::is_shuffled;
use andernach_rules::{Color, Game};
use serde::Serialize;

use crate::report::line;

/// A win is short if it takes at most so many plies.
const MAX_PLIES: usize = 20;
/// Lines that first occur after so many others are counted only in the total.
const MAX_LINES: usize = 100_000;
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

pub struct ShortWinsBuilder {
    /// Whether each game has a start of its own, without which its moves mean nothing.
    is_shuffled: bool,
    games: u64,
    by_line: BTreeMap<String, ShortWin>,
}

impl ShortWinsBuilder {
    pub fn new(start: &Game) -> ShortWinsBuilder {
        ShortWinsBuilder { is_shuffled: is_shuffled(start), games: 0, by_line: BTreeMap::new() }
    }

    /// Of the game from this ply of its history on.
    pub fn add(&mut self, game: &Game, first_ply: usize) {
        let plies = game.history().len() - first_ply;
        let Some(outcome) = game.outcome().filter(|_| plies <= MAX_PLIES) else { return };
        let Some(winner) = outcome.winner else { return };
        self.games += 1;
        let mut line = line(game, first_ply);
        if self.is_shuffled {
            line = format!("from {}: {line}", game.start_fen());
        }
        if let Some(known) = self.by_line.get_mut(&line) {
            known.games += 1;
        } else if self.by_line.len() < MAX_LINES {
            let reason = outcome.reason.name();
            self.by_line.insert(line.clone(), ShortWin { winner, reason, plies, games: 1, line });
        }
    }

    pub fn finish(self) -> ShortWins {
        let mut lines: Vec<ShortWin> = self.by_line.into_values().collect();
        lines.sort_by_key(|win| (Reverse(win.games), win.plies));
        lines.truncate(LISTED);
        ShortWins { most_plies: MAX_PLIES, games: self.games, lines }
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;

    #[test]
    fn the_same_moves_from_two_shuffled_starts_are_two_lines() {
        let variant = Variant::builtin("chess960").unwrap();
        let mut wins = ShortWinsBuilder::new(&Game::new(&variant));
        for fen in ["k7/8/1K6/8/8/8/8/7R w - - 0 1", "k7/8/1K6/8/8/8/7R/8 w - - 0 1"] {
            let mut game = Game::from_fen(&variant, fen).unwrap();
            game.play_unchecked(game.parse_move("Rh8").unwrap());
            wins.add(&game, 0);
        }
        let lines = wins.finish().lines;
        assert_eq!(lines.len(), 2);
        assert!(lines.iter().all(|win| win.line.starts_with("from k7/")));
    }
}
