//! The shape of a board, and the names of its squares.
//!
//! A [`Square`] is only a number. The grid knows the board's width, and so turns that number into a
//! file and a rank. It also knows which squares are missing from the rectangle.

use crate::{Color, Square, SquareSet};

/// The shape of a board: a rectangle, of which some squares may be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    files: u8,
    ranks: u8,
    wraps: bool,
    squares: SquareSet,
}

impl Grid {
    /// The most files that a board can have: one for each letter.
    pub(crate) const MAX_FILES: usize = 26;
    /// The most ranks that a board can have, since it has at least two files.
    pub(crate) const MAX_RANKS: usize = Square::LIMIT / 2;

    pub(crate) fn new(files: usize, ranks: usize, missing: SquareSet) -> Grid {
        let all: SquareSet = (0..files * ranks).map(Square::at).collect();
        Grid { files: files as u8, ranks: ranks as u8, wraps: false, squares: all & !missing }
    }

    pub(crate) fn with_wrapping(self, wraps: bool) -> Grid {
        Grid { wraps, ..self }
    }

    /// Whether the last file lies beside the first, as on a cylinder.
    pub fn wraps(&self) -> bool {
        self.wraps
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
        (square.byte() % self.files).into()
    }

    /// The square's rank, counted from 0.
    #[inline]
    pub fn rank(&self, square: Square) -> usize {
        (square.byte() / self.files).into()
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
        (self.files, self.ranks, self.squares.len()) == (8, 8, 64) && !self.wraps
    }

    /// The square `x` files to the right and `y` ranks up, if it exists.
    pub(crate) fn step(&self, from: Square, (x, y): (i32, i32)) -> Option<Square> {
        let file = self.file(from) as i32 + x;
        let file = if self.wraps { file.rem_euclid(self.files.into()) } else { file };
        self.square(file.try_into().ok()?, self.rank(from).checked_add_signed(y as isize)?)
    }

    /// The squares reached by taking these steps in a cycle, at most `most` times. The path ends
    /// where it would leave the board or cross itself.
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
        let steps = (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y)));
        let block: SquareSet = steps.filter_map(|step| self.step(square, step)).collect();
        block & !SquareSet::from(square)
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

/// The rank of this name, counted from 0.
pub(crate) fn parse_rank(digits: &str) -> Option<usize> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse::<usize>().ok()?.checked_sub(1)
}
