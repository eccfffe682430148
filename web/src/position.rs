//! Positions and games, to and from the page.

use andernach_analysis::report::art_name;
use andernach_rules::pgn::{GameResult, Reader, Writer};
use andernach_rules::{Color, Game, IllegalMove, Move, Record, Square, Variant};
use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Library, Outcome, Shared, blocking};

const MOST_PLIES: usize = 5000;
const MOST_RULES: usize = 32;

/// A position, with the moves that led to it.
#[derive(Debug, Deserialize)]
pub struct Place {
    variant: usize,
    /// `KEY=VALUE` changes to that variant.
    #[serde(default)]
    rules: Vec<String>,
    fen: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
}

impl Place {
    fn variant(&self, library: &Library) -> Result<Variant> {
        ensure!(self.rules.len() <= MOST_RULES, "over {MOST_RULES} rules are changed");
        let named = library.variant(self.variant)?.clone();
        let variant = self.rules.iter().try_fold(named, |variant, rule| variant.with_rule(rule))?;
        ensure!(
            !variant.has_hands(),
            "the page cannot show the hands of {variant}; play it with `andernach play` or `andernach uci`"
        );
        Ok(variant)
    }

    pub fn game(&self, library: &Library) -> Result<Game> {
        ensure!(self.moves.len() <= MOST_PLIES, "the game is over {MOST_PLIES} plies long");
        let variant = self.variant(library)?;
        let mut game = self
            .fen
            .as_ref()
            .map_or_else(|| Ok(Game::new(&variant)), |fen| Game::from_fen(&variant, fen))?;
        for text in &self.moves {
            game.play_unchecked(game.parse_move(text)?);
        }
        Ok(game)
    }
}

fn side(color: Color) -> &'static str {
    color.pick("white", "black")
}

fn described(game: &Game, mv: Move) -> Value {
    let (variant, grid) = (game.variant(), game.variant().grid());
    let arriving = mv.promotion.or(game.piece_at(mv.from).map(|piece| piece.role()));
    json!({
        "uci": variant.uci(mv),
        "from": grid.name(mv.from),
        "to": grid.name(mv.to),
        "letter": arriving.map(|role| variant.kind(role).letter),
        "flips": game.changes_color(mv),
    })
}

fn why(fault: IllegalMove) -> String {
    match fault {
        IllegalMove::Repeats => "That would repeat an earlier position, which loses.".into(),
        IllegalMove::SelfCheck => "That would leave the king attacked.".into(),
        IllegalMove::TurnsOnKing => "The piece would change colour and attack its own king.".into(),
        other => format!("That move is illegal: {other}."),
    }
}

/// A royal piece of the mover's that is in check.
fn checked_royal(game: &Game) -> Option<Square> {
    let turn = game.turn();
    let attacked = game.royals(turn) & game.survey().attacked[!turn];
    game.is_check().then(|| attacked.first().unwrap_or(game.king(turn)))
}

fn state_of(game: &Game) -> Value {
    let (variant, grid, phase, outcome) =
        (game.variant(), game.variant().grid(), game.phase(), game.outcome());
    let pieces = grid.squares().iter().filter_map(|square| {
        let piece = game.piece_at(square)?;
        Some(json!({ "square": grid.name(square), "letter": variant.kind(piece.role()).letter, "color": side(piece.color()) }))
    });
    let (mut legal, mut barred, mut shallow) = (Vec::new(), Vec::new(), game.clone());
    for mv in game.pseudo_legal_moves().into_iter().filter(|_| outcome.is_none()) {
        let mut entry = described(game, mv);
        match game.check(mv) {
            Ok(()) => {
                entry["san"] = game.san(mv).into();
                legal.push(entry);
            }
            Err(fault) => {
                entry["why"] = why(fault).into();
                barred.push(entry);
            }
        }
    }
    let cycles = variant.options().phases.len() > 1;
    json!({
        "fen": game.fen(),
        "ply": game.ply(),
        "turn": side(game.turn()),
        "pieces": pieces.collect::<Vec<_>>(),
        "check": checked_royal(game).map(|square| grid.name(square)),
        "last": shallow.undo().map(|mv| described(&shallow, mv)),
        "phase": {
            "rule": phase.rule,
            "words": phase.rule.describe(),
            "next": cycles.then_some(phase.next),
            "movesLeft": phase.plies_left.div_ceil(2),
            "length": variant.options().moves_in_phase(phase.index.into()),
        },
        "legal": legal,
        "barred": barred,
        "outcome": outcome.map(|outcome| format!("{}, {outcome}", outcome.result())),
    })
}

pub async fn state(State(app): Shared, Json(place): Json<Place>) -> Outcome<Json<Value>> {
    blocking(move || Ok(Json(state_of(&place.game(&app.library)?)))).await
}

/// The board's shape, the pieces, and the rules in words.
pub async fn rules(State(app): Shared, Json(place): Json<Place>) -> Outcome<Json<Value>> {
    let variant = place.variant(&app.library)?;
    let grid = variant.grid();
    let squares = grid
        .squares()
        .iter()
        .map(|at| json!({ "name": grid.name(at), "file": grid.file(at), "rank": grid.rank(at) }));
    let pieces = variant.pieces().iter().filter(|kind| kind.is_distinct()).map(|kind| json!({ "letter": kind.letter, "name": kind.name, "art": art_name(kind), "moves": kind.describe() }));
    Ok(Json(json!({
        "name": variant.to_string(),
        "description": variant.description(),
        "words": variant.describe(),
        "files": grid.files(),
        "ranks": grid.ranks(),
        "squares": squares.collect::<Vec<_>>(),
        "pieces": pieces.collect::<Vec<_>>(),
    })))
}

/// A whole game, as the page loads it.
pub fn loaded(library: &Library, game: &Game, comments: &[(usize, String)]) -> Result<Value> {
    ensure!(
        game.history().len() <= MOST_PLIES,
        "the game is over {MOST_PLIES} plies long; paste a part of it"
    );
    let (variant, mut start) = (game.variant(), game.clone());
    let index =
        library.place_of(variant).context("the server was not started with this variant")?;
    start.rewind(0);
    let mut by_ply = vec![Vec::new(); game.history().len() + 1];
    for (plies, text) in comments {
        by_ply.get_mut(*plies).into_iter().for_each(|texts| texts.push(text.as_str()));
    }
    let comment = |plies: usize| by_ply[plies].join(" ");
    let moves = (1..).zip(game.history()).zip(start.san_line(game.history()));
    Ok(json!({
        "variant": index,
        "rules": variant.options().changes_from(library.variant(index)?.options()),
        "fen": start.fen(),
        "ply": start.ply(),
        "moves": moves.map(|((plies, &mv), san)| json!({ "uci": variant.uci(mv), "san": san, "comment": comment(plies) })).collect::<Vec<_>>(),
    }))
}

#[derive(Deserialize)]
pub struct Pasted {
    #[serde(flatten)]
    place: Place,
    text: String,
}

pub async fn read_move(
    State(app): Shared,
    Json(Pasted { place, text }): Json<Pasted>,
) -> Outcome<Json<Value>> {
    let game = place.game(&app.library)?;
    Ok(Json(json!({ "uci": game.variant().uci(game.parse_move(&text)?) })))
}

fn read_pasted(library: &Library, given: &Variant, text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_fen = !text.starts_with('[')
        && text
            .split_whitespace()
            .next()
            .is_some_and(|word| word.matches('/').count() > 2 && word != "1/2-1/2");
    let (mut tags, mut comments, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let record = if is_fen {
        let game = Game::from_fen(given, text)?;
        if text.split_whitespace().count() < 6 && given.options().phases.len() > 1 {
            notes.push(format!(
                "the FEN has no move number, so this is move 1, in the {} phase",
                game.phase().rule
            ));
        }
        Record::new(game)
    } else {
        let mut reader = Reader::new(text.as_bytes());
        let entry = reader.next().context("there is no game here; paste a FEN or a PGN")??;
        notes.extend(reader.next().map(|_| "only the first game is shown".into()));
        let named = entry
            .tag("Variant")
            .filter(|name| !given.is_named(name))
            .and_then(|name| library.named(name));
        (tags, comments) = (entry.tags().to_vec(), entry.comments().to_vec());
        entry.replay(&entry.variant(named.unwrap_or(given))?)?
    };
    notes.extend(record.notes().iter().cloned());
    notes.extend(record.fatal_move().zip(record.outcome()).map(|(mv, outcome)| {
        format!("the last move, {}, loses at once: {outcome}", record.game().san(mv))
    }));
    let mut game = loaded(library, record.game(), &comments)?;
    (game["tags"], game["notes"]) = (json!(tags), json!(notes));
    Ok(game)
}

pub async fn import(
    State(app): Shared,
    Json(Pasted { place, text }): Json<Pasted>,
) -> Outcome<Json<Value>> {
    blocking(move || Ok(Json(read_pasted(&app.library, &place.variant(&app.library)?, &text)?)))
        .await
}

#[derive(Deserialize)]
pub struct Annotated {
    #[serde(flatten)]
    place: Place,
    #[serde(default)]
    tags: Vec<(String, String)>,
    /// One for each move.
    #[serde(default)]
    comments: Vec<String>,
}

pub async fn export(
    State(app): Shared,
    Json(Annotated { place, tags, comments }): Json<Annotated>,
) -> Outcome<Json<Value>> {
    blocking(move || {
        let game = place.game(&app.library)?;
        let is_derived = |name: &str| {
            ["result", "variant", "definition", "rules", "fen", "setup"]
                .contains(&&*name.to_lowercase())
        };
        let writer = tags
            .iter()
            .take(100)
            .filter(|(name, _)| !is_derived(name))
            .fold(Writer::new(&game), |writer, (name, value)| writer.tag(name, value));
        let comments =
            (1..).zip(&comments).take(game.history().len()).filter(|(_, text)| !text.is_empty());
        let writer = comments.fold(writer, |writer, (plies, text)| writer.comment(plies, text));
        // A loaded game may have ended by resignation or agreement.
        let results =
            [GameResult::Win(Color::White), GameResult::Win(Color::Black), GameResult::Draw];
        let stated = results.into_iter().find(|result| {
            tags.iter().any(|(name, value)| name == "Result" && value == result.name())
        });
        let writer =
            stated.filter(|_| game.outcome().is_none()).into_iter().fold(writer, Writer::result);
        Ok(Json(json!({ "pgn": writer.to_string() })))
    })
    .await
}
