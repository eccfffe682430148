//! The `[royal]` of a definition: which pieces may not be left attacked.
//!
//! Without that table, each side has exactly one king. With it, a kind of piece can be royal
//! always, or only once few of its kind are left, and a side may have no royal piece at all.

use super::fields::{Fault, Field, MAX_PIECES};
use super::scope::Scope;
use crate::piece::RoleSet;
use crate::{ByColor, Color, Piece};

#[derive(Clone, Debug, PartialEq)]
pub struct Royalty {
    /// Whether each side has exactly one K, and no other royal piece.
    pub is_usual: bool,
    /// The roles that are royal however many of them there are.
    pub always: ByColor<RoleSet>,
    /// Royal while their side has at most `last_count` of the kind.
    pub last: ByColor<RoleSet>,
    pub last_count: usize,
    /// Whether it is check if all the `last` pieces are attacked at once.
    pub duple_check: bool,
    /// Whether a piece of `[promotion]` can end a check by becoming one more of the `last` pieces.
    pub promotion_ends_check: bool,
    /// Whether the side starts with any of these pieces.
    pub at_start: ByColor<bool>,
}

impl Royalty {
    pub fn read(field: &Field, scope: &Scope) -> Result<Royalty, Fault> {
        field.check_keys(&[
            "pieces",
            "last",
            "last_count",
            "duple_check",
            "promotion_ends_check",
        ])?;
        let last = scope.roles(&field.get("last"), RoleSet::EMPTY)?;
        let default = if field.get("last").is_given() { "" } else { "K" };
        let mut royalty = Royalty {
            is_usual: field.entries()?.is_empty(),
            always: scope.roles(&field.get("pieces"), scope.lettered(default))?,
            last,
            last_count: field.get("last_count").count(1..=MAX_PIECES, 1)?,
            duple_check: field.get("duple_check").flag(false)?,
            promotion_ends_check: field.get("promotion_ends_check").flag(true)?,
            at_start: ByColor::default(),
        };
        if royalty.duple_check && royalty.last.iter().all(|roles| roles.is_empty()) {
            let fault = "duple_check applies only to the pieces in the key last; list some, as in \
                last = \"K\"";
            return Err(field.get("duple_check").fault(fault));
        }
        for piece in scope.all_pieces() {
            let stands = royalty.may_be_royal(piece) && !scope.start_squares(piece).is_empty();
            royalty.at_start[piece.color()] |= stands;
        }
        Ok(royalty)
    }

    /// Whether this piece is royal, or can come to be.
    #[inline]
    pub fn may_be_royal(&self, piece: Piece) -> bool {
        self.always[piece.color()].union(self.last[piece.color()]).contains(piece.role())
    }

    /// Whether either side can ever have a royal piece.
    pub fn has_any(&self) -> bool {
        Color::ALL.into_iter().any(|color| self.applies_to(color))
    }

    /// Whether this side can ever have a royal piece.
    #[inline]
    pub fn applies_to(&self, color: Color) -> bool {
        !self.always[color].union(self.last[color]).is_empty()
    }
}
