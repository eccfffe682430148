//! The settings of training. `configs/default.toml` explains each.
//!
//! A [`Config`] always has every setting. It starts as the defaults, or as what a run has stored
//! (`stored`), and the user's [`Changes`] are then applied to it one key at a time (`keys`).

mod changes;
mod effort;
mod keys;
mod start;
mod stored;

use andernach_network::{Architecture, Inputs};
use andernach_store::PlayedGame;
use serde::{Deserialize, Serialize};

pub use self::changes::Changes;
pub use self::effort::Effort;

const DEFAULTS: &str = include_str!("../../../configs/default.toml");
/// Of the config file's format.
const VERSION: u32 = 1;

/// Games count as drawish if more than one in so many is drawn.
const DRAWISH_ONE_IN: usize = 5;
/// The weight of search's own value, 1 − λ, grows by at most this factor as a run gets long.
const MAX_TRUST_GROWTH: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    format: u32,
    pub network: Network,
    pub inputs: Inputs,
    pub selfplay: SelfPlay,
    pub learner: Learning,
    pub rating: Rating,
    pub budget: Budgets,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Sparse,
    Resnet,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    kind: Kind,
    width: usize,
    head: usize,
    blocks: usize,
    channels: usize,
}

impl Network {
    fn architecture(&self, inputs: Inputs) -> Architecture {
        let Network { kind, width, head, blocks, channels } = *self;
        match kind {
            Kind::Sparse => Architecture::Sparse { width, head, inputs },
            Kind::Resnet => Architecture::Resnet { blocks, channels },
        }
    }

    /// These settings, with the kind and the sizes of this architecture.
    pub fn shaped_like(self, architecture: Architecture) -> Network {
        match architecture {
            Architecture::Sparse { width, head, .. } => {
                Network { kind: Kind::Sparse, width, head, ..self }
            }
            Architecture::Resnet { blocks, channels } => {
                Network { kind: Kind::Resnet, blocks, channels, ..self }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelfPlay {
    pub simulations: u32,
    pub candidates: u32,
    pub scale: f64,
    pub exploration: f64,
    pub random_plies: u32,
    pub max_plies: u32,
    pub games: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    pub batch: u32,
    pub uses: f64,
    pub window: f64,
    pub lambda: f64,
    pub drawish_lambda: f64,
    pub lambda_steps: u32,
    pub rate: f64,
    pub rate_steps: u32,
    pub policy_rate: f64,
    pub weight_decay: f64,
    pub policy_weight: f64,
}

impl Learning {
    /// The λ for a shard of games by a net of this age.
    ///
    /// A young net's values say little, so it must learn from how its games end. An older one's are
    /// steadier than the luck of the later moves, and are trusted more. Where many games are drawn,
    /// advantages come and go, so the later play says less from the start.
    pub fn lambda_for(&self, games: &[PlayedGame], age: u64) -> f64 {
        let is_drawn = |game: &&PlayedGame| game.outcome.is_some_and(|end| end.winner.is_none());
        if DRAWISH_ONE_IN * games.iter().filter(is_drawn).count() > games.len() {
            return self.drawish_lambda;
        }
        if self.lambda_steps == 0 {
            return self.lambda;
        }
        let growth = (age as f64 / f64::from(self.lambda_steps)).min(MAX_TRUST_GROWTH - 1.0);
        (self.lambda - growth * (1.0 - self.lambda)).max(0.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub share: f64,
    pub nodes: u32,
}

impl Rating {
    /// The share of the CPU time for the ladder's games.
    pub fn ladder_share(&self) -> f64 {
        self.share / 2.0
    }

    /// The most that the closing match may take: the rest of `share`.
    pub fn closing_share(&self) -> f64 {
        self.share - self.ladder_share()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budgets {
    pub memory_mb: u32,
    pub disk_mb: u32,
    pub save_seconds: f64,
    pub keep_targets: bool,
}

impl Config {
    /// The shape of the run's first net.
    pub fn architecture(&self) -> Architecture {
        self.network.architecture(self.inputs)
    }
}

impl Default for Config {
    fn default() -> Config {
        toml::from_str(DEFAULTS).expect("the defaults are sound")
    }
}
