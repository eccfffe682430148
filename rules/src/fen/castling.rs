//! A FEN's castling field: `KQkq`, or the rooks' files as Shredder and X-FEN write them.
//!
//! Board editors and bridges write `KQkq` whatever the position and the game. So a right whose king
//! or rook is not in place is dropped, as python-chess and Fairy-Stockfish drop it.
//!
//! In a game with gates a file names a gate, and a king and a rook at their gates may castle.

use super::DASHES;
use crate::grid::{file_letter, parse_file};
use crate::setup::Setup;
use crate::variant::{Castle, Gates};
use crate::{Color, Piece, Square, SquareSet, Variant};

const SIDE_LETTERS: &str = "KQkq";

#[derive(Default)]
pub struct Rights {
    /// The squares of the rooks that may castle.
    pub rooks: SquareSet,
    pub gates: SquareSet,
    /// The letters of the rights that cannot be used.
    pub dropped: String,
}

/// The way to castle that a right names, if its king and rook stand ready. In a shuffled game, K and
/// Q name the outermost rook on their side.
fn named<'a>(variant: &'a Variant, setup: &Setup, letter: char) -> Option<&'a Castle> {
    let ready = || variant.castles().iter().filter(|castle| setup.has_pieces_for(variant, castle));
    let by_file = || ready().find(|castle| castle.file_letter(variant.grid()) == letter);
    let outermost = || {
        let on_side = ready().filter(|castle| castle.side_letter() == letter);
        on_side.max_by_key(|castle| castle.rook.from.index().abs_diff(castle.king.from.index()))
    };
    let by_letter = ready().find(|castle| castle.letter == letter);
    by_letter.or_else(by_file).or_else(|| outermost().filter(|_| variant.options().shuffle))
}

/// Whether the letter is the file of a rook that could castle if the game were shuffled. Such a
/// right was written on purpose, so to drop it would be to play another game.
fn is_of_chess960(variant: &Variant, setup: &Setup, letter: char) -> bool {
    let grid = variant.grid();
    let castles = variant.castles();
    if SIDE_LETTERS.contains(letter) || castles.iter().any(|castle| castle.letter == letter) {
        return false;
    }
    castles.iter().any(|castle| {
        let rank = grid.rank(castle.king.from);
        let holds = |file: usize, role| {
            let piece = grid.square(file, rank).and_then(|square| setup.board[square.index()]);
            piece == Some(Piece::new(castle.color, role))
        };
        castle.letter.is_ascii_uppercase() == letter.is_ascii_uppercase()
            && parse_file(letter).is_some_and(|file| holds(file, castle.rook_role))
            && (0..grid.files()).any(|file| holds(file, variant.king()))
    })
}

/// Whether this side's gates still matter. If not, its files are the castling rights of Chess960.
fn has_gates(variant: &Variant, setup: &Setup, color: Color) -> bool {
    let layout = variant.layout();
    let can_enter = || layout.recycles_captures() || setup.hands.of(color).next().is_some();
    variant.has_gates() && (layout.gates != Gates::Entry || can_enter())
}

/// The gate that a file names, if its side has a piece there.
fn gate(variant: &Variant, setup: &Setup, color: Color, letter: char) -> Option<Square> {
    let grid = variant.grid();
    let square = grid.square(parse_file(letter)?, color.pick(0, grid.ranks() - 1))?;
    setup.board[square.index()].filter(|piece| piece.color() == color).map(|_| square)
}

pub fn parse(variant: &Variant, setup: &Setup, text: &str) -> Result<Rights, String> {
    let mut rights = Rights::default();
    for letter in text.chars().filter(|letter| !DASHES.contains(letter)) {
        let is_file = parse_file(letter).is_some_and(|file| file < variant.grid().files());
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        if is_file && !SIDE_LETTERS.contains(letter) && has_gates(variant, setup, color) {
            match gate(variant, setup, color, letter) {
                Some(square) => rights.gates |= square.into(),
                None => rights.dropped.push(letter),
            }
        } else if let Some(castle) = named(variant, setup, letter) {
            rights.rooks |= castle.rook.from.into();
        } else if is_of_chess960(variant, setup, letter) {
            return Err(format!(
                "the castling right {letter:?} is one of Chess960; play with the rule \
                 shuffle=true, or remove the right"
            ));
        } else if is_file || SIDE_LETTERS.contains(letter) {
            rights.dropped.push(letter);
        } else {
            return Err(format!(
                "{letter:?} is no castling right; write some of \"{SIDE_LETTERS}\", the rooks' \
                 files, or \"-\""
            ));
        }
    }
    for castle in variant.castles().iter().filter(|castle| setup.has_pieces_for(variant, castle)) {
        if rights.gates.contains(castle.king.from) && rights.gates.contains(castle.rook.from) {
            rights.rooks |= castle.rook.from.into();
        }
    }
    Ok(rights)
}

/// Each side's rights, and then those of its gates that the rights do not imply.
pub fn write(variant: &Variant, setup: &Setup) -> String {
    let mut text = String::new();
    for color in Color::ALL {
        let mut gates = setup.gates & variant.grid().whole_rank(color, 0);
        for castle in setup.castles(variant).filter(|castle| castle.color == color) {
            text.push(castle.letter);
            gates = gates & !SquareSet::from(castle.rook.from);
            if castle.letter == castle.side_letter() {
                gates = gates & !SquareSet::from(castle.king.from);
            } else {
                gates |= castle.king.from.into();
            }
        }
        if has_gates(variant, setup, color) {
            let files = gates.iter().map(|gate| file_letter(variant.grid().file(gate)));
            text.extend(files.map(|letter| color.pick(letter.to_ascii_uppercase(), letter)));
        }
    }
    text
}
