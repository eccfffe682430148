//! Tells a FEN's fields apart, which needs no variant.
//!
//! Programs leave out what they have no use for. The counters may be missing. In games with no
//! castling and no en passant, those two fields may be missing too, as in `… b 0 12`. Or there may
//! be one dash and the move number, as in Cute Chess's `… b - 12`, which follows shogi's SFEN.

use std::fmt;

/// Word processors make dashes of hyphens.
pub const DASHES: [char; 3] = ['-', '–', '—'];

#[derive(Clone, Copy, Debug)]
pub struct Fields<'a> {
    pub board: &'a str,
    pub turn: &'a str,
    pub castling: &'a str,
    pub en_passant: &'a str,
    pub checks: Option<&'a str>,
    pub halfmoves: Option<&'a str>,
    pub fullmove: Option<&'a str>,
}

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Fields<'a> {
    /// None if there are too few fields, or too many.
    pub fn split(text: &'a str) -> Option<Fields<'a>> {
        let mut words: Vec<&str> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        // Programs put the checks before or after the counters, so they are told by their plus.
        let checks_at = (1..words.len()).find(|&at| words[at].contains('+'));
        let checks = checks_at.map(|at| words.remove(at));
        let (&[board, turn], rest) = words.split_first_chunk()?;
        let (castling, en_passant, counters) = match *rest {
            [first, ..] if is_number(first) => ("-", "-", rest.to_vec()),
            [castling, fullmove] if is_number(fullmove) => (castling, "-", vec!["0", fullmove]),
            [castling, halfmoves, _] if is_number(halfmoves) => (castling, "-", rest[1..].to_vec()),
            [castling, en_passant, ..] => (castling, en_passant, rest[2..].to_vec()),
            _ => return None,
        };
        let halfmoves = counters.first().copied();
        let fullmove = counters.get(1).copied();
        let fields = Fields { board, turn, castling, en_passant, checks, halfmoves, fullmove };
        (counters.len() <= 2).then_some(fields)
    }
}

/// A whole FEN, at move 1 if it had no number.
impl fmt::Display for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {} ", self.board, self.turn, self.castling, self.en_passant)?;
        if let Some(checks) = self.checks {
            write!(f, "{checks} ")?;
        }
        write!(f, "{} {}", self.halfmoves.unwrap_or("0"), self.fullmove.unwrap_or("1"))
    }
}

/// Whether a FEN says at which move its position is.
#[doc(hidden)]
pub fn has_move_number(fen: &str) -> bool {
    Fields::split(fen).is_some_and(|fields| fields.fullmove.is_some())
}
