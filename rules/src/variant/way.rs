//! One way in which a piece moves.

use std::collections::BTreeSet;

/// Files to the right, and ranks forward, as White sees them.
pub type Step = (i32, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// Takes its steps in turn, over and over, and stops at the first piece.
    Ride,
    /// One leap, which a piece on the first square of the straighter route blocks.
    Lame,
    /// Slides by its first step to an empty square, and then by its second, if a screen stands one
    /// second step behind that square.
    Bounce,
    /// Slides up to a screen, and on from behind it.
    Hop,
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
}

pub const UNLIMITED: usize = 127;

/// The steps in every rotation and reflection, starting from each.
pub fn all_courses(steps: &[Step]) -> BTreeSet<Vec<Step>> {
    let mut courses = BTreeSet::new();
    for (symmetry, first) in
        (0..8).flat_map(|symmetry| (0..steps.len()).map(move |first| (symmetry, first)))
    {
        let image = |&(x, y): &Step| {
            let (x, y) = if symmetry & 4 == 0 { (x, y) } else { (y, x) };
            (if symmetry & 1 == 0 { x } else { -x }, if symmetry & 2 == 0 { y } else { -y })
        };
        courses.insert(steps[first..].iter().chain(&steps[..first]).map(image).collect());
    }
    courses
}

/// Each way in each direction apart, so that two spellings of one piece compare equal.
pub fn atoms(ways: &[Way]) -> BTreeSet<(Shape, bool, usize, Vec<Step>)> {
    let mut atoms = BTreeSet::new();
    for Way { shape, mode, range, courses } in ways {
        let kinds =
            [(false, mode.moves), (true, mode.captures)].into_iter().filter(|&(_, has)| has);
        atoms.extend(kinds.flat_map(|(captures, _)| {
            courses.iter().map(move |course| (*shape, captures, *range, course.clone()))
        }));
    }
    atoms
}

/// Whether the piece moves the same when every step is changed like this.
pub fn is_symmetric(ways: &[Way], change: fn(Step) -> Step) -> bool {
    let changed = atoms(ways).into_iter().map(|(shape, captures, range, course)| {
        (shape, captures, range, course.into_iter().map(change).collect())
    });
    changed.collect::<BTreeSet<_>>() == atoms(ways)
}

fn steps_in_words(steps: &[Step]) -> String {
    steps.iter().map(|(x, y)| format!("({x}, {y})")).collect::<Vec<_>>().join(", ")
}

impl Way {
    pub fn describe(&self) -> String {
        let Some(course) = self.courses.last() else { return String::new() };
        let is_everywhere = self.courses == all_courses(course);
        let firsts: Vec<Step> = self.courses.iter().map(|course| course[0]).collect();
        let along = match (is_everywhere, &course[..]) {
            (true, [(1, 0)]) => "along a rank or file".into(),
            (true, [(1, 1)]) => "along a diagonal".into(),
            (true, [_]) => format!("by {} in any direction", steps_in_words(course)),
            (false, [(0, 1)]) if firsts.len() == 1 => "straight forward".into(),
            (false, [_]) if firsts == [(-1, 1), (1, 1)] => "diagonally forward".into(),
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
            (Shape::Lame, _) => format!("leaps {along}, unless a piece beside it is in the way"),
            (Shape::Hop, _) => format!("slides {along} over exactly one piece"),
            (Shape::Bounce, _) => format!(
                "slides to an empty square and turns there, {along}, if a piece stands right behind its new course"
            ),
        };
        let limit = match (self.range, self.shape) {
            (UNLIMITED, _) | (1, Shape::Ride | Shape::Lame) => String::new(),
            (range, Shape::Ride) => format!(", up to {range} times"),
            (range, _) => format!(", and at most {range} further"),
        };
        let purpose = match self.mode {
            Mode { moves: false, .. } => ", only to capture",
            Mode { captures: false, .. } => ", but not to capture",
            _ => "",
        };
        action + &limit + purpose
    }
}
