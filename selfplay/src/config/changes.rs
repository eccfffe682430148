//! What a config file and the command line ask for, each with the place that asks.

use std::path::{Path, PathBuf};

use andernach_rules::Variant;
use andernach_rules::suggest::{quoted, unknown};
use andernach_support::{Mistake, refuse, text};
use toml::Value;
use toml::de::{DeTable, DeValue};

use super::effort::BASE_SIMULATIONS;
use super::{Config, VERSION};

#[derive(Clone, Debug)]
struct Change {
    place: String,
    key: String,
    value: Value,
}

/// Later changes override earlier ones.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    settings: Vec<Change>,
    /// Where it was asked for, the name or path, and the folder that a path starts from.
    variant: Option<(String, String, PathBuf)>,
    /// Where each was asked for, and `KEY=VALUE`.
    rules: Vec<(String, String)>,
    pub seed: Option<u64>,
    /// A variant that takes the place of the usual one.
    resolved: Option<Variant>,
}

/// Each value that is not a table, with its key's offset in the text and its dotted key.
fn leaves(
    spans: &DeTable,
    values: &toml::Table,
    prefix: &str,
    found: &mut Vec<(usize, String, Value)>,
) {
    for (key, spanned) in spans {
        let (path, value) = (format!("{prefix}{}", key.get_ref()), &values[key.get_ref().as_ref()]);
        match (spanned.get_ref(), value) {
            (DeValue::Table(spans), Value::Table(values)) => {
                leaves(spans, values, &(path + "."), found)
            }
            _ => found.push((key.span().start, path, value.clone())),
        }
    }
}

impl Changes {
    pub fn read(&mut self, path: &Path) -> anyhow::Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        Ok(self.parse(&path.display().to_string(), &text::read(path, 1)?, folder)?)
    }

    pub fn parse(&mut self, name: &str, text: &str, folder: &Path) -> Result<(), Mistake> {
        let place = |offset: usize| {
            format!("{name}:{}", 1 + text.bytes().take(offset).filter(|&b| b == b'\n').count())
        };
        let not_toml = |error: toml::de::Error| {
            let place = place(error.span().map_or(0, |span| span.start));
            Mistake(format!("{place}: {}; write each setting as key = value", error.message()))
        };
        let (spans, values) =
            (DeTable::parse(text).map_err(not_toml)?, text.parse().map_err(not_toml)?);
        let mut found = Vec::new();
        leaves(spans.get_ref(), &values, "", &mut found);
        // The version first, since it would explain any unknown key.
        found.sort_by_key(|(offset, key, _)| (key != "format", *offset));
        found.into_iter().try_for_each(|(at, key, value)| self.add(place(at), &key, value, folder))
    }

    /// Takes `KEY=VALUE` from the command line.
    pub fn set(&mut self, assignment: &str) -> Result<(), Mistake> {
        let Some((key, value)) = assignment.split_once('=') else {
            refuse!("--set {}: write KEY=VALUE, as in learner.uses=3", quoted(assignment));
        };
        let value = value.trim();
        let number = || value.parse::<f64>().map(Value::from);
        let value = value.parse().or_else(|_| number()).unwrap_or_else(|_| value.into());
        self.add("--set".into(), key, value, Path::new(""))
    }

    pub fn set_variant(&mut self, name: &str) {
        self.variant = Some(("--variant".into(), name.into(), PathBuf::new()));
    }

    /// These settings, for a run of this variant and seed.
    pub fn for_run(&self, variant: &Variant, seed: u64) -> Changes {
        Changes {
            settings: self.settings.clone(),
            resolved: Some(variant.clone()),
            seed: Some(seed),
            ..Changes::default()
        }
    }

    /// These changes to the defaults of version 0.1, whose search was fixed. The sweeps and studies
    /// that it began know their runs by those settings.
    pub fn over_first_defaults(&self) -> Changes {
        let key = "selfplay.simulations".into();
        let fixed = Change { place: "the defaults".into(), key, value: BASE_SIMULATIONS.into() };
        let mut changes = self.clone();
        changes.settings.insert(0, fixed);
        changes
    }

    pub fn set_rule(&mut self, rule: &str) {
        self.rules.push(("--rule".into(), rule.into()));
    }

    fn add(
        &mut self,
        place: String,
        key: &str,
        value: Value,
        folder: &Path,
    ) -> Result<(), Mistake> {
        let key = key.trim().to_lowercase().replace('-', "_");
        match (&*key, &value) {
            ("format", &Value::Integer(found)) => {
                andernach_support::check_version("format", found.max(0) as u64, VERSION)
                    .map_err(|version| Mistake(format!("{place}: the file {version}")))?;
            }
            ("seed", &Value::Integer(seed @ 0..)) => self.seed = Some(seed as u64),
            ("format" | "seed", _) => refuse!("{place}: {key} is {value}; write a whole number"),
            ("variant", Value::String(name)) => {
                self.variant = Some((place, name.clone(), folder.into()))
            }
            ("variant", _) => {
                refuse!("{place}: variant is {value}; write a name or a path in quotes")
            }
            (_, _) if key.starts_with("rules.") => {
                self.rules.push((place, format!("{}={value}", &key[6..])))
            }
            _ => {
                let mut known: Vec<String> =
                    Config::default().entries().into_iter().map(|e| e.0).collect();
                if !known.contains(&key) {
                    known.extend(["variant".into(), "seed".into()]);
                    refuse!("{place}: {}", unknown("key", &key, &known));
                }
                self.settings.push(Change { place, key, value });
            }
        }
        Ok(())
    }

    pub fn config(&self, mut config: Config) -> Result<Config, Mistake> {
        for Change { place, key, value } in &self.settings {
            config.set(key, value).map_err(|fault| Mistake(format!("{place}: {fault}")))?;
        }
        Ok(config)
    }

    /// The variant that is asked for, or else `usual`, with any changed rules.
    pub fn variant(&self, usual: &Variant) -> Result<Variant, Mistake> {
        let mut variant = match &self.variant {
            Some((_, name, _)) if usual.is_named(name) => usual.clone(),
            Some((place, name, folder)) => andernach_store::variant(name, folder)
                .map_err(|error| Mistake(format!("{place}: {error}")))?,
            None => self.resolved.as_ref().unwrap_or(usual).clone(),
        };
        for (place, rule) in &self.rules {
            variant =
                variant.with_rule(rule).map_err(|error| Mistake(format!("{place}: {error}")))?;
        }
        Ok(variant)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(Config, Variant), String> {
        let mut changes = Changes::default();
        let mut read = || {
            changes.parse("run.toml", text, Path::new(""))?;
            Ok((changes.config(Config::default())?, changes.variant(&Variant::default())?))
        };
        read().map_err(|mistake: Mistake| mistake.0)
    }

    #[test]
    fn a_file_changes_what_it_names() {
        let text =
            "Variant = 'Andernach'\n[rules]\nphases = ['none', 'andernach']\n[LEARNER]\nuses = 3";
        let (config, variant) = read(text).unwrap();
        assert_eq!(config.changes_from(&Config::default()).len(), 1);
        assert_eq!(config.learner.uses, 3.0);
        assert_eq!(variant.to_string(), "andernach (phases=none,andernach)");
    }

    #[test]
    fn a_fault_names_its_line_and_its_mend() {
        let cases = [
            (
                "[selfplay]\n\nsimulatons = 8",
                r#"3: unknown key "selfplay.simulatons"; did you mean "selfplay.simulations"?"#,
            ),
            ("uses = 8", r#"1: unknown key "uses"; did you mean "learner.uses"?"#),
            (
                "[learner]\nbatch = 1.5",
                "2: learner.batch is 1.5; write a whole number from 16 to 16384",
            ),
            ("[learner]\nrate = nan", "2: learner.rate is nan; write a number from 0 to 1000000"),
            ("network.width = 100", "1: network.width is 100; write a multiple of 128"),
            ("\n[learner", "2: unclosed table"),
            ("[rules]\nphase_length = 0", "2: phase_length is \"0\"; write a whole number from 1"),
            ("new = 1\nformat = 2", "2: the file has format version 2"),
        ];
        for (text, expected) in cases {
            let message = read(text).unwrap_err();
            assert!(message.starts_with(&format!("run.toml:{expected}")), "{message}");
        }
    }

    #[test]
    fn every_preset_reads_and_only_the_default_changes_nothing() {
        for entry in std::fs::read_dir("../configs").unwrap().map(|entry| entry.unwrap().path()) {
            if entry.is_file() {
                let (config, _) = read(&std::fs::read_to_string(&entry).unwrap()).unwrap();
                assert_eq!(config == Config::default(), entry.ends_with("default.toml"));
            }
        }
    }
}
