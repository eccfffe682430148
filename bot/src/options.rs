//! Which search a net plays with, on how many threads, and with what constants.
//!
//! Users set these by name, after an `@` or through UCI. Each constant belongs to one of the two
//! searches, so to set it also chooses that search, and constants of both cannot be mixed.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use andernach_rules::suggest::{quoted, unknown};
use andernach_search::{MctsSettings, PvsSettings, Tunable};

const MAX_THREADS: f64 = 1024.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Whichever suits the limits of each search.
    #[default]
    Auto,
    Mcts,
    Pvs,
}

impl Algorithm {
    pub const ALL: [Algorithm; 3] = [Algorithm::Auto, Algorithm::Mcts, Algorithm::Pvs];

    pub fn name(self) -> &'static str {
        match self {
            Algorithm::Auto => "auto",
            Algorithm::Mcts => "mcts",
            Algorithm::Pvs => "pvs",
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Algorithm {
    type Err = String;

    fn from_str(text: &str) -> Result<Algorithm, String> {
        let found =
            Algorithm::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("there is no search {}; write auto, mcts or pvs", quoted(text)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchOptions {
    pub algorithm: Algorithm,
    pub threads: usize,
    pub mcts: MctsSettings,
    pub pvs: PvsSettings,
    /// The last constant that was set.
    changed: Option<Constant>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Constant {
    name: &'static str,
    /// The search that it belongs to.
    owner: Algorithm,
}

impl Default for SearchOptions {
    fn default() -> SearchOptions {
        SearchOptions::new(Algorithm::Auto, 1)
    }
}

impl SearchOptions {
    pub fn new(algorithm: Algorithm, threads: usize) -> SearchOptions {
        let mcts = MctsSettings::default();
        let pvs = PvsSettings::default();
        SearchOptions { algorithm, threads, mcts, pvs, changed: None }
    }

    /// The most bytes for MCTS's tree or the table of PVS.
    pub fn with_memory(mut self, bytes: usize) -> SearchOptions {
        self.mcts.memory = bytes;
        self.pvs.memory = bytes;
        self
    }

    /// The search whose constants have been set, or else `Auto`.
    pub fn implied(&self) -> Algorithm {
        self.changed.map_or(Algorithm::Auto, |constant| constant.owner)
    }

    /// The search that was named or implied, or else `Auto`.
    pub fn chosen(&self) -> Algorithm {
        if self.algorithm == Algorithm::Auto { self.implied() } else { self.algorithm }
    }

    /// The names of both searches' constants.
    pub fn constants() -> impl Iterator<Item = &'static str> {
        let mcts = MctsSettings::PARAMETERS.iter().map(|parameter| parameter.name);
        mcts.chain(PvsSettings::PARAMETERS.iter().map(|parameter| parameter.name))
    }

    /// Sets `search`, `threads` or a constant, or on an error changes nothing. The suggestion for an
    /// unknown key may also be one of the `other_keys`, which the caller handles itself.
    pub fn set(&mut self, key: &str, value: &str, other_keys: &[&str]) -> Result<(), String> {
        let mut new = *self;
        if key == "search" {
            new.algorithm = value.parse()?;
        } else if key == "threads" {
            new.threads = number(key, value, 1.0, MAX_THREADS)? as usize;
        } else if let Some(name) = set_constant(&mut new.mcts, key, value)? {
            new.note_change(name, Algorithm::Mcts)?;
        } else if let Some(name) = set_constant(&mut new.pvs, key, value)? {
            new.note_change(name, Algorithm::Pvs)?;
        } else {
            let mut keys = [other_keys, &["search", "threads"]].concat();
            keys.extend(SearchOptions::constants().map(|name| name as &str));
            return Err(unknown("setting", key, &keys));
        }
        if let Some(Constant { name, owner }) = new.changed
            && owner != new.chosen()
        {
            let search = new.algorithm;
            return Err(format!("{name} is a constant of {owner}, not of {search}; leave one out"));
        }
        *self = new;
        Ok(())
    }

    fn note_change(&mut self, name: &'static str, owner: Algorithm) -> Result<(), String> {
        match self.changed.replace(Constant { name, owner }) {
            Some(other) if other.owner != owner => Err(format!(
                "{} is a constant of {}, and {name} of {owner}; leave one out",
                other.name, other.owner
            )),
            _ => Ok(()),
        }
    }
}

/// Returns the constant's name, or None if the struct has no such constant.
fn set_constant<T: Tunable>(
    settings: &mut T,
    key: &str,
    value: &str,
) -> Result<Option<&'static str>, String> {
    let Some(parameter) = T::parameter(key) else { return Ok(None) };
    *(parameter.field)(settings) = number(key, value, parameter.least, parameter.most)?;
    Ok(Some(parameter.name))
}

/// Reads a setting's value, which must be from `least` to `most`.
pub fn number<T>(key: &str, value: &str, least: T, most: T) -> Result<T, String>
where
    T: Copy + FromStr + PartialOrd + fmt::Display,
{
    let number = value.parse().ok().filter(|number| (least..=most).contains(number));
    number
        .ok_or_else(|| format!("{key} is {}; write a number from {least} to {most}", quoted(value)))
}

/// Reads a setting's value, which must be true or false, in any case.
pub fn boolean(key: &str, value: &str) -> Result<bool, String> {
    let fault = || format!("{key} is {}; write true or false", quoted(value));
    value.to_lowercase().parse().map_err(|_| fault())
}

/// Splits `NAME@KEY=VALUE,KEY=VALUE` into the name and its keys with their values. If the whole
/// text is the path of a file, it is all name.
pub fn split_settings(text: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let (name, settings) = match text.rsplit_once('@') {
        Some((name, rest)) if rest.contains('=') && !Path::new(text).exists() => (name, rest),
        _ => (text, ""),
    };
    let settings = settings.split(',').filter(|setting| !setting.is_empty()).map(|setting| {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        (key.trim(), value.trim())
    });
    (name, settings)
}
