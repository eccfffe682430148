//! What the page shows of a variant whatever the position: its board, its pieces, and its rules.

use andernach_rules::{Color, ColorRule, Game, Look, PieceKind, Variant};
use anyhow::Result;
use serde_json::{Value, json};

use crate::Library;
use crate::position::{by_side, is_promoted, square_names};
use crate::ruleset::Ruleset;

fn piece(kind: &PieceKind) -> Value {
    json!({
        "letter": kind.letter,
        "symbol": kind.symbol(Color::White),
        "name": kind.name,
        "art": kind.art_name(),
        "moves": kind.describe(),
        "patterns": kind.patterns(),
    })
}

/// Each phase of the cycle, with the move on which it first begins.
fn phases(variant: &Variant) -> Vec<Value> {
    let options = variant.options();
    let mut phases = Vec::new();
    let mut first_move = 1;
    for (index, rule) in options.phases.iter().enumerate() {
        let length = u32::from(options.moves_in_phase(index));
        phases.push(json!({
            "rule": rule,
            "words": rule.describe(),
            "firstMove": first_move,
            "length": length,
        }));
        first_move += length;
    }
    phases
}

/// The letters of the pieces that a hand can hold.
fn held_letters(start: &Game) -> Vec<char> {
    let variant = start.variant();
    let royals = start.royals(Color::White) | start.royals(Color::Black);
    let is_royal =
        |role| royals.iter().filter_map(|at| start.piece_at(at)).any(|it| it.role() == role);
    let roles = variant.roles().filter(|&role| variant.has_hands() && !is_royal(role));
    let kinds = roles.map(|role| variant.kind(role));
    kinds.filter(|kind| kind.is_distinct() && !is_promoted(kind)).map(|kind| kind.letter).collect()
}

fn look(variant: &Variant) -> Value {
    let grid = variant.grid();
    let Look { palaces, river, has_wedges } = variant.look();
    let mut diagonals = Vec::new();
    for &[low, high] in &palaces {
        let corner = |file, rank| grid.square(grid.file(file), grid.rank(rank));
        let across = corner(high, low).zip(corner(low, high));
        diagonals.extend(
            [(low, high)].into_iter().chain(across).map(|(a, b)| [grid.name(a), grid.name(b)]),
        );
    }
    let shape = match has_wedges {
        true => "wedge",
        false if palaces.is_empty() => "figure",
        false => "disc",
    };
    json!({ "shape": shape, "diagonals": diagonals, "river": river })
}

fn rulebook(library: &Library, variant: &Variant) -> Result<Value> {
    let grid = variant.grid();
    let square =
        |at| json!({ "name": grid.name(at), "file": grid.file(at), "rank": grid.rank(at) });
    let pieces = variant.pieces().iter().filter(|kind| kind.is_distinct());
    let outline = variant.outline();
    let start = Game::new(variant);
    Ok(json!({
        "name": variant.to_string(),
        "description": variant.description(),
        "words": variant.describe(),
        "definition": variant.as_defined()?.to_toml(),
        "file": variant.to_toml(),
        "startFen": variant.start_fen(),
        "files": grid.files(),
        "ranks": grid.ranks(),
        "squares": grid.squares().iter().map(square).collect::<Vec<_>>(),
        "look": look(variant),
        "pieces": pieces.map(piece).collect::<Vec<_>>(),
        "goals": by_side(|color| json!(square_names(grid, outline.goals[color].iter()))),
        "changesColor": variant.color_rules() != [ColorRule::None],
        "phases": phases(variant),
        "held": held_letters(&start),
        "marksPromoted": variant.pieces().iter().any(is_promoted),
        "forcesCaptures": variant.options().must_capture,
        "hasPasses": outline.has_passes,
        "hasGating": outline.has_gating,
        "hasDrops": outline.has_drops,
        "hasRoyals": Color::ALL.into_iter().any(|color| !start.royals(color).is_empty()),
        "explosions": variant.options().explosions,
        "nets": library.nets_for(variant),
        "sources": library.sources_for(variant),
    }))
}

pub fn rules(library: &Library, ruleset: Ruleset) -> Result<Value> {
    rulebook(library, &ruleset.variant(library)?)
}
