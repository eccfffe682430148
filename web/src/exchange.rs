//! Whole games to and from the page: lines of moves, FEN and PGN.
//!
//! Whatever comes in is answered by [`loaded`], as a tree of moves (`movetext`) with its variant.
//! The page sends such a tree back to have it written as PGN.

use andernach_rules::pgn::{self, Entry, GameResult, Reader, Writer};
use andernach_rules::{Color, Game, Variant};
use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::movetext::{self, Node};
use crate::position::{MOST_PLIES, PositionRequest};
use crate::ruleset::Ruleset;
use crate::{Answer, Library, Shared, answer};

const MOST_TAGS: usize = 100;
const MOST_GAMES: usize = 5000;
/// The notes on one game that are given. The rest are counted.
const MOST_NOTES: usize = 5;
const FEN_FIELDS: usize = 6;

/// A game as the page loads it. `comments` are its main line's, each with the moves before it.
pub fn loaded(library: &Library, game: &Game, comments: &[(usize, String)]) -> Result<Value> {
    let history = game.history();
    ensure!(
        history.len() <= MOST_PLIES,
        "the game is over {MOST_PLIES} plies long; paste a part of it"
    );
    let variant = game.variant();
    let index = library.place_of(variant);
    let listed = index.map(|index| library.variant(index)).transpose()?;
    let mut start = game.clone();
    start.rewind(0);

    let mut by_ply = vec![Vec::new(); history.len() + 1];
    for (plies, text) in comments {
        if let Some(texts) = by_ply.get_mut(*plies) {
            texts.push(text.as_str());
        }
    }
    let moves = history.iter().zip(start.san_line(history)).zip(&by_ply[1..]);
    let moves = moves.map(|((&mv, san), texts)| {
        json!({ "uci": variant.uci(mv), "san": san, "comment": texts.join(" ") })
    });
    Ok(json!({
        "ruleset": Ruleset::describe(variant)?,
        "fen": start.fen(),
        "ply": start.ply(),
        "nodes": movetext::single_line(game),
        // For simpler clients: the variant by its place in the library, and the main line alone.
        "variant": index,
        "rules": listed.map(|listed| variant.options().changes_from(listed.options())),
        "moves": moves.collect::<Vec<_>>(),
    }))
}

/// The game of a line of moves. With neither a FEN nor moves it is a new one, shuffled if need be.
pub async fn line(State(app): Shared, Json(position): Json<PositionRequest>) -> Answer {
    answer(move || {
        let mut game = position.game(&app.library)?;
        if position.fen.is_none() && position.moves.is_empty() {
            game = Game::shuffled(game.variant(), rand::random());
        }
        let mut loaded = loaded(&app.library, &game, &[])?;
        // The user's own text has their comments and their order.
        if let Some(definition) = position.ruleset.definition {
            loaded["ruleset"]["definition"] = definition.into();
        }
        Ok(loaded)
    })
    .await
}

#[derive(Deserialize)]
pub struct ImportRequest {
    /// For a text that names no variant.
    #[serde(flatten)]
    ruleset: Ruleset,
    text: String,
    /// Which of a PGN's games is wanted, from 0.
    game: Option<usize>,
}

impl ImportRequest {
    fn text(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }

    fn is_fen(&self) -> bool {
        let is_placement = |word: &str| word.matches('/').count() > 2 && word != "1/2-1/2";
        let first = self.text().split_whitespace().next();
        first.is_some_and(|word| !word.starts_with(['[', '{', ';', '%']) && is_placement(word))
    }

    fn entries(&self) -> Reader<&[u8]> {
        Reader::new(self.text().as_bytes()).keeping_all()
    }
}

fn title(entry: Result<Entry, pgn::Error>) -> String {
    let Ok(entry) = entry else { return "a game that cannot be read".into() };
    let known = |name| entry.tag(name).filter(|value| !value.is_empty() && !value.starts_with('?'));
    let [white, black] = ["White", "Black"].map(|side| known(side).unwrap_or("?"));
    let players = format!("{white} – {black}");
    let parts = [Some(&*players), known("Result"), known("Event"), known("Date")];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A title for each game of a PGN.
pub async fn games(Json(request): Json<ImportRequest>) -> Answer {
    answer(move || {
        let most = if request.is_fen() { 0 } else { MOST_GAMES + 1 };
        let titles: Vec<String> = request.entries().take(most).map(title).collect();
        ensure!(titles.len() <= MOST_GAMES, "there are over {MOST_GAMES} games; paste fewer");
        Ok(json!({ "titles": titles }))
    })
    .await
}

fn read_fen(library: &Library, given: &Variant, text: &str) -> Result<Value> {
    let game = Game::from_fen(given, text)?;
    let mut notes = Vec::new();
    if text.split_whitespace().count() < FEN_FIELDS && given.options().phases.len() > 1 {
        let rule = game.phase().rule;
        notes.push(format!("the FEN has no move number, so this is move 1, in the {rule} phase"));
    }
    let mut loaded = loaded(library, &game, &[])?;
    loaded["tags"] = json!([]);
    loaded["notes"] = json!(notes);
    Ok(loaded)
}

fn read_pgn(library: &Library, given: &Variant, request: &ImportRequest) -> Result<Value> {
    let mut entries = request.entries();
    let entry = entries.nth(request.game.unwrap_or(0));
    let entry = entry.context("there is no game here; paste a FEN or a PGN")??;
    ensure!(entry.tags().len() <= MOST_TAGS, "the game has over {MOST_TAGS} tags; remove some");
    let other_name = entry.tag("Variant").filter(|name| !given.is_named(name));
    let named = other_name.and_then(|name| library.named(name));
    let record = entry.replay(&entry.variant(named.unwrap_or(given))?)?;
    let mut loaded = loaded(library, record.game(), entry.comments())?;

    let mut notes = Vec::new();
    if request.game.is_none() && entries.next().is_some() {
        notes.push("only the first game is shown".into());
    }
    notes.extend(record.notes().iter().cloned());
    if let Some((mv, outcome)) = record.fatal_move().zip(record.outcome()) {
        notes.push(format!("the last move, {}, loses at once: {outcome}", record.game().san(mv)));
    }
    let mut start = record.game().clone();
    start.rewind(0);
    let (nodes, unplayed) = movetext::read(start, entry.elements())?;
    notes.extend(unplayed.iter().take(MOST_NOTES).cloned());
    if unplayed.len() > MOST_NOTES {
        notes.push(format!("so are {} more lines", unplayed.len() - MOST_NOTES));
    }
    loaded["nodes"] = json!(nodes);
    loaded["tags"] = json!(entry.tags());
    loaded["result"] = entry.result(&record).name().into();
    loaded["notes"] = json!(notes);
    Ok(loaded)
}

pub async fn import(State(app): Shared, Json(request): Json<ImportRequest>) -> Answer {
    answer(move || {
        let given = request.ruleset.variant(&app.library)?;
        match request.is_fen() {
            true => read_fen(&app.library, &given, request.text()),
            false => read_pgn(&app.library, &given, &request),
        }
    })
    .await
}

#[derive(Deserialize)]
pub struct ExportRequest {
    #[serde(flatten)]
    position: PositionRequest,
    #[serde(default)]
    tags: Vec<(String, String)>,
    /// One for each of the position's moves.
    #[serde(default)]
    comments: Vec<String>,
    /// A whole tree from the position's start, which is written in place of its moves and comments.
    nodes: Option<Vec<Node>>,
}

impl ExportRequest {
    /// A game may have ended by resignation or agreement, which only its tag tells.
    fn stated_result(&self) -> Option<GameResult> {
        let (_, stated) = self.tags.iter().find(|(name, _)| name == "Result")?;
        let results =
            [GameResult::Win(Color::White), GameResult::Win(Color::Black), GameResult::Draw];
        results.into_iter().find(|result| result.name() == stated)
    }

    fn pgn(&self, library: &Library) -> Result<String> {
        let mut game = self.position.game(library)?;
        let mut elements = None;
        if let Some(nodes) = &self.nodes {
            game.rewind(0);
            let (main_line, whole) = movetext::write(game, nodes)?;
            game = main_line;
            elements = Some(whole);
        }
        let mut writer = Writer::new(&game);
        for (name, value) in self.tags.iter().take(MOST_TAGS + 1) {
            writer = writer.given_tag(name, value);
        }
        for (plies, text) in (1..=game.history().len()).zip(&self.comments) {
            if !text.is_empty() {
                writer = writer.comment(plies, text);
            }
        }
        if let Some(elements) = elements {
            writer = writer.movetext(elements);
        }
        if let Some(result) = self.stated_result().filter(|_| game.outcome().is_none()) {
            writer = writer.result(result);
        }
        Ok(writer.to_string())
    }
}

pub async fn export(State(app): Shared, Json(request): Json<ExportRequest>) -> Answer {
    answer(move || Ok(json!({ "pgn": request.pgn(&app.library)? }))).await
}
