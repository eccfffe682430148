//! Typed access to a definition's values, which remembers the way to each for its errors.

use std::ops::RangeInclusive;

use toml::Value;

use super::name;
use crate::Color;
use crate::suggest::unknown;

#[derive(Debug)]
pub struct Fault {
    /// Keys, and places in lists.
    pub path: Vec<String>,
    pub message: String,
}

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

    pub fn count(&self, range: RangeInclusive<i32>, usual: usize) -> Result<usize, Fault> {
        Ok(self.optional(|field| field.number(range))?.map_or(usual, |number| number as usize))
    }

    /// What the word stands for. The first choice is the default.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Fault> {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        let wanted = format!("one of {}", names.join(", "));
        let word = self.optional(|field| field.text(&wanted))?.unwrap_or(names[0]);
        let found =
            choices.iter().find(|(known, _)| name::fold_name(known) == name::fold_name(word));
        found.map(|&(_, chosen)| chosen).ok_or_else(|| self.expected(&wanted))
    }

    pub fn is_given(&self) -> bool {
        self.value.is_some()
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { path: self.path.clone(), message: message.into() }
    }

    /// Says what the value is, and what it should be.
    pub fn expected(&self, wanted: &str) -> Fault {
        let name = self
            .path
            .iter()
            .rfind(|part| part.parse::<usize>().is_err() && !["white", "black"].contains(&&***part))
            .map_or("", String::as_str);
        let found = self.value.map_or("missing".into(), |value| {
            value.to_string().chars().take(60).collect::<String>()
        });
        self.fault(format!("{name} is {}; write {wanted}", found.replace(char::is_control, " ")))
    }

    /// A table's keys and values. One that is not given has none.
    pub fn entries(&self) -> Result<Vec<(&'a str, Field<'a>)>, Fault> {
        let Some(value) = self.value else { return Ok(Vec::new()) };
        let table =
            value.as_table().ok_or_else(|| self.expected("a table, as in { key = value }"))?;
        Ok(table
            .iter()
            .map(|(key, value)| (key.as_str(), self.child(key.clone(), Some(value))))
            .collect())
    }

    pub fn check_keys(&self, known: &[&str]) -> Result<(), Fault> {
        let stray = self.entries()?.into_iter().find(|(key, _)| !known.contains(key));
        stray.map_or(Ok(()), |(key, field)| Err(field.fault(unknown("key", key, known))))
    }

    /// A list's items. A single value counts as a list of one.
    pub fn items(&self, most: usize) -> Result<Vec<Field<'a>>, Fault> {
        match self.value {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) if items.len() > most => {
                Err(self.expected(&format!("a list of at most {most}")))
            }
            Some(Value::Array(items)) => Ok(items
                .iter()
                .enumerate()
                .map(|(i, item)| self.child(i.to_string(), Some(item)))
                .collect()),
            Some(_) => Ok(vec![self.clone()]),
        }
    }

    pub fn text(&self, wanted: &str) -> Result<&'a str, Fault> {
        let text = self.value.and_then(Value::as_str).filter(|text| text.len() <= 2000);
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

    pub fn flag(&self, usual: bool) -> Result<bool, Fault> {
        self.value.map_or(Some(usual), Value::as_bool).ok_or_else(|| self.expected("true or false"))
    }
}
