//! How hard the bot tries against a person.
//!
//! A lower level searches fewer nodes, and the lowest ones sometimes play a random move. At every level
//! the first moves are drawn from among the nearly best, so that games differ.

use std::time::Duration;

use andernach_rules::{Game, Move};
use andernach_search::{Forfeit, Limits, Line, Monitor, Random, Report};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::{Algorithm, NetSearcher};

struct Handicap {
    name: &'static str,
    /// The most nodes for a move.
    nodes: Option<u64>,
    /// The chance that it plays any legal move instead of the best.
    random_move_rate: f64,
}

/// About evenly spaced in Elo with Neo-Andernach's builtin net. docs/playing.md has the figures.
const HANDICAPS: [Handicap; 8] = [
    Handicap { name: "beginner", nodes: Some(1), random_move_rate: 0.5 },
    Handicap { name: "easy", nodes: Some(1), random_move_rate: 0.14 },
    Handicap { name: "casual", nodes: Some(4), random_move_rate: 0.0 },
    Handicap { name: "steady", nodes: Some(45), random_move_rate: 0.0 },
    Handicap { name: "tough", nodes: Some(400), random_move_rate: 0.0 },
    Handicap { name: "strong", nodes: Some(5000), random_move_rate: 0.0 },
    Handicap { name: "very strong", nodes: Some(60_000), random_move_rate: 0.0 },
    Handicap { name: "full strength", nodes: None, random_move_rate: 0.0 },
];
/// A move's time, where no clock decides.
const MOVE_TIME: Duration = Duration::from_secs(3);
/// The opening's length, in which a move that is nearly the best may be played too.
const VARIED_PLIES: u32 = 8;
/// How many of the best moves are considered for that.
const VARIED_LINES: usize = 3;
/// Under PVS, a move is nearly the best if it gives up no more than this of the expected score.
const NEAR_SCORE: f32 = 0.015;

/// From 1 to [`Level::HIGHEST`], which is full strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(u8);

impl Level {
    pub const HIGHEST: u8 = HANDICAPS.len() as u8;

    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level(number))
    }

    pub fn all() -> impl Iterator<Item = Level> {
        (1..=Level::HIGHEST).map(Level)
    }

    fn handicap(self) -> &'static Handicap {
        &HANDICAPS[usize::from(self.0) - 1]
    }

    /// As in `3, casual`.
    pub fn describe(self) -> String {
        format!("{}, {}", self.0, self.handicap().name)
    }

    /// The bot's move in a game with no clock. None if the game is over.
    pub fn choose(
        self,
        searcher: &mut NetSearcher,
        game: &Game,
        random: &mut Random,
        monitor: &mut dyn Monitor,
    ) -> Option<Move> {
        match game.legal_moves()[..] {
            [] => None,
            [only] => Some(only),
            _ => {
                let limits = Limits::movetime(MOVE_TIME);
                self.search(searcher, game, &limits, random, monitor).ok()?.best_move()
            }
        }
    }

    /// Searches within these limits and the level's own. The report's one line is the move to play.
    pub fn search(
        self,
        searcher: &mut NetSearcher,
        game: &Game,
        limits: &Limits,
        random: &mut Random,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let handicap = self.handicap();
        if random.random_bool(handicap.random_move_rate) {
            let line = limits.root_moves(game).choose(random).copied().map(Line::bare);
            return Ok(Report { lines: line.into_iter().collect(), ..Report::default() });
        }
        let algorithm = searcher.algorithm_under(handicap.nodes, limits);
        let limits = Limits {
            nodes: limits.nodes.into_iter().chain(handicap.nodes).min(),
            lines: if game.ply() < VARIED_PLIES { VARIED_LINES } else { 1 },
            ..limits.clone()
        };
        let report = searcher.search_by(algorithm, game, &limits, monitor)?;
        let is_near = |line: &&Line| is_nearly_best(line, &report.lines[0], algorithm);
        let near: Vec<&Line> = report.lines.iter().filter(is_near).collect();
        let lines = near.choose(random).map(|&line| line.clone()).into_iter().collect();
        Ok(Report { lines, ..report })
    }
}

/// PVS compares the moves' values. MCTS knows those only roughly for moves with few visits, so it
/// asks for half the visits of the best.
fn is_nearly_best(line: &Line, best: &Line, algorithm: Algorithm) -> bool {
    let score = |line: &Line| line.value.map_or(0.0, |value| value.score());
    line.proof == best.proof
        && match algorithm {
            Algorithm::Pvs => score(line) + NEAR_SCORE >= score(best),
            _ => 2 * line.visits >= best.visits,
        }
}
