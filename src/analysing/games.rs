//! Annotating a PGN file: White's expected score after each move, and a mark on each mistake.
//!
//! Every position of a game is searched. A move is a mistake if it was not the search's choice, and
//! the position after it is worse for its player than the one before.

use std::path::Path;

use andernach_analysis::report::percent;
use andernach_analysis::sources::untagged_hint;
use andernach_players::Evaluation;
use andernach_rules::pgn::{self, Entry, Reader, Writer};
use andernach_rules::{Game, Move, Record, Variant};
use andernach_search::{Line, Searcher, Unwatched, Value};
use andernach_store::out::replace_annotated;
use andernach_support::{Observer, refuse, text};
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Analyst, Question, share_out};
use crate::common::Common;
use crate::output::{self, Meter, count};

const ANNOTATOR: &str = "andernach";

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
    fn judge(&mut self, game: &Game, question: &Question) -> Judgement {
        if let Question::Search(limits) = question
            && game.outcome().is_none()
        {
            self.searcher.new_game(0);
            let report = self.searcher.search(game, limits, &mut Unwatched).unwrap_or_default();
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
struct AnnotatedMove {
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

fn annotate_moves(
    analysts: &mut [Analyst],
    game: &Game,
    question: &Question,
) -> Result<Vec<AnnotatedMove>> {
    let judge = |analyst: &mut Analyst, plies: usize| {
        let mut then = game.clone();
        then.rewind(plies);
        analyst.judge(&then, question)
    };
    let mut judgements = Vec::new();
    share_out(analysts, game.history().len() + 1, judge, |judgement| judgements.push(judgement))?;

    let mut cursor = game.clone();
    cursor.rewind(0);
    let mut moves = Vec::new();
    for (ply, &mv) in game.history().iter().enumerate() {
        moves.push(AnnotatedMove::new(&cursor, mv, &judgements[ply], &judgements[ply + 1]));
        cursor.play_unchecked(mv);
    }
    Ok(moves)
}

/// The game with its own tags and comments, and ours after them.
fn to_pgn(entry: &Entry, record: &Record, moves: &[AnnotatedMove]) -> String {
    let game = record.game();
    let mut writer = Writer::new(game).result(entry.result(record));
    for (name, value) in entry.tags() {
        writer = writer.given_tag(name, value);
    }
    if let Some(earlier) = entry.tag("Annotator").filter(|&name| name != ANNOTATOR) {
        writer = writer.tag("EarlierAnnotator", earlier);
    }
    for (plies, comment) in entry.comments() {
        writer = writer.comment(moves.len().min(*plies), comment);
    }
    for (plies, annotated) in (1..).zip(moves) {
        writer = writer.comment(plies, &annotated.comment());
        if let Some(glyph) = annotated.glyph {
            writer = writer.glyph(plies, glyph);
        }
    }
    if let Some((mv, outcome)) = record.fatal_move().zip(record.outcome()) {
        let last = format!("then {} was played, and {outcome}", game.variant().uci(mv));
        writer = writer.comment(moves.len(), &last);
    }
    writer.tag("Annotator", ANNOTATOR).to_string()
}

fn replay(entry: Result<Entry, pgn::Error>, variant: &Variant) -> Result<(Entry, Record), String> {
    let entry = entry.map_err(|error| error.to_string())?;
    let own = entry.variant(variant).map_err(|error| error.to_string())?;
    if own != *variant {
        let number = entry.number();
        return Err(format!("game {number} is of {own}, not {variant}; give --variant and --rule"));
    }
    match (entry.replay(variant), untagged_hint(&entry, variant)) {
        (Ok(record), _) => Ok((entry, record)),
        (Err(error), Some(hint)) => Err(format!("{error} ({hint})")),
        (Err(error), None) => Err(error.to_string()),
    }
}

/// Annotates each game of the file, into `out` or else to standard output.
pub fn annotate(
    analysts: &mut [Analyst],
    path: &Path,
    variant: &Variant,
    question: &Question,
    out: Option<&Path>,
    common: &Common,
) -> Result<()> {
    let mut file = out.map(|out| replace_annotated(out, ANNOTATOR, path)).transpose()?;
    let (stream, gauge) = text::open_gauged(path)?;
    let meter = Meter::start();
    let warn = |text: &str| meter.warn(&format!("{}: {text}", path.display()));
    let mut described = Vec::new();
    let mut games = 0u64;
    let mut skipped = 0u64;
    for entry in Reader::new(stream) {
        let (entry, record) = match replay(entry, variant) {
            Ok(replayed) => replayed,
            Err(fault) => {
                warn(&format!("{fault}, so that game is skipped"));
                skipped += 1;
                continue;
            }
        };
        for note in record.notes() {
            warn(note);
        }
        if entry.has_variations_or_marks() {
            warn("its variations and marks are not copied");
        }
        let moves = annotate_moves(analysts, record.game(), question)?;
        let pgn = to_pgn(&entry, &record, &moves);
        match &mut file {
            Some(file) => file.write(pgn)?,
            None if common.json => {}
            None => output::print_verbatim(&pgn)?,
        }
        if common.json {
            described.push(json!({ "number": entry.number(), "moves": moves }));
        }
        games += 1;
        meter.update(gauge.part(), &|| format!("{} games", count(games)));
    }
    drop(meter);
    if games == 0 {
        refuse!("{} has no game that can be read as {variant}", path.display());
    }
    if let Some(file) = file {
        file.finish()?;
    }
    if !common.json && out.is_none() {
        return Ok(());
    }
    common.print(&json!({ "games": described, "skipped": skipped, "out": out }), || {
        format!("{} annotated games are in {}", count(games), out.unwrap_or(path).display())
    })
}
