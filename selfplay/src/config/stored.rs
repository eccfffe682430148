//! The config that a run keeps.
//!
//! A run stores a new config, with every setting, whenever a `train` command changes one. TOML that
//! is cut short may still parse, so a stored config ends in a fixed line.

use std::path::Path;

use andernach_network::Inputs;
use andernach_store::{Run, Series};
use andernach_support::{Error, Mistake};
use anyhow::Result;

use super::{Changes, Config};

const END: &str = "# The end. To change a setting, resume the run with --set.";

impl Config {
    /// The run's config of this number, if there is one.
    pub fn stored_at(run: &Run, number: u64) -> andernach_support::Result<Option<Config>> {
        let Some(file) = run.get(Series::Configs, number)? else { return Ok(None) };
        let place = run.place(Series::Configs, number);
        let text = String::from_utf8_lossy(&file);
        if !text.trim_end().ends_with(END) || text.parse::<toml::Table>().is_err() {
            return Err(Error::Damaged { place, fault: "it is cut short, or is no TOML".into() });
        }
        Ok(Some(Config::from_stored(&place, &text)?))
    }

    /// Reads the text of a stored config. Messages call it `place`.
    pub fn from_stored(place: &str, text: &str) -> Result<Config, Mistake> {
        let mut changes = Changes::default();
        changes.parse(place, text, Path::new(""))?;
        changes.config(Config::unnamed())
    }

    /// What stored settings mean by a key that they lack. They list every key of their release, so
    /// such a key came later, and takes the value at which it does nothing.
    pub fn unnamed() -> Config {
        let mut config = Config { inputs: Inputs::default(), ..Config::default() };
        config.learner.lambda_steps = 0;
        config.learner.policy_rate = 1.0;
        config
    }

    /// The settings that the run last trained with, leaving damaged ones aside.
    pub fn stored(run: &Run) -> Result<Option<Config>> {
        Ok(Config::stored_with_number(run)?.map(|(_, config)| config))
    }

    /// [`Config::stored`], with the number of its file.
    pub fn stored_with_number(run: &Run) -> Result<Option<(u64, Config)>> {
        for number in run.numbers(Series::Configs)?.into_iter().rev() {
            match Config::stored_at(run, number) {
                Err(Error::Damaged { .. }) => continue,
                read => return Ok(read?.map(|config| (number, config))),
            }
        }
        Ok(None)
    }

    /// Stores this as the run's newest config, under a number of at least `least`.
    pub fn store_from(&self, run: &Run, least: u64) -> Result<()> {
        let manifest = &run.manifest;
        let heading = format!(
            "# The settings of a run of {}, with the seed {}.",
            manifest.variant, manifest.seed
        );
        let text = format!("{heading}\n{}\n{END}\n", toml::to_string(self)?);
        run.put(Series::Configs, run.next_number(Series::Configs)?.max(least), text.as_bytes())?;
        Ok(())
    }
}
