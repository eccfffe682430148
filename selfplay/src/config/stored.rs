//! The config that a run keeps.

use std::path::Path;

use andernach_store::{Run, Series};
use andernach_support::Error;
use anyhow::Result;

use super::{Changes, Config};

const END: &str = "# The end. To change a setting, resume the run with --set.";

impl Config {
    /// One of the run's configs. A stored one is whole only if it has its last line.
    pub fn stored_at(run: &Run, number: u64) -> andernach_support::Result<Option<Config>> {
        let Some(file) = run.get(Series::Configs, number)? else { return Ok(None) };
        let (place, text, mut changes) = (
            run.place(Series::Configs, number),
            String::from_utf8_lossy(&file),
            Changes::default(),
        );
        if !text.trim_end().ends_with(END) || text.parse::<toml::Table>().is_err() {
            return Err(Error::Damaged { place, fault: "it is cut short, or is no TOML".into() });
        }
        changes.parse(&place, &text, Path::new(""))?;
        Ok(Some(changes.config(Config::default())?))
    }

    /// The settings that the run last trained with, leaving damaged ones aside.
    pub fn stored(run: &Run) -> Result<Option<Config>> {
        let configs = run
            .numbers(Series::Configs)?
            .into_iter()
            .rev()
            .map(|number| Config::stored_at(run, number));
        let mut whole = configs.filter(|config| !matches!(config, Err(Error::Damaged { .. })));
        Ok(whole.next().transpose()?.flatten())
    }

    pub fn store(&self, run: &Run) -> Result<()> {
        let Run { manifest, .. } = run;
        let heading = format!(
            "# The settings of a run of {}, with the seed {}.",
            manifest.variant, manifest.seed
        );
        let text = format!("{heading}\n{}\n{END}\n", toml::to_string(self)?);
        run.put(Series::Configs, run.next_number(Series::Configs)?, text.as_bytes())?;
        Ok(())
    }
}
