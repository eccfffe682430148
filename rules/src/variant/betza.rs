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
fn atom_steps(letter: char) -> Option<&'static [Step]> {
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
        let partners = match first {
            'f' | 'b' | 'v' => "lrsh",
            'l' | 'r' | 's' => "fbvh",
            _ => return None,
        };
        allowed |= match letters.next_if(|&next| next == first || partners.contains(next)) {
            Some('h') => extent(first, step).along > 0,
            Some(second) if step.0 == 0 || step.1 == 0 => mostly(first) || mostly(second),
            Some(second) => extent(first, step).along > 0 && mostly(second),
            None => mostly(first),
        };
    }
    Some(allowed)
}

/// One atom with what is written around it, such as `fmR3`.
struct Term {
    prefix: String,
    letter: char,
    range: usize,
}

impl Term {
    /// Its ways, or the end of a sentence that says what is wrong.
    fn ways(&self, steps: &[Step]) -> Result<Vec<Way>, String> {
        let &Term { ref prefix, letter, range } = self;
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
        let directions = prefix.replace(MODIFIERS, "");
        let mut ways = Vec::new();
        for &step in steps {
            let mut courses = all_courses(&[step]);
            courses.retain(|course| allows(&directions, course[0]) == Some(true));
            if courses.is_empty() {
                return Err(format!(
                    "leave {letter} no direction; put h after another direction, as in fh"
                ));
            }
            ways.push(Way { shape, mode, range, courses, is_first });
        }
        Ok(ways)
    }
}

pub fn parse(text: &str) -> Result<Vec<Way>, String> {
    let refuse = |fault: String| format!("the moves {} {fault}", quoted(text));
    let mut ways = Vec::new();
    let mut prefix = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.find(|letter| !letter.is_whitespace()) {
        if MODIFIERS.contains(&letter) || DIRECTIONS.contains(&letter) {
            prefix.push(letter);
            continue;
        }
        let Some(steps) = atom_steps(letter) else {
            return Err(refuse(format!(
                "have an unknown letter {letter:?}; use the atoms WFDNAHCZGKRBQ, after any of \
                 mceinpgfbvlrsh"
            )));
        };
        // A slider is a rider already, so `fRR` is `fR`.
        let is_doubled = letters.next_if_eq(&letter).is_some();
        let rides = is_doubled || is_slider(letter);
        while letters.next_if(|next| next.is_whitespace()).is_some() {}
        let digits: String = std::iter::from_fn(|| letters.next_if(char::is_ascii_digit)).collect();
        let range = match digits.parse::<usize>() {
            Ok(range @ 1..UNLIMITED) => range,
            Err(_) if digits.is_empty() && !rides => 1,
            _ => UNLIMITED,
        };
        let term = Term { prefix: std::mem::take(&mut prefix), letter, range };
        ways.extend(term.ways(steps).map_err(refuse)?);
    }
    if !prefix.is_empty() || ways.is_empty() {
        return Err(refuse("do not end in an atom; write them like N, BN or mRcpR".into()));
    }
    Ok(ways)
}
