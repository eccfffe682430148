//! The engine's options: how it declares them, and what `setoption` does.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_arena::uci::{OWN_NAME, RULES_OPTION};
use andernach_rules::Variant;
use andernach_rules::suggest::{quoted, unknown};

use super::notation::Notation;
use super::{Setup, first_word};
use crate::{Algorithm, BUILTIN, Level, NamedNet, SearchOptions};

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

fn check(name: &str, value: &str) -> Result<bool, String> {
    let fault = || format!("{name} is {}; write true or false", quoted(value));
    value.to_lowercase().parse().map_err(|_| fault())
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
    /// The one being played: `chosen`, with the `rules` changed.
    pub variant: Variant,
    pub net: NamedNet,
    pub search: SearchOptions,
    pub lines: usize,
    /// None at full strength.
    pub level: Option<Level>,
    pub ponders: bool,
    pub uses_book: bool,
    /// None for the shipped book.
    pub book_file: Option<PathBuf>,
    pub shows_wdl: bool,
    pub notation: Notation,
    /// None until the user sets it.
    overhead: Option<Duration>,
    chosen: Variant,
    is_chosen_by_user: bool,
    rules: String,
    /// Offered before the builtin variants: the command line's, and then those of files and nets.
    own_variants: Vec<Variant>,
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
            chosen: setup.variant.clone(),
            is_chosen_by_user: setup.is_variant_given,
            rules: String::new(),
            own_variants: vec![setup.variant],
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
        combo("UCI_Variant", self.own_variants[0].name(), &self.variant_names())?;
        combo("Search", self.search.algorithm.name(), &Algorithm::ALL.map(|it| it.to_string()))?;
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
    fn variant_names(&self) -> Vec<String> {
        let own = self.own_variants.iter().map(Variant::name);
        let mut names: Vec<String> = Vec::new();
        let builtin = Variant::builtin_names().chain(Variant::catalogue_names());
        for name in own.chain(builtin.map(|name| name as &str)) {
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
            "rules" => return self.play(self.chosen.clone(), value.into()),
            "evalfile" => return self.set_net(value),
            "multipv" => self.lines = MULTI_PV.parse(value)? as usize,
            "move overhead" => self.overhead = Some(Duration::from_millis(OVERHEAD.parse(value)?)),
            "level" => {
                let number = LEVEL.parse(value)?;
                self.level = Level::new(number as u8).filter(|_| number < FULL_STRENGTH);
            }
            "ponder" => self.ponders = check(&name, value)?,
            "ownbook" => {
                self.uses_book = check(&name, value)?;
                return Ok(Outdated::Book);
            }
            "bookfile" => {
                self.book_file = (!value.is_empty()).then(|| value.into());
                return Ok(Outdated::Book);
            }
            "uci_chess960" => {
                let takes_rook = check(&name, value)?;
                self.notation = if takes_rook { Notation::Chess960 } else { Notation::Standard };
            }
            "uci_showwdl" => {
                self.shows_wdl = check(&name, value)?;
                if self.shows_wdl && !self.net.net.as_ref().is_some_and(|net| net.has_draw_head()) {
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
        let chosen = match self.own_variants.iter().rfind(|variant| variant.is_named(name)) {
            Some(own) => own.clone(),
            None => Variant::builtin(name).map_err(|error| error.to_string())?,
        };
        self.play(chosen, self.rules.clone())?;
        self.is_chosen_by_user = true;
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
        self.play(variant.clone(), self.rules.clone())?;
        self.is_chosen_by_user = true;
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
        let warnings = std::cell::RefCell::new(Vec::new());
        let name = if name.is_empty() { BUILTIN } else { name };
        let net = NamedNet::load(name, &|warning| warnings.borrow_mut().push(warning.to_string()));
        let net = net.map_err(|error| error.to_string())?;
        let mut outdated = Outdated::Net;
        if let Some(variant) = net.variant().filter(|&variant| *variant != self.chosen) {
            if !self.is_chosen_by_user {
                outdated = self.play(variant.clone(), self.rules.clone())?;
            }
            if !self.is_chosen_by_user || Variant::builtin(variant.name()).is_err() {
                self.offer(variant.clone());
            }
        }
        self.notes.extend(warnings.into_inner());
        self.net = net;
        Ok(outdated)
    }

    fn offer(&mut self, variant: Variant) {
        let later = self.own_variants.split_off(1);
        self.own_variants.extend(later.into_iter().filter(|old| !old.is_named(variant.name())));
        self.own_variants.push(variant);
    }

    fn play(&mut self, chosen: Variant, rules: String) -> Result<Outdated, String> {
        let changed =
            rules.split_whitespace().try_fold(chosen.clone(), |v, rule| v.with_rule(rule));
        self.variant = changed.map_err(|error| format!("in {RULES_OPTION}, {error}"))?;
        self.chosen = chosen;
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
