//! What the fuzz targets share. `scripts/fuzz` runs them.
//!
//! No parser may panic on any input. What one accepts must also be usable, so each target goes on
//! to play with what it has read.

use std::sync::LazyLock;

use andernach_rules::{Game, Source, Variant, pgn};
use andernach_search::seeded;

/// The builtin games, and one more for each family of rules that has its own notation.
pub static VARIANTS: LazyLock<Vec<Variant>> = LazyLock::new(|| {
    let others =
        ["3check", "atomic", "berolina", "crazyhouse", "dobutsu", "fischerandom", "spartan"];
    let names = Variant::builtin_names().chain(others);
    names.map(|name| Variant::builtin(name).expect("it is built in")).collect()
});

pub fn source(bytes: &[u8]) -> Source {
    Source { place: "fuzzed".into(), text: String::from_utf8_lossy(bytes).into() }
}

/// Plays some random moves, and checks that the position then comes back the same from its FEN.
pub fn play_on(game: &Game) {
    let end = andernach_arena::openings::random(game, 8, &mut seeded(&[game.key()]));
    let again = Game::from_fen(end.variant(), &end.fen()).expect("a FEN that we wrote is sound");
    assert_eq!(again.key(), end.key());
    assert!(!pgn::Writer::new(&end).to_string().is_empty());
}

/// Explains the variant, and plays it.
pub fn try_out(variant: &Variant) {
    assert!(!variant.describe().is_empty());
    assert_eq!(variant.sketches().len(), variant.pieces().len());
    play_on(&Game::new(variant));
}
