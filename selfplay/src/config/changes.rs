//! What a config file and the command line ask for, each with the place that asks.
//!
//! Keys are checked as they are read. Values are checked only when they are applied, since the
//! config and the variant that they change may be a stored run's. So each keeps its place for the
//! message.

use std::path::{Path, PathBuf};

use andernach_rules::Variant;
use andernach_rules::suggest::{quoted, unknown};
use andernach_rules::unclosed::Unclosed;
use andernach_support::{Mistake, check_version, refuse, text};
use toml::Value;
use toml::de::{DeTable, DeValue};

use super::{Config, VERSION};

/// If every stored config of an earlier release has this setting, but it no longer does anything:
/// why, and what to do.
fn retirement(key: &str) -> Option<&'static str> {
    match key {
        "learner.widen_steps" | "learner.widest" => {
            Some("a net now keeps its width; remove it, and set network.width for a wider net")
        }
        "learner.average" => Some("a net now has the latest weights; remove it"),
        _ => None,
    }
}

#[derive(Clone, Debug)]
struct SettingChange {
    /// A file and a line, or an option of the command line.
    place: String,
    key: String,
    value: Value,
}

#[derive(Clone, Debug)]
struct VariantChoice {
    place: String,
    /// A name or a path.
    name: String,
    /// The folder that a path starts from.
    folder: PathBuf,
}

#[derive(Clone, Debug)]
struct RuleChange {
    place: String,
    /// `KEY=VALUE`.
    assignment: String,
}

/// Later changes override earlier ones.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    settings: Vec<SettingChange>,
    variant: Option<VariantChoice>,
    rules: Vec<RuleChange>,
    pub seed: Option<u64>,
    /// Whether a config file was given, which says what all the settings are to be.
    pub has_file: bool,
    /// One for each retired key that was given.
    pub warnings: Vec<String>,
    /// A variant that is already loaded, and takes the place of the usual one.
    resolved: Option<Variant>,
}

/// A value in a TOML file that is not a table.
struct Leaf {
    /// Where its key is in the text.
    offset: usize,
    /// With the names of its tables before it, and dots between.
    key: String,
    value: Value,
}

/// `spans` and `values` are the same table, parsed with and without its places in the text.
fn collect_leaves(spans: &DeTable, values: &toml::Table, prefix: &str, leaves: &mut Vec<Leaf>) {
    for (name, spanned) in spans {
        let key = format!("{prefix}{}", name.get_ref());
        let value = &values[name.get_ref().as_ref()];
        if let (DeValue::Table(spans), Value::Table(values)) = (spanned.get_ref(), value) {
            collect_leaves(spans, values, &format!("{key}."), leaves);
        } else {
            leaves.push(Leaf { offset: name.span().start, key, value: value.clone() });
        }
    }
}

fn check_key(place: &str, key: &str) -> Result<(), Mistake> {
    let mut known: Vec<String> =
        Config::default().entries().into_iter().map(|(key, _)| key).collect();
    if !known.iter().any(|known| known == key) {
        known.extend(["variant".into(), "seed".into()]);
        refuse!("{place}: {}", unknown("key", key, &known));
    }
    Ok(())
}

impl Changes {
    pub fn read(&mut self, path: &Path) -> anyhow::Result<()> {
        self.has_file = true;
        let folder = path.parent().unwrap_or(Path::new(""));
        Ok(self.parse(&path.display().to_string(), &text::read(path, 1)?, folder)?)
    }

    /// Takes the text of a config file. Messages call it `name`, and its paths start from `folder`.
    pub fn parse(&mut self, name: &str, text: &str, folder: &Path) -> Result<(), Mistake> {
        let place = |offset: usize| {
            format!("{name}:{}", 1 + text.bytes().take(offset).filter(|&b| b == b'\n').count())
        };
        let not_toml = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            if let Some(unclosed) = Unclosed::before(text, offset) {
                return Mistake(format!("{}: {unclosed}", place(unclosed.offset)));
            }
            let place = place(offset);
            Mistake(format!("{place}: {}; write each setting as key = value", error.message()))
        };
        let spans = DeTable::parse(text).map_err(not_toml)?;
        let values = text.parse().map_err(not_toml)?;
        let mut leaves = Vec::new();
        collect_leaves(spans.get_ref(), &values, "", &mut leaves);
        // The version first, since it would explain any unknown key.
        leaves.sort_by_key(|leaf| (leaf.key != "format", leaf.offset));
        for Leaf { offset, key, value } in leaves {
            self.add(place(offset), &key, value, folder)?;
        }
        Ok(())
    }

    /// Takes `KEY=VALUE` from the command line.
    pub fn set(&mut self, assignment: &str) -> Result<(), Mistake> {
        self.set_by("--set", assignment)
    }

    /// The same, from a flag of another name.
    pub fn set_by(&mut self, flag: &str, assignment: &str) -> Result<(), Mistake> {
        let Some((key, value)) = assignment.split_once('=') else {
            refuse!("{flag} {}: write KEY=VALUE, as in learner.uses=3", quoted(assignment));
        };
        let value = value.trim();
        // As TOML, or else as a number that TOML refuses, such as `.5`, or else as a bare word.
        let number = || value.parse::<f64>().map(Value::from);
        let value = value.parse().or_else(|_| number()).unwrap_or_else(|_| value.into());
        self.add(flag.into(), key, value, Path::new(""))
    }

    pub fn set_variant(&mut self, name: &str) {
        self.variant = Some(VariantChoice {
            place: "--variant".into(),
            name: name.into(),
            folder: PathBuf::new(),
        });
    }

    /// These settings, for a run of this variant and seed.
    pub fn for_run(&self, variant: &Variant, seed: u64) -> Changes {
        Changes {
            settings: self.settings.clone(),
            resolved: Some(variant.clone()),
            seed: Some(seed),
            has_file: self.has_file,
            ..Changes::default()
        }
    }

    pub fn set_rule(&mut self, rule: &str) {
        self.rules.push(RuleChange { place: "--rule".into(), assignment: rule.into() });
    }

    fn add(
        &mut self,
        place: String,
        key: &str,
        value: Value,
        folder: &Path,
    ) -> Result<(), Mistake> {
        let key = key.trim().to_lowercase().replace('-', "_");
        if let Some(reason) = retirement(&key) {
            self.warnings.push(format!("{place}: {key} is ignored, since {reason}"));
            return Ok(());
        }
        match (&*key, &value) {
            ("format", &Value::Integer(found)) => {
                check_version("format", found.max(0) as u64, VERSION)
                    .map_err(|version| Mistake(format!("{place}: the file {version}")))?;
            }
            ("seed", &Value::Integer(seed @ 0..)) => self.seed = Some(seed as u64),
            ("format" | "seed", _) => refuse!("{place}: {key} is {value}; write a whole number"),
            ("variant", Value::String(name)) => {
                self.variant =
                    Some(VariantChoice { place, name: name.clone(), folder: folder.into() });
            }
            ("variant", _) => {
                refuse!("{place}: variant is {value}; write a name or a path in quotes")
            }
            _ => match key.strip_prefix("rules.") {
                Some(option) => {
                    self.rules.push(RuleChange { place, assignment: format!("{option}={value}") });
                }
                None => {
                    check_key(&place, &key)?;
                    self.settings.push(SettingChange { place, key, value });
                }
            },
        }
        Ok(())
    }

    /// This config with the changed settings.
    pub fn config(&self, mut config: Config) -> Result<Config, Mistake> {
        for SettingChange { place, key, value } in &self.settings {
            config.set(key, value).map_err(|fault| Mistake(format!("{place}: {fault}")))?;
        }
        Ok(config)
    }

    /// The variant that is asked for, or else `usual`, with any changed rules.
    pub fn variant(&self, usual: &Variant) -> Result<Variant, Mistake> {
        let mut variant = match &self.variant {
            Some(choice) if usual.is_named(&choice.name) => usual.clone(),
            Some(VariantChoice { place, name, folder }) => {
                andernach_files::variant(name, folder)
                    .map_err(|error| Mistake(format!("{place}: {error}")))?
            }
            None => self.resolved.as_ref().unwrap_or(usual).clone(),
        };
        for RuleChange { place, assignment } in &self.rules {
            variant = variant
                .with_rule(assignment)
                .map_err(|error| Mistake(format!("{place}: {error}")))?;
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
    fn a_retired_key_changes_nothing_and_says_so() {
        let mut changes = Changes::default();
        changes.parse("run.toml", "[learner]\nwidest = 512", Path::new("")).unwrap();
        assert_eq!(changes.config(Config::default()).unwrap(), Config::default());
        assert!(changes.warnings[0].starts_with("run.toml:2: learner.widest is ignored"));
    }

    #[test]
    fn a_fault_names_its_line_and_its_fix() {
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
            ("\n[learner", "2: a bracket on this line is not closed"),
            ("rules = ['stalemate=loss]\nseed = 1", "1: a quote on this line is not closed"),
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
