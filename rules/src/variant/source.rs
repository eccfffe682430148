//! Variant files: reading one with all that it extends, and placing a fault on its line.

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::fields::Fault;
use super::{Variant, VariantError, betza, name};

const VERSION: i64 = 1;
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

/// The offset of the deepest part of this path that the value has, and how many parts that is.
fn find(value: &DeValue, path: &[String]) -> Option<(usize, usize)> {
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
    Some(find(inner.get_ref(), rest).map_or((offset, 1), |(offset, depth)| (offset, depth + 1)))
}

impl Source {
    fn refuse(&self, offset: usize, fault: impl std::fmt::Display) -> VariantError {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        VariantError(format!("{}:{line}: {fault}", self.place))
    }

    fn find(&self, path: &[String]) -> Option<(usize, usize)> {
        find(&DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner()), path)
    }

    pub(super) fn refuse_key(&self, key: &str, fault: impl std::fmt::Display) -> VariantError {
        self.refuse(self.find(&[key.into()]).map_or(0, |(offset, _)| offset), fault)
    }

    fn table(&self) -> Result<Table, VariantError> {
        let table = self.text.parse().map_err(|error: toml::de::Error| {
            let fault = format!(
                "{}; write each setting as key = value, with text in quotes",
                error.message()
            );
            self.refuse(error.span().map_or(0, |span| span.start), fault)
        })?;
        let mut table = fold_keys(table);
        respell_moves(&mut table);
        match table.remove("format") {
            None | Some(Value::Integer(..=VERSION)) => Ok(table),
            Some(found) => Err(self.refuse_key(
                "format",
                format!("the format version is {found}, and this andernach reads up to {VERSION}; upgrade andernach"),
            )),
        }
    }
}

/// Respells each piece's Betza notation as a definition holds it.
pub fn respell_moves(table: &mut Table) {
    fn respell(moves: &mut Value) {
        match moves {
            Value::String(text) => *text = betza::without_doubled_slides(text),
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Table(piece) => piece.get_mut("moves").into_iter().for_each(respell),
            _ => {}
        }
    }
    if let Some(Value::Table(pieces)) = table.get_mut("pieces") {
        pieces.iter_mut().for_each(|(_, piece)| respell(piece));
    }
}

/// Each key replaces the base's, but tables such as `pieces` do so entry by entry.
fn merge(base: &mut Table, table: Table) {
    // On a board of another width, other pieces would stand on the inherited squares.
    let width = |table: &Table| {
        Some(
            crate::fen::expand(table.get("start")?.as_str()?.trim().split('/').next()?).ok()?.len(),
        )
    };
    if width(&table).is_some_and(|new| width(base) != Some(new)) {
        base.remove("castling");
    }
    for (key, value) in table {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => old.extend(new),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// Finds the built-in variant that an `extends` names, if there is one.
pub type BuiltinFinder = fn(&str) -> Option<&'static Variant>;

/// Finds the file that a source's `extends` names.
pub type Finder<'a> = &'a dyn Fn(&Source, &str) -> Result<Source, String>;

pub fn load(
    first: Source,
    find_builtin: BuiltinFinder,
    finder: Finder,
) -> Result<Variant, VariantError> {
    let (mut chain, mut tables, mut merged) = (vec![first], Vec::new(), Table::new());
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
    tables.into_iter().rev().for_each(|table| merge(&mut merged, table));

    Variant::compile(merged).map_err(|Fault { path, message }| {
        let found = chain.iter().rev().filter_map(|source| Some((source, source.find(&path)?)));
        match found
            .max_by_key(|&(_, (_, depth))| depth)
            .filter(|&(_, (_, depth))| depth >= path.len().min(2))
        {
            Some((source, (offset, _))) => source.refuse(offset, message),
            // What is inherited does not fit, and it is the board that most often makes it so.
            None => chain[0].refuse_key("start", message),
        }
    })
}
