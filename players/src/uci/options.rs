//! The engine's options: how it declares them, and what `setoption` does.
//!
//! A GUI may set options in any order, so setting one only records it, and returns what is now
//! [`Outdated`]. The server builds those things anew when it next needs them. The options that
//! choose the game and the net are passed on to a [`GameChoice`].

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use andernach_arena::uci::{OWN_NAME, RULES_OPTION};
use andernach_rules::suggest::{quoted, unknown};

use super::games::GameChoice;
use super::notation::Notation;
use super::{Setup, first_word};
use crate::options::boolean;
use crate::{Algorithm, Level, SearchOptions, builtin};

/// A whole-number option.
struct Spin {
    name: &'static str,
    default: u64,
    least: u64,
    most: u64,
}

const HASH: Spin = Spin { name: "Hash", default: 256, least: 1, most: 65_536 };
const THREADS: Spin = Spin { name: "Threads", default: 1, least: 1, most: 1024 };
const MULTI_PV: Spin = Spin { name: "MultiPV", default: 1, least: 1, most: 500 };
const OVERHEAD: Spin = Spin { name: "Move Overhead", default: 10, least: 0, most: 10_000 };
const FULL_STRENGTH: u64 = Level::HIGHEST as u64;
const LEVEL: Spin = Spin { name: "Level", default: FULL_STRENGTH, least: 1, most: FULL_STRENGTH };
const SPINS: [Spin; 5] = [HASH, THREADS, MULTI_PV, OVERHEAD, LEVEL];
/// The options that are true or false.
const CHECKS: [&str; 4] = ["Ponder", "OwnBook", "UCI_Chess960", "UCI_ShowWDL"];
const STRINGS: [&str; 4] = ["VariantPath", RULES_OPTION, "BookFile", "SyzygyPath"];
/// To go on after a bad value for one of these would be to play another game, or with another net.
const VITAL: [&str; 4] = ["EvalFile", "UCI_Variant", "VariantPath", RULES_OPTION];
/// How UCI writes a string with nothing in it.
const EMPTY: &str = "<empty>";

impl Spin {
    fn parse(&self, value: &str) -> Result<u64, String> {
        let Spin { name, least, most, .. } = *self;
        value.parse().ok().filter(|number| (least..=most).contains(number)).ok_or_else(|| {
            format!("{name} is {}; write a whole number from {least} to {most}", quoted(value))
        })
    }
}

/// What a changed option makes the server build anew. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outdated {
    Nothing,
    Book,
    Searcher,
    Net,
    Game,
}

pub struct Options {
    pub game: GameChoice,
    pub search: SearchOptions,
    /// `MultiPV`: how many lines are searched and printed.
    pub lines: usize,
    /// None at full strength.
    pub level: Option<Level>,
    pub ponders: bool,
    pub uses_book: bool,
    /// None for the shipped book.
    pub book_file: Option<PathBuf>,
    pub shows_wdl: bool,
    pub notation: Notation,
    /// `Move Overhead`. None until the user sets it.
    overhead: Option<Duration>,
    /// By option, why its last value was refused.
    vital_faults: BTreeMap<&'static str, String>,
}

impl Options {
    pub fn new(setup: Setup) -> Options {
        Options {
            game: GameChoice::new(setup.variant, setup.is_variant_given, setup.net),
            search: setup.search.with_memory((HASH.default as usize) << 20),
            lines: MULTI_PV.default as usize,
            level: None,
            ponders: false,
            uses_book: false,
            book_file: None,
            shows_wdl: false,
            notation: Notation::Standard,
            overhead: None,
            vital_faults: BTreeMap::new(),
        }
    }

    /// What each move keeps back from a clock.
    pub fn clock_overhead(&self) -> Duration {
        self.overhead.unwrap_or(Duration::from_millis(OVERHEAD.default))
    }

    /// What is kept back from a `movetime`. The default would leave a short one nothing.
    pub fn movetime_overhead(&self) -> Duration {
        self.overhead.unwrap_or_default()
    }

    /// What the user should be told about the last changes.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.game.notes)
    }

    /// The answer to `uci`.
    pub fn introduce(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "id name {OWN_NAME} {}", env!("CARGO_PKG_VERSION"))?;
        writeln!(out, "id author the andernach developers")?;
        for Spin { name, default, least, most } in SPINS {
            let default = if name == THREADS.name { self.search.threads as u64 } else { default };
            writeln!(out, "option name {name} type spin default {default} min {least} max {most}")?;
        }
        let mut combo = |name: &str, default: &str, choices: &[String]| {
            let choices = choices.join(" var ");
            writeln!(out, "option name {name} type combo default {default} var {choices}")
        };
        combo("UCI_Variant", self.game.default_name(), &self.game.variant_names())?;
        let searches = Algorithm::ALL.map(|search| search.to_string());
        combo("Search", self.search.algorithm.name(), &searches)?;
        let net = self.game.nets[0].name.replace(char::is_control, " ");
        writeln!(out, "option name EvalFile type string default {net}")?;
        for name in STRINGS {
            writeln!(out, "option name {name} type string default {EMPTY}")?;
        }
        for name in CHECKS {
            writeln!(out, "option name {name} type check default false")?;
        }
        writeln!(out, "uciok")
    }

    /// Why the engine must not play: one of the [`VITAL`] options was last given a bad value.
    pub fn vital_fault(&self) -> Option<&str> {
        self.vital_faults.values().next().map(String::as_str)
    }

    /// Does `setoption`, given what follows that word. After an error the option is as it was.
    pub fn set(&mut self, text: &str) -> Result<Outdated, String> {
        let (name, value) = name_and_value(text);
        let changed = self.change(&name, value);
        if let Some(vital) = VITAL.into_iter().find(|vital| vital.eq_ignore_ascii_case(&name)) {
            match &changed {
                Ok(_) => self.vital_faults.remove(vital),
                Err(fault) => self.vital_faults.insert(vital, format!("{vital}: {fault}")),
            };
        }
        changed
    }

    fn change(&mut self, name: &str, value: &str) -> Result<Outdated, String> {
        let value = if value == EMPTY { "" } else { value };
        match &*name.to_lowercase() {
            "hash" => {
                self.search = self.search.with_memory((HASH.parse(value)? as usize) << 20);
                return Ok(Outdated::Searcher);
            }
            "threads" => {
                self.search.threads = THREADS.parse(value)? as usize;
                return Ok(Outdated::Searcher);
            }
            key if key == "search" || SearchOptions::constants().any(|name| name == key) => {
                self.search.set(key, value, &[])?;
                return Ok(Outdated::Searcher);
            }
            "uci_variant" => return self.game.set_variant(value),
            "variantpath" => return self.game.set_variant_file(value),
            "rules" => return self.game.set_rules(value),
            "evalfile" => return self.game.set_nets(value),
            "multipv" => self.lines = MULTI_PV.parse(value)? as usize,
            "move overhead" => self.overhead = Some(Duration::from_millis(OVERHEAD.parse(value)?)),
            "level" => {
                let number = LEVEL.parse(value)?;
                self.level = Level::new(number as u8).filter(|_| number < FULL_STRENGTH);
            }
            "ponder" => self.ponders = boolean(name, value)?,
            "ownbook" => {
                self.uses_book = boolean(name, value)?;
                return Ok(Outdated::Book);
            }
            "bookfile" => {
                self.book_file = (!value.is_empty()).then(|| value.into());
                return Ok(Outdated::Book);
            }
            "uci_chess960" => {
                let takes_rook = boolean(name, value)?;
                self.notation = if takes_rook { Notation::Chess960 } else { Notation::Standard };
                return self.game.set_chess960(takes_rook);
            }
            "uci_showwdl" => {
                self.shows_wdl = boolean(name, value)?;
                let net = || self.game.net().net.or_else(|| builtin(&self.game.variant));
                if self.shows_wdl && net().is_some_and(|net| !net.has_draw_head()) {
                    self.game
                        .notes
                        .push("this net does not predict draws, so lines have no wdl".into());
                }
            }
            // Bridges to chess servers send this unasked, and give up if it is not offered.
            "syzygypath" if !value.is_empty() => {
                self.game.notes.push("this engine does not read endgame tables".into());
            }
            "syzygypath" => {}
            _ => {
                let others = ["UCI_Variant", "Search", "EvalFile"];
                let known = [&SPINS.map(|spin| spin.name)[..], &others, &STRINGS, &CHECKS].concat();
                return Err(unknown("option", name, &known));
            }
        }
        Ok(Outdated::Nothing)
    }
}

/// Reads `name Move Overhead value 30`. The value keeps its spaces, as a path needs.
fn name_and_value(text: &str) -> (String, &str) {
    let mut words = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let word;
        (word, rest) = first_word(rest);
        if word.eq_ignore_ascii_case("value") {
            break;
        }
        if !words.is_empty() || !word.eq_ignore_ascii_case("name") {
            words.push(word);
        }
    }
    (words.join(" "), rest)
}
