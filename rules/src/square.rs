//! Squares, and sets of them.
//!
//! A board has at most 128 squares, so a set is one `u128` with a bit for each.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

/// A square, numbered `rank * files + file` from White's left corner. A [`Grid`] names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Square(u8);

impl Square {
    /// The most squares that a board can have.
    pub const LIMIT: usize = 128;

    /// The square of this number, if it is below [`Square::LIMIT`].
    #[inline]
    pub const fn new(index: usize) -> Option<Square> {
        if index < Self::LIMIT { Some(Square(index as u8)) } else { None }
    }

    #[inline]
    pub(crate) const fn at(index: usize) -> Square {
        debug_assert!(index < Self::LIMIT);
        Square(index as u8)
    }

    /// The square's number.
    #[inline]
    pub const fn index(self) -> usize {
        // The mask changes nothing, but spares table lookups their bounds checks.
        self.0 as usize % Self::LIMIT
    }

    /// The square's number as a byte, which is faster to divide.
    #[inline]
    pub(crate) const fn byte(self) -> u8 {
        self.0
    }
}

/// A set of squares. It iterates from the lowest number up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SquareSet(pub(crate) u128);

impl SquareSet {
    /// No square.
    pub const EMPTY: SquareSet = SquareSet(0);
    pub(crate) const ALL: SquareSet = SquareSet(!0);

    /// Whether the square is in the set.
    #[inline]
    pub fn contains(self, square: Square) -> bool {
        self.words()[square.index() / 64] >> (square.index() % 64) & 1 != 0
    }

    /// How many squares the set holds.
    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set holds no square.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The squares, from the lowest number up.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Square> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let first = SquareSet(rest).first()?;
            rest &= rest - 1;
            Some(first)
        })
    }

    /// Visits the squares in the order of [`SquareSet::iter`]. Hot loops use this in place of
    /// `for`: it scans one 64-bit word at a time, which is faster than an iterator over 128 bits.
    #[inline(always)]
    pub(crate) fn for_each(self, mut visit: impl FnMut(Square)) {
        let [mut word, mut next] = self.words();
        let mut base = 0;
        loop {
            while word != 0 {
                visit(Square(base + word.trailing_zeros() as u8));
                word &= word - 1;
            }
            if next == 0 {
                return;
            }
            word = next;
            next = 0;
            base = 64;
        }
    }

    /// The squares numbered from `low` to `high`.
    #[inline]
    pub(crate) fn span(low: Square, high: Square) -> SquareSet {
        SquareSet(!0 << low.index() & !0 >> (Square::LIMIT - 1 - high.index()))
    }

    /// The square with the lowest number.
    #[inline]
    pub fn first(self) -> Option<Square> {
        Square::new(self.0.trailing_zeros() as usize)
    }

    /// The only square, if there is exactly one.
    #[inline]
    pub(crate) fn single(self) -> Option<Square> {
        self.first().filter(|_| self.0 & self.0.wrapping_sub(1) == 0)
    }

    /// The set as bits: squares 0 to 63, then the rest.
    #[inline]
    pub fn words(self) -> [u64; 2] {
        [self.0 as u64, (self.0 >> 64) as u64]
    }
}

impl From<Square> for SquareSet {
    #[inline]
    fn from(square: Square) -> Self {
        SquareSet(1 << square.index())
    }
}

impl FromIterator<Square> for SquareSet {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        squares.into_iter().fold(Self::EMPTY, |set, square| set | square.into())
    }
}

impl BitAnd for SquareSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        SquareSet(self.0 & other.0)
    }
}

impl BitOr for SquareSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        SquareSet(self.0 | other.0)
    }
}

impl BitOrAssign for SquareSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitXor for SquareSet {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        SquareSet(self.0 ^ other.0)
    }
}

impl Not for SquareSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        SquareSet(!self.0)
    }
}
