//! Puts Fairy-Stockfish's settings as one of our definitions.
//!
//! This file reads the start and assembles the definition. Each of its tables comes from one method
//! of [`Translation`], in `pieces`, `rules` or `families`. Values that are our defaults are left out, so that
//! the definition reads like one written by hand. Settings that we cannot play alike are refused.

mod families;
mod moves;
mod pieces;
mod rules;

use toml::{Table, Value};

use super::castling;
use super::settings::{Settings, Types};
use crate::suggest::quoted;
use crate::variant::layout::{self, StartBoard};
use crate::variant::region;
use crate::{ByColor, Color, Grid, SquareSet, fen};

/// A table under construction.
#[derive(Default)]
struct TableBuilder(Table);

impl TableBuilder {
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    /// Sets a value, unless it is the default.
    fn set_unless_default<T: Into<Value> + PartialEq>(&mut self, key: &str, value: T, default: T) {
        if value != default {
            self.set(key, value);
        }
    }

    /// Sets a table, unless it is empty.
    fn nest(&mut self, key: &str, keys: TableBuilder) {
        self.set_unless_default(key, keys.0, Table::new());
    }
}

fn both(white: Value, black: Value) -> Value {
    Table::from_iter([("white".into(), white), ("black".into(), black)]).into()
}

/// One value for both sides if they agree.
fn sided<T: Into<Value>>(value: impl Fn(Color) -> T) -> Value {
    match Color::ALL.map(|color| value(color).into()) {
        [white, black] if white == black => white,
        [white, black] => both(white, black),
    }
}

/// A section's settings, with the board that they are about.
struct Translation<'a> {
    settings: &'a Settings,
    grid: Grid,
    /// The start's letters by square.
    board: Vec<char>,
    /// The letters of the start's pieces in hand.
    hands: &'a str,
}

impl Translation<'_> {
    /// A region as a definition writes it: once, if Black's mirrors White's.
    fn squares(&self, regions: ByColor<SquareSet>) -> Value {
        let [white, black] =
            Color::ALL.map(|color| region::write(&self.grid, regions[color]).into());
        if self.grid.flipped(regions[Color::White]) == regions[Color::Black] {
            white
        } else {
            both(white, black)
        }
    }

    fn region(&self, key: &str) -> ByColor<SquareSet> {
        self.settings.region(key, &self.grid)
    }

    fn letters(&self, key: &str, color: Color) -> String {
        self.settings.letters(&self.settings.types(key, color))
    }

    /// The letters of an option, and that of the type `pawn`, which promotes and captures en
    /// passant whether or not it is listed.
    fn with_pawn(&self, key: &str, color: Color) -> String {
        let mut types: Types = self.settings.types(key, color);
        types.insert("pawn".into());
        self.settings.letters(&types)
    }

    /// The letter of the type `pawn`, or nothing.
    fn pawn(&self) -> String {
        self.settings.letters(&Types::from(["pawn".into()]))
    }

    /// Whether no other type is a pawn, so that our `double_step` fits.
    fn has_plain_pawns(&self) -> bool {
        Color::ALL
            .into_iter()
            .all(|color| self.with_pawn("promotionPawnTypes", color) == self.pawn())
    }

    fn double_step(&self) -> ByColor<SquareSet> {
        if self.settings.flag("doubleStep") {
            self.region("doubleStepRegion")
        } else {
            ByColor::default()
        }
    }
}

/// Removes the checks from a start's last fields, and returns those that remain, as in `3+3`.
fn take_checks(fields: &mut Vec<&str>) -> Result<Option<String>, String> {
    /// Lichess's form gives the checks so far, and is always of three-check.
    const LICHESS_CHECKS: u8 = 3;

    let Some(place) = fields.iter().position(|field| field.contains('+')) else { return Ok(None) };
    let field = fields.remove(place);
    let left = |digit: u8| LICHESS_CHECKS.saturating_sub(digit - b'0');
    match (place, field.as_bytes()) {
        (0, [b'0'..=b'9', b'+', b'0'..=b'9']) => Ok(Some(field.into())),
        (2, &[b'+', white @ b'0'..=b'9', b'+', black @ b'0'..=b'9']) => {
            Ok(Some(format!("{}+{}", left(white), left(black))))
        }
        _ => Err(format!(
            "Fairy-Stockfish misreads the checks {} in startFen; write up to 9+9 before the counters",
            quoted(field)
        )),
    }
}

/// The definition of a variant with this name and these settings.
pub fn definition(name: &str, settings: &Settings) -> Result<Table, String> {
    let mut fields = settings.text("startFen").split_whitespace().peekable();
    let placement = fields.next().unwrap_or_default();
    let is_defined = |letter: &char| {
        settings.pieces.values().any(|piece| piece.letter.eq_ignore_ascii_case(letter))
    };
    let mut letters = placement.chars().filter(char::is_ascii_alphabetic);
    if let Some(stray) = letters.find(|letter| !is_defined(letter)) {
        return Err(format!("startFen has {stray:?}, which is no piece's letter; define it"));
    }
    let (board, hands) = fen::cells::split_hands(placement);
    let StartBoard { grid, letters: board } =
        layout::board(board).map_err(|fault| format!("in startFen, {fault}"))?;
    let files = settings.number("maxFile");
    let ranks = settings.number("maxRank");
    if (grid.files(), grid.ranks()) != (files, ranks) {
        return Err(format!(
            "startFen is {}×{}, but maxFile and maxRank say {files}×{ranks}; fix one of them",
            grid.files(),
            grid.ranks()
        ));
    }
    // Any field after the board may be left out.
    let turn = fields.next().unwrap_or("w");
    let mut unless_number =
        || fields.next_if(|field| !field.starts_with(|c: char| c.is_ascii_digit()));
    let rights = unless_number().unwrap_or("-");
    let en_passant = unless_number().unwrap_or("-");
    let mut counters: Vec<&str> = fields.collect();
    let checks = take_checks(&mut counters)?.filter(|_| settings.flag("checkCounting"));
    let checks = checks.as_deref();
    let by_drops = families::castles_by_drops(settings);
    let castling = castling::translate(settings, &grid, &board, rights, by_drops)?;
    let has_hands = settings.flag("pieceDrops") || settings.flag("seirawanGating");
    let placement = if has_hands {
        placement
    } else {
        placement.trim_end_matches("[]").trim_end_matches("[-]")
    };
    let start =
        [placement, turn, &castling.rights, en_passant].into_iter().chain(checks).chain(counters);

    let translation = Translation { settings, grid, board, hands: hands.unwrap_or_default() };
    let mut keys = TableBuilder::default();
    keys.set("name", name);
    keys.set("description", "");
    keys.set("start", start.collect::<Vec<_>>().join(" "));
    keys.set_unless_default("castling", castling.ways, Vec::new());
    keys.set_unless_default("gates", translation.gates()?, "");
    keys.set_unless_default("own_letters", families::has_own_letters(settings), false);
    if settings.flag("cambodianMoves") {
        keys.set("first_squares", "*1");
    } else if settings
        .pieces
        .iter()
        .any(|(name, piece)| translation.moves(name, piece).contains('i'))
    {
        keys.set("first_squares", translation.squares(translation.double_step()));
    }
    keys.set_unless_default("dead_ends", !settings.flag("immobilityIllegal"), true);
    keys.nest("pieces", translation.pieces()?);
    keys.nest("pawn", translation.pawns()?);
    keys.nest("promotion", translation.promotion());
    keys.nest("royal", translation.royal()?);
    keys.nest("reach", translation.reach()?);
    keys.nest("extinction", translation.extinction());
    keys.nest("hands", translation.hands()?);
    keys.nest("chase", translation.chase()?);
    keys.nest("rules", translation.rules(checks)?);
    Ok(keys.0)
}
