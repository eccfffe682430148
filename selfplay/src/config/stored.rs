//! The config that a run keeps.
//!
//! A run stores a new config, with every setting, whenever a `train` command changes one. TOML that
//! is cut short may still parse, so a stored config ends in a fixed line.

use std::path::Path;

use andernach_store::{Run, Series};
use andernach_support::Error;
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
        let mut changes = Changes::default();
        changes.parse(&place, &text, Path::new(""))?;
        Ok(Some(changes.config(Config::default())?))
    }

    /// The settings that the run last trained with, leaving damaged ones aside.
    pub fn stored(run: &Run) -> Result<Option<Config>> {
        for number in run.numbers(Series::Configs)?.into_iter().rev() {
            match Config::stored_at(run, number) {
                Err(Error::Damaged { .. }) => continue,
                read => return Ok(read?),
            }
        }
        Ok(None)
    }

    pub fn store(&self, run: &Run) -> Result<()> {
        let manifest = &run.manifest;
        let heading = format!(
            "# The settings of a run of {}, with the seed {}.",
            manifest.variant, manifest.seed
        );
        let text = format!("{heading}\n{}\n{END}\n", toml::to_string(self)?);
        run.put(Series::Configs, run.next_number(Series::Configs)?, text.as_bytes())?;
        Ok(())
    }
}
