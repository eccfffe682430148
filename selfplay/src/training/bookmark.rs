//! The counts and the place in the shards that are saved with the learner's weights.

use std::collections::BTreeMap;

use andernach_store::{ShardId, Totals};
use serde::{Deserialize, Serialize};

use crate::config::Effort;

/// How far the learner has got, beside its weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bookmark {
    pub totals: Totals,
    /// The samples that the games so far have paid for, and that are not yet trained on.
    pub credit: f64,
    /// For each worker, the sequence number after the last that was read.
    pub cursors: BTreeMap<String, u64>,
    /// The shards in the replay buffer, the oldest first.
    pub window: Vec<ShardId>,
    /// The number of the config in force.
    #[serde(default)]
    pub config: u64,
    /// A copy of that config, as TOML, in case its file is lost.
    #[serde(default)]
    pub settings: Option<String>,
    /// The share of recent games that nobody won.
    #[serde(default)]
    pub draws: f64,
    /// The search that workers are asked for.
    #[serde(default)]
    pub effort: Effort,
}
