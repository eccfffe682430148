//! Ralph Betza's notation for moves, in the dialect of Fairy-Stockfish.
//!
//! A piece is a list of atoms, such as `N` for a knight's leap. A doubled atom or a number after it
//! makes a rider, and letters in lower case before it limit its directions and say whether it
//! moves, captures or hops. Each atom becomes one [`Way`], or two for `K` and `Q`.

use super::way::{Mode, Shape, Step, UNLIMITED, Way, all_courses};
use crate::suggest::quoted;

/// A pawn of chess, without its double step.
pub const PAWN: &str = "fmWfcF";

/// The letters of a prefix that are not directions.
const MODIFIERS: [char; 7] = ['m', 'c', 'e', 'i', 'n', 'p', 'g'];
const DIRECTIONS: [char; 7] = ['f', 'b', 'v', 'l', 'r', 's', 'h'];

/// The steps of the atom with this letter.
pub fn atom_steps(letter: char) -> Option<&'static [Step]> {
    Some(match letter {
        'W' | 'R' => &[(1, 0)],
        'F' | 'B' => &[(1, 1)],
        'K' | 'Q' => &[(1, 0), (1, 1)],
        'D' => &[(2, 0)],
        'N' => &[(2, 1)],
        'A' => &[(2, 2)],
        'H' => &[(3, 0)],
        'C' | 'L' => &[(3, 1)],
        'Z' | 'J' => &[(3, 2)],
        'G' => &[(3, 3)],
        _ => return None,
    })
}

/// Whether the atom slides without being doubled.
fn is_slider(letter: char) -> bool {
    matches!(letter, 'R' | 'B' | 'Q')
}

/// How far a step goes in some direction, and how far across it.
struct Extent {
    along: i32,
    across: i32,
}

fn extent(direction: char, (x, y): Step) -> Extent {
    match direction {
        'f' => Extent { along: y, across: x.abs() },
        'b' => Extent { along: -y, across: x.abs() },
        'v' => Extent { along: y.abs(), across: x.abs() },
        'r' => Extent { along: x, across: y.abs() },
        'l' => Extent { along: -x, across: y.abs() },
        _ => Extent { along: x.abs(), across: y.abs() },
    }
}

/// Whether two letters of direction are read together when they follow each other.
pub fn is_pair(first: char, second: char) -> bool {
    let partners = if "fbv".contains(first) { "lrsh" } else { "fbvh" };
    first == second || partners.contains(second)
}

/// Whether letters from `fbvlrsh` allow this step. In a pair such as `fs`, the second letter is
/// the way that it mostly goes, and `fh` is the whole forward half. None if they make no sense.
pub fn allows(directions: &str, step: Step) -> Option<bool> {
    let mut letters = directions.chars().peekable();
    let mut allowed = directions.is_empty();
    let mostly = |direction| {
        let Extent { along, across } = extent(direction, step);
        along >= across
    };
    while let Some(first) = letters.next() {
        if !"fbvlrs".contains(first) {
            return None;
        }
        allowed |= match letters.next_if(|&next| is_pair(first, next)) {
            Some('h') => extent(first, step).along > 0,
            Some(second) if step.0 == 0 || step.1 == 0 => mostly(first) || mostly(second),
            Some(second) => extent(first, step).along > 0 && mostly(second),
            None => mostly(first),
        };
    }
    Some(allowed)
}

/// One atom with what is written around it, such as `fmR3`.
pub struct Term {
    pub prefix: String,
    pub letter: char,
    steps: &'static [Step],
    pub is_doubled: bool,
    /// Its range, if one is written.
    pub digits: String,
}

impl Term {
    /// Whether it repeats its step. A slider does so already, so `fRR` is `fR`.
    pub fn rides(&self) -> bool {
        is_slider(self.letter) || self.is_doubled || !self.digits.is_empty()
    }

    pub fn directions(&self) -> String {
        self.prefix.replace(MODIFIERS, "")
    }

    fn range(&self) -> usize {
        match self.digits.parse() {
            Ok(range @ 1..UNLIMITED) => range,
            _ if self.rides() => UNLIMITED,
            _ => 1,
        }
    }

    /// Its ways, or the end of a sentence that says what is wrong.
    pub fn ways(&self) -> Result<Vec<Way>, String> {
        let Term { prefix, letter, .. } = self;
        let range = self.range();
        let has = |modifier| prefix.contains(modifier);
        let shape = match (has('n'), has('p'), has('g')) {
            (false, false, false) => Shape::Ride,
            (true, false, false) if range == 1 => Shape::Lame,
            (false, true, false) | (false, false, true) if range == UNLIMITED => Shape::Hop,
            _ => {
                return Err(format!(
                    "cannot have {prefix} before {letter}; n goes with a leap, and p or g with a \
                     rider"
                ));
            }
        };
        // A grasshopper lands right behind its screen.
        let range = if has('g') { 1 } else { range };
        let is_first = has('i');
        let only_moves = has('m') || is_first;
        let mode = Mode { moves: has('m') || !has('c'), captures: has('c') || !only_moves };
        if is_first && mode.captures {
            return Err("cannot have both i and c; a first move captures nothing".into());
        }
        let directions = self.directions();
        let mut ways = Vec::new();
        for &step in self.steps {
            let mut courses = all_courses(&[step]);
            courses.retain(|course| allows(&directions, course[0]) == Some(true));
            if courses.is_empty() {
                return Err(format!(
                    "leave {letter} no direction; put h after another direction, as in fh"
                ));
            }
            ways.push(Way { shape, mode, range, courses, is_first, bounds: None });
        }
        Ok(ways)
    }
}

/// Splits the text into its atoms. An error is the end of a sentence that says what is wrong.
pub fn terms(text: &str) -> Result<Vec<Term>, String> {
    let mut terms = Vec::new();
    let mut prefix = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.find(|letter| !letter.is_whitespace()) {
        if MODIFIERS.contains(&letter) || DIRECTIONS.contains(&letter) {
            prefix.push(letter);
            continue;
        }
        let Some(steps) = atom_steps(letter) else {
            return Err(format!(
                "have an unknown letter {letter:?}; use Betza notation, such as \"BN\" for a bishop \
                 and knight. Its moves are WFDNAHCZGKRBQ, each after any of mceinpgfbvlrsh"
            ));
        };
        let is_doubled = letters.next_if_eq(&letter).is_some();
        while letters.next_if(|next| next.is_whitespace()).is_some() {}
        let digits = std::iter::from_fn(|| letters.next_if(char::is_ascii_digit)).collect();
        terms.push(Term { prefix: std::mem::take(&mut prefix), letter, steps, is_doubled, digits });
    }
    if !prefix.is_empty() || terms.is_empty() {
        return Err("do not end in an atom (a capital letter); write them like N, BN or \
            mRcpR"
            .into());
    }
    Ok(terms)
}

pub fn parse(text: &str) -> Result<Vec<Way>, String> {
    let refuse = |fault: String| format!("the moves {} {fault}", quoted(text));
    let mut ways = Vec::new();
    for term in terms(text).map_err(refuse)? {
        ways.extend(term.ways().map_err(refuse)?);
    }
    Ok(ways)
}
