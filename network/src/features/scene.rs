//! A position as sets of squares, from which the named groups of inputs are computed.
//!
//! Their code runs for every evaluation, and is compiled three times: for the pieces of chess in
//! their usual order (`ORTHODOX`), for other boards of up to 64 squares, and for larger ones.
//! A "side" is 0 for the mover and 1 for the other player.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use andernach_rules::{Color, Game, Geometry, Piece, Role, Square, SquareSet, Survey};

use super::worth::{Order, Ranked};

/// A set of squares in the narrowest integer that holds the board.
pub trait Bits:
    Copy + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + BitOrAssign + Not<Output = Self>
{
    const EMPTY: Self;
    /// Its number of 64-bit words.
    const WORDS: usize;

    fn narrow(wide: u128) -> Self;
    fn widen(self) -> u128;
    fn count(self) -> usize;
    /// 1 if the square is in the set, and else 0.
    fn bit(self, square: Square) -> usize;
    /// Removes the square with the lowest number.
    fn pop(&mut self) -> Option<Square>;

    #[inline(always)]
    fn of(set: SquareSet) -> Self {
        Self::from_words(set.words())
    }

    #[inline(always)]
    fn from_words([low, high]: [u64; 2]) -> Self {
        Self::narrow(u128::from(high) << 64 | u128::from(low))
    }

    /// Every square if this one is in the set, and else none.
    #[inline(always)]
    fn all_if(self, square: Square) -> Self {
        Self::narrow((self.bit(square) as u128).wrapping_neg())
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        self & other != Self::EMPTY
    }
}

macro_rules! impl_bits {
    ($integer:ty) => {
        impl Bits for $integer {
            const EMPTY: Self = 0;
            const WORDS: usize = size_of::<Self>() / 8;

            #[inline(always)]
            fn narrow(wide: u128) -> Self {
                wide as Self
            }

            #[inline(always)]
            fn widen(self) -> u128 {
                self as u128
            }

            #[inline(always)]
            fn count(self) -> usize {
                self.count_ones() as usize
            }

            #[inline(always)]
            fn bit(self, square: Square) -> usize {
                self.wrapping_shr(square.index() as u32) as usize & 1
            }

            #[inline(always)]
            fn pop(&mut self) -> Option<Square> {
                if *self == 0 {
                    return None;
                }
                let first = self.trailing_zeros() as usize;
                *self &= *self - 1;
                Square::new(first)
            }
        }
    };
}
impl_bits!(u64);
impl_bits!(u128);

/// A power of two above [`Role::LIMIT`], so that taking an index modulo it spares a bounds check.
pub const ROLE_SLOTS: usize = 32;

/// Each pair is by side.
pub struct Scene<'a, B, const ORTHODOX: bool> {
    pub game: &'a Game,
    /// The place of the rule in force among the variant's rules.
    pub rule: usize,
    pub colors: [Color; 2],
    pub owned: [B; 2],
    pub empty: B,
    /// The squares that a side attacks or defends.
    pub attacked: [B; 2],
    pub attacked_twice: [B; 2],
    order: &'a Order,
    by_role: [B; ROLE_SLOTS],
    geometry: Geometry<'a>,
    occupied: SquareSet,
}

/// What a piece could do from a square.
#[derive(Clone, Copy)]
pub struct Sight<B> {
    /// The squares that it attacks or defends.
    pub attacks: B,
    /// The squares that it could move to or capture on, whatever that would do to its king.
    pub targets: B,
}

impl<'a, B: Bits, const ORTHODOX: bool> Scene<'a, B, ORTHODOX> {
    #[inline(always)]
    pub fn new(game: &'a Game, survey: &Survey, rule: usize, order: &'a Order) -> Self {
        let us = game.turn();
        let occupied = game.owned(us) | game.owned(!us);
        let mut by_role = [B::EMPTY; ROLE_SLOTS];
        game.for_each_role(|role, squares| by_role[role.index() % ROLE_SLOTS] |= B::of(squares));
        Scene {
            game,
            rule,
            colors: [us, !us],
            owned: [B::of(game.owned(us)), B::of(game.owned(!us))],
            empty: !B::of(occupied),
            attacked: [B::of(survey.attacked[us]), B::of(survey.attacked[!us])],
            attacked_twice: [B::of(survey.attacked_twice[us]), B::of(survey.attacked_twice[!us])],
            order,
            by_role,
            geometry: if ORTHODOX { Geometry::ORTHODOX } else { game.variant().geometry() },
            occupied,
        }
    }

    /// The roles from the least to the greatest.
    #[inline(always)]
    pub fn order(&self) -> &'a [Ranked] {
        if ORTHODOX { &Order::ORTHODOX } else { &self.order.ascending }
    }

    /// Visits each place in [`Scene::order`]. For chess this is six calls with constants, so each
    /// role gets code of its own.
    #[inline(always)]
    pub fn for_each_place(&self, mut visit: impl FnMut(usize)) {
        if ORTHODOX {
            visit(0);
            visit(1);
            visit(2);
            visit(3);
            visit(4);
            visit(5);
        } else {
            for place in 0..self.order().len() {
                visit(place);
            }
        }
    }

    /// Both sides' pieces of this role.
    #[inline(always)]
    pub fn pieces(&self, role: Role) -> B {
        self.by_role[role.index() % ROLE_SLOTS]
    }

    /// The index of the role on an occupied square.
    #[inline(always)]
    pub fn role_at(&self, square: Square) -> usize {
        self.game.piece_at(square).map_or(0, |piece| piece.role().index())
    }

    #[inline(always)]
    pub fn piece(&self, side: usize, role: Role) -> Piece {
        Piece::new(self.colors[side], role)
    }

    /// A row within rule × side × role.
    #[inline(always)]
    pub fn piece_row(&self, side: usize, role: Role) -> usize {
        (2 * self.rule + side) * self.order().len() + role.index()
    }

    /// What all of this side's pieces of this role attack.
    #[inline(always)]
    pub fn attacks_of(&self, side: usize, role: Role) -> B {
        let mut attacks = B::EMPTY;
        let mut pieces = self.pieces(role) & self.owned[side];
        while let Some(from) = pieces.pop() {
            attacks |= self.sight(side, role, from).attacks;
        }
        attacks
    }

    #[inline(always)]
    pub fn sight(&self, side: usize, role: Role, from: Square) -> Sight<B> {
        let reached = self.geometry.targets(self.piece(side, role), from, self.occupied);
        let attacks = B::of(reached.captures);
        let targets = attacks & self.owned[1 - side] | B::of(reached.moves) & self.empty;
        Sight { attacks, targets }
    }

    /// The empty squares that a piece could step or leap to. A pawn's double step is not among them.
    #[inline(always)]
    pub fn steps(&self, side: usize, role: Role, from: Square) -> B {
        let reached = self.geometry.targets(self.piece(side, role), from, !SquareSet::EMPTY);
        B::of(reached.moves) & self.empty
    }

    /// The squares from which this side's piece would attack the target. They are those that the
    /// same piece of the other side attacks from there, which is exact for leaps and slides.
    #[inline(always)]
    pub fn posts(&self, side: usize, role: Role, target: Square) -> B {
        self.sight(1 - side, role, target).attacks
    }
}

/// Appends a row if it is wanted, with no branch for the processor to mispredict.
#[inline(always)]
pub fn push_if(rows: &mut Vec<u16>, is_wanted: bool, row: usize) {
    let length = rows.len() + usize::from(is_wanted);
    rows.push(row as u16);
    rows.truncate(length);
}
