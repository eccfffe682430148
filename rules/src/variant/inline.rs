//! A definition written out: as a file, or on one line, as a PGN tag carries it.

use toml::{Table, Value};

use super::{KEYS, Variant, VariantError, builtin};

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
        let mut text = String::from("format = 1\n");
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
                (builtin.layout(), builtin.start()) == (self.layout(), self.start())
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
