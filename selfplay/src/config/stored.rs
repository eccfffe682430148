//! The config that a run keeps.

use std::path::Path;

use andernach_store::{Run, Series};
use anyhow::Result;

use super::{Changes, Config};

impl Config {
    /// The settings that the run last trained with.
    pub fn stored(run: &Run) -> Result<Option<Config>> {
        let Some(&last) = run.numbers(Series::Configs)?.last() else { return Ok(None) };
        let Some(file) = run.get(Series::Configs, last)? else { return Ok(None) };
        let (place, mut changes) = (run.place(Series::Configs, last), Changes::default());
        changes.parse(&place, &String::from_utf8_lossy(&file), Path::new(""))?;
        Ok(Some(changes.config(Config::default())?))
    }

    pub fn store(&self, run: &Run) -> Result<()> {
        let Run { manifest, .. } = run;
        let heading = format!(
            "# The settings of a run of {}, with the seed {}.",
            manifest.variant, manifest.seed
        );
        let text = format!("{heading}\n{}", toml::to_string(self)?);
        run.put(Series::Configs, run.next_number(Series::Configs)?, text.as_bytes())?;
        Ok(())
    }
}
