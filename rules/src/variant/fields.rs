//! Typed access to a definition's values, which remembers the way to each for its errors.
//!
//! A [`Field`] is a value, or its absence, together with the keys that lead to it. Its readers
//! check the type and the range, and a [`Fault`] names the key, what was found and what to write
//! instead.
//!
//! This is not left to `#[derive(Deserialize)]`. A definition is merged from several files, so it
//! has no spans from which serde could give a line. Most values have several shapes, such as one
//! item or a list, and shared or by side, for which serde's untagged enums say only that none
//! matched. And what is allowed often depends on the board or the pieces.

use std::ops::RangeInclusive;

use serde::Serialize;
use toml::Value;

use super::{choice, name};
use crate::suggest::unknown;
use crate::{Color, Square};

/// The largest count of pieces that a definition may give: a board full of them.
pub const MAX_PIECES: i32 = Square::LIMIT as i32;
/// The most bytes in a value that is text.
const LONGEST_TEXT: usize = 2000;
/// The most characters of a wrong value that an error repeats.
const LONGEST_SHOWN: usize = 60;

/// What is wrong with a definition, and where.
#[derive(Debug)]
pub struct Fault {
    /// The keys, and the indices in lists, that lead to the value to blame.
    pub path: Vec<String>,
    pub message: String,
}

/// One place in a definition, at which there may be a value.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    path: Vec<String>,
    pub value: Option<&'a Value>,
    /// Whether it is one side's own part of `{ white = …, black = … }`.
    pub is_one_sided: bool,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value) -> Field<'a> {
        Field { path: Vec::new(), value: Some(value), is_one_sided: false }
    }

    fn child(&self, key: String, value: Option<&'a Value>) -> Field<'a> {
        Field { path: [&self.path[..], &[key]].concat(), value, is_one_sided: false }
    }

    pub fn get(&self, key: &str) -> Field<'a> {
        self.child(key.into(), self.value.and_then(|value| value.get(key)))
    }

    /// What holds for this side: its part of `{ white = …, black = … }`, or else the whole.
    pub fn side(&self, color: Color) -> Result<Field<'a>, Fault> {
        if !self.get("white").is_given() && !self.get("black").is_given() {
            return Ok(self.clone());
        }
        self.check_keys(&["white", "black"])?;
        Ok(Field { is_one_sided: true, ..self.get(color.pick("white", "black")) })
    }

    /// Reads the value if it is given.
    pub fn optional<T>(
        &self,
        read: impl FnOnce(&Self) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.value.map(|_| read(self)).transpose()
    }

    /// A number in this range, or `default` if none is given.
    pub fn count(&self, range: RangeInclusive<i32>, default: usize) -> Result<usize, Fault> {
        Ok(self.optional(|field| field.number(range))?.map_or(default, |number| number as usize))
    }

    /// What the word stands for. The first choice is the default.
    pub fn choice<T: Copy + Serialize>(&self, choices: &[T]) -> Result<T, Fault> {
        if !self.is_given() {
            return Ok(choices[0]);
        }
        let wanted = format!("one of {}", choice::names(choices).join(", "));
        choice::find(self.text(&wanted)?, choices).ok_or_else(|| self.expected(&wanted))
    }

    pub fn is_given(&self) -> bool {
        self.value.is_some()
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { path: self.path.clone(), message: message.into() }
    }

    /// Says what the value is, and what it should be.
    pub fn expected(&self, wanted: &str) -> Fault {
        // The value is called by its last key that is neither an index nor a side.
        let is_name =
            |part: &&str| part.parse::<usize>().is_err() && !matches!(*part, "white" | "black");
        let name = self.path.iter().map(String::as_str).rfind(is_name).unwrap_or_default();
        let found: String = match self.value {
            Some(value) => value.to_string().chars().take(LONGEST_SHOWN).collect(),
            None => "missing".into(),
        };
        self.fault(format!("{name} is {}; write {wanted}", found.replace(char::is_control, " ")))
    }

    /// A table's keys and values. One that is not given has none.
    pub fn entries(&self) -> Result<Vec<(&'a str, Field<'a>)>, Fault> {
        let Some(value) = self.value else { return Ok(Vec::new()) };
        let table =
            value.as_table().ok_or_else(|| self.expected("a table, as in { key = value }"))?;
        let entry = |(key, value): (&'a String, &'a Value)| {
            (key.as_str(), self.child(key.clone(), Some(value)))
        };
        Ok(table.iter().map(entry).collect())
    }

    /// Refuses a table that has any other key.
    pub fn check_keys(&self, known: &[&str]) -> Result<(), Fault> {
        for (key, field) in self.entries()? {
            if !known.contains(&key) {
                return Err(field.fault(unknown("key", key, known)));
            }
        }
        Ok(())
    }

    /// A list's items. A single value counts as a list of one.
    pub fn items(&self, most: usize) -> Result<Vec<Field<'a>>, Fault> {
        match self.value {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) if items.len() > most => {
                Err(self.expected(&format!("a list of at most {most}")))
            }
            Some(Value::Array(items)) => {
                let item = |index: usize| self.child(index.to_string(), Some(&items[index]));
                Ok((0..items.len()).map(item).collect())
            }
            Some(_) => Ok(vec![self.clone()]),
        }
    }

    /// The text, trimmed. `wanted` says what to write if there is none.
    pub fn text(&self, wanted: &str) -> Result<&'a str, Fault> {
        let text = self.value.and_then(Value::as_str).filter(|text| text.len() <= LONGEST_TEXT);
        text.map(str::trim).ok_or_else(|| self.expected(&format!("{wanted}, in quotes")))
    }

    /// A name that is safe in any file.
    pub fn name(&self) -> Result<String, Fault> {
        let text = self.text(name::WANTED)?;
        if name::is_name(text) { Ok(text.into()) } else { Err(self.expected(name::WANTED)) }
    }

    pub fn number(&self, range: RangeInclusive<i32>) -> Result<i32, Fault> {
        let number =
            self.value.and_then(Value::as_integer).and_then(|number| i32::try_from(number).ok());
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        number.filter(|number| range.contains(number)).ok_or_else(|| self.expected(&wanted))
    }

    pub fn flag(&self, default: bool) -> Result<bool, Fault> {
        self.value
            .map_or(Some(default), Value::as_bool)
            .ok_or_else(|| self.expected("true or false"))
    }
}
