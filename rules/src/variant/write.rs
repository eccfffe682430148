//! A variant written out, and read back: as a file, on one line for a PGN tag, or through serde.
//!
//! Each form holds the whole merged definition, so it needs no other file. A file keeps its keys in
//! the order of the documentation, with one line for each piece. A tag prefers single quotes.

use std::fmt::{self, Write};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use toml::{Table, Value};
use toml_writer::{TomlKeyBuilder, TomlStringBuilder, TomlWrite};

use super::compile::KEYS;
use super::source::FORMAT_VERSION;
use super::{Variant, VariantError, builtin};

/// A variant as other files hold it.
#[derive(Serialize, Deserialize)]
struct Stored {
    definition: Table,
    /// The `KEY=VALUE` rules that were changed.
    rules: Vec<String>,
}

/// Writes the value as inline TOML with no spaces. It has single quotes where it can, since PGN
/// escapes double ones.
fn write_compact(out: &mut String, value: &Value) -> fmt::Result {
    match value {
        Value::String(text) => {
            let text = text.replace(char::is_control, " ");
            let styles = TomlStringBuilder::new(&text);
            out.value(styles.as_literal().unwrap_or(styles.as_basic()))
        }
        Value::Array(items) => {
            out.open_array()?;
            for (place, item) in items.iter().enumerate() {
                if place > 0 {
                    out.val_sep()?;
                }
                write_compact(out, item)?;
            }
            out.close_array()
        }
        Value::Table(table) => {
            out.open_inline_table()?;
            for (place, (key, value)) in table.iter().enumerate() {
                if place > 0 {
                    out.val_sep()?;
                }
                let styles = TomlKeyBuilder::new(key);
                out.key(styles.as_unquoted().or(styles.as_literal()).unwrap_or(styles.as_basic()))?;
                out.keyval_sep()?;
                write_compact(out, value)?;
            }
            out.close_inline_table()
        }
        other => write!(out, "{other}"),
    }
}

fn write_line(out: &mut String, key: &str, value: &Value) -> fmt::Result {
    out.key(key)?;
    writeln!(out, " = {value}")
}

/// Writes a definition as a variant file.
fn write_file(out: &mut String, definition: &Table) -> fmt::Result {
    write_line(out, "format", &FORMAT_VERSION.into())?;
    let mut tables = Vec::new();
    for key in KEYS {
        match definition.get(key) {
            Some(Value::Table(table)) if key != "first_squares" => tables.push((key, table)),
            Some(value) => write_line(out, key, value)?,
            None => {}
        }
    }
    for (name, table) in tables {
        out.newline()?;
        out.open_table_header()?;
        out.key(name)?;
        out.close_table_header()?;
        out.newline()?;
        for (key, value) in table {
            write_line(out, key, value)?;
        }
    }
    Ok(())
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("writing to a string cannot fail");
    text
}

impl Variant {
    /// The whole definition as a variant file, with the rules as they are in force.
    pub fn to_toml(&self) -> String {
        let mut definition = self.0.definition.clone();
        for rule in self.changed_rules() {
            let rules = definition.entry("rules").or_insert(Table::new().into());
            if let (Value::Table(rules), Some((key, value))) = (rules, rule.split_once('=')) {
                rules.insert(key.into(), value.parse().unwrap_or(value.into()));
            }
        }
        written(|out| write_file(out, &definition))
    }

    /// The whole definition as one inline table of TOML, unless the name alone gives it.
    #[doc(hidden)]
    pub fn inline_definition(&self) -> Option<&str> {
        let write = || {
            let is_builtin = builtin::find(self.name()).is_some_and(|builtin| {
                builtin.layout() == self.layout()
                    && builtin.start() == self.start()
                    && builtin.0.defined == self.0.defined
            });
            let mut definition = self.0.definition.clone();
            definition.insert("description".into(), "".into());
            (!is_builtin).then(|| written(|out| write_compact(out, &definition.into())))
        };
        self.0.inline.get_or_init(write).as_deref()
    }

    pub(crate) fn from_inline_definition(text: &str) -> Result<Variant, VariantError> {
        match text.parse() {
            Ok(Value::Table(definition)) => {
                Variant::compile(definition).map_err(|fault| VariantError(fault.message))
            }
            _ => Err(VariantError("it is no inline table of TOML".into())),
        }
    }
}

impl Serialize for Variant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored { definition: self.0.definition.clone(), rules: self.changed_rules() };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Variant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Variant, D::Error> {
        let Stored { definition, rules } = Stored::deserialize(deserializer)?;
        let defined = Variant::compile(definition)
            .map_err(|fault| <D::Error as de::Error>::custom(fault.message))?;
        defined.with_rules(rules.iter().map(String::as_str)).map_err(de::Error::custom)
    }
}
