//! One way in which a piece moves.

use std::collections::BTreeSet;

use crate::{Grid, Square, SquareSet};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mode {
    pub moves: bool,
    pub captures: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Way {
    pub shape: Shape,
    pub mode: Mode,
    /// The most steps; for the shapes with a screen, after it.
    pub range: usize,
    /// The steps, for each direction in which it goes.
    pub courses: BTreeSet<Vec<Step>>,
    /// Whether it is open only from the piece's first squares.
    pub is_first: bool,
}

pub const UNLIMITED: usize = 127;

/// The steps in every rotation and reflection.
pub fn images(steps: &[Step]) -> BTreeSet<Vec<Step>> {
    let image = |symmetry: u8| {
        let turned = move |&(x, y): &Step| {
            let (x, y) = if symmetry & 4 == 0 { (x, y) } else { (y, x) };
            (if symmetry & 1 == 0 { x } else { -x }, if symmetry & 2 == 0 { y } else { -y })
        };
        steps.iter().map(turned).collect()
    };
    (0..8).map(image).collect()
}

/// The steps in every rotation and reflection, starting from each.
pub fn all_courses(steps: &[Step]) -> BTreeSet<Vec<Step>> {
    let from = |first: usize| images(&[&steps[first..], &steps[..first]].concat());
    (0..steps.len()).flat_map(from).collect()
}

/// A lame leap, square by square.
fn lame_steps((x, y): Step) -> Vec<Step> {
    let straight = if x.abs() > y.abs() { (x.signum(), 0) } else { (0, y.signum()) };
    let diagonals = x.abs().min(y.abs()) as usize;
    let mut steps = vec![straight; x.abs().abs_diff(y.abs()) as usize];
    steps.extend(std::iter::repeat_n((x.signum(), y.signum()), diagonals));
    steps
}

/// A way in one direction: its shape, whether it captures, whether it is a first move, its range
/// and its steps.
type Atom = (Shape, bool, bool, usize, Vec<Step>);

/// Each way in each direction apart, so that two spellings of one piece compare equal.
pub fn atoms(ways: &[Way]) -> BTreeSet<Atom> {
    let mut atoms = BTreeSet::new();
    for Way { shape, mode, range, courses, is_first } in ways {
        let kinds =
            [(false, mode.moves), (true, mode.captures)].into_iter().filter(|&(_, has)| has);
        atoms.extend(kinds.flat_map(|(captures, _)| {
            courses.iter().map(move |course| (*shape, captures, *is_first, *range, course.clone()))
        }));
    }
    atoms
}

/// Whether the piece moves the same when every step is changed like this.
pub fn is_symmetric(ways: &[Way], change: fn(Step) -> Step) -> bool {
    let changed = atoms(ways).into_iter().map(|(shape, captures, is_first, range, course)| {
        (shape, captures, is_first, range, course.into_iter().map(change).collect())
    });
    changed.collect::<BTreeSet<_>>() == atoms(ways)
}

fn steps_in_words(steps: &[Step]) -> String {
    steps.iter().map(|(x, y)| format!("({x}, {y})")).collect::<Vec<_>>().join(", ")
}

impl Way {
    /// Each square on which it can land by this course, with the squares that must be empty. A
    /// screen is not looked for.
    pub fn landings(&self, grid: &Grid, from: Square, course: &[Step]) -> Vec<(Square, SquareSet)> {
        let (steps, most) = match self.shape {
            Shape::Ride | Shape::Bounce | Shape::Hop => (course.to_vec(), self.range),
            Shape::Lame => (lame_steps(course[0]), lame_steps(course[0]).len()),
            Shape::Path => (course.to_vec(), course.len()),
            Shape::Bend => ([vec![course[0]], vec![course[1]; self.range]].concat(), self.range),
        };
        let mut passed = SquareSet::EMPTY;
        let mut landings = Vec::new();
        for to in grid.path(from, &steps, most) {
            landings.push((to, passed));
            passed |= to.into();
        }
        if matches!(self.shape, Shape::Lame | Shape::Path) {
            landings.retain(|(_, passed)| passed.len() + 1 == most);
        }
        landings
    }

    /// Where White's piece, or with a `sign` of -1 Black's, could land on an empty board.
    pub fn targets(&self, grid: &Grid, from: Square, sign: i32) -> SquareSet {
        let landings = |course: &Vec<Step>| {
            let course: Vec<Step> = course.iter().map(|&(x, y)| (sign * x, sign * y)).collect();
            self.landings(grid, from, &course)
        };
        self.courses.iter().flat_map(landings).map(|(to, _)| to).collect()
    }

    fn describe_bent(&self, course: &[Step]) -> String {
        let directions = match self.courses == images(course) {
            true => "in any direction".into(),
            false => {
                let firsts: BTreeSet<Step> = self.courses.iter().map(|course| course[0]).collect();
                format!("starting with one of {}", steps_in_words(&Vec::from_iter(firsts)))
            }
        };
        let (first, rest) = (steps_in_words(&course[..1]), steps_in_words(&course[1..]));
        match self.shape {
            Shape::Bend => {
                format!("steps by {first} and may then slide on by {rest}, {directions}")
            }
            _ => format!("goes by {} over empty squares, {directions}", steps_in_words(course)),
        }
    }

    /// The way in words, with the coordinates of its steps where it needs them.
    pub fn describe(&self) -> String {
        self.in_words(false)
    }

    /// The way in words that stand beside its diagram, and so need no coordinates.
    pub fn caption(&self) -> String {
        self.in_words(true)
    }

    fn in_words(&self, is_drawn: bool) -> String {
        let Some(course) = self.courses.last() else { return String::new() };
        let is_everywhere = self.courses == all_courses(course);
        let firsts: Vec<Step> = self.courses.iter().map(|course| course[0]).collect();
        let along = match (is_everywhere, &course[..]) {
            (true, [(1, 0)]) => "along a rank or file".into(),
            (true, [(1, 1)]) => "along a diagonal".into(),
            (false, [(0, 1)]) if firsts.len() == 1 => "straight forward".into(),
            (false, [_]) if firsts == [(-1, 1), (1, 1)] => "diagonally forward".into(),
            _ if is_drawn => "as shown".into(),
            (true, [_]) => format!("by {} in any direction", steps_in_words(course)),
            (false, [_]) => format!("by one of {}", steps_in_words(&firsts)),
            (true, _) => format!("by {} in turn, in any direction", steps_in_words(course)),
            (false, _) => format!(
                "by steps such as {} in turn, starting with one of {}",
                steps_in_words(course),
                steps_in_words(&firsts)
            ),
        };
        let is_short = course.iter().all(|(x, y)| x.abs().max(y.abs()) == 1);
        let action = match (self.shape, self.range) {
            (Shape::Ride, 1) if is_short => format!("steps {along}"),
            (Shape::Ride, 1) => format!("leaps {along}"),
            (Shape::Ride, _) if is_short => format!("slides {along}"),
            (Shape::Ride, _) => {
                format!("leaps again and again {along}, over empty landing squares")
            }
            (Shape::Lame, _) => format!("leaps {along}, unless a piece is in the way"),
            (Shape::Bend, _) if is_drawn => "steps once and may then slide on, as shown".into(),
            (Shape::Path, _) if is_drawn => "goes over empty squares as shown".into(),
            (Shape::Bend | Shape::Path, _) => self.describe_bent(course),
            (Shape::Hop, _) => format!("slides {along} over exactly one piece"),
            (Shape::Bounce, _) => format!(
                "slides to an empty square and turns there, {along}, if a piece stands right behind its new course"
            ),
        };
        let limit = match (self.range, self.shape) {
            (UNLIMITED, _) | (1, Shape::Ride | Shape::Lame) | (_, Shape::Path) => String::new(),
            (range, Shape::Ride) => format!(", up to {range} times"),
            (range, Shape::Bend) => format!(", up to {range} steps in all"),
            (range, _) => format!(", and at most {range} further"),
        };
        let purpose = match self.mode {
            Mode { moves: false, .. } => ", only to capture",
            Mode { captures: false, .. } => ", but not to capture",
            _ => "",
        };
        action + &limit + purpose + if self.is_first { ", as a first move" } else { "" }
    }
}
