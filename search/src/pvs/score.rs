//! The search's scores: whole numbers for the side to move, with forced results at the two ends.

use crate::{Value, math};

/// The net's value before its tanh, in thousandths.
pub type Score = i32;

/// No line is searched further than this many plies.
pub const MAX_PLY: usize = 200;
/// A win at the root. One that is `n` plies away scores `n` less.
pub const WIN: Score = 30_000;
pub const INFINITE: Score = WIN + 1;
/// Scores from here on are forced results.
pub const DECISIVE: Score = WIN - 1000;
/// The net's values are cut off here, far from the forced results.
pub const MAX_EVAL: Score = 20_000;
/// The score of a raw value of 1.
pub const UNIT: f32 = 1000.0;

#[inline]
pub fn from_raw(raw_value: f32) -> Score {
    ((raw_value * UNIT) as Score).clamp(-MAX_EVAL, MAX_EVAL)
}

pub fn to_value(score: Score) -> Value {
    Value(math::tanh(score as f32 / UNIT))
}

#[inline]
pub fn win_at(ply: usize) -> Score {
    WIN - ply as Score
}

#[inline]
pub fn is_decisive(score: Score) -> bool {
    score.abs() >= DECISIVE
}

/// The plies from the root to the end of the game, for a decisive score.
pub fn plies_to_end(score: Score) -> usize {
    (WIN - score.abs()) as usize
}

/// A score as the table stores it. A forced result is counted from the entry's own position and not
/// from the root, since the position may be met again at another ply.
#[inline]
pub fn to_table(score: Score, ply: usize) -> Score {
    if is_decisive(score) { score + score.signum() * ply as Score } else { score }
}

#[inline]
pub fn from_table(score: Score, ply: usize) -> Score {
    if is_decisive(score) { score - score.signum() * ply as Score } else { score }
}
