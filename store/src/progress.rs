//! Where a run stood at one of its saves.
//!
//! The trainer writes a [`Progress`] at each save, and everything that shows a run reads those. The
//! fields' names are the keys of the stored JSON and of `status --json`, so they must not change.

use std::collections::BTreeMap;
use std::fmt;

use andernach_support::{count, signed};
use serde::{Deserialize, Deserializer, Serialize};

/// A rating from fewer games is too uncertain to show.
const MIN_RATING_GAMES: u64 = 20;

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

/// A checkpoint's or a baseline's strength.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub player: String,
    /// The checkpoint's training step. A baseline has none.
    pub step: Option<u64>,
    pub elo: f64,
    pub interval: [f64; 2],
    /// The player at 0 Elo. It is the first that games link to the nets: the random player,
    /// alpha-beta or an early net. Where it is not recorded, it is the random player.
    #[serde(default)]
    pub above: Option<String>,
    pub games: u64,
}

impl Rating {
    /// The random player's name.
    pub const RANDOM: &str = "random";

    /// The name of the player at 0 Elo.
    pub fn anchor(&self) -> &str {
        self.above.as_deref().unwrap_or(Rating::RANDOM)
    }
}

/// Where no anchor is recorded, alpha-beta was rated whether or not any net had met it. That rating
/// is left out.
fn supported_ratings<'de, D: Deserializer<'de>>(stored: D) -> Result<Vec<Rating>, D::Error> {
    let mut ratings = Vec::<Rating>::deserialize(stored)?;
    ratings.retain(|it| it.above.is_some() || it.step.is_some() || it.player == Rating::RANDOM);
    Ok(ratings)
}

/// A net's result against the one with about half its steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredGain")]
pub struct Gain {
    pub from_step: u64,
    pub step: u64,
    /// Infinite after a whitewash, as is one end of the interval.
    pub elo: f64,
    pub interval: [f64; 2],
    pub games: u64,
}

/// JSON has no infinity. In its place a file has `null`, or ±2000.
#[derive(Deserialize)]
struct StoredGain {
    from_step: u64,
    step: u64,
    elo: Option<f64>,
    interval: [Option<f64>; 2],
    games: u64,
}

impl From<StoredGain> for Gain {
    fn from(StoredGain { from_step, step, elo, interval, games }: StoredGain) -> Gain {
        let finite = |elo: Option<f64>| elo.filter(|elo| elo.abs() != 2000.0);
        let low = finite(interval[0]).unwrap_or(f64::NEG_INFINITY);
        let high = finite(interval[1]).unwrap_or(f64::INFINITY);
        let elo = finite(elo).unwrap_or(if low.is_finite() { high } else { low });
        Gain { from_step, step, elo, interval: [low, high], games }
    }
}

impl Gain {
    /// The Elo, or after a whitewash the bound on it.
    pub fn finite_elo(&self) -> f64 {
        match self.elo {
            f64::INFINITY => self.interval[0],
            f64::NEG_INFINITY => self.interval[1],
            elo => elo,
        }
    }
}

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Gain { from_step, step, elo, interval, .. } = *self;
        // The unit goes after the first number: `+35 Elo (+12 to +58)`, or `+330 Elo or more`.
        let elo = signed(elo, interval).replacen(' ', " Elo ", 1);
        write!(f, "{elo} from step {from_step} to {step}")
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
    #[serde(deserialize_with = "supported_ratings")]
    pub ratings: Vec<Rating>,
    /// The gain of the newest net for which one is known.
    #[serde(default)]
    pub gain: Option<Gain>,
    /// What self-play gives each move now. Not every stored save has it.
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

    /// How many Elo the net of [`Progress::rating`] is above a baseline, if both are rated. The
    /// baseline is given by the start of its name.
    pub fn elo_above(&self, baseline: &str) -> Option<f64> {
        let baseline = self.ratings.iter().find(|rating| rating.player.starts_with(baseline))?;
        Some(self.rating()?.elo - baseline.elo)
    }

    /// The rating of the newest net that has played enough games for it to mean something.
    pub fn rating(&self) -> Option<&Rating> {
        self.ratings
            .iter()
            .rfind(|rating| rating.step.is_some() && rating.games >= MIN_RATING_GAMES)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_whitewash_is_stored_and_shown_as_a_bound() {
        let read = |elo, interval| {
            let stored = json!({ "from_step": 0, "step": 32, "elo": elo, "interval": interval, "games": 20 });
            serde_json::from_value::<Gain>(stored).unwrap()
        };
        let won = read(json!(2000.0), json!([270.0, 2000.0]));
        assert_eq!(won.to_string(), "+270 Elo or more from step 0 to 32");
        assert_eq!(json!(won)["interval"], json!([270.0, null]));
        assert_eq!(serde_json::from_value::<Gain>(json!(won)).unwrap(), won);
        let lost = read(json!(null), json!([null, -270.0]));
        assert_eq!(lost.to_string(), "-270 Elo or less from step 0 to 32");
        assert_eq!([won.finite_elo(), lost.finite_elo()], [270.0, -270.0]);
    }

    #[test]
    fn a_stored_rating_of_alpha_beta_with_no_anchor_is_left_out() {
        let rating = |player: &str, step: Option<u64>| json!({ "player": player, "step": step, "elo": 0, "interval": [0, 0], "games": 8 });
        let mut stored = json!(Progress::default());
        stored["ratings"] =
            json!([rating("random", None), rating("alphabeta", None), rating("step 0", Some(0))]);
        let players = |stored| -> Vec<String> {
            let progress: Progress = serde_json::from_value(stored).unwrap();
            progress.ratings.into_iter().map(|rating| rating.player).collect()
        };
        assert_eq!(players(stored.clone()), ["random", "step 0"]);
        stored["ratings"][1]["above"] = "random".into();
        assert_eq!(players(stored).len(), 3);
    }
}
