//! Balanced positions for matches to start from, as EPD: the last one on each line of the tree and
//! of the book.

use andernach_rules::Game;
use xxhash_rust::xxh3::xxh3_64;

use super::listing::Origin;
use super::{BookPosition, TreePosition};

/// How far a balanced position's score may be from a half.
const TOLERANCE: f64 = 0.05;
/// A position of the tree needs so many games for its score to be trusted.
const MIN_GAMES: u64 = 30;

/// A position of the tree or of the book, in a list in which each comes after its parent.
struct Candidate<'a> {
    game: &'a Game,
    origin: Option<Origin>,
    /// None if too little is known of it.
    white_score: Option<f64>,
}

impl Candidate<'_> {
    fn of_tree(position: &TreePosition) -> Candidate<'_> {
        let white_score = position.counts().white_score().filter(|_| position.games >= MIN_GAMES);
        Candidate { game: &position.game, origin: position.origin, white_score }
    }

    fn of_book(position: &BookPosition) -> Candidate<'_> {
        let white_score = Some(position.white_score.into());
        Candidate { game: &position.game, origin: position.origin, white_score }
    }

    fn is_balanced(&self) -> bool {
        self.white_score.is_some_and(|score| (score - 0.5).abs() <= TOLERANCE)
            && self.game.outcome().is_none()
    }
}

fn epd_line(game: &Game) -> String {
    let fen = game.fen();
    // EPD has all of a FEN but its last two fields, the counters.
    let position = fen.rsplitn(3, ' ').last().unwrap_or_default();
    format!("{position} hmvc {}; fmvn {};\n", game.halfmoves(), game.fullmove())
}

/// The EPD lines of the balanced positions that lead to no other balanced one.
fn deepest_balanced(candidates: Vec<Candidate>) -> Vec<String> {
    let mut leads_to_balanced = vec![false; candidates.len()];
    let mut lines = Vec::new();
    for (index, candidate) in candidates.iter().enumerate().rev() {
        let is_balanced = candidate.is_balanced();
        if is_balanced && !leads_to_balanced[index] {
            lines.push(epd_line(candidate.game));
        }
        if let Some(Origin { parent, .. }) = candidate.origin {
            leads_to_balanced[parent] |= leads_to_balanced[index] || is_balanced;
        }
    }
    lines
}

pub fn balanced(tree: &[TreePosition], book: &[BookPosition]) -> String {
    let mut lines = deepest_balanced(tree.iter().map(Candidate::of_tree).collect());
    lines.extend(deepest_balanced(book.iter().map(Candidate::of_book).collect()));
    lines.sort();
    lines.dedup();
    // Shuffled, so that a short match does not get only one family of openings.
    lines.sort_by_key(|line| xxh3_64(line.as_bytes()));
    lines.concat()
}

#[cfg(test)]
mod tests {
    use andernach_rules::{Epd, Variant};

    use super::*;

    #[test]
    fn a_line_keeps_the_count_of_checks() {
        let variant = Variant::builtin("3check").unwrap();
        let fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 2+1 3 9";
        let line = epd_line(&Game::from_fen(&variant, fen).unwrap());
        assert_eq!(Epd::parse(&variant, &line).unwrap().game.fen(), fen);
    }
}
