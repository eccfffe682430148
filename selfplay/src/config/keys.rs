//! A config's settings by their dotted keys, such as `learner.uses`: listing them, and changing
//! one.
//!
//! Both go through a TOML table of the whole config. A new value is put into the table, and serde
//! checks its type while it reads the table back. Only the numbers' ranges are checked here.

use std::ops::RangeInclusive;

use andernach_network::BadSize;
use toml::{Table, Value};

use super::{Config, Kind, Network};

/// A message shows at most so many characters of a wrong value.
const LONGEST_QUOTE: usize = 60;

/// The values that a numeric setting may take.
fn range(key: &str) -> RangeInclusive<f64> {
    match key {
        "selfplay.simulations" => 0.0..=100_000.0,
        "rating.nodes" => 1.0..=100_000.0,
        "selfplay.candidates" => 2.0..=1000.0,
        "selfplay.random_plies" => 0.0..=100.0,
        "selfplay.max_plies" => 101.0..=20_000.0,
        "selfplay.games" => 1.0..=4096.0,
        "learner.batch" => 16.0..=16_384.0,
        "learner.uses" => 0.01..=100.0,
        "learner.window" => 0.01..=1.0,
        "learner.lambda" | "learner.drawish_lambda" => 0.0..=1.0,
        "rating.share" => 0.0..=0.5,
        "budget.save_seconds" => 0.1..=3600.0,
        "learner.rate_steps" | "budget.memory_mb" | "budget.disk_mb" => 1.0..=1e9,
        _ => 0.0..=1e6,
    }
}

fn is_out_of_range(key: &str, value: &Value) -> bool {
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    number.is_some_and(|number| !range(key).contains(&number))
}

/// Accepts two spellings that serde would not: a word in capitals, and a whole number such as
/// `1e3`.
fn normalised(value: &Value, current: &Value) -> Value {
    match *value {
        Value::String(ref word) => word.to_lowercase().into(),
        Value::Float(number) if current.is_integer() && number.fract() == 0.0 => {
            (number as i64).into()
        }
        _ => value.clone(),
    }
}

/// The message for a wrong value. The setting's current value shows which type it takes.
fn refusal(key: &str, value: &Value, current: &Value) -> String {
    let (least, most) = range(key).into_inner();
    let wanted = match current {
        // Only `network.kind` is a string.
        Value::String(_) => r#""sparse" or "resnet""#.into(),
        Value::Boolean(_) => "true or false".into(),
        Value::Integer(_) => format!("a whole number from {least} to {most}"),
        _ => format!("a number from {least} to {most}"),
    };
    let value: String = value.to_string().chars().take(LONGEST_QUOTE).collect();
    format!("{key} is {value}; write {wanted}")
}

impl Config {
    fn table(&self) -> Table {
        Table::try_from(self).expect("a config is plain data")
    }

    /// Each setting's dotted key, and its value.
    pub fn entries(&self) -> Vec<(String, Value)> {
        let mut entries = Vec::new();
        for (section, settings) in self.table() {
            let Value::Table(settings) = settings else { continue };
            for (name, value) in settings {
                entries.push((format!("{section}.{name}"), value));
            }
        }
        entries
    }

    /// Each setting that differs from `old`'s, in words.
    pub fn changes_from(&self, old: &Config) -> Vec<String> {
        let pairs = old.entries().into_iter().zip(self.entries()).filter(|(old, new)| old != new);
        pairs.map(|((key, old), (_, new))| format!("{key} from {old} to {new}")).collect()
    }

    /// Changes a setting whose key is one of [`Config::entries`].
    pub(super) fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let mut table = self.table();
        let (section, name) = key.split_once('.').expect("every key is in a section");
        let current = table[section][name].clone();
        if is_out_of_range(key, value) {
            return Err(refusal(key, value, &current));
        }
        table[section][name] = normalised(value, &current);
        *self = table.try_into().map_err(|_| refusal(key, value, &current))?;

        // The sizes of both kinds of net, since a later change may choose the other kind.
        for kind in [Kind::Sparse, Kind::Resnet] {
            let architecture = Network { kind, ..self.network }.architecture(self.inputs);
            if let Err(BadSize { key, allowed }) = architecture.check() {
                return Err(format!("network.{key} is {value}; write {allowed}"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(key: &str, value: impl Into<Value>) -> Result<Config, String> {
        let mut config = Config::default();
        config.set(key, &value.into()).map(|()| config)
    }

    #[test]
    fn a_value_may_be_spelled_as_another_type() {
        assert_eq!(set("learner.batch", 1e3).unwrap().learner.batch, 1000);
        assert_eq!(set("learner.uses", 3).unwrap().learner.uses, 3.0);
        assert_eq!(set("network.kind", "ResNet").unwrap().network.kind, Kind::Resnet);
        assert!(set("budget.keep_targets", true).unwrap().budget.keep_targets);
    }

    #[test]
    fn a_value_of_the_wrong_type_is_told_the_right_one() {
        let cases = [
            (set("network.kind", "dense"), r#"is "dense"; write "sparse" or "resnet""#),
            (set("network.kind", -1), r#"is -1; write "sparse" or "resnet""#),
            (set("budget.keep_targets", 1), "is 1; write true or false"),
            (set("learner.window", "3"), r#"is "3"; write a number from 0.01 to 1"#),
            (set("selfplay.games", true), "is true; write a whole number from 1 to 4096"),
        ];
        for (result, expected) in cases {
            let message = result.unwrap_err();
            assert!(message.ends_with(expected), "{message}");
        }
    }
}
