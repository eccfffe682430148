//! How a request names its variant: by a built-in name or by a definition's text, with any changed
//! rules. That means the same to every server, so the page can store it and put it in its address.

use std::collections::VecDeque;
use std::sync::Mutex;

use andernach_rules::{IniFile, Source, Variant, VariantError};
use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Library;

const MOST_RULES: usize = 32;
const LONGEST_DEFINITION: usize = 64 << 10;
/// The definitions that stay compiled, since each request of a game brings the same one.
const KEPT_DEFINITIONS: usize = 8;
/// What a definition is called in errors, and so the name of a variant that gives itself none.
const PLACE: &str = "my-variant";

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Choice {
    /// A place in the library's list.
    Listed(usize),
    Builtin(String),
}

#[derive(Debug, Deserialize)]
pub struct Ruleset {
    variant: Choice,
    /// A variant file, or sections of a `variants.ini`. It takes the place of `variant`.
    pub definition: Option<String>,
    /// `KEY=VALUE` changes to that variant.
    #[serde(default)]
    rules: Vec<String>,
}

impl Ruleset {
    pub fn variant(&self, library: &Library) -> Result<Variant> {
        ensure!(self.rules.len() <= MOST_RULES, "over {MOST_RULES} rules are changed");
        let unchanged = match (&self.definition, &self.variant) {
            (Some(text), _) => library.definitions.compile(text)?,
            (None, Choice::Listed(index)) => library.variant(*index)?.clone(),
            (None, Choice::Builtin(name)) => Variant::builtin(name)?,
        };
        Ok(self.rules.iter().try_fold(unchanged, |variant, rule| variant.with_rule(rule))?)
    }

    /// The ruleset by which a request asks for this variant.
    pub fn describe(variant: &Variant) -> Result<Value> {
        let is_builtin = variant.inline_definition().is_none();
        let definition = if is_builtin { None } else { Some(variant.as_defined()?.to_toml()) };
        Ok(json!({
            "variant": variant.name(),
            "rules": variant.changed_rules(),
            "definition": definition,
        }))
    }
}

struct Compiled {
    text: String,
    variant: Variant,
}

/// The definitions that were compiled last, the newest first.
#[derive(Default)]
pub struct Definitions(Mutex<VecDeque<Compiled>>);

impl Definitions {
    fn compile(&self, text: &str) -> Result<Variant> {
        let kept = || andernach_support::lock(&self.0);
        if let Some(known) = kept().iter().find(|known| known.text == text) {
            return Ok(known.variant.clone());
        }
        let variant = read_definition(text)?;
        let mut kept = kept();
        kept.push_front(Compiled { text: text.into(), variant: variant.clone() });
        kept.truncate(KEPT_DEFINITIONS);
        Ok(variant)
    }
}

/// A variant file has keys before its first table, and a `variants.ini` has none.
fn is_ini(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    first.is_some_and(|line| line.starts_with('['))
}

/// Turns `my-variant:3: …` into `line 3: …`, since pasted text has no file.
fn by_line(error: VariantError) -> anyhow::Error {
    let message = error.to_string();
    match message.strip_prefix(&format!("{PLACE}:")) {
        Some(rest) => anyhow!("line {rest}"),
        None => anyhow!(message),
    }
}

fn read_definition(text: &str) -> Result<Variant> {
    ensure!(
        text.len() <= LONGEST_DEFINITION,
        "the definition is over {} KiB long; paste one variant",
        LONGEST_DEFINITION >> 10
    );
    let source = Source { place: PLACE.into(), text: text.trim_start_matches('\u{feff}').into() };
    if is_ini(&source.text) {
        // A site has no editor to paste one into, and so its module does without their reader.
        ensure!(!cfg!(target_family = "wasm"), "a variants.ini needs andernach serve");
        // The sections before the last are there to be extended.
        let file = IniFile::parse(source).map_err(by_line)?;
        let last = file.names().last().context("there is no section; start one with [name]")?;
        return file.variant(last).map_err(by_line);
    }
    let no_files = |_: &Source, name: &str| {
        let unknown = Variant::builtin(name).err().map(|error| format!("{error} "));
        Err(format!("{}(the page reads no files)", unknown.unwrap_or_default()))
    };
    Variant::load(source, no_files).map_err(by_line)
}
