//! What the page shows of a variant whatever the position: its board, its pieces, and its rules.

use andernach_analysis::report::art_name;
use andernach_rules::{Color, ColorRule, Game, PieceKind, Variant};
use anyhow::Result;
use serde_json::{Value, json};

use crate::Library;
use crate::position::{by_side, square_names};
use crate::ruleset::Ruleset;

fn piece(kind: &PieceKind) -> Value {
    json!({
        "letter": kind.letter,
        "symbol": kind.symbol(Color::White),
        "name": kind.name,
        "art": art_name(kind),
        "moves": kind.describe(),
        "patterns": kind.patterns(),
    })
}

fn rulebook(library: &Library, variant: &Variant) -> Result<Value> {
    let grid = variant.grid();
    let square =
        |at| json!({ "name": grid.name(at), "file": grid.file(at), "rank": grid.rank(at) });
    let pieces = variant.pieces().iter().filter(|kind| kind.is_distinct());
    let goals = variant.outline().goals;
    let start = Game::new(variant);
    Ok(json!({
        "name": variant.to_string(),
        "description": variant.description(),
        "words": variant.describe(),
        "definition": variant.as_defined()?.to_toml(),
        "startFen": variant.start_fen(),
        "files": grid.files(),
        "ranks": grid.ranks(),
        "squares": grid.squares().iter().map(square).collect::<Vec<_>>(),
        "pieces": pieces.map(piece).collect::<Vec<_>>(),
        "goals": by_side(|color| json!(square_names(grid, goals[color].iter()))),
        "changesColor": variant.color_rules() != [ColorRule::None],
        "hasRoyals": Color::ALL.into_iter().any(|color| !start.royals(color).is_empty()),
        "explosions": variant.options().explosions,
        "nets": library.nets_for(variant),
        "sources": library.sources_for(variant),
    }))
}

pub fn rules(library: &Library, ruleset: Ruleset) -> Result<Value> {
    rulebook(library, &ruleset.variant(library)?)
}
