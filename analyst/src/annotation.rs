//! Annotating a game: White's expected score after each move, and a mark on each mistake.
//!
//! Every position of the main line is searched, and `andernach_bot::review` grades the moves.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;

use andernach_analysis::report::percent;
use andernach_bot::Evaluation;
use andernach_bot::review::{self, Judgement, Mark};
use andernach_rules::pgn::{Entry, Tree, Writer};
use andernach_rules::{Game, Move, Record};
use andernach_search::Searcher;
use anyhow::Result;
use serde::Serialize;

use crate::{Analyst, Question, share_out};

const ANNOTATOR: &str = "andernach";
/// The glyphs from `!` to `?!`, which judge a move. A move should have only one.
const MOVE_GLYPHS: RangeInclusive<u8> = 1..=6;

impl Analyst {
    fn judge(&mut self, game: &Game, question: &Question, mut stop: &AtomicBool) -> Judgement {
        let Question::Search(limits) = question else {
            return Evaluation::of(game, &mut *self.evaluator).into();
        };
        self.searcher.new_game(0);
        Judgement::by_search(game, &mut self.searcher, limits, &mut stop)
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
        let loss = review::loss(before.value.score(), mover_score, before.best == Some(mv));
        let mark = Mark::for_loss(loss);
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

/// The game's moves, or once `stop` is set those that are done.
pub fn annotate_moves(
    analysts: &mut [Analyst],
    game: &Game,
    question: &Question,
    stop: &AtomicBool,
) -> Result<Vec<AnnotatedMove>> {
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
    share_out(&mut followers, history.len() + 1, stop, judge, |judgement| {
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
