//! Roles, pieces and moves.
//!
//! A role is only an index into the variant's list of pieces. Roles and pieces are stored plus one,
//! as non-zero bytes, so that an `Option` of either is also one byte.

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

/// A set of roles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RoleSet(u32);

impl RoleSet {
    pub const EMPTY: RoleSet = RoleSet(0);
    pub const ALL: RoleSet = RoleSet((1 << Role::LIMIT) - 1);

    #[inline]
    pub fn contains(self, role: Role) -> bool {
        // The remainder changes nothing, but shows the compiler that the shift cannot overflow.
        self.0 >> (role.index() % 32) & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn union(self, other: RoleSet) -> RoleSet {
        RoleSet(self.0 | other.0)
    }

    /// The roles, from the lowest index up.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Role> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let first = Role::new(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(first)
        })
    }
}

impl From<Role> for RoleSet {
    fn from(role: Role) -> RoleSet {
        RoleSet(1 << role.index())
    }
}

impl FromIterator<Role> for RoleSet {
    fn from_iter<I: IntoIterator<Item = Role>>(roles: I) -> RoleSet {
        roles.into_iter().fold(RoleSet::EMPTY, |set, role| set.union(role.into()))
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

/// A move as UCI gives it. [`Game::move_kind`](crate::Game::move_kind) tells what it does.
///
/// Castling is the king's move, or the king's move onto its rook where the start is shuffled or
/// the king could go there without castling. A drop has its square twice, and so have a pass and a
/// promotion on the spot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    /// Where the piece stands.
    pub from: Square,
    /// Where it lands.
    pub to: Square,
    /// What the piece becomes, what is dropped, or what enters on the square that it leaves.
    pub promotion: Option<Role>,
}

impl Move {
    /// Room for the moves of nearly any position, so that a list of them seldom grows.
    pub(crate) const LIST_CAPACITY: usize = 64;

    /// A move without promotion.
    #[inline]
    pub const fn new(from: Square, to: Square) -> Move {
        Move { from, to, promotion: None }
    }

    /// A drop from the hand, which starts and ends on one square.
    #[inline]
    pub const fn drop(role: Role, to: Square) -> Move {
        Move { from: to, to, promotion: Some(role) }
    }

    /// Whether it only gives the turn away.
    #[inline]
    pub fn is_pass(self) -> bool {
        self.from == self.to && self.promotion.is_none()
    }

    #[inline]
    pub(crate) fn unpromoted(self) -> Move {
        Move::new(self.from, self.to)
    }

    /// What this move drops, if it is a drop. Sittuyin's promotion on the spot looks like one, and
    /// only [`Game::move_kind`](crate::Game::move_kind) can tell them apart.
    #[inline]
    pub fn dropped(self) -> Option<Role> {
        self.promotion.filter(|_| self.from == self.to)
    }
}

/// What a move does, apart from promoting or changing colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MoveKind {
    /// It goes to an empty square.
    Quiet,
    /// It takes what stands on its target.
    Capture,
    /// It takes a piece that has just skipped its target.
    EnPassant,
    /// The king and a rook move together.
    Castling,
    /// A piece comes from the hand.
    Drop,
    /// Nothing moves.
    Pass,
}
