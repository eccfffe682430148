//! The `[pieces]` of a definition.

use toml::Value;

use super::fields::{Fault, Field};
use super::way::{self, Mode, Shape, Step, UNLIMITED, Way, all_courses};
use super::{betza, region};
use crate::{ByColor, Color, Grid, Square, SquareSet};

/// The most directions, over all its ways, in which one piece can go.
const MOST_COURSES: usize = 128;

/// What a promoted piece remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    None,
    /// It was a pawn, and is one again if it is captured: `Q~`.
    FromPawn,
    /// It was the piece of this letter, and is written as that with a plus: `+B`.
    Promoted(char),
}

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
    pub(crate) mark: Mark,
    /// The squares that it is confined to.
    pub(crate) regions: Option<ByColor<SquareSet>>,
    /// Whether the colour-changing rules apply to it.
    pub(crate) flips: bool,
    pub(crate) blast_proof: Option<bool>,
    /// Whether its Betza notation has an `e`.
    pub(crate) takes_en_passant: bool,
    /// Whether a game from the start can have it.
    pub(crate) appears: bool,
}

impl PieceKind {
    /// Whether it is a piece of its own in games from the start: neither a P or K that the game
    /// lacks, nor a pawn's promotion that differs only in what it is once captured.
    pub fn is_distinct(&self) -> bool {
        self.mark != Mark::FromPawn && (self.appears || !"PK".contains(self.letter))
    }

    /// How a FEN writes it for this side, such as `n`, `Q~` or `+B`.
    pub fn symbol(&self, color: Color) -> String {
        let symbol = match self.mark {
            Mark::None => self.letter.into(),
            Mark::FromPawn => format!("{}~", self.letter),
            Mark::Promoted(origin) => format!("+{origin}"),
        };
        color.pick(symbol.clone(), symbol.to_lowercase())
    }

    pub(crate) fn region(&self, color: Color) -> SquareSet {
        self.regions.map_or(SquareSet::ALL, |regions| regions[color])
    }

    pub(crate) fn has_first_move(&self) -> bool {
        self.ways.iter().any(|way| way.is_first)
    }

    /// Where it moves on an empty board, first moves and regions aside.
    pub(crate) fn quiet_targets(&self, grid: &Grid, color: Color, from: Square) -> SquareSet {
        let ways = self.ways.iter().filter(|way| way.mode.moves && !way.is_first);
        ways.fold(SquareSet::EMPTY, |all, way| all | way.targets(grid, from, color.pick(1, -1)))
    }

    /// Each way in which it moves, in words.
    pub fn describe(&self) -> Vec<String> {
        match self.ways.is_empty() {
            true => vec!["cannot move".into()],
            false => self.ways.iter().map(Way::describe).collect(),
        }
    }

    /// Whether it moves the same for both sides.
    pub(crate) fn turns_alike(&self) -> bool {
        self.regions.is_none()
            && !self.has_first_move()
            && way::is_symmetric(&self.ways, |(x, y)| (-x, -y))
    }

    /// Whether it moves as the piece of its letter does in chess.
    pub(crate) fn is_orthodox(&self) -> bool {
        let letter = self.letter.to_string();
        let usual = betza::parse(if self.letter == 'P' { "fmWfcF" } else { &letter });
        "PNBRQK".contains(self.letter)
            && self.regions.is_none()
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
    const SHAPES: [&str; 7] = ["leap", "slide", "ride", "hop", "bounce", "bend", "path"];
    field.check_keys(&[&SHAPES[..], &["range", "only", "directions", "first"]].concat())?;
    let given: Vec<&str> = SHAPES.into_iter().filter(|key| field.get(key).is_given()).collect();
    let [key] = given[..] else {
        return Err(field
            .fault("a move needs exactly one of leap, slide, ride, hop, bounce, bend and path"));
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
        ("bend", [a, b]) if a.0 * b.1 != a.1 * b.0 => Shape::Bend,
        ("path", _) => Shape::Path,
        ("bounce" | "bend", _) => {
            return Err(list.expected("two steps that are not in line, such as [[1, 0], [1, 1]]"));
        }
        _ => return Err(list.expected("one step, such as [2, 1]")),
    };
    let range = match field.get("range") {
        range if range.is_given() && matches!(key, "leap" | "path") => {
            return Err(range.fault("a leap has no range; write slide for one that repeats"));
        }
        range if range.is_given() => range.number(1..=UNLIMITED as i32)? as usize,
        _ if matches!(key, "leap" | "path") => 1,
        _ => UNLIMITED,
    };
    let (only, directions) = (field.get("only"), field.get("directions"));
    let is_first = field.get("first").flag(false)?;
    let mode = match only
        .value
        .map(|only| only.as_str().map(str::to_lowercase))
        .as_ref()
        .map(Option::as_deref)
    {
        None => Mode { moves: true, captures: !is_first },
        Some(Some("move")) => Mode { moves: true, captures: false },
        Some(Some("capture")) if !is_first => Mode { moves: false, captures: true },
        _ => return Err(only.expected("\"move\" or \"capture\", or leave it out for both")),
    };
    const LETTERS: &str = "Betza's direction letters, such as \"f\" or \"fh\"";
    let letters = directions.optional(|field| field.text(LETTERS))?.unwrap_or_default();
    let mut courses = match shape {
        Shape::Bend | Shape::Path => way::images(&steps),
        _ => all_courses(&steps),
    };
    courses.retain(|course| betza::allows(letters, course[0]) == Some(true));
    if courses.is_empty() {
        Err(directions.expected(LETTERS))
    } else {
        Ok(Way { shape, mode, range, courses, is_first })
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
            if way.is_first {
                continue;
            }
            let mut chance = if way.mode.moves && way.mode.captures { 1.0 } else { 0.5 };
            chance *= if matches!(way.shape, Shape::Ride | Shape::Bend) { 1.0 } else { 0.6 };
            for (to, _) in way.landings(grid, from, course) {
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
        field.check_keys(&["name", "moves", "value", "squares", "flips", "blast_proof"])?;
        field.get("moves")
    };
    let mut ways = Vec::new();
    let mut takes_en_passant = false;
    for item in moves.items(32)? {
        if item.value.is_some_and(Value::is_table) {
            ways.push(way(&item)?);
            continue;
        }
        // A piece with no moves at all is written "".
        let text = item.text("Betza's notation")?;
        if !text.is_empty() {
            ways.extend(betza::parse(text).map_err(|fault| item.fault(fault))?);
            takes_en_passant |= text.contains('e');
        }
    }
    match ways.iter().map(|way| way.courses.len()).sum() {
        _ if !moves.is_given() => {
            return Err(moves.fault(format!(
                "the piece {letter} has no moves; write some, as in moves = \"BN\""
            )));
        }
        0..=MOST_COURSES => {}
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
    Ok(PieceKind {
        letter,
        name,
        value,
        ways,
        mark: Mark::None,
        regions: field
            .get("squares")
            .optional(|field| region::read(field, grid, grid.squares()))?,
        flips: field.get("flips").flag(true)?,
        blast_proof: field.get("blast_proof").optional(|field| field.flag(false))?,
        takes_en_passant: takes_en_passant && letter != 'P',
        appears: true,
    })
}
