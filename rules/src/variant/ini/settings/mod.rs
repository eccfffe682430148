//! Fairy-Stockfish's options, as a section and its parents leave them.
//!
//! That program knows a piece by its type, such as `fers`, to which a section gives a letter. A
//! list of letters is turned into types at once, so it follows them if an heir changes the letters.
//!
//! `names` lists the options that there are, and `read` applies a section to the settings. It finds
//! the entries through `reader`, and reads each through `values`.

mod names;
mod read;
mod reader;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub use self::names::{CUSTOM_PIECES, TYPES};
use super::sections::Refusal;
use crate::variant::region;
use crate::{ByColor, Color, Grid, SquareSet};

/// The names of types of piece, or `*` for all.
pub type Types = BTreeSet<String>;

#[derive(Clone, Debug)]
pub struct Piece {
    /// In upper case.
    pub letter: char,
    /// In Betza's notation.
    pub moves: String,
    /// The letter that SAN has for it, if a built-in game gives it another.
    pub synonym: Option<char>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By type.
    pub pieces: BTreeMap<String, Piece>,
    /// By option, the flags, numbers and files.
    numbers: BTreeMap<&'static str, usize>,
    texts: BTreeMap<&'static str, String>,
    types: BTreeMap<&'static str, ByColor<Types>>,
    /// By option, or for `mobilityRegion` by type.
    regions: BTreeMap<String, ByColor<String>>,
    /// By option and type, the values of `promotionLimit` and the like.
    tables: BTreeMap<&'static str, BTreeMap<String, String>>,
    /// The options that we lack and that are turned on, with their lines.
    lacking: BTreeMap<String, usize>,
}

impl Settings {
    pub fn flag(&self, key: &str) -> bool {
        self.number(key) != 0
    }

    /// A file is its number from 1.
    pub fn number(&self, key: &str) -> usize {
        self.numbers.get(key).copied().unwrap_or(0)
    }

    pub fn text(&self, key: &str) -> &str {
        self.texts.get(key).map_or("", String::as_str)
    }

    pub fn types(&self, key: &str, color: Color) -> Types {
        self.types.get(key).map(|types| types[color].clone()).unwrap_or_default()
    }

    /// The letters of those of these types that are in the game, or `*`.
    pub fn letters(&self, types: &Types) -> String {
        let letter = |name: &String| match name.as_str() {
            "*" => Some('*'),
            _ => Some(self.pieces.get(name)?.letter),
        };
        types.iter().filter_map(letter).collect::<BTreeSet<char>>().into_iter().collect()
    }

    /// The squares of a region that are on the board.
    pub fn region(&self, key: &str, grid: &Grid) -> ByColor<SquareSet> {
        ByColor::from_fn(|color| {
            let words =
                self.regions.get(key).map_or("", |regions| &regions[color]).split_whitespace();
            words
                .filter_map(|word| region::named(grid, word))
                .fold(SquareSet::EMPTY, |all, some| all | some)
        })
    }

    /// The entries of `promotionLimit` or the like that are about pieces in the game.
    pub fn table(&self, key: &str) -> impl Iterator<Item = (&Piece, &str)> {
        let entries = self.tables.get(key).into_iter().flatten();
        entries.filter_map(|(name, value)| Some((self.pieces.get(name)?, value.as_str())))
    }

    /// Refuses settings that turn on a rule which we lack.
    pub fn check_supported(&self) -> Result<(), Refusal> {
        let Some(&line) = self.lacking.values().min() else { return Ok(()) };
        let names: Vec<&str> = self.lacking.keys().map(String::as_str).collect();
        Err(Refusal::new(line, format!("andernach lacks the rule of {}", names.join(", "))))
    }
}
