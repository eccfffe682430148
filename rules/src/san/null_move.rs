//! The ways in which programs write a pass.

/// The ways in which programs write that a player passed.
const NULL_MOVES: [&str; 4] = ["--", "Z0", "0000", "@@@@"];

/// Whether this word of a movetext says that the player passed.
pub fn is_null_move(word: &str) -> bool {
    NULL_MOVES.contains(&word.trim_end_matches(['+', '!', '?']))
}
