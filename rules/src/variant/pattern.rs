//! A piece's moves as lines on an endless empty board, from which a diagram can be drawn.

use std::collections::BTreeMap;

use super::PieceKind;
use super::way::{Shape, Step, Way};

/// A repeated step is followed no further than this, which shows how it goes on.
const MAX_STEPS: usize = 7;
/// A screen could stand anywhere on a piece's line. A diagram has it after so many steps.
const STEPS_TO_SCREEN: usize = 2;

/// One way in which White's piece moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// What it does, in words that leave the coordinates to the diagram.
    pub words: String,
    /// Whether it can go to an empty square like this.
    pub moves: bool,
    /// Whether it can capture like this.
    pub captures: bool,
    /// One for each direction, or a single example where they would hide each other.
    pub routes: Vec<Route>,
}

/// A way in one direction. Its squares are files to the right of the piece, and ranks forward.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The squares that it passes before it may first stop.
    pub passes: Vec<Step>,
    /// The squares on which it may stop, in order.
    pub stops: Vec<Step>,
    /// Where another piece must stand.
    pub screen: Option<Step>,
}

/// The square after each of the steps.
fn walk(steps: impl Iterator<Item = Step>) -> Vec<Step> {
    let mut at = (0, 0);
    let mut squares = Vec::new();
    for (x, y) in steps {
        at = (at.0 + x, at.1 + y);
        squares.push(at);
    }
    squares
}

fn route(way: &Way, course: &[Step]) -> Route {
    let first = course[0];
    let last = course[course.len() - 1];
    let range = way.range.min(MAX_STEPS);
    let repeated = std::iter::repeat_n;
    let (mut squares, passed) = match way.shape {
        Shape::Ride => (walk(course.iter().copied().cycle().take(range)), 0),
        Shape::Lame => (vec![first], 0),
        Shape::Path => (walk(course.iter().copied()), course.len() - 1),
        Shape::Bend => (walk(repeated(first, 1).chain(repeated(last, range - 1))), 0),
        Shape::Hop | Shape::Bounce => {
            let steps = repeated(first, STEPS_TO_SCREEN).chain(repeated(last, range));
            (walk(steps), STEPS_TO_SCREEN)
        }
    };
    let stops = squares.split_off(passed);
    let screen = match way.shape {
        Shape::Hop => squares.last().copied(),
        Shape::Bounce => squares.last().map(|&(x, y)| (x - last.0, y - last.1)),
        _ => None,
    };
    Route { passes: squares, stops, screen }
}

/// The courses of each diagram of a way. A bounce's would hide each other, so it gets a diagram
/// with one example for each kind of step that it can start with.
fn drawn_courses(way: &Way) -> Vec<Vec<&Vec<Step>>> {
    if way.shape != Shape::Bounce {
        return vec![way.courses.iter().rev().collect()];
    }
    let kind = |(x, y): Step| (x.abs().max(y.abs()), x.abs().min(y.abs()));
    let examples: BTreeMap<_, _> =
        way.courses.iter().map(|course| (kind(course[0]), course)).collect();
    examples.into_values().map(|course| vec![course]).collect()
}

impl PieceKind {
    /// Each way in which it moves, for a diagram.
    #[doc(hidden)]
    pub fn patterns(&self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for way in &self.ways {
            patterns.extend(drawn_courses(way).into_iter().map(|courses| Pattern {
                words: way.caption(),
                moves: way.mode.moves,
                captures: way.mode.captures,
                routes: courses.into_iter().map(|course| route(way, course)).collect(),
            }));
        }
        patterns
    }
}
