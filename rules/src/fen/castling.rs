//! A FEN's castling field: `KQkq`, or the rooks' files as Shredder and X-FEN write them.
//!
//! Board editors and bridges write `KQkq` whatever the position and the game. So a right whose king
//! or rook is not in place is dropped, as python-chess and Fairy-Stockfish drop it.

use super::DASHES;
use crate::grid::parse_file;
use crate::setup::Setup;
use crate::variant::Castle;
use crate::{Piece, SquareSet, Variant};

const SIDE_LETTERS: &str = "KQkq";

#[derive(Default)]
pub struct Rights {
    /// The squares of the rooks that may castle.
    pub rooks: SquareSet,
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

pub fn parse(variant: &Variant, setup: &Setup, text: &str) -> Result<Rights, String> {
    let mut rights = Rights::default();
    for letter in text.chars().filter(|letter| !DASHES.contains(letter)) {
        let is_file = parse_file(letter).is_some_and(|file| file < variant.grid().files());
        if let Some(castle) = named(variant, setup, letter) {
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
    Ok(rights)
}
