//! What the page shows of a variant whatever the position: its board, its pieces, and its rules.

use andernach_messages::{
    CyclePhase, Kind, Look, Offset, Pattern, Route, Rules, Ruleset, Shape, Square,
};
use andernach_rules::{self as rules, Color, ColorRule, Game, PieceKind, Variant};
use anyhow::Result;

use crate::Library;
use crate::position::{by_side, is_promoted, square_names};

fn pattern(rules::Pattern { words, moves, captures, routes }: rules::Pattern) -> Pattern {
    let offset = |(x, y)| Offset(x, y);
    let route = |rules::Route { passes, stops, screen }| Route {
        passes: passes.into_iter().map(offset).collect(),
        stops: stops.into_iter().map(offset).collect(),
        screen: screen.map(offset),
    };
    Pattern { words, moves, captures, routes: routes.into_iter().map(route).collect() }
}

fn piece(kind: &PieceKind) -> Kind {
    Kind {
        letter: kind.letter,
        symbol: kind.symbol(Color::White),
        name: kind.name.clone(),
        art: kind.art_name(),
        moves: kind.describe(),
        patterns: kind.patterns().into_iter().map(pattern).collect(),
    }
}

/// Each phase of the cycle, with the move on which it first begins.
fn phases(variant: &Variant) -> Vec<CyclePhase> {
    let options = variant.options();
    let mut phases = Vec::new();
    let mut first_move = 1;
    for (index, rule) in options.phases.iter().enumerate() {
        let length = u32::from(options.moves_in_phase(index));
        phases.push(CyclePhase { rule: rule.name(), words: rule.describe(), first_move, length });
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

fn look(variant: &Variant) -> Look {
    let grid = variant.grid();
    let rules::Look { palaces, river, has_wedges } = variant.look();
    let mut diagonals = Vec::new();
    for &[low, high] in &palaces {
        let corner = |file, rank| grid.square(grid.file(file), grid.rank(rank));
        let across = corner(high, low).zip(corner(low, high));
        diagonals.extend(
            [(low, high)].into_iter().chain(across).map(|(a, b)| [grid.name(a), grid.name(b)]),
        );
    }
    let shape = match has_wedges {
        true => Shape::Wedge,
        false if palaces.is_empty() => Shape::Figure,
        false => Shape::Disc,
    };
    Look { shape, diagonals, river }
}

pub fn rules(library: &Library, ruleset: &Ruleset) -> Result<Rules> {
    let variant = &library.variant_of(ruleset)?;
    let grid = variant.grid();
    let square = |at| Square { name: grid.name(at), file: grid.file(at), rank: grid.rank(at) };
    let pieces = variant.pieces().iter().filter(|kind| kind.is_distinct());
    let outline = variant.outline();
    let start = Game::new(variant);
    Ok(Rules {
        name: variant.to_string(),
        description: variant.description().into(),
        words: variant.describe(),
        definition: variant.as_defined()?.to_toml(),
        file: variant.to_toml(),
        start_fen: variant.start_fen().into(),
        files: grid.files(),
        ranks: grid.ranks(),
        squares: grid.squares().iter().map(square).collect(),
        look: look(variant),
        pieces: pieces.map(piece).collect(),
        goals: by_side(|color| square_names(grid, outline.goals[color].iter())),
        changes_color: variant.color_rules() != [ColorRule::None],
        phases: phases(variant),
        held: held_letters(&start),
        marks_promoted: variant.pieces().iter().any(is_promoted),
        forces_captures: variant.options().must_capture,
        has_passes: outline.has_passes,
        has_gating: outline.has_gating,
        has_drops: outline.has_drops,
        has_royals: Color::ALL.into_iter().any(|color| !start.royals(color).is_empty()),
        explosions: variant.options().explosions,
        nets: library.nets_for(variant),
        sources: library.sources_for(variant),
    })
}
