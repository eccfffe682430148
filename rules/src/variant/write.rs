//! A variant written out, and read back: as a file, on one line for a PGN tag, or through serde.
//!
//! Each form holds the whole merged definition, so it needs no other file. The TOML is written by
//! hand: a file keeps its keys in the order of the documentation, and a tag prefers single quotes.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use toml::{Table, Value};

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

/// The value as inline TOML. It has single quotes where it can, since PGN escapes double ones.
fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => {
            let text = text.replace(char::is_control, " ");
            if text.contains('\'') { format!("\"{text}\"") } else { format!("'{text}'") }
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(","))
        }
        Value::Table(table) => {
            let entries = table.iter().map(|(key, value)| {
                let is_bare = key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let key = if is_bare { key.clone() } else { inline(&key.as_str().into()) };
                format!("{key}={}", inline(value))
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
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
        let mut text = format!("format = {FORMAT_VERSION}\n");
        let mut tables = String::new();
        for (key, value) in KEYS.iter().filter_map(|&key| Some((key, definition.get(key)?))) {
            match value {
                Value::Table(table) if key != "first_squares" => {
                    tables += &format!("\n[{key}]\n");
                    tables.extend(table.iter().map(|(key, value)| format!("{key} = {value}\n")));
                }
                _ => text += &format!("{key} = {value}\n"),
            }
        }
        text + &tables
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
            (!is_builtin).then(|| inline(&definition.into()))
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
