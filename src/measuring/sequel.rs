//! The command lines that a report gives: its own, and one that would gather more evidence.

use andernach_analysis::balance::Sequel;
use andernach_analysis::report::unusual_start;
use andernach_rules::{Game, Variant};

use crate::common::Common;

fn command_line(words: &[String]) -> String {
    let words = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    format!("andernach {words}")
}

/// This process's command line, less these flags and their values. Only `--json` has no value.
pub fn command_without(flags: &[&str]) -> String {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    // The server adds this to the studies that it starts, and a user has no need of it.
    let mut words = words.filter(|word| word != "--supervised");
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let flag = word.split('=').next().unwrap_or_default();
        if !flags.contains(&flag) {
            kept.push(word);
        } else if flag == word && flag != "--json" {
            words.next();
        }
    }
    command_line(&kept)
}

/// What `--variant` takes for it. A net carries the rules of a variant file, but not the file's path.
fn variant_name(variant: &Variant, common: &Common) -> String {
    let is_builtin = Variant::builtin(variant.name()).is_ok();
    let usual = if is_builtin { variant.name() } else { "ITS-FILE" };
    common.variant.clone().unwrap_or(usual.into())
}

/// A study with default settings of the rules of `start`, and of those that `compare` names.
pub fn sequel(start: &Game, compare: &[String], common: &Common) -> Sequel {
    let variant = start.variant();
    let mut words = vec!["study".into(), "--variant".into(), variant_name(variant, common)];
    for rule in variant.changed_rules() {
        words.extend(["--rule".into(), rule]);
    }
    let other_start = unusual_start(start).map(|_| format!("start={}", start.fen()));
    let others: Vec<String> = compare.iter().cloned().chain(other_start).collect();
    for other in &others {
        words.extend(["--compare".into(), other.clone()]);
    }
    let folder = format!("reports/{}-study", variant.name().replace(' ', "-"));
    words.extend(["--out".into(), folder]);
    Sequel {
        new_study: command_line(&words),
        sets: 1 + others.len(),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
        enlargement: None,
    }
}
