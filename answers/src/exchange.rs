//! Whole games to and from the page: lines of moves, FEN and PGN.
//!
//! Whatever comes in is answered by [`loaded`], as a tree of moves (`movetext`) with its variant.
//! The page sends such a tree back to have it written as PGN.

use andernach_messages::{FlatNode, Loaded, MainLineMove, Place, PlainGame, Ruleset, Tag};
use andernach_rules::pgn::{self, Entry, GameResult, Reader, Tree, Untagged, Writer};
use andernach_rules::{Color, Game, Record, Variant, has_move_number};
use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::position::MAX_PLIES;
use crate::{Library, movetext, ruleset_of};

const MAX_TAGS: usize = 100;
const MAX_GAMES: usize = 5000;
/// The notes on one game that are given. The rest are counted.
const MAX_NOTES: usize = 5;

/// A game as the page loads it. `comments` are its main line's, each with the moves before it.
pub fn loaded(library: &Library, game: &Game, comments: &[(usize, String)]) -> Result<Loaded> {
    let history = game.history();
    ensure!(
        history.len() <= MAX_PLIES,
        "the game is over {MAX_PLIES} plies long; paste a part of it"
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
    let moves = moves.map(|((&mv, san), texts)| MainLineMove {
        uci: variant.uci(mv),
        san,
        comment: texts.join(" "),
    });
    let plain = PlainGame {
        variant: index,
        rules: listed.map(|listed| variant.options().changes_from(listed.options())),
        moves: moves.collect(),
    };
    Ok(Loaded {
        ruleset: ruleset_of(variant)?,
        fen: start.fen(),
        ply: start.ply(),
        nodes: movetext::from_tree(&Tree::new(game))?,
        tags: None,
        result: None,
        notes: None,
        plain,
    })
}

/// The game of a line of moves. With neither a FEN nor moves it is a new one, shuffled if need be.
pub fn line(library: &Library, position: Place) -> Result<Loaded> {
    let mut game = library.game_at(&position)?;
    if position.fen.is_none() && position.moves.is_empty() {
        game = Game::shuffled(game.variant(), rand::random());
    }
    let mut loaded = loaded(library, &game, &[])?;
    // The user's own text has their comments and their order.
    if let Some(definition) = position.ruleset.definition {
        loaded.ruleset.definition = Some(definition);
    }
    Ok(loaded)
}

#[derive(Deserialize)]
pub struct ImportRequest {
    /// For a FEN, and for moves that come with no tags.
    #[serde(flatten)]
    ruleset: Ruleset,
    text: String,
    /// Which of a PGN's games is wanted, from 0.
    game: Option<usize>,
    /// Whether the user has said that a game with no `Variant` tag is of the ruleset's variant.
    #[serde(default, rename = "assumesVariant")]
    assumes_variant: bool,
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

    /// A game from another program is chess unless it says otherwise. Moves that are typed or
    /// pasted with no tags, or only with our own `Rules`, are of the variant on view.
    fn untagged(&self, entry: &Entry) -> Untagged {
        let is_foreign = !entry.tags().is_empty() && entry.tag("Rules").is_none();
        if is_foreign && !self.assumes_variant { Untagged::Chess } else { Untagged::Given }
    }
}

fn title(entry: &Result<Entry, pgn::Error>) -> String {
    let Ok(entry) = entry else { return "a game that cannot be read".into() };
    let known = |name| entry.tag(name).filter(|value| !value.is_empty() && !value.starts_with('?'));
    let [white, black] = ["White", "Black"].map(|side| known(side).unwrap_or("?"));
    let players = format!("{white} – {black}");
    let parts = [Some(&*players), known("Result"), known("Event"), known("Date")];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A title for each game of a PGN, and for one that names no variant, what it is taken for.
pub fn games(request: ImportRequest) -> Result<Value> {
    let most = if request.is_fen() { 0 } else { MAX_GAMES + 1 };
    let assumption = |entry: Entry| match request.untagged(&entry) {
        _ if entry.has_variant() => None,
        Untagged::Chess => Some("chess"),
        Untagged::Given => Some("given"),
    };
    let describe =
        |entry: Result<Entry, pgn::Error>| (title(&entry), entry.ok().and_then(assumption));
    let (titles, assumed): (Vec<_>, Vec<_>) = request.entries().take(most).map(describe).unzip();
    ensure!(titles.len() <= MAX_GAMES, "there are over {MAX_GAMES} games; paste fewer");
    Ok(json!({ "titles": titles, "assumed": assumed }))
}

fn read_fen(library: &Library, given: &Variant, text: &str) -> Result<Loaded> {
    let record = Record::from_fen(given, text)?;
    let game = record.game();
    let mut notes = record.notes().to_vec();
    if !has_move_number(text) && given.options().phases.len() > 1 {
        let rule = game.phase().rule;
        notes.push(format!("the FEN has no move number, so this is move 1, in the {rule} phase"));
    }
    Ok(Loaded { tags: Some(Vec::new()), notes: Some(notes), ..loaded(library, game, &[])? })
}

fn read_pgn(library: &Library, given: &Variant, request: &ImportRequest) -> Result<Loaded> {
    let mut entries = request.entries();
    let entry = entries.nth(request.game.unwrap_or(0));
    let entry = entry.context("there is no game here; paste a FEN or a PGN")??;
    ensure!(entry.tags().len() <= MAX_TAGS, "the game has over {MAX_TAGS} tags; remove some");
    let other_name = entry.tag("Variant").filter(|name| !given.is_named(name));
    let named = other_name.and_then(|name| library.named(name));
    let variant = entry.variant_assuming(named.unwrap_or(given), request.untagged(&entry))?;
    let assumption = (!entry.has_variant())
        .then(|| format!("the game has no Variant tag, so it was read as {variant}"));
    let record = entry.replay(&variant).map_err(|error| match &assumption {
        Some(assumption) => anyhow!("{error} ({assumption})"),
        None => error.into(),
    })?;
    let loaded = loaded(library, record.game(), entry.comments())?;

    let mut notes = Vec::from_iter(assumption.filter(|_| !given.is_named(variant.name())));
    if request.game.is_none() && entries.next().is_some() {
        notes.push("only the first game is shown".into());
    }
    notes.extend(record.notes().iter().cloned());
    if let Some((mv, outcome)) = record.fatal_move().zip(record.outcome()) {
        notes.push(format!("the last move, {}, loses at once: {outcome}", record.game().san(mv)));
    }
    let (tree, unplayed) = entry.tree(&record);
    notes.extend(unplayed.iter().take(MAX_NOTES).map(ToString::to_string));
    if unplayed.len() > MAX_NOTES {
        notes.push(format!("so are {} more lines", unplayed.len() - MAX_NOTES));
    }
    let tags = entry.tags().iter().map(|(name, value)| Tag(name.clone(), value.clone()));
    Ok(Loaded {
        nodes: movetext::from_tree(&tree)?,
        tags: Some(tags.collect()),
        result: Some(entry.result(&record).name()),
        notes: Some(notes),
        ..loaded
    })
}

pub fn import(library: &Library, request: ImportRequest) -> Result<Loaded> {
    let given = library.variant_of(&request.ruleset)?;
    match request.is_fen() {
        true => read_fen(library, &given, request.text()),
        false => read_pgn(library, &given, &request),
    }
}

#[derive(Deserialize)]
pub struct ExportRequest {
    #[serde(flatten)]
    position: Place,
    #[serde(default)]
    tags: Vec<Tag>,
    /// One for each of the position's moves.
    #[serde(default)]
    comments: Vec<String>,
    /// A whole tree from the position's start, which is written in place of its moves and comments.
    nodes: Option<Vec<FlatNode>>,
}

impl ExportRequest {
    /// A game may have ended by resignation or agreement, which only its tag tells.
    fn stated_result(&self) -> Option<GameResult> {
        let Tag(_, stated) = self.tags.iter().find(|Tag(name, _)| name == "Result")?;
        let results =
            [GameResult::Win(Color::White), GameResult::Win(Color::Black), GameResult::Draw];
        results.into_iter().find(|result| result.name() == stated)
    }

    fn tree(&self, library: &Library) -> Result<Tree> {
        let mut tree = Tree::new(&library.game_at(&self.position)?);
        if let Some(nodes) = &self.nodes {
            return movetext::to_tree(tree.start(), nodes);
        }
        let moves: Vec<_> = tree.main_line().skip(1).collect();
        for (node, text) in moves.into_iter().zip(&self.comments) {
            if !text.is_empty() {
                tree[node].annotations.comments.push(text.clone());
            }
        }
        Ok(tree)
    }

    fn pgn(&self, library: &Library) -> Result<String> {
        let tree = self.tree(library)?;
        let mut writer = Writer::of_tree(&tree);
        for Tag(name, value) in self.tags.iter().take(MAX_TAGS + 1) {
            writer = writer.given_tag(name, value);
        }
        if let Some(result) = self.stated_result().filter(|_| tree.main_game().outcome().is_none())
        {
            writer = writer.result(result);
        }
        Ok(writer.to_string())
    }
}

pub fn export(library: &Library, request: ExportRequest) -> Result<Value> {
    Ok(json!({ "pgn": request.pgn(library)? }))
}
