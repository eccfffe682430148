//! How hard the bot tries against a person.

use std::time::Duration;

use andernach_rules::{Game, Move};
use andernach_search::{Forfeit, Limits, Line, Monitor, Random, Report, Searcher};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::{Algorithm, NetSearcher};

struct Handicap {
    name: &'static str,
    nodes: Option<u64>,
    /// The chance that it plays any legal move instead of the best.
    carelessness: f64,
}

const HANDICAPS: [Handicap; 8] = [
    Handicap { name: "beginner", nodes: Some(1), carelessness: 0.5 },
    Handicap { name: "easy", nodes: Some(2), carelessness: 0.25 },
    Handicap { name: "casual", nodes: Some(4), carelessness: 0.1 },
    Handicap { name: "steady", nodes: Some(12), carelessness: 0.02 },
    Handicap { name: "tough", nodes: Some(60), carelessness: 0.0 },
    Handicap { name: "strong", nodes: Some(600), carelessness: 0.0 },
    Handicap { name: "very strong", nodes: Some(20_000), carelessness: 0.0 },
    Handicap { name: "full strength", nodes: None, carelessness: 0.0 },
];
/// A move's time, where no clock decides.
const MOVE_TIME: Duration = Duration::from_secs(3);
/// For so many plies any of so many moves may be played, if it is nearly the best, so that games differ.
const VARIED_PLIES: u32 = 8;
const VARIED_LINES: usize = 3;
/// Under PVS, a move is nearly the best if it gives up no more than this of the expected score.
const NEAR_SCORE: f32 = 0.015;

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
        if random.random_bool(handicap.carelessness) {
            let any = limits.root_moves(game).choose(random).copied().map(Line::bare);
            return Ok(Report { lines: any.into_iter().collect(), ..Report::default() });
        }
        let limits = Limits {
            nodes: limits.nodes.into_iter().chain(handicap.nodes).min(),
            lines: if game.ply() < VARIED_PLIES { VARIED_LINES } else { 1 },
            ..limits.clone()
        };
        let algorithm = searcher.algorithm(&limits);
        let report = searcher.search(game, &limits, monitor)?;
        let is_near = |line: &&Line| is_nearly_best(line, &report.lines[0], algorithm);
        let near: Vec<&Line> = report.lines.iter().filter(is_near).collect();
        let lines = near.choose(random).map(|&line| line.clone()).into_iter().collect();
        Ok(Report { lines, ..report })
    }
}

/// MCTS trusts its visits, and PVS its values.
fn is_nearly_best(line: &Line, best: &Line, algorithm: Algorithm) -> bool {
    let score = |line: &Line| line.value.map_or(0.0, |value| value.score());
    line.proof == best.proof
        && match algorithm {
            Algorithm::Pvs => score(line) + NEAR_SCORE >= score(best),
            _ => 2 * line.visits >= best.visits,
        }
}
