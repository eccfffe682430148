//! Where a run stood at one of its saves.

use std::collections::BTreeMap;
use std::fmt;

use andernach_support::count;
use serde::{Deserialize, Serialize};

/// Counted over the whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub games: u64,
    /// Those at which a move was searched.
    pub positions: u64,
    /// Those that evaluated the net.
    pub simulations: u64,
    pub steps: u64,
    pub samples: u64,
    /// Shards of nets too old to learn from. Their games count.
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

/// Under one colour-changing rule, since the save before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhaseProgress {
    pub rule: String,
    pub samples: u64,
    pub value_loss: Option<f64>,
    pub policy_loss: Option<f64>,
    /// The games whose last move was made under this rule, by reason, or `unfinished`.
    pub endings: BTreeMap<String, u64>,
}

/// Since the save before.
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
    /// The sequence number after its last.
    pub shards: u64,
    pub games: u64,
    pub simulations_per_second: Option<f64>,
    /// Its last sign of life, in seconds since 1970.
    pub last_seen: f64,
}

/// A rung of the ladder, in Elo above the random player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub player: String,
    /// A baseline has none.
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    #[serde(flatten)]
    pub totals: Totals,
    /// The positions in the replay buffer.
    pub window: u64,
    pub recent: Recent,
    pub workers: Vec<WorkerProgress>,
    pub ratings: Vec<Rating>,
    /// Of the newest net for which it is known.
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

impl Totals {
    /// Of all threads together, with the time for learning and rating counted in.
    pub fn simulations_per_second(&self) -> f64 {
        self.simulations as f64 / self.seconds.max(1e-9)
    }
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

    /// Of the newest net that has played enough games for it to mean something.
    pub fn rating(&self) -> Option<&Rating> {
        self.ratings.iter().rfind(|rating| rating.step.is_some() && rating.games >= 20)
    }
}
