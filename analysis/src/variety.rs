//! How a net plays one game against itself for a measurement.
//!
//! A search always gives the same move, so the first moves are drawn by their visits in MCTS. The
//! rest are the best that the search finds.

use andernach_rules::{Game, Move};
use andernach_search::{Limits, Line, Proof, Random, Searcher, Unwatched};
use rand::seq::IndexedRandom;
use serde::Serialize;

use crate::Bot;

/// What makes one game differ from the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Variety {
    /// For so many plies, a move's chance goes as its visits to the power of 1 / `temperature`.
    pub sample_plies: usize,
    pub temperature: f64,
    pub max_plies: usize,
    /// Whether PVS plays the moves that are not drawn.
    pub pvs: bool,
}

/// The searches that play both sides of a game.
pub(crate) struct SelfPlayer {
    mcts: Box<dyn Searcher>,
    pvs: Option<Box<dyn Searcher>>,
}

impl Default for Variety {
    fn default() -> Variety {
        Variety {
            sample_plies: 20,
            temperature: 1.0,
            max_plies: andernach_arena::MAX_PLIES,
            pvs: false,
        }
    }
}

impl Variety {
    pub fn describe(&self) -> String {
        let Variety { sample_plies, temperature, max_plies, pvs } = *self;
        let best = if pvs { "best move of an alpha-beta search (PVS)" } else { "most visited" };
        let sampling = match sample_plies > 0 && temperature > 0.0 {
            true => format!(
                "For the first {sample_plies} plies a move is drawn by its visits in the search, at \
                 temperature {temperature}; after that the {best} is played."
            ),
            false if pvs => format!("The {best} is always played."),
            false => "The most visited move is always played.".into(),
        };
        format!("{sampling} Nobody resigns, and a game is left unfinished after {max_plies} plies.")
    }

    /// For games that start a ply later, so that their sampling ends where that of free games does.
    /// A drawn move is often not the best, so one more of them would cost its side some points.
    pub(crate) fn after_forced_move(self) -> Variety {
        Variety { sample_plies: self.sample_plies.saturating_sub(1), ..self }
    }

    pub(crate) fn player(&self, bot: &Bot) -> SelfPlayer {
        SelfPlayer { mcts: bot.mcts(), pvs: self.pvs.then(|| bot.pvs()) }
    }

    pub(crate) fn play(
        &self,
        player: &mut SelfPlayer,
        start: &Game,
        nodes: u64,
        random: &mut Random,
    ) -> Game {
        let mut game = andernach_arena::openings::shuffled(start, random);
        player.mcts.new_game(0);
        if let Some(pvs) = &mut player.pvs {
            pvs.new_game(0);
        }
        for ply in 0..self.max_plies {
            if game.outcome().is_some() {
                break;
            }
            let is_sampled = ply < self.sample_plies && self.temperature > 0.0;
            let limits = Limits::nodes(nodes).with_lines(if is_sampled { usize::MAX } else { 1 });
            let searcher = player.pvs.as_mut().filter(|_| !is_sampled).unwrap_or(&mut player.mcts);
            let report = searcher.search(&game, &limits, &mut Unwatched).unwrap_or_default();
            let chosen =
                if is_sampled { self.draw(report.lines, random) } else { report.best_move() };
            let Some(mv) = chosen else { break };
            game.play_unchecked(mv);
        }
        game
    }

    /// Draws a move by its visits, unless the result is proved.
    fn draw(&self, mut lines: Vec<Line>, random: &mut Random) -> Option<Move> {
        if matches!(lines.first()?.proof, Proof::Win(_) | Proof::Loss(_)) {
            return Some(lines[0].moves[0]);
        }
        lines.retain(|line| !line.proof.is_loss());
        let most = lines[0].visits.max(1) as f64;
        let drawn = lines.choose_weighted(random, |line| {
            (line.visits as f64 / most).powf(1.0 / self.temperature)
        });
        Some(drawn.unwrap_or(&lines[0]).moves[0])
    }
}
