//! The flags that say what makes one game differ from the next.

use std::path::Path;

use andernach_analysis::{Method, MoveSampling, SearchChoice};
use andernach_files::out;
use clap::{Args, value_parser};

/// What each flag of sampling is if only the other is given.
const PLIES: u16 = 20;
const TEMPERATURE: f64 = 1.0;

#[derive(Clone, Debug, Args)]
pub struct SamplingFlags {
    /// For this many plies, picks moves at random by how much the search looked at them. This
    /// biases the score [default: only moves about as good as the best are picked; with
    /// --temperature, 20]
    #[arg(long, value_name = "N")]
    sample_plies: Option<u16>,
    /// How random the moves of --sample-plies are. A move's chance is in proportion to its visits
    /// to the power of 1 / T, and 0 always takes the most visited [default: 1]
    #[arg(long, value_name = "T", value_parser = temperature)]
    temperature: Option<f64>,
    /// A game that gets this long is stopped, and is unfinished
    #[arg(
        long,
        value_name = "N",
        default_value_t = MoveSampling::default().max_plies as u16,
        value_parser = value_parser!(u16).range(1..=20_000)
    )]
    max_plies: u16,
}

fn temperature(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|t| (0.0..=100.0).contains(t))
        .ok_or_else(|| "write a number from 0 to 100".into())
}

/// Whether the measurement with this file of terms samples its first plies. A fault in the file is
/// reported when the folder is claimed.
fn began_with_sampling(folder: &Path, terms: &str) -> bool {
    let stored = out::read_state(folder, terms).ok().flatten();
    stored.is_some_and(|terms| terms["sampling"]["near_best"] != true)
}

impl SamplingFlags {
    pub fn asks_for_sampling(&self) -> bool {
        self.sample_plies.is_some() || self.temperature.is_some()
    }

    pub fn is_given(&self) -> bool {
        self.asks_for_sampling() || usize::from(self.max_plies) != MoveSampling::default().max_plies
    }

    /// A measurement in `folder`, whose file of terms is `terms`, keeps the method that it began with.
    pub fn sampling(&self, folder: Option<&Path>, terms: &str) -> MoveSampling {
        let sampling = Method::Sampling {
            plies: self.sample_plies.unwrap_or(PLIES).into(),
            temperature: self.temperature.unwrap_or(TEMPERATURE),
        };
        let samples =
            self.asks_for_sampling() || folder.is_some_and(|path| began_with_sampling(path, terms));
        MoveSampling {
            method: if samples { sampling } else { Method::NearBest },
            max_plies: self.max_plies.into(),
            search: SearchChoice::Auto,
        }
    }
}
