//! Fairy-Stockfish's `variants.ini`. A section is read over its parents into that program's
//! settings, which are then put as one of our definitions and checked like any other.
//!
//! There are three steps. `sections` splits the text, `settings` applies a section's entries to
//! what it inherits, and `translate` writes the result as a definition. `write` goes the other
//! way.

mod castling;
mod sections;
mod settings;
mod translate;
mod write;

use std::collections::HashSet;
use std::sync::LazyLock;

use self::sections::{Refusal, Section};
use self::settings::Settings;
use super::{Source, Variant, VariantError, builtin, fold_name};
use crate::suggest::{quoted, unknown};

/// The most sections that extend one another.
const LONGEST_CHAIN: usize = 64;

/// The built-in games once more, in this format. Our own files would not do as parents, since a
/// section inherits things that they cannot say, such as whether K is the `king` or a `commoner`.
static PARENTS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    sections::parse(include_str!("parents.ini")).expect("the built-in parents are well formed")
});

/// A file of variants in Fairy-Stockfish's format.
///
/// ```
/// # use andernach_rules::{IniFile, Source};
/// let text = "[glutton:chess]\nmustCapture = true".into();
/// let file = IniFile::parse(Source { place: "variants.ini".into(), text })?;
/// assert!(file.variant("glutton")?.options().must_capture);
/// # Ok::<(), andernach_rules::VariantError>(())
/// ```
#[derive(Clone, Debug)]
pub struct IniFile {
    source: Source,
    /// The first of each name, which is the one that Fairy-Stockfish plays.
    sections: Vec<Section>,
    /// The later ones.
    duplicates: Vec<Section>,
}

/// The settings of one of the built-in games.
fn inherited(name: &str) -> Option<Settings> {
    let section = PARENTS.iter().find(|section| fold_name(&section.name) == fold_name(name))?;
    let mut settings = section.parent.as_deref().and_then(inherited).unwrap_or_default();
    settings.apply_builtin(section).expect("the built-in parents are sound");
    Some(settings)
}

/// Whether these settings give other rules to the name of a game that Fairy-Stockfish has built in.
fn redefines_builtin(name: &str, settings: &Settings) -> bool {
    let definition = |settings: &Settings| translate::definition(name, settings);
    Variant::fairy_stockfish_names().any(|builtin| builtin == name)
        && inherited(name).is_some_and(|builtin| definition(&builtin) != definition(settings))
}

impl IniFile {
    /// Splits the file into sections. A fault within one refuses only that one, and its heirs.
    pub fn parse(source: Source) -> Result<IniFile, VariantError> {
        match sections::parse(&source.text) {
            Ok(all) => {
                let mut names = HashSet::new();
                let (sections, duplicates) =
                    all.into_iter().partition(|section| names.insert(section.name.clone()));
                Ok(IniFile { source, sections, duplicates })
            }
            Err(Refusal { line, fault }) => {
                Err(VariantError(format!("{}:{line}: {fault}", source.place)))
            }
        }
    }

    /// The sections' names, in the file's order, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sections.iter().map(|section| &*section.name)
    }

    /// The index of a section among the first `count`. Its exact name is preferred.
    fn find(&self, name: &str, count: usize) -> Option<usize> {
        let names = || self.names().take(count);
        let alike = || names().position(|known| known.eq_ignore_ascii_case(name));
        names().position(|known| known == name).or_else(alike)
    }

    /// The settings of the section at this index. `depth` counts the sections that led here.
    fn settings(&self, index: usize, depth: usize) -> Result<Settings, Refusal> {
        let section = &self.sections[index];
        let refuse = |fault: String| Refusal::new(section.line, fault);
        if depth == LONGEST_CHAIN {
            return Err(refuse(format!(
                "over {LONGEST_CHAIN} sections extend one another; merge some"
            )));
        }
        let parent = section.parent.as_deref().unwrap_or("defaults");
        let mut settings = match section.parent.as_ref().and_then(|name| self.find(name, index)) {
            Some(earlier) => self.settings(earlier, depth + 1)?,
            None => inherited(parent).ok_or_else(|| {
                refuse(format!(
                    "it needs {}, which is neither an earlier section nor a game that andernach \
                     plays",
                    quoted(parent)
                ))
            })?,
        };
        settings.apply(section)?;
        if redefines_builtin(&section.name, &settings) {
            return Err(refuse(format!(
                "Fairy-Stockfish has another game called {}, and plays that; rename the section",
                section.name
            )));
        }
        Ok(settings)
    }

    /// The variant of one section, or why it cannot be played.
    pub fn variant(&self, name: &str) -> Result<Variant, VariantError> {
        let place = &self.source.place;
        let Some(index) = self.find(name, self.sections.len()) else {
            let names: Vec<&str> = self.names().collect();
            return Err(VariantError(format!("{place}: {}", unknown("section", name, &names))));
        };
        let name = &self.sections[index].name;
        let locate = |Refusal { line, fault }| format!("{place}:{line}: [{name}]: {fault}");
        let variant = self.compile(index).map_err(|refusal| VariantError(locate(refusal)))?;
        let Some(duplicate) = self.duplicates.iter().find(|later| later.name == *name) else {
            return Ok(variant);
        };
        let note = "an earlier section has this name, and is the one played";
        Ok(variant.with_note(locate(Refusal::new(duplicate.line, note))))
    }

    fn compile(&self, index: usize) -> Result<Variant, Refusal> {
        let section = &self.sections[index];
        let refuse = |fault: String| Refusal::new(section.line, fault);
        let settings = self.settings(index, 0)?;
        settings.check_supported()?;
        let definition = translate::definition(&section.name, &settings).map_err(refuse)?;
        let variant = Variant::compile(definition).map_err(|fault| refuse(fault.message))?;
        match builtin::name_conflict(&variant) {
            Some(fault) => Err(refuse(fault)),
            None => Ok(variant),
        }
    }
}
