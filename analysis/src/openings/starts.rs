//! Which first position a report's tree grows from, when the games have several.

use std::cmp::Reverse;
use std::collections::HashMap;

use andernach_rules::{Game, position_id};
use serde::Serialize;

use super::tree::Opening;
use crate::Counts;

/// Starts that first occur after so many others are not tallied, which bounds the memory.
const MAX_TALLIED: usize = 1000;
/// The commonest starts that are listed.
const MAX_LISTED: usize = 50;

/// A position in which games start.
#[derive(Clone, Debug, Serialize)]
pub struct Start {
    pub fen: String,
    pub games: u64,
}

/// A position that the tree might grow from.
struct Candidate {
    start: Game,
    is_used: bool,
    /// Of the games that start there, or that reach the position which the user chose.
    counts: Counts,
}

impl Candidate {
    fn new(start: Game) -> Candidate {
        Candidate { start, is_used: false, counts: Counts::default() }
    }
}

/// Counts games by where they start.
pub struct Starts {
    /// The identity of the position that the user chose to report on.
    root: Option<u64>,
    /// In order of preference: the start of the user's position, the variant's, the first game's.
    candidates: Vec<Candidate>,
    /// By the position's identity, each with the number of games before its first.
    tally: HashMap<u64, (u64, Start)>,
    games: u64,
}

/// The start that is reported on, with its games.
pub struct MainStart {
    pub start: Game,
    pub counts: Counts,
    /// The games that start elsewhere, and are not in `counts`.
    pub others: u64,
}

impl Starts {
    pub fn new(usual: &Game, root: Option<&Game>) -> Starts {
        let mut chosen = root.cloned();
        if let Some(game) = &mut chosen {
            game.rewind(0);
        }
        let candidates = chosen.into_iter().chain([usual.clone()]).map(Candidate::new).collect();
        Starts { root: root.map(position_id), candidates, tally: HashMap::new(), games: 0 }
    }

    pub fn add(&mut self, opening: &Opening) {
        if self.games == 0 {
            self.candidates.push(Candidate::new(opening.start.clone()));
        }
        let start = position_id(&opening.start);
        if let Some((_, known)) = self.tally.get_mut(&start) {
            known.games += 1;
        } else if self.tally.len() < MAX_TALLIED {
            self.tally.insert(start, (self.games, Start { fen: opening.start.fen(), games: 1 }));
        }
        self.games += 1;
        let reaches_root = self.root.is_some_and(|root| opening.has_choice_in(root));
        for candidate in &mut self.candidates {
            let starts_here = position_id(&candidate.start) == start;
            if starts_here && !candidate.is_used {
                // The game's own counters of moves may differ from the candidate's.
                candidate.start = opening.start.clone();
                candidate.is_used = true;
            }
            if starts_here || reaches_root {
                candidate.counts.add(opening.result);
            }
        }
    }

    /// The commonest starts, and among equals the earliest first.
    pub fn commonest(&self) -> Vec<Start> {
        let mut starts: Vec<_> = self.tally.values().collect();
        starts.sort_by_key(|(earlier_games, start)| (Reverse(start.games), *earlier_games));
        starts.into_iter().take(MAX_LISTED).map(|(_, start)| start.clone()).collect()
    }

    /// The most preferred start that any game has.
    pub fn main(&self) -> MainStart {
        let used = self.candidates.iter().find(|candidate| candidate.is_used);
        let Candidate { start, counts, .. } = used.unwrap_or(&self.candidates[0]);
        MainStart { start: start.clone(), counts: *counts, others: self.games - counts.games() }
    }
}
