//! What the parts of a definition refer to: the board, the pieces and the start.
//!
//! A definition names pieces by their letters, and the engines know them by their roles. A
//! [`Scope`] turns the one into the other, for the readers of each family of rules.

use std::collections::BTreeMap;

use super::fields::{Fault, Field};
use super::pieces::{Mark, PieceKind};
use crate::piece::RoleSet;
use crate::{ByColor, Color, Grid, Piece, Role, Square, SquareSet};

/// Reads a list of letters, each of which must be among the `known`.
pub fn letters(field: &Field, known: &str) -> Result<String, Fault> {
    let letters = field.text("the letters of pieces")?.to_uppercase().replace([' ', ','], "");
    match letters.chars().find(|&letter| !known.contains(letter)) {
        Some(stray) => {
            let fix = "list pieces by their letters, as in \"KQ\", or define it in [pieces]";
            Err(field.fault(format!("{stray:?} is no piece; {fix}")))
        }
        None => Ok(letters),
    }
}

/// Reads a table by letter, such as `{ Q = 1 }`.
pub fn by_letter<T>(
    field: &Field,
    known: &str,
    read: impl Fn(&Field) -> Result<T, Fault>,
) -> Result<BTreeMap<char, T>, Fault> {
    let entry = |(key, field): (&str, Field)| match key.parse() {
        Ok(letter) if known.contains(letter) => Ok((letter, read(&field)?)),
        _ => Err(field.fault(format!("{key:?} is no piece; use a letter of [pieces]"))),
    };
    field.entries()?.into_iter().map(entry).collect()
}

pub struct Scope<'a> {
    pub grid: &'a Grid,
    /// By role.
    pub pieces: &'a [PieceKind],
    /// The letters of all that is defined, even if it can never appear and has no role.
    pub known: &'a str,
    /// The start's letters by square, as a FEN has them.
    pub start: &'a [char],
}

impl Scope<'_> {
    /// Every piece of either colour, by [`Piece::index`].
    pub fn all_pieces(&self) -> impl Iterator<Item = Piece> + use<> {
        let of_role = |role| Color::ALL.map(|color| Piece::new(color, Role::at(role)));
        (0..self.pieces.len()).flat_map(of_role)
    }

    pub fn kind(&self, role: Role) -> &PieceKind {
        &self.pieces[role.index()]
    }

    pub fn roles_where(&self, test: impl Fn(&PieceKind) -> bool) -> RoleSet {
        (0..self.pieces.len()).map(Role::at).filter(|&role| test(self.kind(role))).collect()
    }

    /// The roles with these letters, promoted or not.
    pub fn lettered(&self, letters: &str) -> RoleSet {
        self.roles_where(|kind| letters.contains(kind.letter))
    }

    /// The role with this letter and this mark.
    pub fn marked(&self, letter: char, mark: Mark) -> Option<Role> {
        self.roles_where(|kind| kind.letter == letter && kind.mark == mark).iter().next()
    }

    /// Reads letters, or `*` for all, for both sides or for each.
    pub fn roles(&self, field: &Field, default: RoleSet) -> Result<ByColor<RoleSet>, Fault> {
        ByColor::try_from_fn(|color| {
            let read = |field: &Field| match field.text("the letters of pieces")? {
                "*" => Ok(RoleSet::ALL),
                _ => Ok(self.lettered(&letters(field, self.known)?)),
            };
            Ok(field.side(color)?.optional(read)?.unwrap_or(default))
        })
    }

    /// Where this piece stands at the start.
    pub fn start_squares(&self, piece: Piece) -> SquareSet {
        let letter = self.kind(piece.role()).letter;
        let letter = piece.color().pick(letter, letter.to_ascii_lowercase());
        self.grid.select(|square: Square| self.start[square.index()] == letter)
    }
}
