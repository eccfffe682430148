//! Screens settings on a stored run's games, with no self-play.
//!
//! Each setting trains a net on the same positions in the same order, and is then scored on games
//! that were held out. On fixed data a loss compares two designs quickly and with little noise,
//! which it cannot do between two runs, since each of those makes its own data.

#[cfg(feature = "torch")]
mod dataset;
#[cfg(feature = "torch")]
mod fit;

use std::sync::atomic::AtomicBool;

use andernach_network::{Loss, Net};
use andernach_store::Run;

use crate::config::Config;

/// One `screen` command.
pub struct Screen<'a> {
    pub run: &'a Run,
    /// The settings to compare.
    pub configs: &'a [Config],
    /// The net that each starts from, if not a random one.
    pub init: Option<&'a Net>,
    pub steps: u64,
    /// About how many of the run's newest positions are read.
    pub positions: u64,
    pub seed: u64,
    /// So many settings train at once.
    pub threads: usize,
    pub stop: &'a AtomicBool,
}

/// What one setting has come to.
pub struct Fitted {
    pub net: Net,
    /// The losses on each block of held-out games. All settings have the same blocks, so their
    /// differences can be taken block by block.
    pub losses: Vec<Loss>,
    pub cpu_seconds: f64,
}

pub struct Screened {
    pub training_positions: u64,
    /// For each setting in turn. There are fewer if the screen was stopped.
    pub fitted: Vec<Fitted>,
}

#[cfg(not(feature = "torch"))]
impl Screen<'_> {
    /// Refuses, since this build cannot train.
    pub fn run(&self, _: &dyn andernach_support::Observer) -> anyhow::Result<Screened> {
        Err(crate::needs_libtorch().into())
    }
}
