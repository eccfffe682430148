//! Spells out a FEN's ranks as one [`Cell`] for each square.
//!
//! That needs no variant, so a variant file's start is measured in the same way, before its board is
//! known.

use crate::Square;
use crate::suggest::quoted;

/// One square of a rank.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// A piece's letter, `*` for a missing square, or `1` for an empty one.
    pub letter: char,
    /// The `+` before the letter, or the `~` after it.
    pub sign: Option<char>,
}

/// Squares that are written together: one piece, or a number of empty squares.
struct Run {
    cell: Cell,
    squares: usize,
    /// The length of its text.
    bytes: usize,
}

/// The run with which this text starts. None if the text is empty, or its number is too large.
fn first_run(text: &str) -> Option<Run> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if digits > 0 {
        let cell = Cell { letter: '1', sign: None };
        return Some(Run { cell, squares: text[..digits].parse().ok()?, bytes: digits });
    }
    let first = text.chars().next()?;
    let cell = match *text.as_bytes() {
        [b'+', letter, ..] if letter.is_ascii_alphabetic() => {
            Cell { letter: letter.into(), sign: Some('+') }
        }
        [letter, b'~', ..] if letter.is_ascii_alphabetic() => {
            Cell { letter: first, sign: Some('~') }
        }
        _ => Cell { letter: first, sign: None },
    };
    let bytes = cell.letter.len_utf8() + usize::from(cell.sign.is_some());
    Some(Run { cell, squares: 1, bytes })
}

/// Spells out one rank.
pub fn expand(rank: &str) -> Result<Vec<Cell>, String> {
    let mut cells = Vec::new();
    let mut rest = rank;
    while !rest.is_empty() {
        let room = Square::LIMIT - cells.len();
        let Some(run) = first_run(rest).filter(|run| (1..=room).contains(&run.squares)) else {
            return Err(format!("the rank {} has no possible length", quoted(rank)));
        };
        cells.extend(std::iter::repeat_n(run.cell, run.squares));
        rest = &rest[run.bytes..];
    }
    Ok(cells)
}

/// The board, and the hands if they follow in brackets.
pub fn split_hands(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        Some((board, hands)) => (board, Some(hands)),
        None => (text, None),
    }
}
