//! Variant files: reading one with all that it extends, and placing a fault on its line.
//!
//! The files of a chain are merged into one table, which keeps no positions. So a fault comes back
//! with a path of keys, and the files are then searched for the one that has most of that path.

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::fields::Fault;
use super::{Variant, VariantError, name};
use crate::fen::cells;
use crate::unclosed::Unclosed;

/// The newest `format` that is read. The other crates check their versions through `support`, but
/// this one is published alone and cannot depend on that internal crate, so it has its own check.
pub const FORMAT_VERSION: i64 = 1;
/// The most files that extend one another.
const LONGEST_CHAIN: usize = 16;

/// The text of a variant file.
#[derive(Clone, Debug)]
pub struct Source {
    /// How errors name it. Its last part, up to a dot, names a variant that has no `name`.
    pub place: String,
    /// Its TOML.
    pub text: String,
}

/// A piece's letter in upper case, and any other key in lower.
fn fold_key(key: &str) -> String {
    if key.len() == 1 { key.to_uppercase() } else { key.to_lowercase().replace('-', "_") }
}

fn fold_keys(table: Table) -> Table {
    fn fold(value: Value) -> Value {
        match value {
            Value::Table(table) => fold_keys(table).into(),
            Value::Array(items) => Value::Array(items.into_iter().map(fold).collect()),
            other => other,
        }
    }
    table.into_iter().map(|(key, value)| (fold_key(&key), fold(value))).collect()
}

/// The deepest part of a path of keys that a file has.
#[derive(Clone, Copy)]
struct Location {
    /// In bytes from the start of the file.
    offset: usize,
    /// How many parts of the path lead there.
    depth: usize,
}

fn locate(value: &DeValue, path: &[String]) -> Option<Location> {
    let (first, rest) = path.split_first()?;
    let (offset, inner) = match value {
        DeValue::Table(table) => {
            let mut entries = table.iter();
            let (key, inner) =
                entries.find(|(key, _)| fold_key(key.get_ref()) == fold_key(first))?;
            (key.span().start, inner)
        }
        DeValue::Array(items) => {
            items.get(first.parse::<usize>().ok()?).map(|item| (item.span().start, item))?
        }
        _ => return None,
    };
    let deepest = locate(inner.get_ref(), rest).unwrap_or(Location { offset, depth: 0 });
    Some(Location { depth: deepest.depth + 1, ..deepest })
}

impl Source {
    fn refuse(&self, offset: usize, fault: impl std::fmt::Display) -> VariantError {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        VariantError(format!("{}:{line}: {fault}", self.place))
    }

    fn locate(&self, path: &[String]) -> Option<Location> {
        locate(&DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner()), path)
    }

    /// An error on the line of this top-level key, or on the first line if the file lacks it.
    pub(super) fn refuse_key(&self, key: &str, fault: impl std::fmt::Display) -> VariantError {
        self.refuse(self.locate(&[key.into()]).map_or(0, |found| found.offset), fault)
    }

    /// The file as a table, with its keys in their one spelling, and without `format`.
    fn table(&self) -> Result<Table, VariantError> {
        let table = self.text.parse().map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            if let Some(unclosed) = Unclosed::before(&self.text, offset) {
                return self.refuse(unclosed.offset, unclosed);
            }
            let fault = format!(
                "{}; write each setting as key = value, with text in quotes",
                error.message()
            );
            self.refuse(offset, fault)
        })?;
        let mut table = fold_keys(table);
        match table.remove("format") {
            None | Some(Value::Integer(..=FORMAT_VERSION)) => Ok(table),
            Some(found) => Err(self.refuse_key(
                "format",
                format!(
                    "the format version is {found}, and this andernach reads up to \
                 {FORMAT_VERSION}; upgrade andernach"
                ),
            )),
        }
    }
}

/// The number of files in a definition's start, if it has one that can be read.
fn board_width(table: &Table) -> Option<usize> {
    let top_rank = table.get("start")?.as_str()?.trim().split('/').next()?;
    Some(cells::expand(top_rank).ok()?.len())
}

/// Each key replaces the base's, but tables such as `pieces` do so entry by entry.
fn merge(base: &mut Table, table: Table) {
    // On a board of another width, other pieces would stand on the inherited castling squares.
    if board_width(&table).is_some_and(|width| board_width(base) != Some(width)) {
        base.remove("castling");
    }
    for (key, value) in table {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => old.extend(new),
            (_, value) => {
                base.insert(key, value);
            }
        }
    }
}

/// Finds the built-in variant that an `extends` names, if there is one.
pub type BuiltinFinder = fn(&str) -> Option<&'static Variant>;

/// Finds the file that a source's `extends` names.
pub type Finder<'a> = &'a dyn Fn(&Source, &str) -> Result<Source, String>;

/// Reads a file and all that it extends, and compiles them as one definition.
pub fn load(
    first: Source,
    find_builtin: BuiltinFinder,
    finder: Finder,
) -> Result<Variant, VariantError> {
    let mut chain = vec![first];
    let mut tables = Vec::new();
    let mut merged = Table::new();
    while let Some(source) = chain.get(tables.len()) {
        let mut table = source.table()?;
        let parent = table.remove("extends");
        tables.push(table);
        let refuse = |fault: String| source.refuse_key("extends", fault);
        let Some(parent) = parent else { break };
        let name = parent.as_str().ok_or_else(|| {
            refuse("extends needs a variant's name or a file's path, in quotes".into())
        })?;
        if let Some(base) = find_builtin(name) {
            merged = base.0.definition.clone();
            break;
        }
        let next = finder(source, name).map_err(refuse)?;
        if chain.iter().any(|earlier| earlier.text == next.text) {
            return Err(refuse(format!(
                "{} extends itself; extend another variant, such as \"chess\"",
                next.place
            )));
        }
        if chain.len() == LONGEST_CHAIN {
            return Err(refuse(format!(
                "over {LONGEST_CHAIN} files extend one another; merge some"
            )));
        }
        chain.push(next);
    }
    tables[0].entry("name").or_insert_with(|| name::from_path(&chain[0].place).into());
    tables[0].entry("description").or_insert_with(|| "".into());
    for table in tables.into_iter().rev() {
        merge(&mut merged, table);
    }
    Variant::compile(merged).map_err(|fault| place_fault(&chain, fault))
}

/// Blames the file that has most of the fault's path, and of several the one that overrides the
/// others. `chain` starts with the file that was asked for.
fn place_fault(chain: &[Source], Fault { path, message }: Fault) -> VariantError {
    // A file that has only the table, and not the key in it, is not to blame.
    let least_depth = path.len().min(2);
    let found = chain.iter().rev().filter_map(|source| Some((source, source.locate(&path)?)));
    match found.max_by_key(|(_, location)| location.depth) {
        Some((source, location)) if location.depth >= least_depth => {
            source.refuse(location.offset, message)
        }
        // What is inherited does not fit, and it is the board that most often makes it so.
        _ => chain[0].refuse_key("start", message),
    }
}
