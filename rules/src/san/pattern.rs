//! What a move's text says, before any position is consulted.
//!
//! The last square in the text is the target. What comes before it is the origin, which can have
//! several readings, and what comes after it is the suffix, with any promotion or colour mark.

use super::is_null_move;
use crate::grid::{parse_file, parse_rank};
use crate::variant::Mark;
use crate::{Color, Passing, Role, Square, Variant};

/// The letters of Unicode's chess pieces, in its order. The white ones are followed by the black.
const FIGURINES: [char; 6] = ['K', 'Q', 'R', 'B', 'N', 'P'];

/// One reading of the text before the target square.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub role: Option<Role>,
    pub file: Option<usize>,
    pub rank: Option<usize>,
    /// Whether it fits only moves that capture nothing, as when the `x` of `Rxw1` is a file.
    pub is_quiet: bool,
}

/// The text after the target square.
#[derive(Clone, Copy, Debug, Default)]
pub struct Suffix {
    pub promotion: Option<Role>,
    /// The colour that the piece is said to end with.
    pub color: Option<Color>,
    /// The promotion if the move needs one and no other is given: N in `e8=bN`, or B in `e8=b`.
    pub implied_promotion: Option<Role>,
    /// Whether `color` was read from the letter that also gave `implied_promotion`.
    pub color_is_promotion: bool,
    /// Whether the move is two squares and a `+`, which in UCI promotes a piece that can.
    pub has_uci_plus: bool,
    /// Whether it is two squares and a `-`, which turns a promoted piece back.
    pub has_uci_minus: bool,
}

/// The moves that a text could mean.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Castle {
        kingside: bool,
        /// What enters at a gate.
        entering: Option<Role>,
        gate: Option<Square>,
    },
    Pass,
    Drop {
        role: Role,
        /// If not, it may also be a promoted piece that has this role's letter.
        is_exact: bool,
        to: Square,
    },
    Move {
        /// The likelier first: `bc4` is a pawn's move if one fits, and else a bishop's.
        origins: [Option<Origin>; 3],
        to: Square,
        suffix: Suffix,
    },
}

/// The role of a letter or a figurine.
fn role(variant: &Variant, letter: char) -> Option<Role> {
    let letter = match letter {
        '♔'..='♟' => FIGURINES[(letter as usize - '♔' as usize) % FIGURINES.len()],
        _ => letter,
    };
    // Problemists write S, for Springer.
    variant.role(letter).or_else(|| variant.role('N').filter(|_| matches!(letter, 'S' | 's')))
}

/// Reads a file, a rank, both or neither.
fn coordinates(variant: &Variant, role: Option<Role>, text: &str) -> Option<Origin> {
    let file = text.chars().next().and_then(parse_file);
    let digits = &text[usize::from(file.is_some())..];
    let rank = if digits.is_empty() { None } else { Some(parse_rank(digits)?) };
    let is_on_board = file.is_none_or(|file| file < variant.grid().files());
    is_on_board.then_some(Origin { role, file, rank, is_quiet: false })
}

/// The readings of the text before the target square, the likeliest first.
fn origins(variant: &Variant, text: &str) -> [Option<Origin>; 3] {
    // A board of 24 files has one called x.
    let on_file_x = if text.ends_with('x') {
        readings(variant, text).into_iter().flatten().find(|origin| origin.file.is_some())
    } else {
        None
    };
    let unmarked = text.strip_suffix(['x', '*', ':', '-', '×', '–']).unwrap_or(text);
    let [first, second] = readings(variant, unmarked);
    [on_file_x.map(|origin| Origin { is_quiet: true, ..origin }), first, second]
}

/// The text as a square or a part of one, with and without a piece before it.
fn readings(variant: &Variant, text: &str) -> [Option<Origin>; 2] {
    if let [b'+', letter, ..] = *text.as_bytes() {
        let mark = Mark::Promoted(letter.to_ascii_uppercase().into());
        let role = variant.role_where(|kind| kind.mark == mark);
        return [role.and_then(|role| coordinates(variant, Some(role), &text[2..])), None];
    }
    let first = text.chars().next();
    let with_piece = first.and_then(|letter| {
        coordinates(variant, Some(role(variant, letter)?), &text[letter.len_utf8()..])
    });
    let without = coordinates(variant, None, text);
    if !first.is_some_and(|letter| letter.is_ascii_uppercase()) {
        return [without, with_piece];
    }
    // A capital is a file only in a whole square, as in E2E4, or if no piece has that letter.
    [with_piece, without.filter(|origin| origin.rank.is_some() || with_piece.is_none())]
}

fn suffix(variant: &Variant, mut text: &str) -> Option<Suffix> {
    let mut suffix = Suffix::default();
    loop {
        text = text.trim_start_matches(['+', '#', '!', '?', '(', ')', '[', ']', '/', '†', '‡']);
        if let Some(rest) = ["e.p.", "e.p", "ep"].iter().find_map(|mark| text.strip_prefix(mark)) {
            text = rest;
            continue;
        }
        let marked = text.strip_prefix('=');
        let mut letters = marked.unwrap_or(text).chars();
        let Some(letter) = letters.next() else { return Some(suffix) };
        text = letters.as_str();
        if marked.is_some() && matches!(letter, 'w' | 'b') && suffix.color.is_none() {
            suffix.color = Some(if letter == 'w' { Color::White } else { Color::Black });
            let piece = letters.next().filter(char::is_ascii_alphabetic);
            suffix.implied_promotion = role(variant, piece.unwrap_or(letter));
            suffix.color_is_promotion = piece.is_none();
            text = &text[usize::from(piece.is_some())..];
        } else if suffix.promotion.replace(role(variant, letter)?).is_some() {
            return None;
        }
    }
}

/// `rest` follows the noughts. It may bring a piece in at a gate, as in `O-O/He1`.
fn castling(variant: &Variant, kingside: bool, rest: &str) -> Option<Pattern> {
    let Some(gating) = rest.strip_prefix('/') else {
        suffix(variant, rest)?;
        return Some(Pattern::Castle { kingside, entering: None, gate: None });
    };
    let (letter, rest) = gating.split_at_checked(1)?;
    let entering = Some(role(variant, letter.chars().next()?)?);
    let (gate, rest) =
        rest.split_at(rest.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1));
    let gate = if gate.is_empty() { None } else { Some(variant.grid().parse(gate)?) };
    suffix(variant, rest).map(|_| Pattern::Castle { kingside, entering, gate })
}

/// The piece before a drop's `@`, such as `N` or `+P`. A pawn needs no letter.
fn dropped(variant: &Variant, text: &str) -> Option<Role> {
    match *text.chars().collect::<Vec<_>>() {
        [] => role(variant, 'P'),
        [letter] => role(variant, letter),
        ['+', letter] => {
            variant.role_where(|kind| kind.mark == Mark::Promoted(letter.to_ascii_uppercase()))
        }
        _ => None,
    }
}

impl Pattern {
    pub fn parse(variant: &Variant, text: &str) -> Option<Pattern> {
        let is_pass = is_null_move(text) || text.eq_ignore_ascii_case("pass");
        if is_pass && variant.options().passing != Passing::Never {
            return Some(Pattern::Pass);
        }
        let is_castling = |c| matches!(c, 'O' | 'o' | '0' | '-' | '–');
        let rest = text.trim_start_matches(is_castling);
        let noughts = text[..text.len() - rest.len()].matches(['O', 'o', '0']).count();
        if matches!(noughts, 2 | 3)
            && (rest.starts_with('/') || !rest.contains(|c: char| c.is_ascii_digit()))
        {
            return castling(variant, noughts == 2, rest);
        }

        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let start =
            text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len().checked_sub(1)?;
        let to = variant.grid().parse(text.get(start..end)?)?;
        let has_two_squares = variant.grid().parse(&text[..start]).is_some();
        let has_uci_minus = has_two_squares && &text[end..] == "-";
        let mut suffix = suffix(variant, if has_uci_minus { "" } else { &text[end..] })?;
        if let Some(piece) = text[..start].strip_suffix('@') {
            let role = dropped(variant, piece).filter(|_| suffix.promotion.is_none())?;
            return Some(Pattern::Drop { role, is_exact: piece.starts_with('+'), to });
        }
        suffix.has_uci_plus = has_two_squares && &text[end..] == "+";
        suffix.has_uci_minus = has_uci_minus;
        let origins = origins(variant, &text[..start]);
        origins.iter().any(Option::is_some).then_some(Pattern::Move { origins, to, suffix })
    }
}
