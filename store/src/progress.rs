//! Where a run stood at one of its saves.
//!
//! The trainer writes a [`Progress`] at each save, and everything that shows a run reads those. The
//! fields' names are the keys of the stored JSON and of `status --json`, so they must not change.

use std::collections::BTreeMap;
use std::fmt;

use andernach_support::count;
use serde::{Deserialize, Serialize};

/// A rating from fewer games is too uncertain to show.
const LEAST_RATING_GAMES: u64 = 20;

/// Counted over the whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub games: u64,
    /// The positions at which a move was searched.
    pub positions: u64,
    /// The simulations that asked the net for a value.
    pub simulations: u64,
    /// Updates of the weights.
    pub steps: u64,
    /// Positions that were trained on, each as often as it was drawn.
    pub samples: u64,
    /// Shards whose net was too old for them to be learned from. Their games are in `games`.
    pub stale_shards: u64,
    /// Shards that were damaged or of other rules.
    pub rejected_shards: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The part of `cpu_seconds` spent in training steps.
    pub learner_seconds: f64,
    /// The part of `cpu_seconds` spent in rating games.
    pub rating_seconds: f64,
    /// The part of `cpu_seconds` that only one thread at a time can do: updating the weights,
    /// reading shards and saving. It overlaps `learner_seconds`.
    #[serde(default)]
    pub serial_seconds: f64,
}

impl Totals {
    /// Of all threads together, with the time for learning and rating counted in.
    pub fn simulations_per_second(&self) -> f64 {
        self.simulations as f64 / self.seconds.max(1e-9)
    }
}

/// The part of [`Recent`] that falls to one of the colour-changing rules that take turns in a game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhaseProgress {
    pub rule: String,
    pub samples: u64,
    pub value_loss: Option<f64>,
    pub policy_loss: Option<f64>,
    /// The games whose last move was made under this rule, by reason, or `unfinished`.
    pub endings: BTreeMap<String, u64>,
}

/// The games and the training since the save before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub white_wins: u64,
    pub draws: u64,
    pub black_wins: u64,
    pub unfinished: u64,
    pub mean_plies: Option<f64>,
    pub value_loss: Option<f64>,
    pub policy_loss: Option<f64>,
    pub phases: Vec<PhaseProgress>,
}

impl Recent {
    pub fn games(&self) -> u64 {
        self.white_wins + self.draws + self.black_wins + self.unfinished
    }
}

/// What one worker has done since it, or the learner, last started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkerProgress {
    pub name: String,
    /// The sequence number of its next shard.
    pub shards: u64,
    pub games: u64,
    pub simulations_per_second: Option<f64>,
    /// Its last sign of life, in seconds since 1970.
    pub last_seen: f64,
}

/// A checkpoint's or a baseline's strength, in Elo above the random player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub player: String,
    /// The checkpoint's training step. A baseline has none.
    pub step: Option<u64>,
    pub elo: f64,
    pub interval: [f64; 2],
    pub games: u64,
}

/// A net's result against the one with about half its steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    pub from_step: u64,
    pub step: u64,
    pub elo: f64,
    pub interval: [f64; 2],
    pub games: u64,
}

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Gain { from_step, step, elo, interval: [low, high], .. } = *self;
        let [elo, low, high] = [elo, low, high].map(|elo| elo.round() as i64);
        write!(f, "{elo:+} Elo ({low:+} to {high:+}) from step {from_step} to {step}")
    }
}

/// All the figures of one save.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    #[serde(flatten)]
    pub totals: Totals,
    /// The positions in the replay buffer.
    pub window: u64,
    pub recent: Recent,
    pub workers: Vec<WorkerProgress>,
    pub ratings: Vec<Rating>,
    /// The gain of the newest net for which one is known.
    #[serde(default)]
    pub gain: Option<Gain>,
    /// What self-play gives each move now. Version 0.1 did not record it.
    #[serde(default)]
    pub simulations_per_move: Option<u32>,
    pub warnings: Vec<String>,
    /// About how long the trainer would still run, by the part of its budget that was spent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<f64>,
}

impl Progress {
    /// A line or two for a progress bar.
    pub fn headline(&self) -> String {
        let games = count(self.totals.games);
        let rate = count(self.totals.simulations_per_second() as u64);
        let mut text = format!("{games} games, {rate} simulations/s, step {}", self.totals.steps);
        if let Some((value, policy)) = self.recent.value_loss.zip(self.recent.policy_loss) {
            text += &format!("\nvalue loss {value:.3}, policy loss {policy:.3}");
        }
        if let Some(gain) = self.gain {
            text += &format!(", {gain}");
        }
        text
    }

    /// The rating of the newest net that has played enough games for it to mean something.
    pub fn rating(&self) -> Option<&Rating> {
        self.ratings
            .iter()
            .rfind(|rating| rating.step.is_some() && rating.games >= LEAST_RATING_GAMES)
    }
}
