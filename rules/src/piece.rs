use std::num::NonZeroU8;

use crate::{Color, Square};

/// A kind of piece: an index into [`Variant::pieces`](crate::Variant::pieces).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Role(NonZeroU8);

impl Role {
    /// The most kinds of piece that a variant can have: one for each letter.
    pub const LIMIT: usize = 26;

    /// The role of this index, if it is below [`Role::LIMIT`].
    #[inline]
    pub const fn new(index: usize) -> Option<Role> {
        if index < Self::LIMIT { Some(Role::at(index)) } else { None }
    }

    #[inline]
    pub(crate) const fn at(index: usize) -> Role {
        Role(NonZeroU8::MIN.saturating_add(index as u8))
    }

    /// The role's index.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A role with a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece(NonZeroU8);

impl Piece {
    /// The piece of this colour and role.
    #[inline]
    pub fn new(color: Color, role: Role) -> Piece {
        Piece(NonZeroU8::MIN.saturating_add((role.index() * 2 + color as usize) as u8))
    }

    /// Who owns it now.
    #[inline]
    pub fn color(self) -> Color {
        if self.index().is_multiple_of(2) { Color::White } else { Color::Black }
    }

    /// What kind of piece it is.
    #[inline]
    pub fn role(self) -> Role {
        Role::at(self.index() / 2)
    }

    /// Twice the role's index, plus one if the piece is black.
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A move as UCI gives it. Castling is the king's move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    /// Where the piece stands.
    pub from: Square,
    /// Where it lands.
    pub to: Square,
    /// What a pawn becomes.
    pub promotion: Option<Role>,
}

impl Move {
    /// A move without promotion.
    #[inline]
    pub const fn new(from: Square, to: Square) -> Move {
        Move { from, to, promotion: None }
    }
}
