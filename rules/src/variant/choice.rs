//! Settings that take one of a few words, such as `stalemate = "loss"`.
//!
//! The words are the names that serde gives the values, so reading and writing cannot drift apart.
//! Serde does not do the reading itself, because a word is matched as loosely as a variant's name,
//! and because some settings allow only some of their type's values.

use serde::Serialize;
use toml::Value;

use super::name::fold_name;

/// A value as `KEY=VALUE` writes it: without quotes, and a list without brackets.
pub fn plain_text(value: &Value) -> String {
    match value {
        Value::String(name) => name.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

pub fn name_of(choice: &impl Serialize) -> String {
    plain_text(&Value::try_from(choice).expect("a choice is a plain value"))
}

/// The word for each choice.
pub fn names<T: Serialize>(choices: &[T]) -> Vec<String> {
    choices.iter().map(name_of).collect()
}

/// The choice that this word stands for.
pub fn find<T: Copy + Serialize>(word: &str, choices: &[T]) -> Option<T> {
    let word = fold_name(word);
    choices.iter().copied().find(|choice| fold_name(&name_of(choice)) == word)
}
