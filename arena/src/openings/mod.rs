//! Where the games of a match start.
//!
//! An opening is a start position, which may come from a user's [`Suite`], then a shuffle if the
//! variant has one, and then some random moves.

mod suite;

use andernach_rules::Game;
use andernach_search::Random;
use rand::Rng;
use rand::seq::IndexedRandom;

pub use self::suite::{Fault, Opening, Suite, is_pgn};

/// Whether this is the usual start of a variant that shuffles it, and so stands for any shuffle.
pub fn is_shuffled(start: &Game) -> bool {
    let variant = start.variant();
    variant.options().shuffle && start.history().is_empty() && start.fen() == variant.start_fen()
}

/// A shuffled start in place of the variant's own, where it has them. Any other game stays as it
/// is.
pub fn shuffled(start: &Game, random: &mut Random) -> Game {
    if is_shuffled(start) {
        Game::shuffled(start.variant(), random.random())
    } else {
        start.clone()
    }
}

/// The game after any shuffle and up to this many random moves, none of which ends it.
pub fn random(start: &Game, plies: usize, random: &mut Random) -> Game {
    let mut game = shuffled(start, random);
    let mut moves = Vec::new();
    for _ in 0..plies {
        game.moves_into(&mut moves);
        let Some(&mv) = moves.choose(random) else { break };
        game.play_unchecked(mv);
        if game.outcome().is_some() {
            game.undo();
        }
    }
    game
}
