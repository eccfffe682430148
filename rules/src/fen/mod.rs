//! Forsyth–Edwards notation, with Fairy-Stockfish's additions: `*` for a missing square, `+P` and
//! `Q~` for promoted pieces, the hands in brackets, and the checks that remain, as `3+3`.
//! Gates are files among the castling rights. While a count runs, its limit stands in place of the
//! en passant square, and its plies in place of the halfmove clock.
//!
//! Reading is lenient, since programs differ: the counters may be missing, and Lichess's and
//! Shredder's forms are read too. It gives a [`Setup`], which is validated apart from its syntax.
//! `fields` tells the fields apart. The first is the business of `placement`, and the third of
//! `castling`.

mod castling;
pub(crate) mod cells;
mod fields;
mod placement;

use thiserror::Error;

use self::fields::DASHES;
pub use self::fields::has_move_number;
pub(crate) use self::fields::{Fields, is_number};
use crate::count::Count;
use crate::setup::Setup;
use crate::suggest::quoted;
use crate::{ByColor, Color, Counting, Variant};

/// Far beyond any game, and small enough that counting on from it cannot overflow.
const MAX_MOVES: u32 = 1_000_000;

/// A FEN that cannot be read, or that gives a position which the rules do not allow.
#[derive(Clone, Debug, Error)]
#[error("bad FEN {fen}: {fault}")]
pub struct FenError {
    fen: String,
    fault: String,
}

impl FenError {
    pub(crate) fn new(fen: &str, fault: String) -> FenError {
        FenError { fen: quoted(fen.trim()), fault }
    }
}

/// What a FEN says.
pub(crate) struct Parsed {
    pub setup: Setup,
    /// The letters of the castling rights that it gives and that cannot be used.
    pub dropped_rights: String,
}

pub(crate) fn parse(variant: &Variant, text: &str) -> Result<Parsed, String> {
    let counts_checks = variant.options().checks_to_win != 0;
    let fields = Fields::split(text).filter(|fields| counts_checks || fields.checks.is_none());
    let Some(Fields { board, turn, castling, en_passant, checks, halfmoves, fullmove }) = fields
    else {
        let count = text.split_whitespace().count();
        return Err(format!(
            "it has {count} field{}; write all six, as in \"{}\"",
            if count == 1 { "" } else { "s" },
            variant.start_fen()
        ));
    };
    let mut setup = Setup::empty(variant.grid(), Color::White);
    placement::parse(variant, board, &mut setup)?;
    setup.turn = match turn {
        "w" | "W" => Color::White,
        "b" | "B" => Color::Black,
        _ => return Err(format!("the side to move is {}; write w or b", quoted(turn))),
    };
    let rights = castling::parse(variant, &setup, castling)?;
    setup.castling = rights.rooks;
    setup.gates = rights.gates;
    let is_counting = variant.options().counting != Counting::None && is_number(en_passant);
    if !is_counting {
        parse_en_passant(variant, en_passant, &mut setup)?;
    }
    if let Some(text) = checks {
        setup.checks = parse_checks(variant.options().checks_to_win, text)?;
    }
    setup.halfmoves = parse_counter(halfmoves, "halfmove clock")?;
    if is_counting {
        setup.count = parse_count(en_passant, std::mem::take(&mut setup.halfmoves))?;
    }
    // Some programs number the first move 0.
    setup.fullmove = parse_counter(fullmove, "move number")?.max(1);
    Ok(Parsed { setup, dropped_rights: rights.dropped })
}

/// A counter that is left out is 0.
fn parse_counter(text: Option<&str>, name: &str) -> Result<u32, String> {
    let Some(text) = text else { return Ok(0) };
    text.parse().ok().filter(|&count| count <= MAX_MOVES).ok_or_else(|| {
        format!("the {name} is {}; write a whole number up to {MAX_MOVES}", quoted(text))
    })
}

fn parse_count(limit: &str, plies: u32) -> Result<Count, String> {
    let limit: u8 = limit.parse().map_err(|_| {
        format!("the count's limit is {}; write up to {} plies, or \"-\"", quoted(limit), u8::MAX)
    })?;
    let plies = if limit == 0 { 0 } else { plies.try_into().unwrap_or(u16::MAX) };
    Ok(Count { limit, plies })
}

/// The checks that each side has given, from those that remain (`3+2`) or Lichess's `+0+1`.
fn parse_checks(needed: u8, text: &str) -> Result<ByColor<u8>, String> {
    let given = |count: &str| {
        let count = count.parse().ok().filter(|&count: &u8| count <= needed)?;
        Some(if text.starts_with('+') { count } else { needed - count })
    };
    let counts = text.strip_prefix('+').unwrap_or(text).split_once('+');
    let checks = counts.and_then(|(white, black)| Some(ByColor::new(given(white)?, given(black)?)));
    checks.ok_or_else(|| {
        format!("the checks are {}; write those that remain, up to {needed}+{needed}", quoted(text))
    })
}

/// Reads the skipped square. If the piece did not go straight, its own square stands beside it.
fn parse_en_passant(variant: &Variant, text: &str, setup: &mut Setup) -> Result<(), String> {
    let grid = variant.grid();
    if text.trim_matches(DASHES).is_empty() {
        return Ok(());
    }
    if let Some(skipped) = grid.parse(text) {
        let candidates = grid.neighbours(skipped).iter();
        let candidates = candidates
            .filter(|&double_stepper| setup.can_have_skipped(variant, skipped, double_stepper));
        setup.double_stepper = candidates
            .min_by_key(|&double_stepper| grid.file(double_stepper) != grid.file(skipped));
        setup.en_passant = Some(skipped);
        return Ok(());
    }
    let (first, second) = grid.parse_pair(text).ok_or_else(|| {
        format!("the en passant field is {}; write a square or \"-\"", quoted(text))
    })?;
    // The two squares come in either order. The skipped one is the empty one.
    let is_in_order = setup.board[first.index()].is_none();
    setup.en_passant = Some(if is_in_order { first } else { second });
    setup.double_stepper = Some(if is_in_order { second } else { first });
    Ok(())
}

pub(crate) fn write(variant: &Variant, setup: &Setup) -> String {
    let grid = variant.grid();
    let rights = castling::write(variant, setup);
    let count = Some(setup.count).filter(|count| count.is_running());
    let en_passant = match setup.en_passant.zip(setup.double_stepper) {
        None => "-".into(),
        Some((skipped, double_stepper)) if grid.file(skipped) == grid.file(double_stepper) => {
            grid.name(skipped)
        }
        Some((skipped, double_stepper)) => {
            grid.name(skipped.min(double_stepper)) + &grid.name(skipped.max(double_stepper))
        }
    };
    let mut fields = vec![
        placement::write(variant, setup),
        setup.turn.pick("w", "b").into(),
        if rights.is_empty() { "-".into() } else { rights },
        count.map_or(en_passant, |count| count.limit.to_string()),
    ];
    if let needed @ 1.. = variant.options().checks_to_win {
        let [white, black] = Color::ALL.map(|color| needed.saturating_sub(setup.checks[color]));
        fields.push(format!("{white}+{black}"));
    }
    let halfmoves = count.map_or(setup.halfmoves, |count| count.plies.into());
    fields.extend([halfmoves.to_string(), setup.fullmove.to_string()]);
    fields.join(" ")
}
