//! How the favourite first moves changed during training.

use std::collections::BTreeMap;

use andernach_arena::openings::position_id;
use andernach_rules::{Game, Move};
use serde::Serialize;

use super::tree::Trace;

/// A span of steps with fewer games joins the next.
const LEAST_GAMES: u64 = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Era {
    /// It lasts until the next era's.
    pub first_step: u64,
    pub games: u64,
    /// By each first move's SAN.
    pub shares: BTreeMap<String, f64>,
}

/// By the first step of a span, the games with each first move.
#[derive(Debug, Default)]
pub struct History(BTreeMap<u64, BTreeMap<Move, u64>>);

impl History {
    pub fn add(&mut self, trace: &Trace, start: &Game) {
        if let (Some(step), Some((position, mv))) = (trace.generation, trace.first_step())
            && position == position_id(start)
        {
            // Two spans for each doubling.
            let fine = step.checked_ilog2().unwrap_or(0).saturating_sub(1);
            *self.0.entry(step >> fine << fine).or_default().entry(mv).or_default() += 1;
        }
    }

    pub fn eras(self, start: &Game) -> Vec<Era> {
        let mut spans: Vec<(u64, BTreeMap<Move, u64>)> = Vec::new();
        for (step, moves) in self.0 {
            match spans.last_mut().filter(|(_, last)| last.values().sum::<u64>() < LEAST_GAMES) {
                Some((_, last)) => {
                    moves.into_iter().for_each(|(mv, games)| *last.entry(mv).or_default() += games)
                }
                None => spans.push((step, moves)),
            }
        }
        let era = |(first_step, moves): (u64, BTreeMap<Move, u64>)| {
            let games = moves.values().sum();
            Era {
                first_step,
                games,
                shares: moves
                    .iter()
                    .map(|(&mv, &n)| (start.san(mv), n as f64 / games as f64))
                    .collect(),
            }
        };
        spans.into_iter().map(era).collect()
    }
}
