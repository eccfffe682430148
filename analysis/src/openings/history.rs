//! How the favourite first moves changed during training.
//!
//! Games are grouped by the steps behind their net, in spans that grow with the steps. Spans with
//! too few games are joined into one [`Era`].

use std::collections::BTreeMap;

use andernach_rules::{Game, Move, position_id};
use serde::Serialize;

use super::tree::Opening;

/// A span of steps with fewer games joins the next.
const MIN_GAMES: u64 = 200;

/// A stretch of training.
#[derive(Clone, Debug, Serialize)]
pub struct Era {
    /// It lasts until the next era's.
    pub first_step: u64,
    pub games: u64,
    /// By each first move's SAN.
    pub shares: BTreeMap<String, f64>,
}

type GamesByMove = BTreeMap<Move, u64>;

/// By the first step of a span.
#[derive(Debug, Default)]
pub struct History(BTreeMap<u64, GamesByMove>);

/// The step with all but its two highest bits cleared, which gives two spans for each doubling.
fn start_of_span(step: u64) -> u64 {
    let low_bits = step.checked_ilog2().unwrap_or(0).saturating_sub(1);
    step >> low_bits << low_bits
}

impl Era {
    fn new(first_step: u64, moves: &GamesByMove, start: &Game) -> Era {
        let games = moves.values().sum();
        let shares = moves.iter().map(|(&mv, &own)| (start.san(mv), own as f64 / games as f64));
        Era { first_step, games, shares: shares.collect() }
    }
}

impl History {
    /// Counts a game of self-play, if its first move was chosen in `start`.
    pub fn add(&mut self, opening: &Opening, start: &Game) {
        if let Some(step) = opening.generation
            && let Some(choice) = opening.first_choice()
            && choice.position == position_id(start)
        {
            *self.0.entry(start_of_span(step)).or_default().entry(choice.mv).or_default() += 1;
        }
    }

    pub fn eras(self, start: &Game) -> Vec<Era> {
        let mut eras = Vec::new();
        let mut spans = self.0.into_iter();
        while let Some((first_step, mut moves)) = spans.next() {
            while moves.values().sum::<u64>() < MIN_GAMES {
                let Some((_, more)) = spans.next() else { break };
                for (mv, games) in more {
                    *moves.entry(mv).or_default() += games;
                }
            }
            eras.push(Era::new(first_step, &moves, start));
        }
        eras
    }
}
