//! How a request names its variant: by a built-in name or by a definition's text, with any changed
//! rules. That means the same to every server, so the page can store it and put it in its address.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use andernach_messages::{Ruleset, VariantChoice};
use andernach_rules::{IniFile, Source, Variant, VariantError};
use andernach_support::lock;
use anyhow::{Context, Result, anyhow, ensure};
use lru::LruCache;

use crate::Library;

const MAX_RULES: usize = 32;
const LONGEST_DEFINITION: usize = 64 << 10;
/// The definitions that stay compiled, since each request of a game brings the same one.
const KEPT_DEFINITIONS: NonZeroUsize = NonZeroUsize::new(8).unwrap();
/// What a definition is called in errors, and so the name of a variant that gives itself none.
const PLACE: &str = "my-variant";

impl Library {
    pub fn variant_of(&self, ruleset: &Ruleset) -> Result<Variant> {
        ensure!(ruleset.rules.len() <= MAX_RULES, "over {MAX_RULES} rules are changed");
        let unchanged = match (&ruleset.definition, &ruleset.variant) {
            (Some(text), _) => self.definitions.compile(text)?,
            (None, VariantChoice::Listed(index)) => self.variant(*index)?.clone(),
            (None, VariantChoice::Builtin(name)) => Variant::builtin(name)?,
        };
        Ok(ruleset.rules.iter().try_fold(unchanged, |variant, rule| variant.with_rule(rule))?)
    }
}

/// The ruleset by which a request asks for this variant.
pub fn ruleset_of(variant: &Variant) -> Result<Ruleset> {
    let is_builtin = variant.inline_definition().is_none();
    Ok(Ruleset {
        variant: VariantChoice::Builtin(variant.name().into()),
        rules: variant.changed_rules(),
        definition: if is_builtin { None } else { Some(variant.as_defined()?.to_toml()) },
    })
}

/// The definitions that were used last, by their text.
pub struct Definitions(Mutex<LruCache<String, Variant>>);

impl Default for Definitions {
    fn default() -> Definitions {
        Definitions(Mutex::new(LruCache::new(KEPT_DEFINITIONS)))
    }
}

impl Definitions {
    fn compile(&self, text: &str) -> Result<Variant> {
        if let Some(known) = lock(&self.0).get(text) {
            return Ok(known.clone());
        }
        // Other requests go on meanwhile.
        let variant = read_definition(text)?;
        lock(&self.0).put(text.into(), variant.clone());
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
