//! The settings of training. `configs/default.toml` explains each.

mod changes;
mod effort;
mod stored;

use std::ops::RangeInclusive;

use andernach_network::Architecture;
use andernach_store::PlayedGame;
use serde::{Deserialize, Serialize};

pub use self::changes::Changes;
pub use self::effort::Effort;

const DEFAULTS: &str = include_str!("../../../configs/default.toml");
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    format: u32,
    pub network: Network,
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
    pub fn architecture(&self) -> Architecture {
        let Network { kind, width, head, blocks, channels } = *self;
        match kind {
            Kind::Sparse => Architecture::Sparse { width, head },
            Kind::Resnet => Architecture::Resnet { blocks, channels },
        }
    }

    pub fn shaped_like(self, architecture: Architecture) -> Network {
        match architecture {
            Architecture::Sparse { width, head } => {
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
    pub rate: f64,
    pub rate_steps: u32,
    pub weight_decay: f64,
    pub policy_weight: f64,
    pub average: f64,
    pub widest: u32,
    pub widen_steps: u32,
}

impl Learning {
    /// The λ for a shard of games. Where many are drawn, advantages come and go, so the later play
    /// says less about a position than its own search does.
    pub fn lambda_for(&self, games: &[PlayedGame]) -> f64 {
        let is_drawn = |game: &&PlayedGame| game.outcome.is_some_and(|end| end.winner.is_none());
        let is_drawish = 5 * games.iter().filter(is_drawn).count() > games.len();
        if is_drawish { self.drawish_lambda } else { self.lambda }
    }

    /// The widest that a sparse net is made at this step.
    pub fn width_at(&self, step: u64) -> usize {
        let doublings =
            (step / u64::from(self.widen_steps)).checked_ilog(4).map_or(0, |log| log + 1);
        (128 << doublings.min(8)).min(self.widest as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub share: f64,
    pub nodes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budgets {
    pub memory_mb: u32,
    pub disk_mb: u32,
    pub save_seconds: f64,
    /// Left out where it is false, since sweeps and studies know their runs by a config's text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_targets: bool,
}

impl Default for Config {
    fn default() -> Config {
        toml::from_str(DEFAULTS).expect("the defaults are sound")
    }
}

/// The values that a setting may take.
fn range(key: &str) -> RangeInclusive<f64> {
    match key {
        "selfplay.simulations" => 0.0..=100_000.0,
        "rating.nodes" => 1.0..=100_000.0,
        "selfplay.candidates" => 2.0..=1000.0,
        "selfplay.random_plies" => 0.0..=100.0,
        "selfplay.max_plies" => 101.0..=20_000.0,
        "selfplay.games" => 1.0..=4096.0,
        "learner.batch" => 16.0..=16_384.0,
        "learner.widest" => 128.0..=2048.0,
        "learner.uses" => 0.01..=100.0,
        "learner.window" => 0.01..=1.0,
        "learner.lambda" | "learner.drawish_lambda" | "learner.average" => 0.0..=1.0,
        "rating.share" => 0.0..=0.5,
        "budget.save_seconds" => 0.1..=3600.0,
        "learner.rate_steps" | "learner.widen_steps" | "budget.memory_mb" | "budget.disk_mb" => {
            1.0..=1e9
        }
        _ => 0.0..=1e6,
    }
}

impl Config {
    fn table(&self) -> toml::Table {
        let mut table = toml::Table::try_from(self).expect("a config is plain data");
        if let Some(budget) = table["budget"].as_table_mut() {
            budget.insert("keep_targets".into(), self.budget.keep_targets.into());
        }
        table
    }

    /// Each setting's dotted key, and its value.
    pub fn entries(&self) -> Vec<(String, toml::Value)> {
        let mut entries = Vec::new();
        for (section, settings) in self.table() {
            let settings = settings.as_table().into_iter().flatten();
            entries
                .extend(settings.map(|(key, value)| (format!("{section}.{key}"), value.clone())));
        }
        entries
    }

    /// Each setting that differs from `old`'s, in words.
    pub fn changes_from(&self, old: &Config) -> Vec<String> {
        let pairs = old.entries().into_iter().zip(self.entries()).filter(|(old, new)| old != new);
        pairs.map(|((key, old), (_, new))| format!("{key} from {old} to {new}")).collect()
    }

    /// Changes a setting whose key is one of [`Config::entries`].
    fn set(&mut self, key: &str, value: &toml::Value) -> Result<(), String> {
        let mut table = self.table();
        let (section, name) = key.split_once('.').expect("every key is in a section");
        let slot = &mut table[section][name];
        let number = value.as_float().or(value.as_integer().map(|number| number as f64));
        let number = number.filter(|number| range(key).contains(number));
        *slot = match (&*slot, number) {
            (toml::Value::String(_), _) => match value.as_str().map(str::to_lowercase) {
                Some(kind) if kind == "sparse" || kind == "resnet" => kind.into(),
                _ => return Err(format!("{key} is {value}; write \"sparse\" or \"resnet\"")),
            },
            (toml::Value::Boolean(_), _) => match value.as_bool() {
                Some(flag) => flag.into(),
                None => return Err(format!("{key} is {value}; write true or false")),
            },
            (toml::Value::Float(_), Some(number)) => number.into(),
            (toml::Value::Integer(_), Some(number)) if number.fract() == 0.0 => {
                (number as i64).into()
            }
            (slot, _) => {
                let whole = if slot.is_integer() { "whole " } else { "" };
                let (least, most) = range(key).into_inner();
                let value: String = value.to_string().chars().take(60).collect();
                return Err(format!(
                    "{key} is {value}; write a {whole}number from {least} to {most}"
                ));
            }
        };
        *self = table.try_into().map_err(|error: toml::de::Error| error.message().to_owned())?;
        let fault = |kind| Network { kind, ..self.network }.architecture().fault();
        match fault(Kind::Sparse).or(fault(Kind::Resnet)) {
            Some((name, allowed)) => Err(format!("network.{name} is {value}; write {allowed}")),
            None => Ok(()),
        }
    }
}
