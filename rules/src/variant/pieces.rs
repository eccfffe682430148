//! The `[pieces]` of a definition.

use toml::Value;

use super::betza;
use super::fields::{Fault, Field};
use super::way::{self, Mode, Shape, Step, UNLIMITED, Way, all_courses};
use crate::Grid;

/// The most directions, over all its ways, in which one piece can go.
const MOST_COURSES: usize = 128;

/// A kind of piece.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PieceKind {
    /// Its capital letter in FEN and SAN.
    pub letter: char,
    /// Its name, in lower case.
    pub name: String,
    /// A rough worth in hundredths of a pawn, for players that have no net.
    pub value: i32,
    pub(crate) ways: Vec<Way>,
}

impl PieceKind {
    /// Each way in which it moves, in words.
    pub fn describe(&self) -> Vec<String> {
        self.ways.iter().map(Way::describe).collect()
    }

    /// Whether it moves the same for both sides.
    pub(crate) fn turns_alike(&self) -> bool {
        way::is_symmetric(&self.ways, |(x, y)| (-x, -y))
    }

    /// Whether it moves as the piece of its letter does in chess.
    pub(crate) fn is_orthodox(&self) -> bool {
        let letter = self.letter.to_string();
        let usual = betza::parse(if self.letter == 'P' { "fmWfcF" } else { &letter });
        "PNBRQK".contains(self.letter)
            && usual.is_ok_and(|usual| way::atoms(&usual) == way::atoms(&self.ways))
    }
}

fn step(field: &Field) -> Result<Step, Fault> {
    let [x, y] = &field.items(2)?[..] else {
        return Err(field.expected("a step of files and ranks, such as [2, 1]"));
    };
    match (x.number(-63..=63)?, y.number(-63..=63)?) {
        (0, 0) => {
            Err(field.fault("a step of [0, 0] goes nowhere; make one of its numbers other than 0"))
        }
        step => Ok(step),
    }
}

fn way(field: &Field) -> Result<Way, Fault> {
    const SHAPES: [&str; 5] = ["leap", "slide", "ride", "hop", "bounce"];
    field.check_keys(&[&SHAPES[..], &["range", "only", "directions"]].concat())?;
    let given: Vec<&str> = SHAPES.into_iter().filter(|key| field.get(key).is_given()).collect();
    let [key] = given[..] else {
        return Err(field.fault("a move needs exactly one of leap, slide, ride, hop and bounce"));
    };
    let list = field.get(key);
    let is_nested = list.value.and_then(|value| value.get(0)).is_some_and(Value::is_array);
    let steps = if is_nested {
        list.items(16)?.iter().map(step).collect::<Result<_, _>>()?
    } else {
        vec![step(&list)?]
    };
    let shape = match (key, &steps[..]) {
        ("ride", _) | ("leap" | "slide", [_]) => Shape::Ride,
        ("hop", [_]) => Shape::Hop,
        ("bounce", [a, b]) if a.0 * b.1 != a.1 * b.0 => Shape::Bounce,
        ("bounce", _) => {
            return Err(list.expected("two steps that are not in line, such as [[1, 0], [1, 1]]"));
        }
        _ => return Err(list.expected("one step, such as [2, 1]")),
    };
    let range = match field.get("range") {
        range if range.is_given() && key == "leap" => {
            return Err(range.fault("a leap has no range; write slide for one that repeats"));
        }
        range if range.is_given() => range.number(1..=UNLIMITED as i32)? as usize,
        _ if key == "leap" => 1,
        _ => UNLIMITED,
    };
    let (only, directions) = (field.get("only"), field.get("directions"));
    let mode = match only
        .value
        .map(|only| only.as_str().map(str::to_lowercase))
        .as_ref()
        .map(Option::as_deref)
    {
        None => Mode { moves: true, captures: true },
        Some(Some("move")) => Mode { moves: true, captures: false },
        Some(Some("capture")) => Mode { moves: false, captures: true },
        _ => return Err(only.expected("\"move\" or \"capture\", or leave it out for both")),
    };
    const LETTERS: &str = "Betza's direction letters, such as \"f\" or \"fh\"";
    let (letters, mut courses) =
        (if directions.is_given() { directions.text(LETTERS)? } else { "" }, all_courses(&steps));
    courses.retain(|course| betza::allows(letters, course[0]) == Some(true));
    if courses.is_empty() {
        Err(directions.expected(LETTERS))
    } else {
        Ok(Way { shape, mode, range, courses })
    }
}

/// A worth from the squares that the piece reaches on a board that is three tenths full, scaled so
/// that a knight of chess gets about 300.
fn estimate(ways: &[Way], grid: &Grid) -> i32 {
    let mut reach = 0.0;
    for from in grid.squares().iter() {
        let mut chances = [0.0f64; crate::Square::LIMIT];
        for (way, course) in
            ways.iter().flat_map(|way| way.courses.iter().map(move |course| (way, course)))
        {
            let mut chance = if way.mode.moves && way.mode.captures { 1.0 } else { 0.5 };
            chance *= if way.shape == Shape::Ride { 1.0 } else { 0.6 };
            for to in grid.path(from, course, way.range) {
                (chances[to.index()], chance) = (chances[to.index()].max(chance), 0.7 * chance);
            }
        }
        reach += chances.iter().sum::<f64>();
    }
    10 * (5.8 * reach / grid.squares().len() as f64).round() as i32
}

pub fn read(key: &str, field: &Field, grid: &Grid) -> Result<PieceKind, Fault> {
    let [letter @ 'A'..='Z'] = key.chars().collect::<Vec<_>>()[..] else {
        return Err(field.fault(format!(
            "a piece is called {}; give it one letter from A to Z",
            crate::suggest::quoted(key)
        )));
    };
    // `A = "BN"` is short for a piece that has only moves.
    let is_short = field.value.is_some_and(|value| !value.is_table());
    let moves = if is_short {
        field.clone()
    } else {
        field.check_keys(&["name", "moves", "value"]).map(|()| field.get("moves"))?
    };
    let mut ways = Vec::new();
    for item in moves.items(32)? {
        match item.value.is_some_and(Value::is_table) {
            true => ways.push(way(&item)?),
            false => ways.extend(
                betza::parse(item.text("Betza's notation")?).map_err(|fault| item.fault(fault))?,
            ),
        }
    }
    match ways.iter().map(|way| way.courses.len()).sum() {
        0 => {
            return Err(moves.fault(format!(
                "the piece {letter} has no moves; write some, as in moves = \"BN\""
            )));
        }
        1..=MOST_COURSES => {}
        _ => {
            return Err(moves.fault(format!(
                "the piece {letter} goes in over {MOST_COURSES} directions; give it fewer"
            )));
        }
    }
    let (name, value) = (field.get("name"), field.get("value"));
    let name = match letter {
        _ if name.is_given() => name.name()?.to_lowercase(),
        'P' => "pawn".into(),
        'K' => "king".into(),
        _ => format!("piece {}", letter.to_ascii_lowercase()),
    };
    let value = match letter {
        _ if value.is_given() => value.number(0..=10_000)?,
        'P' => 100,
        'K' => 0,
        _ => estimate(&ways, grid),
    };
    Ok(PieceKind { letter, name, value, ways })
}
