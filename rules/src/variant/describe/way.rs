//! One way of moving, in words.
//!
//! The phrase has four parts: the action, its directions, any limit on its range, and whether it
//! only moves or only captures.

use std::collections::BTreeSet;

use crate::variant::way::{Mode, Shape, Step, UNLIMITED, Way, all_courses, images};

fn steps_in_words(steps: &[Step]) -> String {
    steps.iter().map(|(x, y)| format!("({x}, {y})")).collect::<Vec<_>>().join(", ")
}

impl Way {
    fn describe_bent(&self, course: &[Step]) -> String {
        let directions = if self.courses == images(course) {
            "in any direction".into()
        } else {
            let firsts: BTreeSet<Step> = self.courses.iter().map(|course| course[0]).collect();
            format!("starting with one of {}", steps_in_words(&Vec::from_iter(firsts)))
        };
        let first = steps_in_words(&course[..1]);
        let rest = steps_in_words(&course[1..]);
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

    /// Where the way goes. `course` is one of its courses, which serves as the example.
    fn directions_in_words(&self, course: &[Step], is_drawn: bool) -> String {
        let is_everywhere = self.courses == all_courses(course);
        let firsts: Vec<Step> = self.courses.iter().map(|course| course[0]).collect();
        match (is_everywhere, course) {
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
        }
    }

    /// With `is_drawn`, a diagram beside the words shows the steps.
    fn in_words(&self, is_drawn: bool) -> String {
        let Some(course) = self.courses.last() else { return String::new() };
        let along = self.directions_in_words(course, is_drawn);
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
                "slides to an empty square and turns there, {along}, if a piece stands right \
                 behind its new course"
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
        let place = self.bounds.as_ref().map(|bounds| format!(", {}", bounds.words));
        let time = if self.is_first { ", as a first move" } else { "" };
        action + &limit + purpose + time + &place.unwrap_or_default()
    }
}
