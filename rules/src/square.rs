use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

use crate::Color;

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

    /// The same as iterating, but faster.
    #[inline(always)]
    pub(crate) fn for_each(self, mut visit: impl FnMut(Square)) {
        let ([mut word, mut next], mut base) = (self.words(), 0);
        loop {
            while word != 0 {
                visit(Square(base + word.trailing_zeros() as u8));
                word &= word - 1;
            }
            if next == 0 {
                return;
            }
            (word, next, base) = (next, 0, 64);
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

/// The shape of a board: a rectangle, of which some squares may be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    files: u8,
    ranks: u8,
    squares: SquareSet,
}

impl Grid {
    pub(crate) fn new(files: usize, ranks: usize, missing: SquareSet) -> Grid {
        let all: SquareSet = (0..files * ranks).map(Square::at).collect();
        Grid { files: files as u8, ranks: ranks as u8, squares: all & !missing }
    }

    /// The board's width.
    #[inline]
    pub fn files(&self) -> usize {
        self.files.into()
    }

    /// The board's height.
    #[inline]
    pub fn ranks(&self) -> usize {
        self.ranks.into()
    }

    /// Files times ranks: every square's number is below this.
    #[inline]
    pub fn area(&self) -> usize {
        self.files() * self.ranks()
    }

    /// The squares that exist.
    #[inline]
    pub fn squares(&self) -> SquareSet {
        self.squares
    }

    /// The square on this file and rank, both counted from 0, if it exists.
    pub fn square(&self, file: usize, rank: usize) -> Option<Square> {
        (file < self.files() && rank < self.ranks())
            .then(|| Square::at(rank * self.files() + file))
            .filter(|&square| self.squares.contains(square))
    }

    /// The square's file, counted from 0.
    #[inline]
    pub fn file(&self, square: Square) -> usize {
        (square.0 % self.files).into()
    }

    /// The square's rank, counted from 0.
    #[inline]
    pub fn rank(&self, square: Square) -> usize {
        (square.0 / self.files).into()
    }

    /// The square's rank, counted from 0 on this player's side.
    #[inline]
    pub fn relative_rank(&self, color: Color, square: Square) -> usize {
        color.pick(self.rank(square), self.ranks() - 1 - self.rank(square))
    }

    /// The squares that exist and pass this test.
    pub(crate) fn select(&self, test: impl Fn(Square) -> bool) -> SquareSet {
        self.squares.iter().filter(|&square| test(square)).collect()
    }

    /// The squares of this rank, counted from 0 on this player's side.
    pub(crate) fn whole_rank(&self, color: Color, rank: usize) -> SquareSet {
        self.select(|square| self.relative_rank(color, square) == rank)
    }

    /// The squares on the same files, and as far from the other side.
    pub(crate) fn flipped(&self, squares: SquareSet) -> SquareSet {
        let image = |at| self.square(self.file(at), self.relative_rank(Color::Black, at));
        squares.iter().filter_map(image).collect()
    }

    /// The squares on the same ranks, and as far from the other edge.
    pub(crate) fn mirrored(&self, squares: SquareSet) -> SquareSet {
        let image = |at| self.square(self.files() - 1 - self.file(at), self.rank(at));
        squares.iter().filter_map(image).collect()
    }

    pub(crate) fn is_chessboard(&self) -> bool {
        (self.files, self.ranks, self.squares.len()) == (8, 8, 64)
    }

    pub(crate) fn step(&self, from: Square, (x, y): (i32, i32)) -> Option<Square> {
        self.square(
            self.file(from).checked_add_signed(x as isize)?,
            self.rank(from).checked_add_signed(y as isize)?,
        )
    }

    /// The squares that these steps, over and over, land on before they leave the board or come back.
    pub(crate) fn path(
        &self,
        from: Square,
        steps: &[(i32, i32)],
        most: usize,
    ) -> impl Iterator<Item = Square> {
        steps.iter().cycle().take(most).scan((from, SquareSet::from(from)), |(at, seen), &step| {
            *at = self.step(*at, step).filter(|&next| !seen.contains(next))?;
            *seen |= (*at).into();
            Some(*at)
        })
    }

    /// The squares that touch this one at a side or a corner.
    pub fn neighbours(&self, square: Square) -> SquareSet {
        let near = |at: usize| at.saturating_sub(1)..=at + 1;
        let ranks = |file| near(self.rank(square)).filter_map(move |rank| self.square(file, rank));
        near(self.file(square)).flat_map(ranks).filter(|&other| other != square).collect()
    }

    /// The square's name, such as `e4`.
    pub fn name(&self, square: Square) -> String {
        format!("{}{}", file_letter(self.file(square)), self.rank(square) + 1)
    }

    /// The square of this name, if it exists.
    pub fn parse(&self, name: &str) -> Option<Square> {
        let (file, rank) = name.split_at_checked(1)?;
        self.square(parse_file(file.chars().next()?)?, parse_rank(rank)?)
    }

    /// Two names with nothing between them, such as `e1g1`.
    pub(crate) fn parse_pair(&self, text: &str) -> Option<(Square, Square)> {
        let mut halves = (2..=3).filter_map(|at| text.split_at_checked(at));
        halves.find_map(|(first, second)| self.parse(first).zip(self.parse(second)))
    }
}

pub(crate) fn file_letter(file: usize) -> char {
    (b'a' + file as u8).into()
}

pub(crate) fn parse_file(letter: char) -> Option<usize> {
    letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() as usize - 'a' as usize)
}

pub(crate) fn parse_rank(digits: &str) -> Option<usize> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse::<usize>().ok()?.checked_sub(1)
}
