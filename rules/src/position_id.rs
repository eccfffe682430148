//! How opening trees, books and the baseline's table know a position.

use crate::Game;

/// 2⁶⁴ over the golden ratio, which spreads a small number over all of a hash's bits.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash that is equal for transpositions, but only at the same point of the cycle of rules.
pub fn position_id(game: &Game) -> u64 {
    let options = game.variant().options();
    let cycle = match options.phases.len() {
        1 => 1,
        _ => options.cycle_plies(),
    };
    game.key() ^ u64::from(game.ply() % cycle).wrapping_mul(HASH_MULTIPLIER)
}
