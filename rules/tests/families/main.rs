//! Goals, royal pieces, drops and the other families of rules, and Fairy-Stockfish's format.

mod cycles;
mod ini;
mod invariants;
mod oracles;
mod popeye;
mod positions;
mod rulings;
mod sections;
mod showing;
mod world;

use andernach_rules::{Game, IniFile, Move, Source, Variant};

const INVENTED: &str = include_str!("../data/invented.ini");

fn load(text: &str) -> Result<Variant, String> {
    let source = Source { place: "mine.toml".into(), text: text.into() };
    Variant::load(source, |_, name| Err(name.into())).map_err(|error| error.to_string())
}

fn ini(text: &str) -> IniFile {
    IniFile::parse(Source { place: "mine.ini".into(), text: text.into() }).unwrap()
}

/// The moves as if no draw had ended the game.
fn moves(game: &Game) -> Vec<Move> {
    let mut moves = Vec::new();
    game.moves_into(&mut moves);
    moves
}

fn sorted_uci(game: &Game) -> Vec<String> {
    let mut texts: Vec<_> = moves(game).into_iter().map(|mv| game.variant().uci(mv)).collect();
    texts.sort();
    texts
}

/// A repeatable random choice, by a hash of the position, the ply and the seed.
fn pick<T: Clone>(choices: &[T], game: &Game, seed: u64) -> Option<T> {
    let mixed =
        (game.key() ^ (seed << 20 | u64::from(game.ply()))).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    choices.get((mixed >> 40) as usize % choices.len().max(1)).cloned()
}
