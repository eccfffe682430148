//! One way in which a piece moves, such as a rook's slide or a pawn's capture.
//!
//! A [`Way`] has a shape, and a course for each direction in which it goes. A course is the list of
//! steps that the shape takes, and is mostly a single step. Courses are written for White, and
//! turned half round for Black.

use std::collections::BTreeSet;

use crate::{ByColor, Color, Grid, Square, SquareSet};

/// Files to the right, and ranks forward, as White sees them.
pub type Step = (i32, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// Takes its steps in turn, over and over, and stops at the first piece.
    Ride,
    /// One leap, which a piece on its way blocks. The way is straight at first, then diagonal.
    Lame,
    /// Slides by its first step to an empty square, and then by its second, if a screen stands one
    /// second step behind that square.
    Bounce,
    /// Slides up to a screen, and on from behind it.
    Hop,
    /// Takes its first step once, and then slides by its second.
    Bend,
    /// Takes each of its steps once, over empty squares, and stops only after the last.
    Path,
}

/// Whether a way leads to empty squares, to captures, or to both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mode {
    pub moves: bool,
    pub captures: bool,
}

/// The part of the board to which a way is kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub from: ByColor<SquareSet>,
    pub to: ByColor<SquareSet>,
    /// The same in words, such as `only from ranks 6, 7`.
    pub words: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Way {
    pub shape: Shape,
    pub mode: Mode,
    /// The most steps; for the shapes with a screen, after it.
    pub range: usize,
    /// The steps, for each direction in which it goes.
    pub courses: BTreeSet<Vec<Step>>,
    /// Whether it is open only from the piece's first squares.
    pub is_first: bool,
    pub bounds: Option<Bounds>,
}

/// A range that is longer than any line on any board.
pub const UNLIMITED: usize = 127;

/// The steps in every rotation and reflection.
pub fn images(steps: &[Step]) -> BTreeSet<Vec<Step>> {
    let mut images = BTreeSet::new();
    for (right, forward) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
        images.insert(steps.iter().map(|&(x, y)| (right * x, forward * y)).collect());
        images.insert(steps.iter().map(|&(x, y)| (right * y, forward * x)).collect());
    }
    images
}

/// The steps in every rotation and reflection, starting from each.
pub fn all_courses(steps: &[Step]) -> BTreeSet<Vec<Step>> {
    let from = |first: usize| images(&[&steps[first..], &steps[..first]].concat());
    (0..steps.len()).flat_map(from).collect()
}

/// A lame leap, square by square.
pub fn lame_steps((x, y): Step) -> Vec<Step> {
    let straight = if x.abs() > y.abs() { (x.signum(), 0) } else { (0, y.signum()) };
    let diagonals = x.abs().min(y.abs()) as usize;
    let mut steps = vec![straight; x.abs().abs_diff(y.abs()) as usize];
    steps.extend(std::iter::repeat_n((x.signum(), y.signum()), diagonals));
    steps
}

/// The course as this side takes it. Black sits across the board, so its left is White's right.
pub fn oriented(course: &[Step], color: Color) -> Vec<Step> {
    let sign = color.pick(1, -1);
    course.iter().map(|&(x, y)| (sign * x, sign * y)).collect()
}

/// The smallest part of a way: one direction, and either moving or capturing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom {
    shape: Shape,
    captures: bool,
    is_first: bool,
    range: usize,
    course: Vec<Step>,
}

/// The ways split into their atoms, so that two spellings of one piece compare equal.
pub fn atoms(ways: &[Way]) -> BTreeSet<Atom> {
    let mut atoms = BTreeSet::new();
    for &Way { shape, mode, range, ref courses, is_first, .. } in ways {
        for course in courses {
            let atom = |captures| Atom { shape, captures, is_first, range, course: course.clone() };
            if mode.moves {
                atoms.insert(atom(false));
            }
            if mode.captures {
                atoms.insert(atom(true));
            }
        }
    }
    atoms
}

/// Whether the piece moves the same when every step is changed like this.
pub fn is_symmetric(ways: &[Way], change: fn(Step) -> Step) -> bool {
    let changed =
        |atom: Atom| Atom { course: atom.course.into_iter().map(change).collect(), ..atom };
    atoms(ways).into_iter().map(changed).collect::<BTreeSet<_>>() == atoms(ways)
}

/// A square that a piece can reach.
pub struct Landing {
    pub to: Square,
    /// The squares on the way there, which must be empty.
    pub passed: SquareSet,
}

impl Way {
    /// Each square on which it can land by this course. Any need for a screen is ignored.
    pub fn landings(&self, grid: &Grid, from: Square, course: &[Step]) -> Vec<Landing> {
        let (steps, most) = match self.shape {
            Shape::Ride | Shape::Bounce | Shape::Hop => (course.to_vec(), self.range),
            Shape::Lame => (lame_steps(course[0]), lame_steps(course[0]).len()),
            Shape::Path => (course.to_vec(), course.len()),
            Shape::Bend => ([vec![course[0]], vec![course[1]; self.range]].concat(), self.range),
        };
        let mut passed = SquareSet::EMPTY;
        let mut landings = Vec::new();
        for to in grid.path(from, &steps, most) {
            landings.push(Landing { to, passed });
            passed |= to.into();
        }
        if matches!(self.shape, Shape::Lame | Shape::Path) {
            // These stop only after their last step.
            landings.retain(|landing| landing.passed.len() + 1 == most);
        }
        landings
    }

    /// Where this side's piece could land on an empty board.
    pub fn targets(&self, grid: &Grid, from: Square, color: Color) -> SquareSet {
        let landings = |course: &Vec<Step>| self.landings(grid, from, &oriented(course, color));
        let targets = self.courses.iter().flat_map(landings).map(|landing| landing.to);
        targets.collect::<SquareSet>() & self.allowed_targets(color, from)
    }

    /// The squares on which its bounds let it land.
    pub fn allowed_targets(&self, color: Color, from: Square) -> SquareSet {
        match &self.bounds {
            None => SquareSet::ALL,
            Some(bounds) if bounds.from[color].contains(from) => bounds.to[color],
            Some(_) => SquareSet::EMPTY,
        }
    }
}
