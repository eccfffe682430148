//! A variant as a section of a `variants.ini`.
//!
//! Every option is first written out, over a parent. The section is then read back, and refused
//! unless it gives the same game (`compare`). Last, each line goes that changes nothing.

mod compare;
mod options;
mod pieces;

use self::pieces::Types;
use super::{IniFile, translate};
use crate::variant::{Source, Variant, VariantError, builtin, fold_name};
use crate::{Marriage, Rebirth, Verdict};

/// The largest board of Fairy-Stockfish.
const MAX_FILES: usize = 12;
const MAX_RANKS: usize = 10;

/// A section's options and their values, in order.
#[derive(Clone, Default)]
struct Lines(Vec<(String, String)>);

impl Lines {
    /// An empty value is written as a dash.
    fn set(&mut self, key: impl Into<String>, value: impl ToString) {
        let value = value.to_string();
        self.0.push((key.into(), if value.is_empty() { "-".into() } else { value }));
    }

    fn text(&self, heading: &str) -> String {
        let lines = self.0.iter().map(|(key, value)| format!("{key} = {value}\n"));
        format!("{heading}\n{}", lines.collect::<String>())
    }

    fn file(&self, heading: &str) -> Result<IniFile, VariantError> {
        IniFile::parse(Source { place: "the section".into(), text: self.text(heading) })
    }

    /// Removes each line without which the section has the same meaning.
    fn shorten(&mut self, heading: &str) {
        let meaning = |lines: &Lines| {
            let settings = lines.file(heading).ok()?.settings(0, 0).ok()?;
            translate::definition("", &settings).ok()
        };
        let whole = meaning(self);
        for index in (0..self.0.len()).rev() {
            let mut shorter = self.clone();
            shorter.0.remove(index);
            if meaning(&shorter) == whole {
                *self = shorter;
            }
        }
    }
}

/// The first rule of the variant's for which Fairy-Stockfish has no option.
fn missing_rule(variant: &Variant) -> Option<&'static str> {
    let options = variant.options();
    let grid = variant.grid();
    let rules = [
        (variant.changes_color(), "pieces that change colour"),
        (options.marriage != Marriage::None, "a win by marriage"),
        (options.repetition == Verdict::Loss, "a ban on moves that repeat a position"),
        (options.rebirth != Rebirth::None, "rebirth"),
        (options.paralysis, "paralysis"),
        (grid.wraps(), "a board that wraps"),
        (
            grid.files() > MAX_FILES || grid.ranks() > MAX_RANKS,
            "boards of over 12 files or 10 ranks",
        ),
    ];
    rules.into_iter().find_map(|(is_used, rule)| is_used.then_some(rule))
}

/// The variant's name in small letters and hyphens. Fairy-Stockfish would pass over a section that
/// has the name of one of its own games.
fn section_name(variant: &Variant) -> String {
    let words = variant.name().split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    let mut taken = Variant::fairy_stockfish_names().chain(["chess"]);
    let is_taken = taken.any(|other| fold_name(other) == fold_name(&name))
        || builtin::why_unsupported(&name).is_some()
        || Variant::builtin_names().any(|other| variant.is_named(other));
    match name {
        _ if name.is_empty() => "my-game".into(),
        _ if is_taken => format!("my-{name}"),
        _ => name,
    }
}

fn section(variant: &Variant) -> Result<String, String> {
    if let Some(rule) = missing_rule(variant) {
        return Err(format!("it lacks {rule}"));
    }
    let types = Types::of(variant)?;
    let name = section_name(variant);
    let heading = format!("[{name}:{}]", types.parent());
    let mut lines = Lines::default();
    types.write(&mut lines);
    options::write(variant, &types, &mut lines)?;
    let read =
        lines.file(&heading).and_then(|file| file.compile(0).map_err(|it| VariantError(it.fault)));
    let read = read.map_err(|fault| format!("as a section, {fault}"))?;
    if let Some(rule) = compare::difference(variant, &read) {
        return Err(format!("its options cannot give {rule}"));
    }
    lines.shorten(&heading);
    Ok(lines.text(&heading))
}

impl Variant {
    /// The variant as a section of Fairy-Stockfish's `variants.ini`, or the rule that the format
    /// lacks.
    ///
    /// ```
    /// # use andernach_rules::Variant;
    /// let glutton = Variant::builtin("chess")?.with_rule("must_capture=true")?;
    /// let section = "[my-chess:chess]\npromotionPieceTypes = bnqr\nmustCapture = true\n";
    /// assert_eq!(glutton.to_ini()?, section);
    /// # Ok::<(), andernach_rules::VariantError>(())
    /// ```
    pub fn to_ini(&self) -> Result<String, VariantError> {
        let refuse = |why| VariantError(format!("Fairy-Stockfish cannot play {self}: {why}"));
        section(self).map_err(refuse)
    }
}
