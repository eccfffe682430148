//! Numbers and moves as a reader sees them.

use andernach_rules::{Color, Game, Move};
pub use andernach_support::{count, plural, signed};

/// `a, b and c`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// `52.3%`, or a dash.
pub fn percent(fraction: impl Into<Option<f64>>) -> String {
    fraction.into().map_or("-".into(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

/// `51.3% to 53.2%`, or a dash.
pub fn percents(interval: impl Into<Option<[f64; 2]>>) -> String {
    interval
        .into()
        .map_or("-".into(), |[low, high]| format!("{} to {}", percent(low), percent(high)))
}

/// `52.3% (51.3% to 53.2%)`, or as much of that as there is.
pub fn percent_within(fraction: Option<f64>, interval: Option<[f64; 2]>) -> String {
    match interval {
        Some(interval) => format!("{} ({})", percent(fraction), percents(interval)),
        None => percent(fraction),
    }
}

/// A probability, which is never given as certain.
pub fn chance(probability: impl Into<Option<f64>>) -> String {
    match probability.into() {
        Some(0.999..) => "> 99.9%".into(),
        Some(..0.001) => "< 0.1%".into(),
        other => percent(other),
    }
}

/// A move of this position with its number, as in `1. e4` or `1... e5`.
pub fn numbered(game: &Game, mv: Move) -> String {
    format!("{}{} {}", game.fullmove(), game.turn().pick(".", "..."), game.san(mv))
}

/// The moves of a game from this ply of its history on, as in `1... e5 2. Nf3`.
pub fn line(game: &Game, from: usize) -> String {
    let mut cursor = game.clone();
    cursor.rewind(from);
    let mut words = Vec::new();
    for &mv in &game.history()[from..] {
        let has_number = words.is_empty() || cursor.turn() == Color::White;
        words.push(if has_number { numbered(&cursor, mv) } else { cursor.san(mv) });
        cursor.play_unchecked(mv);
    }
    words.join(" ")
}

/// `after 1. e4` or `from FEN`, unless the game is at its variant's own start.
pub fn unusual_start(game: &Game) -> Option<String> {
    let has_own_start = game.start_fen() == Game::new(game.variant()).fen();
    match (has_own_start, game.history().is_empty()) {
        (true, true) => None,
        (true, false) => Some(format!("after {}", line(game, 0))),
        (false, _) => Some(format!("from {}", game.fen())),
    }
}
