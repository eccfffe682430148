//! Finds a section's entries by their options' names, and refuses those that name none.
//!
//! Fairy-Stockfish passes over an entry whose name is not exactly an option's. Its author meant
//! something by it, so here it is an error.

use std::collections::BTreeMap;

use super::names::{ALIASES, DISPLAY, LACKING, ONLY_FOR_BOTH, ONLY_FOR_EACH};
use crate::Color;
use crate::suggest::unknown;
use crate::variant::ini::sections::{OptionLine, Refusal, Section};

/// A section, which notes the options that it has been asked for.
pub struct SectionReader<'a> {
    /// By key, the last entry. One with no value counts as not given.
    entries: BTreeMap<&'a str, &'a OptionLine>,
    asked: Vec<String>,
}

impl<'a> SectionReader<'a> {
    pub fn new(section: &'a Section) -> SectionReader<'a> {
        let given = section.entries.iter().filter(|entry| !entry.value.is_empty());
        SectionReader {
            entries: given.map(|entry| (&*entry.key, entry)).collect(),
            asked: Vec::new(),
        }
    }

    pub fn get(&mut self, key: &str) -> Option<&'a OptionLine> {
        self.asked.push(key.into());
        self.entries.get(key).copied()
    }

    /// The entry that sets this option for this side, by any of its names.
    pub fn for_side(&mut self, key: &str, color: Color) -> Option<&'a OptionLine> {
        let sided = format!("{key}{color}");
        let aliases = ALIASES.iter().filter(|(_, meant)| [key, &sided].contains(meant));
        let names = (aliases.map(|&(alias, _)| alias))
            .chain((!ONLY_FOR_EACH.contains(&key)).then_some(key))
            .chain((!ONLY_FOR_BOTH.contains(&key)).then_some(&*sided));
        // Every name is asked for, and the last that is given wins.
        let mut found = None;
        for name in names {
            found = self.get(name).or(found);
        }
        found
    }

    /// The entries that have not been asked for, if they are all for rules that we lack.
    pub fn lacking(self) -> Result<Vec<&'a OptionLine>, Refusal> {
        let mut known: Vec<&str> = self.asked.iter().map(String::as_str).collect();
        let is_display = |key: &str| DISPLAY.iter().any(|name| name.eq_ignore_ascii_case(key));
        let mut rest: Vec<&OptionLine> = self.entries.into_values().collect();
        rest.retain(|entry| !known.contains(&&*entry.key) && !is_display(&entry.key));
        rest.sort_by_key(|entry| entry.line);
        let is_lacking = |key: &str| LACKING.split_whitespace().any(|name| name == unsided(key));
        match rest.iter().find(|entry| !is_lacking(&entry.key)) {
            None => Ok(rest),
            Some(entry) => {
                known.extend(DISPLAY.into_iter().chain(LACKING.split_whitespace()));
                Err(Refusal::new(entry.line, unknown_option(&entry.key, &known)))
            }
        }
    }
}

fn unsided(key: &str) -> &str {
    key.strip_suffix("White").or(key.strip_suffix("Black")).unwrap_or(key)
}

/// The error for an unknown option. It may guess what was meant, but never lists all the hundreds.
fn unknown_option(key: &str, known: &[&str]) -> String {
    let stem = unsided(key);
    if let Some(name) = known.iter().find(|name| name.eq_ignore_ascii_case(key)) {
        return format!("Fairy-Stockfish passes over {key}, as case matters to it; write {name}");
    } else if ONLY_FOR_EACH.contains(&key) {
        return format!("Fairy-Stockfish passes over {key}; write {key}White and {key}Black");
    } else if ONLY_FOR_BOTH.contains(&stem) {
        return format!("Fairy-Stockfish passes over {key}; write {stem}, which is for both sides");
    }
    let message = unknown("option", key, known);
    match message.split_once("; use one of") {
        Some((fault, _)) => format!("{fault}; remove it"),
        None => message,
    }
}
