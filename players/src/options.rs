//! Which search a net plays with, on how many threads, and with what constants.

use std::fmt;
use std::str::FromStr;

use andernach_rules::suggest::{quoted, unknown};
use andernach_search::{PvsSettings, Settings, Tunable};

const MOST_THREADS: f64 = 1024.0;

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
        let found = Algorithm::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("there is no search {}; write auto, mcts or pvs", quoted(text)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchOptions {
    pub algorithm: Algorithm,
    pub threads: usize,
    pub mcts: Settings,
    pub pvs: PvsSettings,
    /// A constant that has been set, and the search that it belongs to.
    changed: Option<(&'static str, Algorithm)>,
}

impl Default for SearchOptions {
    fn default() -> SearchOptions {
        SearchOptions::new(Algorithm::Auto, 1)
    }
}

impl SearchOptions {
    pub fn new(algorithm: Algorithm, threads: usize) -> SearchOptions {
        let mcts = Settings::default();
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
        self.changed.map_or(Algorithm::Auto, |(_, algorithm)| algorithm)
    }

    /// The search that was named or implied, or else `Auto`.
    pub fn chosen(&self) -> Algorithm {
        if self.algorithm == Algorithm::Auto { self.implied() } else { self.algorithm }
    }

    /// The names of both searches' constants.
    pub fn constants() -> impl Iterator<Item = &'static str> {
        let mcts = Settings::PARAMETERS.iter().map(|parameter| parameter.name);
        mcts.chain(PvsSettings::PARAMETERS.iter().map(|parameter| parameter.name))
    }

    /// Sets `search`, `threads` or a constant. An error about a key suggests the caller's `other_keys` too.
    pub fn set(&mut self, key: &str, value: &str, other_keys: &[&str]) -> Result<(), String> {
        let mut new = *self;
        if key == "search" {
            new.algorithm = value.parse()?;
        } else if key == "threads" {
            new.threads = number(key, value, 1.0, MOST_THREADS)? as usize;
        } else if let Some(name) = set_constant(&mut new.mcts, key, value)? {
            new.note_change(name, Algorithm::Mcts)?;
        } else if let Some(name) = set_constant(&mut new.pvs, key, value)? {
            new.note_change(name, Algorithm::Pvs)?;
        } else {
            let mut keys = [other_keys, &["search", "threads"]].concat();
            keys.extend(SearchOptions::constants().map(|name| name as &str));
            return Err(unknown("setting", key, &keys));
        }
        if let Some((name, owner)) = new.changed.filter(|&(_, owner)| owner != new.chosen()) {
            let search = new.algorithm;
            return Err(format!("{name} is a constant of {owner}, not of {search}; leave one out"));
        }
        *self = new;
        Ok(())
    }

    fn note_change(&mut self, name: &'static str, owner: Algorithm) -> Result<(), String> {
        match self.changed.replace((name, owner)) {
            Some((other, other_owner)) if other_owner != owner => Err(format!(
                "{other} is a constant of {other_owner}, and {name} of {owner}; leave one out"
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

pub(crate) fn number<T>(key: &str, value: &str, least: T, most: T) -> Result<T, String>
where
    T: Copy + FromStr + PartialOrd + fmt::Display,
{
    let number = value.parse().ok().filter(|number| (least..=most).contains(number));
    number
        .ok_or_else(|| format!("{key} is {}; write a number from {least} to {most}", quoted(value)))
}

/// Parts `NAME@KEY=VALUE,KEY=VALUE`. A file that has such a name is not parted.
pub(crate) fn split_settings(text: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let has_settings = |(_, rest): &(&str, &str)| rest.contains('=');
    let split = text.rsplit_once('@').filter(has_settings);
    let (name, settings) =
        split.filter(|_| !std::path::Path::new(text).exists()).unwrap_or((text, ""));
    let settings = settings.split(',').filter(|setting| !setting.is_empty()).map(|setting| {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        (key.trim(), value.trim())
    });
    (name, settings)
}
