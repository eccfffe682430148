//! Choosing games by how far the net that played them had been trained: `--since` and `--until`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use andernach_support::refuse;
use anyhow::Result;

/// A point in training: a number of steps, or a part of a run's.
#[derive(Clone, Copy, Debug)]
pub enum Generation {
    Step(u64),
    Part(f64),
}

impl Generation {
    fn parse(text: &str) -> Option<Generation> {
        let Some(percent) = text.strip_suffix('%') else {
            return text.parse().ok().map(Generation::Step);
        };
        let percent: f64 = percent.parse().ok()?;
        (0.0..=100.0).contains(&percent).then(|| Generation::Part(percent / 100.0))
    }

    fn step(self, last_step: Option<u64>) -> Result<u64> {
        match (self, last_step) {
            (Generation::Step(step), _) => Ok(step),
            (Generation::Part(part), Some(last)) => Ok((part * last as f64).round() as u64),
            (Generation::Part(_), None) => refuse!(
                "a percentage needs a run, since a PGN file does not say how long training was; \
                 give --since and --until in steps"
            ),
        }
    }
}

impl FromStr for Generation {
    type Err = String;

    fn from_str(text: &str) -> Result<Generation, String> {
        Generation::parse(text.trim()).ok_or_else(|| {
            "write a number of training steps, or a part of the run's such as 50%".into()
        })
    }
}

/// Keeps the games of nets from `since` up to `until`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter {
    pub since: Option<Generation>,
    pub until: Option<Generation>,
}

impl Filter {
    pub fn keeps_all(&self) -> bool {
        self.since.is_none() && self.until.is_none()
    }

    /// The steps to keep. Only a run has a last step.
    pub(super) fn steps(&self, last_step: Option<u64>) -> Result<RangeInclusive<u64>> {
        let first = self.since.map_or(Ok(0), |since| since.step(last_step))?;
        let last = self.until.map_or(Ok(u64::MAX), |until| until.step(last_step))?;
        Ok(first..=last)
    }
}
