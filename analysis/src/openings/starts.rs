//! Which first position a report's tree grows from, when the games have several.

use andernach_arena::openings::position_id;
use andernach_rules::Game;

use super::tree::Opening;
use crate::Counts;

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
        Starts { root: root.map(position_id), candidates, games: 0 }
    }

    pub fn add(&mut self, opening: &Opening) {
        if self.games == 0 {
            self.candidates.push(Candidate::new(opening.start.clone()));
        }
        self.games += 1;
        let start = position_id(&opening.start);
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

    /// The most preferred start that any game has.
    pub fn main(&self) -> MainStart {
        let used = self.candidates.iter().find(|candidate| candidate.is_used);
        let Candidate { start, counts, .. } = used.unwrap_or(&self.candidates[0]);
        MainStart { start: start.clone(), counts: *counts, others: self.games - counts.games() }
    }
}
