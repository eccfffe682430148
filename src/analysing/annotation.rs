//! Annotating a game: White's expected score after each move, and a mark on each mistake.
//!
//! Every position of the main line is searched. A move is a mistake if it was not the search's choice,
//! and the position after it is worse for its player than the one before.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;

use andernach_analysis::report::percent;
use andernach_players::Evaluation;
use andernach_rules::pgn::{Entry, Tree, Writer};
use andernach_rules::{Game, Move, Record};
use andernach_search::{Line, Searcher, Value};
use anyhow::Result;
use serde::Serialize;

use super::{Analyst, Question, share_out};
use crate::common;

const ANNOTATOR: &str = "andernach";
/// The glyphs from `!` to `?!`, which judge a move. A move should have only one.
const MOVE_GLYPHS: RangeInclusive<u8> = 1..=6;

struct Mark {
    name: &'static str,
    /// The least of the expected score that such a move gives up. These are Lichess's limits.
    loss: f32,
    /// PGN's number for `??`, `?` or `?!`.
    glyph: u8,
}

static MARKS: [Mark; 3] = [
    Mark { name: "blunder", loss: 0.15, glyph: 4 },
    Mark { name: "mistake", loss: 0.10, glyph: 2 },
    Mark { name: "inaccuracy", loss: 0.05, glyph: 6 },
];

/// What was found in one position.
struct Judgement {
    /// For the side to move.
    value: Value,
    best: Option<Move>,
}

impl Analyst {
    fn judge(&mut self, game: &Game, question: &Question, mut stop: &AtomicBool) -> Judgement {
        if let Question::Search(limits) = question
            && game.outcome().is_none()
        {
            self.searcher.new_game(0);
            let report = self.searcher.search(game, limits, &mut stop).unwrap_or_default();
            let value = |line: &Line| line.proof.value().or(line.value);
            if let Some(value) = report.lines.first().and_then(value) {
                return Judgement { value, best: report.best_move() };
            }
        }
        let evaluation = Evaluation::of(game, &mut *self.evaluator);
        Judgement { value: evaluation.value, best: evaluation.ranked().first().map(|&(mv, _)| mv) }
    }
}

#[derive(Serialize)]
pub struct AnnotatedMove {
    uci: String,
    san: String,
    /// After the move.
    white_score: f32,
    /// The search's choice, in SAN.
    best: Option<String>,
    /// The expected score that the move gives up.
    loss: f32,
    mark: Option<&'static str>,
    #[serde(skip)]
    glyph: Option<u8>,
}

impl AnnotatedMove {
    /// `game` is the position before the move.
    fn new(game: &Game, mv: Move, before: &Judgement, after: &Judgement) -> AnnotatedMove {
        let mover_score = 1.0 - after.value.score();
        let is_best = before.best == Some(mv);
        let loss = if is_best { 0.0 } else { (before.value.score() - mover_score).max(0.0) };
        let mark = MARKS.iter().find(|mark| loss >= mark.loss);
        AnnotatedMove {
            uci: game.variant().uci(mv),
            san: game.san(mv),
            white_score: game.turn().pick(mover_score, 1.0 - mover_score),
            best: before.best.map(|best| game.san(best)),
            loss,
            mark: mark.map(|mark| mark.name),
            glyph: mark.map(|mark| mark.glyph),
        }
    }

    /// `[%eval]` is what boards draw their graphs from. Its unit is that of UCI's `score cp`.
    fn comment(&self) -> String {
        let most = f64::from(andernach_arena::elo::MAX_CENTIPAWNS);
        let elo = andernach_arena::elo::from_score(self.white_score.into()).clamp(-most, most);
        let score = percent(f64::from(self.white_score));
        let comment = format!("[%eval {:.2}] White scores {score}", elo / 100.0);
        match self.mark.zip(self.best.as_ref()) {
            Some((mark, best)) => format!("{comment}; {mark}, and {best} was best"),
            None => comment,
        }
    }
}

/// An analyst at its own place in a game.
struct Follower<'a> {
    analyst: &'a mut Analyst,
    position: Game,
}

/// The game's moves, or after Ctrl-C those that are done.
pub fn annotate_moves(
    analysts: &mut [Analyst],
    game: &Game,
    question: &Question,
) -> Result<Vec<AnnotatedMove>> {
    let stop = common::interruption();
    let history = game.history();
    let mut position = game.clone();
    position.rewind(0);
    let mut followers: Vec<_> = analysts
        .iter_mut()
        .map(|analyst| Follower { analyst, position: position.clone() })
        .collect();
    // A copy of the whole game for each position would take quadratic time. So each thread only
    // plays on, which it can since its jobs come in order, and the search gets just the game's tail.
    let judge = |Follower { analyst, position }: &mut Follower, plies: usize| {
        for &mv in &history[position.history().len()..plies] {
            position.play_unchecked(mv);
        }
        analyst.judge(&position.tail(), question, stop)
    };
    let mut judgements = Vec::new();
    share_out(&mut followers, history.len() + 1, judge, |judgement| {
        judgements.push(judgement);
        Ok(())
    })?;

    let mut moves = Vec::new();
    for (&mv, pair) in history.iter().zip(judgements.windows(2)) {
        moves.push(AnnotatedMove::new(&position, mv, &pair[0], &pair[1]));
        position.play_unchecked(mv);
    }
    Ok(moves)
}

/// The game with its own tags, variations, marks and comments, and ours after them.
pub fn to_pgn(entry: &Entry, record: &Record, mut tree: Tree, moves: &[AnnotatedMove]) -> String {
    let main_line: Vec<_> = tree.main_line().collect();
    for (&node, annotated) in main_line[1..].iter().zip(moves) {
        let annotations = &mut tree[node].annotations;
        annotations.comments.push(annotated.comment());
        if !annotations.glyphs.iter().any(|glyph| MOVE_GLYPHS.contains(glyph)) {
            annotations.glyphs.splice(..0, annotated.glyph);
        }
    }
    if let Some((mv, outcome)) = record.fatal_move().zip(record.outcome()) {
        let last = format!("then {} was played, and {outcome}", record.game().variant().uci(mv));
        tree[main_line[main_line.len() - 1]].annotations.comments.push(last);
    }
    let mut writer = Writer::of_tree(&tree).result(entry.result(record));
    for (name, value) in entry.tags() {
        writer = writer.given_tag(name, value);
    }
    if let Some(earlier) = entry.tag("Annotator").filter(|&name| name != ANNOTATOR) {
        writer = writer.tag("EarlierAnnotator", earlier);
    }
    writer.tag("Annotator", ANNOTATOR).to_string()
}
