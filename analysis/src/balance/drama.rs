//! What a designer wants to know of how games unfold: how many choices a player has, how often the
//! lead changes, and how early a game is decided. The questions are those of Stephen Tavener's
//! Ai Ai reports, and of Cameron Browne's criteria for games.
//!
//! The lead is judged by the net's value of each position, before any search. That value swings in
//! the middle of an exchange, so it is averaged over a few plies.

use std::collections::BTreeMap;

use andernach_rules::{Color, Game};
use serde::Serialize;

/// The plies that a value is averaged over. It is even, so that both sides have equal say.
const WINDOW: usize = 4;
/// A side takes the lead when its expected score passes this.
pub const LEAD: f32 = 0.6;
/// A game is decided once the winner's expected score stays above this.
pub const DECIDED: f32 = 0.75;
/// The count of choices is kept for so many moves from the start.
const MAX_MOVES: usize = 200;

/// One game, by the net's values.
#[derive(Debug, PartialEq)]
pub struct Course {
    lead_changes: u32,
    /// If it was won.
    victory: Option<Victory>,
}

#[derive(Debug, PartialEq)]
struct Victory {
    /// The part of the game that had been played when it was decided.
    decided_after: f64,
    /// The winner's lowest expected score.
    lowest_score: f32,
}

impl Course {
    /// From White's expected score before each move. A very short game has no course.
    pub fn of(white_scores: &[f32], winner: Option<Color>) -> Option<Course> {
        let mean = |window: &[f32]| window.iter().sum::<f32>() / WINDOW as f32;
        let scores: Vec<f32> = white_scores.windows(WINDOW).map(mean).collect();
        if scores.is_empty() {
            return None;
        }
        let leader = |&score: &f32| (score.max(1.0 - score) > LEAD).then_some(score > 0.5);
        let mut leaders: Vec<bool> = scores.iter().filter_map(leader).collect();
        leaders.dedup();
        let victory = winner.map(|winner| {
            let own = scores.iter().map(|&score| winner.pick(score, 1.0 - score));
            let last_doubt = own.clone().rposition(|score| score <= DECIDED);
            Victory {
                decided_after: last_doubt.map_or(0, |ply| ply + 1) as f64 / scores.len() as f64,
                lowest_score: own.fold(1.0, f32::min),
            }
        });
        Some(Course { lead_changes: leaders.len().saturating_sub(1) as u32, victory })
    }
}

/// Of the games that a net could judge.
#[derive(Clone, Debug, Serialize)]
pub struct Leads {
    pub games: u64,
    /// How many games had each number of changes.
    pub changes: BTreeMap<u32, u64>,
    pub mean_changes: f64,
    /// The part of a won game that has been played when it is decided, in the median.
    pub decided_after: Option<f64>,
    /// The share of wins by a side that had been behind.
    pub comebacks: Option<f64>,
}

/// The game whose winner had been furthest behind.
#[derive(Clone, Debug)]
pub struct Comeback {
    pub game: Game,
    pub lowest_score: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Drama {
    /// The legal moves in the average position.
    pub mean_choices: f64,
    /// The same for each pair of plies, as far as a tenth of the games last.
    pub choices_by_move: Vec<f64>,
    pub leads: Option<Leads>,
    #[serde(skip)]
    pub comeback: Option<Comeback>,
}

#[derive(Clone, Copy, Default)]
struct Choices {
    positions: u64,
    moves: u64,
}

impl Choices {
    fn add(&mut self, moves: u32) {
        self.positions += 1;
        self.moves += u64::from(moves);
    }

    fn mean(&self) -> f64 {
        self.moves as f64 / self.positions.max(1) as f64
    }
}

#[derive(Default)]
pub struct DramaBuilder {
    choices: Choices,
    choices_by_move: Vec<Choices>,
    lead_changes: BTreeMap<u32, u64>,
    decided_after: Vec<f64>,
    comebacks: u64,
    comeback: Option<Comeback>,
}

impl DramaBuilder {
    /// `choices` has the number of legal moves at each ply.
    pub fn add(&mut self, game: &Game, choices: &[u32], course: Option<Course>) {
        let moves = choices.len().div_ceil(2).min(MAX_MOVES);
        if moves > self.choices_by_move.len() {
            self.choices_by_move.resize(moves, Choices::default());
        }
        for (ply, &legal) in choices.iter().enumerate() {
            self.choices.add(legal);
            if let Some(at_move) = self.choices_by_move.get_mut(ply / 2) {
                at_move.add(legal);
            }
        }

        let Some(Course { lead_changes, victory }) = course else { return };
        *self.lead_changes.entry(lead_changes).or_default() += 1;
        let Some(Victory { decided_after, lowest_score }) = victory else { return };
        self.decided_after.push(decided_after);
        if lowest_score < 1.0 - LEAD {
            self.comebacks += 1;
            if self.comeback.as_ref().is_none_or(|largest| lowest_score < largest.lowest_score) {
                self.comeback = Some(Comeback { game: game.clone(), lowest_score });
            }
        }
    }

    pub fn finish(mut self) -> Drama {
        let at_start = self.choices_by_move.first().map_or(0, |first| first.positions);
        let common = self.choices_by_move.iter().take_while(|at| 10 * at.positions >= at_start);
        let games: u64 = self.lead_changes.values().sum();
        let changes: u64 = self.lead_changes.iter().map(|(&n, games)| u64::from(n) * games).sum();
        let wins = self.decided_after.len();
        self.decided_after.sort_by(f64::total_cmp);
        let leads = (games > 0).then(|| Leads {
            games,
            changes: self.lead_changes,
            mean_changes: changes as f64 / games as f64,
            decided_after: self.decided_after.get(wins / 2).copied(),
            comebacks: (wins > 0).then(|| self.comebacks as f64 / wins as f64),
        });
        Drama {
            mean_choices: self.choices.mean(),
            choices_by_move: common.map(Choices::mean).collect(),
            leads,
            comeback: self.comeback,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_swing_changes_the_lead_and_an_exchange_does_not() {
        let exchange = [0.7, 0.7, 0.7, 0.1, 0.7, 0.7, 0.7, 0.7];
        assert_eq!(Course::of(&exchange, None), Some(Course { lead_changes: 0, victory: None }));

        // The averages are 0.75, 0.5625, 0.375, 0.1875, 0 and 0.
        let swing = [0.75, 0.75, 0.75, 0.75, 0.0, 0.0, 0.0, 0.0, 0.0];
        let victory = Some(Victory { decided_after: 0.5, lowest_score: 0.25 });
        assert_eq!(
            Course::of(&swing, Some(Color::Black)),
            Some(Course { lead_changes: 1, victory })
        );
        assert_eq!(Course::of(&[0.9], Some(Color::White)), None);
    }
}
