//! The flags with which `sweep` and `screen` name the ways of training that they compare.

use std::path::Path;

use andernach_network::Net;
use andernach_rules::Variant;
use andernach_selfplay::config::{Changes, Config};
use andernach_support::refuse;
use anyhow::Result;

use crate::common::Common;
use crate::{nets, output};

/// One way to train that is compared with the others.
pub struct Setting {
    pub name: String,
    pub config: Config,
}

/// What a config file, `--set` and the common flags ask for, in that order.
pub fn changes(config: Option<&Path>, settings: &[String], common: &Common) -> Result<Changes> {
    let mut changes = Changes::default();
    if let Some(path) = config {
        changes.read(path)?;
    }
    for setting in settings {
        changes.set(setting)?;
    }
    if let Some(name) = &common.variant {
        changes.set_variant(name);
    }
    for rule in &common.rules {
        changes.set_rule(rule);
    }
    output::warn_all(&changes.warnings);
    changes.seed = common.seed.or(changes.seed);
    Ok(changes)
}

/// The net that `--init` names. `builtin` is the one of the variant that is asked for, or else of
/// `usual`.
pub fn init(name: Option<&str>, changes: &Changes, usual: &Variant) -> Result<Option<Net>> {
    let Some(name) = name else { return Ok(None) };
    match nets::load(name)?.net {
        Some(net) => Ok(Some(net)),
        None => nets::builtin_init(&[&changes.variant(usual)?], "this variant").map(Some),
    }
}

/// The base, and then each `--try`. None may be of another variant than this.
pub fn settings(
    base: &Changes,
    tries: &[String],
    variant: &Variant,
    defaults: &Config,
) -> Result<Vec<Setting>> {
    let mut settings =
        vec![Setting { name: "the base".into(), config: base.config(defaults.clone())? }];
    for words in tries {
        let mut changes = base.clone();
        for setting in words.split_whitespace() {
            changes.set_by("--try", setting)?;
        }
        output::warn_all(&changes.warnings);
        let config = changes.config(defaults.clone())?;
        if changes.variant(variant)? != *variant || changes.seed != base.seed {
            refuse!("--try {words:?} changes the game or the seed; try only settings of training");
        }
        if let Some(Setting { name, .. }) = settings.iter().find(|other| other.config == config) {
            refuse!("--try {words:?} is the same as {name}; leave it out");
        }
        settings.push(Setting { name: words.clone(), config });
    }
    Ok(settings)
}
