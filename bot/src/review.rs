//! Finding the mistakes of a game, for `analyse` and for the page alike.
//!
//! Each position gets a [`Judgement`]. A move is a mistake if it was not the search's choice, and the
//! position after it is worse for its player than the one before. Its loss decides its [`Mark`].

use andernach_rules::{Game, Move};
use andernach_search::{Limits, Line, Monitor, Searcher, Value};

use crate::{Evaluation, NetSearcher};

/// What was found in one position.
#[derive(Clone, Copy, Debug)]
pub struct Judgement {
    /// For the side to move.
    pub value: Value,
    pub best: Option<Move>,
}

impl Judgement {
    /// By a search, unless the game is over, or the search was stopped before it had a value.
    pub fn by_search(
        game: &Game,
        searcher: &mut NetSearcher,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Judgement {
        if game.outcome().is_none() {
            let report = searcher.search(game, limits, monitor).unwrap_or_default();
            let value = |line: &Line| line.proof.value().or(line.value);
            if let Some(value) = report.lines.first().and_then(value) {
                return Judgement { value, best: report.best_move() };
            }
        }
        Judgement::from(Evaluation::of(game, &mut *searcher.evaluator()))
    }
}

impl From<Evaluation> for Judgement {
    fn from(evaluation: Evaluation) -> Judgement {
        Judgement { value: evaluation.value, best: evaluation.ranked().first().map(|&(mv, _)| mv) }
    }
}

/// The expected score that a move gives up, from its player's scores before and after it. The
/// search's own choice gives up nothing.
pub fn loss(score_before: f32, score_after: f32, is_best: bool) -> f32 {
    if is_best { 0.0 } else { (score_before - score_after).max(0.0) }
}

/// A grade of mistake.
#[derive(Debug)]
pub struct Mark {
    pub name: &'static str,
    /// The smallest [`loss`] that earns it.
    pub min_loss: f32,
    /// PGN's number for `??`, `?` or `?!`.
    pub glyph: u8,
}

/// The worst first. These are Lichess's limits.
static MARKS: [Mark; 3] = [
    Mark { name: "blunder", min_loss: 0.15, glyph: 4 },
    Mark { name: "mistake", min_loss: 0.10, glyph: 2 },
    Mark { name: "inaccuracy", min_loss: 0.05, glyph: 6 },
];

impl Mark {
    pub fn for_loss(loss: f32) -> Option<&'static Mark> {
        MARKS.iter().find(|mark| loss >= mark.min_loss)
    }

    /// The worst that these glyphs of a move stand for.
    pub fn among(glyphs: &[u8]) -> Option<&'static Mark> {
        MARKS.iter().find(|mark| glyphs.contains(&mark.glyph))
    }
}
