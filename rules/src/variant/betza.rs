//! Ralph Betza's notation for moves, in the dialect of Fairy-Stockfish.

use super::way::{Mode, Shape, Step, UNLIMITED, Way, all_courses};
use crate::suggest::quoted;

/// An atom's steps, and whether it slides.
fn atom(letter: char) -> Option<(&'static [Step], bool)> {
    Some(match letter {
        'W' | 'R' => (&[(1, 0)], letter == 'R'),
        'F' | 'B' => (&[(1, 1)], letter == 'B'),
        'K' | 'Q' => (&[(1, 0), (1, 1)], letter == 'Q'),
        'D' => (&[(2, 0)], false),
        'N' => (&[(2, 1)], false),
        'A' => (&[(2, 2)], false),
        'H' => (&[(3, 0)], false),
        'C' | 'L' => (&[(3, 1)], false),
        'Z' | 'J' => (&[(3, 2)], false),
        'G' => (&[(3, 3)], false),
        _ => return None,
    })
}

/// How far the step goes in this direction, and how far across it.
fn extent(direction: char, (x, y): Step) -> (i32, i32) {
    match direction {
        'f' => (y, x.abs()),
        'b' => (-y, x.abs()),
        'v' => (y.abs(), x.abs()),
        'r' => (x, y.abs()),
        'l' => (-x, y.abs()),
        _ => (x.abs(), y.abs()),
    }
}

/// Whether letters from `fbvlrsh` allow this step. In a pair such as `fs`, the second letter is
/// the way that it mostly goes, and `fh` is the whole forward half. None if they make no sense.
pub fn allows(directions: &str, step: Step) -> Option<bool> {
    let (mut letters, mut allowed) = (directions.chars().peekable(), directions.is_empty());
    let mostly = |direction| matches!(extent(direction, step), (along, across) if along >= across);
    while let Some(first) = letters.next() {
        let partners = match first {
            'f' | 'b' | 'v' => "lrsh",
            'l' | 'r' | 's' => "fbvh",
            _ => return None,
        };
        allowed |= match letters.next_if(|&next| next == first || partners.contains(next)) {
            Some('h') => extent(first, step).0 > 0,
            Some(second) if step.0 == 0 || step.1 == 0 => mostly(first) || mostly(second),
            Some(second) => extent(first, step).0 > 0 && mostly(second),
            None => mostly(first),
        };
    }
    Some(allowed)
}

/// A file's `fRR` as `fR`, since a doubled letter makes a rider, which a rook is already.
///
/// [`parse`] reads `fRR` as `fR` and a whole rook, because stored runs and nets were played so.
/// Files are respelled before it sees them, and so no stored definition has two meanings.
pub fn without_doubled_slides(text: &str) -> String {
    let mut respelled = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let has_prefix = respelled.trim_end().ends_with(|c: char| c.is_ascii_lowercase());
        respelled.push(letter);
        if has_prefix && "RBQ".contains(letter) {
            letters.next_if_eq(&letter);
        }
    }
    respelled
}

pub fn parse(text: &str) -> Result<Vec<Way>, String> {
    let refuse = |fault: String| Err(format!("the moves {} {fault}", quoted(text)));
    let (mut ways, mut prefix) = (Vec::new(), String::new());
    let mut letters = text.chars().filter(|letter| !letter.is_whitespace()).peekable();
    while let Some(letter) = letters.next() {
        if "mceinpgfbvlrsh".contains(letter) {
            prefix.push(letter);
            continue;
        }
        let Some((steps, slides)) = atom(letter) else {
            return refuse(format!(
                "have an unknown letter {letter:?}; use the atoms WFDNAHCZGKRBQ, after any of mceinpgfbvlrsh"
            ));
        };
        let rides = slides || letters.next_if_eq(&letter).is_some();
        let digits: String = std::iter::from_fn(|| letters.next_if(char::is_ascii_digit)).collect();
        let range = match digits.parse::<usize>() {
            Ok(range @ 1..UNLIMITED) => range,
            Err(_) if digits.is_empty() && !rides => 1,
            _ => UNLIMITED,
        };
        let has = |letter| prefix.contains(letter);
        let (shape, range) = match (has('n'), has('p'), has('g')) {
            (false, false, false) => (Shape::Ride, range),
            (true, false, false) if range == 1 => (Shape::Lame, 1),
            (false, true, false) if range == UNLIMITED => (Shape::Hop, UNLIMITED),
            (false, false, true) if range == UNLIMITED => (Shape::Hop, 1),
            _ => {
                return refuse(format!(
                    "cannot have {prefix} before {letter}; n goes with a leap, and p or g with a rider"
                ));
            }
        };
        let is_first = has('i');
        let only_moves = has('m') || is_first;
        let mode = Mode { moves: has('m') || !has('c'), captures: has('c') || !only_moves };
        if is_first && mode.captures {
            return refuse("cannot have both i and c; a first move captures nothing".into());
        }
        let directions =
            std::mem::take(&mut prefix).replace(['m', 'c', 'e', 'i', 'n', 'p', 'g'], "");
        for &step in steps {
            let mut courses = all_courses(&[step]);
            courses.retain(|course| allows(&directions, course[0]) == Some(true));
            if courses.is_empty() {
                return refuse(format!(
                    "leave {letter} no direction; put h after another direction, as in fh"
                ));
            }
            ways.push(Way { shape, mode, range, courses, is_first });
        }
    }
    match prefix.is_empty() && !ways.is_empty() {
        true => Ok(ways),
        false => refuse("do not end in an atom; write them like N, BN or mRcpR".into()),
    }
}
