//! The `[pieces]` of a definition.
//!
//! A piece's moves are a list, of which each item is either Betza's notation or a table such as `{
//! slide = [1, 1], range = 3 }`. A piece that is given no worth gets one from its mobility.

use toml::Value;

use super::{Mark, PieceKind};
use crate::suggest::quoted;
use crate::variant::fields::{Fault, Field};
use crate::variant::way::{self, Bounds, Mode, Shape, Step, UNLIMITED, Way, all_courses};
use crate::variant::{betza, region};
use crate::{ByColor, Color, Grid, Square, SquareSet};

/// The most items in a piece's list of moves.
const MAX_MOVES: usize = 32;
/// The most directions, over all its ways, in which one piece can go.
const MAX_COURSES: usize = 128;
/// The most steps in one course.
const MAX_STEPS: usize = 16;
/// The most files or ranks that one step may cross.
const LONGEST_STEP: i32 = 63;
/// The greatest worth of a piece, in hundredths of a pawn.
pub const MAX_VALUE: i32 = 10_000;

/// The keys of which a move's table has exactly one.
const SHAPES: [&str; 7] = ["leap", "slide", "ride", "hop", "bounce", "bend", "path"];

fn read_step(field: &Field) -> Result<Step, Fault> {
    let [x, y] = &field.items(2)?[..] else {
        return Err(field.expected("a step of files and ranks, such as [2, 1]"));
    };
    let x = x.number(-LONGEST_STEP..=LONGEST_STEP)?;
    let y = y.number(-LONGEST_STEP..=LONGEST_STEP)?;
    if x == 0 && y == 0 {
        let fault = "a step of [0, 0] goes nowhere; make one of its numbers other than 0";
        return Err(field.fault(fault));
    }
    Ok((x, y))
}

/// Reads one step, or a list of them.
fn read_steps(field: &Field) -> Result<Vec<Step>, Fault> {
    let is_list = field.value.and_then(|value| value.get(0)).is_some_and(Value::is_array);
    if is_list {
        field.items(MAX_STEPS)?.iter().map(read_step).collect()
    } else {
        Ok(vec![read_step(field)?])
    }
}

/// The shape that one of the [`SHAPES`] names, if the steps in its `field` suit it.
fn shape(key: &str, steps: &[Step], field: &Field) -> Result<Shape, Fault> {
    let turns = matches!(steps, [a, b] if a.0 * b.1 != a.1 * b.0);
    match (key, steps) {
        ("ride", _) | ("leap" | "slide", [_]) => Ok(Shape::Ride),
        ("hop", [_]) => Ok(Shape::Hop),
        ("bounce", _) if turns => Ok(Shape::Bounce),
        ("bend", _) if turns => Ok(Shape::Bend),
        ("path", _) => Ok(Shape::Path),
        ("bounce" | "bend", _) => {
            Err(field.expected("two steps that are not in line, such as [[1, 0], [1, 1]]"))
        }
        _ => Err(field.expected("one step, such as [2, 1]")),
    }
}

fn read_range(field: &Field, repeats: bool) -> Result<usize, Fault> {
    if repeats {
        field.count(1..=UNLIMITED as i32, UNLIMITED)
    } else if field.is_given() {
        Err(field.fault("a leap has no range; write slide for one that repeats"))
    } else {
        Ok(1)
    }
}

/// Reads a move's `only`. A first move never captures.
fn read_mode(only: &Field, is_first: bool) -> Result<Mode, Fault> {
    let Some(value) = only.value else { return Ok(Mode { moves: true, captures: !is_first }) };
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("move") => Ok(Mode { moves: true, captures: false }),
        Some("capture") if !is_first => Ok(Mode { moves: false, captures: true }),
        _ => Err(only.expected("\"move\" or \"capture\", or leave it out for both")),
    }
}

/// Reads a move's `from` and `to`.
fn read_bounds(field: &Field, grid: &Grid) -> Result<Option<Bounds>, Fault> {
    let from = region::read(&field.get("from"), grid, grid.squares())?;
    let to = region::read(&field.get("to"), grid, grid.squares())?;
    let everywhere = ByColor::from_fn(|_| grid.squares());
    let name = |squares: ByColor<SquareSet>| region::describe(grid, squares[Color::White]);
    let words = match (from == everywhere, to == everywhere) {
        (true, true) => return Ok(None),
        (false, true) => format!("only from {}", name(from)),
        (true, false) => format!("only to {}", name(to)),
        _ if from == to => format!("only among {}", name(from)),
        _ => format!("only from {} to {}", name(from), name(to)),
    };
    Ok(Some(Bounds { from, to, words }))
}

/// Reads a move that is written as a table.
fn read_way(field: &Field, grid: &Grid) -> Result<Way, Fault> {
    const LETTERS: &str = "Betza's direction letters, such as \"f\" or \"fh\"";
    field.check_keys(
        &[&SHAPES[..], &["range", "only", "directions", "first", "from", "to"]].concat(),
    )?;
    let given: Vec<&str> = SHAPES.into_iter().filter(|key| field.get(key).is_given()).collect();
    let [key] = given[..] else {
        let fault = "a move needs exactly one of leap, slide, ride, hop, bounce, bend and path";
        return Err(field.fault(fault));
    };
    let steps = read_steps(&field.get(key))?;
    let shape = shape(key, &steps, &field.get(key))?;
    let range = read_range(&field.get("range"), !matches!(key, "leap" | "path"))?;
    let is_first = field.get("first").flag(false)?;
    let mode = read_mode(&field.get("only"), is_first)?;

    let directions = field.get("directions");
    let letters = directions.optional(|field| field.text(LETTERS))?.unwrap_or_default();
    let mut courses = match shape {
        Shape::Bend | Shape::Path => way::images(&steps),
        _ => all_courses(&steps),
    };
    courses.retain(|course| betza::allows(letters, course[0]) == Some(true));
    if courses.is_empty() {
        return Err(directions.expected(LETTERS));
    }
    Ok(Way { shape, mode, range, courses, is_first, bounds: read_bounds(field, grid)? })
}

/// How many squares the piece can expect to reach from this one, on a partly filled board.
fn mobility(ways: &[Way], grid: &Grid, from: Square) -> f64 {
    /// The chance that a square is empty.
    const EMPTY: f64 = 0.7;
    /// The weight of a way that only moves or only captures.
    const ONE_MODE: f64 = 0.5;
    /// The weight of a way that needs a screen, or whose first landing can be blocked.
    const CONDITIONAL: f64 = 0.6;

    let mut chances = [0.0f64; Square::LIMIT];
    for way in ways.iter().filter(|way| !way.is_first) {
        let by_mode = if way.mode.moves && way.mode.captures { 1.0 } else { ONE_MODE };
        let by_shape =
            if matches!(way.shape, Shape::Ride | Shape::Bend) { 1.0 } else { CONDITIONAL };
        for course in &way.courses {
            let mut chance = by_mode * by_shape;
            let allowed = way.allowed_targets(Color::White, from);
            let landings = way.landings(grid, from, course).into_iter();
            for landing in landings.filter(|landing| allowed.contains(landing.to)) {
                let best = &mut chances[landing.to.index()];
                *best = best.max(chance);
                chance *= EMPTY;
            }
        }
    }
    chances.iter().sum()
}

/// A worth in hundredths of a pawn from the piece's mean mobility, rounded to tens.
fn estimate_value(ways: &[Way], grid: &Grid) -> i32 {
    /// Tenths of a pawn for each square reached, which gives a knight of chess about three pawns.
    const SCALE: f64 = 5.8;

    let mut total = 0.0;
    for from in grid.squares().iter() {
        total += mobility(ways, grid, from);
    }
    10 * (SCALE * total / grid.squares().len() as f64).round() as i32
}

/// A piece's `moves`.
struct Moves {
    ways: Vec<Way>,
    /// Whether its Betza notation has an `e`.
    takes_en_passant: bool,
}

fn read_moves(field: &Field, letter: char, grid: &Grid) -> Result<Moves, Fault> {
    if !field.is_given() {
        let fault = format!("the piece {letter} has no moves; write some, as in moves = \"BN\"");
        return Err(field.fault(fault));
    }
    let mut ways = Vec::new();
    let mut takes_en_passant = false;
    for item in field.items(MAX_MOVES)? {
        if item.value.is_some_and(Value::is_table) {
            ways.push(read_way(&item, grid)?);
            continue;
        }
        // A piece with no moves at all is written "".
        let text = item.text("Betza's notation")?;
        if !text.is_empty() {
            ways.extend(betza::parse(text).map_err(|fault| item.fault(fault))?);
            takes_en_passant |= text.contains('e');
        }
    }
    if ways.iter().map(|way| way.courses.len()).sum::<usize>() > MAX_COURSES {
        return Err(field.fault(format!(
            "the piece {letter} goes in over {MAX_COURSES} directions; give it fewer"
        )));
    }
    Ok(Moves { ways, takes_en_passant })
}

fn read_piece(key: &str, field: &Field, grid: &Grid) -> Result<PieceKind, Fault> {
    let Ok(letter @ 'A'..='Z') = key.parse::<char>() else {
        let fault = format!("a piece is called {}; give it one letter from A to Z", quoted(key));
        return Err(field.fault(fault));
    };
    // `A = "BN"` is short for a piece that has only moves.
    let is_short = field.value.is_some_and(|value| !value.is_table());
    let moves = if is_short {
        field.clone()
    } else {
        field.check_keys(&[
            "name",
            "moves",
            "value",
            "squares",
            "flips",
            "blast_proof",
            "points",
            "shuns_own_kind",
            "san",
        ])?;
        field.get("moves")
    };
    let Moves { ways, takes_en_passant } = read_moves(&moves, letter, grid)?;
    let name = field.get("name");
    let name = match letter {
        _ if name.is_given() => name.name()?.to_lowercase(),
        'P' => "pawn".into(),
        'K' => "king".into(),
        _ => format!("piece {}", letter.to_ascii_lowercase()),
    };
    let value = field.get("value");
    let value = match letter {
        _ if value.is_given() => value.number(0..=MAX_VALUE)?,
        'P' => 100,
        'K' => 0,
        _ => estimate_value(&ways, grid),
    };
    let regions =
        field.get("squares").optional(|field| region::read(field, grid, grid.squares()))?;
    let san_letter = field.get("san").optional(|field| {
        let letter = field.text("a letter")?.to_uppercase().parse().ok();
        letter
            .filter(char::is_ascii_uppercase)
            .ok_or_else(|| field.expected("one letter from A to Z"))
    })?;
    Ok(PieceKind {
        letter,
        name,
        value,
        san_letter: san_letter.unwrap_or(letter),
        points: field.get("points").count(0..=MAX_VALUE, 0)? as i32,
        shuns_own_kind: field.get("shuns_own_kind").flag(false)?,
        ways,
        mark: Mark::None,
        regions,
        flips: field.get("flips").flag(true)?,
        blast_proof: field.get("blast_proof").optional(|field| field.flag(false))?,
        takes_en_passant: takes_en_passant && letter != 'P',
        appears: true,
    })
}

/// The pieces of `[pieces]`, and those of chess for P and K if it lacks them.
pub fn read_all(table: &Field, grid: &Grid) -> Result<Vec<PieceKind>, Fault> {
    let mut pieces = Vec::new();
    for (key, field) in table.entries()? {
        pieces.push(read_piece(key, &field, grid)?);
    }
    for (key, moves) in [("P", betza::PAWN), ("K", "K")] {
        if pieces.iter().all(|kind| !key.contains(kind.letter)) {
            pieces.push(read_piece(key, &Field::root(&moves.into()), grid)?);
        }
    }
    // A piece's own letter comes before another's letter in SAN.
    for index in 0..pieces.len() {
        let PieceKind { letter, san_letter, .. } = pieces[index];
        let has_it = |it: &PieceKind| {
            it.letter != letter && [it.letter, it.san_letter].contains(&san_letter)
        };
        if pieces.iter().any(has_it) {
            pieces[index].san_letter = letter;
        }
    }
    for kind in &pieces {
        if pieces.iter().any(|other| other.name == kind.name && other.letter < kind.letter) {
            let fault =
                format!("two pieces are called {:?}; give each a name of its own", kind.name);
            return Err(table.get(&kind.letter.to_string()).fault(fault));
        }
    }
    Ok(pieces)
}
