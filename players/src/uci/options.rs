//! The engine's options: how it declares them, and what `setoption` does.
//!
//! A GUI may set options in any order, so setting one only records it, and returns what is now
//! [`Outdated`]. The server builds those things anew when it next needs them. The variant can come
//! from the command line, `UCI_Variant`, a file or the net, and the `Rules` option changes it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_arena::uci::{OWN_NAME, RULES_OPTION};
use andernach_rules::Variant;
use andernach_rules::suggest::{quoted, unknown};

use super::notation::Notation;
use super::{Setup, first_word};
use crate::options::boolean;
use crate::{Algorithm, BUILTIN, FittedNet, Level, NamedNet, SearchOptions, builtin};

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
    /// The one being played: `base_variant`, with the `rules` changed.
    pub variant: Variant,
    pub net: NamedNet,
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
    base_variant: Variant,
    /// Whether the user has named a variant, so that a net does not bring its own.
    is_variant_given: bool,
    /// The `Rules` option: `KEY=VALUE` changes, with spaces between them.
    rules: String,
    /// Offered before the builtin variants: the command line's, and then those of files and nets.
    extra_variants: Vec<Variant>,
    /// Messages that the user has not been told yet.
    notes: Vec<String>,
}

impl Options {
    pub fn new(setup: Setup) -> Options {
        Options {
            variant: setup.variant.clone(),
            net: setup.net,
            search: setup.search.with_memory((HASH.default as usize) << 20),
            lines: MULTI_PV.default as usize,
            level: None,
            ponders: false,
            uses_book: false,
            book_file: None,
            shows_wdl: false,
            notation: Notation::Standard,
            overhead: None,
            base_variant: setup.variant.clone(),
            is_variant_given: setup.is_variant_given,
            rules: String::new(),
            extra_variants: vec![setup.variant],
            notes: Vec::new(),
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
        std::mem::take(&mut self.notes)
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
        combo("UCI_Variant", self.extra_variants[0].name(), &self.variant_names())?;
        let searches = Algorithm::ALL.map(|search| search.to_string());
        combo("Search", self.search.algorithm.name(), &searches)?;
        let net = self.net.name.replace(char::is_control, " ");
        writeln!(out, "option name EvalFile type string default {net}")?;
        for name in STRINGS {
            writeln!(out, "option name {name} type string default {EMPTY}")?;
        }
        for name in CHECKS {
            writeln!(out, "option name {name} type check default false")?;
        }
        writeln!(out, "uciok")
    }

    /// Each name is offered as we write it, and as Cute Chess and Fairy-Stockfish do.
    /// The net for the present variant. If the chosen one cannot play it, the builtin one does.
    pub fn fitted_net(&self) -> FittedNet {
        let Options { net, variant, .. } = self;
        net.fit(variant).unwrap_or_else(|_| {
            let shipped = builtin(variant);
            let instead = if shipped.is_some() { "the builtin net" } else { "uniform priors" };
            let warning =
                format!("the net {} cannot play {variant}, so search uses {instead}", net.name);
            FittedNet { net: shipped, warning: Some(warning) }
        })
    }

    fn variant_names(&self) -> Vec<String> {
        let extra = self.extra_variants.iter().map(Variant::name);
        let mut names: Vec<String> = Vec::new();
        let builtin = Variant::builtin_names().chain(Variant::catalogue_names());
        for name in extra.chain(builtin.map(|name| name as &str)) {
            let joined = if name == "chess" { "standard" } else { &name.replace(['-', ' '], "") };
            for spelling in [name, joined] {
                if !names.iter().any(|known| known == spelling) {
                    names.push(spelling.into());
                }
            }
        }
        names
    }

    /// Does `setoption`, given what follows that word. After an error nothing has changed.
    pub fn set(&mut self, text: &str) -> Result<Outdated, String> {
        let (name, value) = name_and_value(text);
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
            "uci_variant" => return self.set_variant(value),
            "variantpath" => return self.set_variant_file(value),
            "rules" => return self.switch_variant(self.base_variant.clone(), value.into()),
            "evalfile" => return self.set_net(value),
            "multipv" => self.lines = MULTI_PV.parse(value)? as usize,
            "move overhead" => self.overhead = Some(Duration::from_millis(OVERHEAD.parse(value)?)),
            "level" => {
                let number = LEVEL.parse(value)?;
                self.level = Level::new(number as u8).filter(|_| number < FULL_STRENGTH);
            }
            "ponder" => self.ponders = boolean(&name, value)?,
            "ownbook" => {
                self.uses_book = boolean(&name, value)?;
                return Ok(Outdated::Book);
            }
            "bookfile" => {
                self.book_file = (!value.is_empty()).then(|| value.into());
                return Ok(Outdated::Book);
            }
            "uci_chess960" => {
                let takes_rook = boolean(&name, value)?;
                self.notation = if takes_rook { Notation::Chess960 } else { Notation::Standard };
            }
            "uci_showwdl" => {
                self.shows_wdl = boolean(&name, value)?;
                if self.shows_wdl && !self.fitted_net().net.is_some_and(|net| net.has_draw_head()) {
                    self.notes
                        .push("the net does not tell draws apart, so lines have no wdl".into());
                }
            }
            // Bridges to chess servers send this unasked, and give up if it is not offered.
            "syzygypath" if !value.is_empty() => {
                self.notes.push("this engine does not read endgame tables".into());
            }
            "syzygypath" => {}
            _ => {
                let others = ["UCI_Variant", "Search", "EvalFile"];
                let known = [&SPINS.map(|spin| spin.name)[..], &others, &STRINGS, &CHECKS].concat();
                return Err(unknown("option", &name, &known));
            }
        }
        Ok(Outdated::Nothing)
    }

    fn set_variant(&mut self, name: &str) -> Result<Outdated, String> {
        let extra = self.extra_variants.iter().rfind(|variant| variant.is_named(name));
        let base_variant = match extra {
            Some(extra) => extra.clone(),
            None => Variant::builtin(name).map_err(|error| error.to_string())?,
        };
        self.switch_variant(base_variant, self.rules.clone())?;
        self.is_variant_given = true;
        Ok(Outdated::Game)
    }

    fn set_variant_file(&mut self, path: &str) -> Result<Outdated, String> {
        if path.is_empty() {
            return Ok(Outdated::Nothing);
        }
        if andernach_store::is_ini(path) {
            return self.offer_sections(Path::new(path));
        }
        let variant = andernach_store::variant(path, Path::new("")).map_err(|error| error.0)?;
        self.switch_variant(variant.clone(), self.rules.clone())?;
        self.is_variant_given = true;
        self.offer(variant);
        Ok(Outdated::Game)
    }

    /// As in Fairy-Stockfish, a variants.ini only adds to what `UCI_Variant` can choose.
    fn offer_sections(&mut self, path: &Path) -> Result<Outdated, String> {
        let file = andernach_store::ini_file(path).map_err(|error| error.0)?;
        for name in file.names() {
            match file.variant(name) {
                Ok(variant) => self.offer(variant),
                Err(why) => self.notes.push(why.to_string()),
            }
        }
        Ok(Outdated::Nothing)
    }

    /// A net brings its variant along, unless the user has chosen one.
    fn set_net(&mut self, name: &str) -> Result<Outdated, String> {
        let warnings = RefCell::new(Vec::new());
        let name = if name.is_empty() { BUILTIN } else { name };
        let net = NamedNet::load(name, &|warning| warnings.borrow_mut().push(warning.to_string()));
        let net = net.map_err(|error| error.to_string())?;
        let mut outdated = Outdated::Net;
        if let Some(variant) = net.variant().filter(|&variant| *variant != self.base_variant) {
            if !self.is_variant_given {
                outdated = self.switch_variant(variant.clone(), self.rules.clone())?;
            }
            if !self.is_variant_given || Variant::builtin(variant.name()).is_err() {
                self.offer(variant.clone());
            }
        }
        self.notes.extend(warnings.into_inner());
        self.net = net;
        Ok(outdated)
    }

    /// Lets `UCI_Variant` choose this variant, in place of an earlier one of the same name. The
    /// command line's stays first, as the default.
    fn offer(&mut self, variant: Variant) {
        let later = self.extra_variants.split_off(1);
        self.extra_variants.extend(later.into_iter().filter(|old| !old.is_named(variant.name())));
        self.extra_variants.push(variant);
    }

    /// Plays this variant with these changes from now on, if they can be made to it.
    fn switch_variant(&mut self, base_variant: Variant, rules: String) -> Result<Outdated, String> {
        let mut variant = base_variant.clone();
        for rule in rules.split_whitespace() {
            variant =
                variant.with_rule(rule).map_err(|error| format!("in {RULES_OPTION}, {error}"))?;
        }
        self.variant = variant;
        self.base_variant = base_variant;
        self.rules = rules;
        Ok(Outdated::Game)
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
