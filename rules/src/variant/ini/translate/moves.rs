//! Refuses Betza notation to which the two programs would give different moves.
//!
//! Fairy-Stockfish reads any text as some piece, but plays only a part of the notation as it is
//! meant. Its dabbaba-rider, for one, cannot be blocked.

use crate::variant::betza::{self, Term};
use crate::variant::way::{Shape, Way};

/// The atoms that go along ranks and files only, for which a pair of directions is just both.
const ORTHOGONAL: &str = "WRDH";
/// The atoms that it can make riders, hoppers and lame leapers of.
const RIDERS: &str = "WFKRBQN";
const HOPPERS: &str = "WFKRBQ";
const LAME_LEAPERS: &str = "NAZD";

/// The pairs of different letters among the directions, such as `fs`.
fn pairs(directions: &str) -> Vec<[char; 2]> {
    let mut pairs = Vec::new();
    let mut letters = directions.chars().peekable();
    while let Some(first) = letters.next() {
        let second = letters.next_if(|&next| betza::is_pair(first, next));
        pairs.extend(second.filter(|&second| second != first).map(|second| [first, second]));
    }
    pairs
}

fn direction_fault(term: &Term) -> Option<&'static str> {
    let directions = term.directions();
    let pairs = pairs(&directions);
    if pairs.is_empty() || ORTHOGONAL.contains(term.letter) {
        None
    } else if "KQ".contains(term.letter) {
        Some("pairs directions before K or Q; write them for W and F, or R and B")
    } else if pairs.iter().any(|[first, _]| "vs".contains(*first)) {
        Some("has a pair of directions that Fairy-Stockfish lacks; begin it with f, b, l or r")
    } else if !term.prefix.contains(&directions) {
        Some("has another letter between two directions; put them side by side")
    } else {
        None
    }
}

fn fault(term: &Term, has_walls: bool) -> Option<&'static str> {
    let hops = term.prefix.contains(['p', 'g']);
    if term.prefix.contains('i') && !"WFKDA".contains(term.letter) {
        Some("has a first move of over two squares, and andernach lacks its en passant")
    } else if hops && has_walls {
        Some("hops on a board with walls, which andernach lacks")
    } else if hops && !(HOPPERS.contains(term.letter) && term.digits.is_empty()) {
        Some("hops as Fairy-Stockfish cannot; put p or g only before R, B or Q")
    } else if term.prefix.contains('n') && !LAME_LEAPERS.contains(term.letter) {
        Some("has a leap that Fairy-Stockfish cannot block; put n only before N, A, Z or D")
    } else if term.rides() && !RIDERS.contains(term.letter) {
        Some("has a rider that Fairy-Stockfish cannot block; repeat only W, F, K or N")
    } else if term.digits.len() > 1 || term.is_doubled && !term.digits.is_empty() {
        Some("has a range that Fairy-Stockfish misreads; write one digit after one letter")
    } else {
        direction_fault(term)
    }
}

/// Whether both atoms give the piece one kind of move in one direction, but differently. That program
/// then keeps only the later.
fn clash(a: &Term, b: &Term) -> bool {
    let overlap = |a: &Way, b: &Way| {
        (a.shape == Shape::Hop) == (b.shape == Shape::Hop)
            && (a.shape, a.range) != (b.shape, b.range)
            && a.is_first == b.is_first
            && (a.mode.moves && b.mode.moves || a.mode.captures && b.mode.captures)
            && !a.courses.is_disjoint(&b.courses)
    };
    let [ours, others] = [a, b].map(|term| term.ways().unwrap_or_default());
    a.rides() == b.rides() && ours.iter().any(|a| others.iter().any(|b| overlap(a, b)))
}

/// Notation that we cannot read either is left for the definition's own check.
pub fn check(moves: &str, has_walls: bool) -> Result<(), String> {
    /// Far more than any piece has. It bounds the comparison of each atom with each.
    const MAX_TERMS: usize = 128;

    let refuse = |fault: &str| Err(format!("{moves:?} {fault}"));
    let terms = betza::terms(moves).unwrap_or_default();
    if terms.len() > MAX_TERMS {
        return Err(format!("a piece has over {MAX_TERMS} atoms; shorten its moves"));
    }
    if moves.split_whitespace().skip(1).any(|word| word.starts_with(char::is_numeric)) {
        return refuse("has a space before a range; remove it");
    }
    for (index, term) in terms.iter().enumerate() {
        if let Some(fault) = fault(term, has_walls) {
            return refuse(fault);
        }
        if terms[..index].iter().any(|earlier| clash(earlier, term)) {
            return refuse("gives a direction twice, and Fairy-Stockfish keeps one; remove one");
        }
    }
    Ok(())
}
