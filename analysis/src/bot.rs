//! A player as the measurements know it: most often a net, but also a baseline or another program.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use andernach_network::{Checkpoint, Inputs, LoadedNet, Net, NetFile};
use andernach_rules::Variant;
use andernach_search::{
    Evaluator, Limits, Mcts, MctsSettings, PLAYER_VERSION, Pvs, PvsSettings, Searcher, Tunable,
};
use andernach_store::Gain;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

/// Each thread has its own search.
const SEARCH_MEMORY: usize = 64 << 20;

/// The steps of training under which a net is too weak for a verdict.
pub const MIN_STEPS: u64 = 2_000;
/// The same for a net with no named inputs, which learns several times as slowly. With 6,000 steps
/// of Neo-Andernach such nets gave White four points less than with 40,000 or more.
const MIN_STEPS_WITHOUT_INPUTS: u64 = 10_000;
/// The earlier nets that show the drift with training have had about these parts of a net's steps.
const EARLIER_PARTS: [f64; 2] = [0.25, 0.5];

/// What a player may spend on a move, on average.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveLimit {
    Nodes(u64),
    Time(Duration),
}

impl MoveLimit {
    pub(crate) fn times(self, part: f64) -> Limits {
        match self {
            MoveLimit::Nodes(nodes) => Limits::nodes(((part * nodes as f64).round() as u64).max(1)),
            MoveLimit::Time(time) => Limits::movetime(time.mul_f64(part)),
        }
    }
}

impl fmt::Display for MoveLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MoveLimit::Nodes(nodes) => f.write_str(&andernach_support::plural(*nodes, "node")),
            MoveLimit::Time(time) => write!(f, "{} ms", time.as_secs_f64() * 1e3),
        }
    }
}

/// Makes one more copy of a player, for a thread of its own.
pub type Starter = dyn Fn(&Variant) -> Result<Box<dyn Searcher>> + Send + Sync;

/// What plays in place of the measurement's own searches: another program, a baseline, or a net
/// with settings.
#[derive(Clone)]
pub struct OwnSearch {
    /// All that decides its play, beside any net.
    pub settings: Value,
    /// In place of the measurement's budgets.
    pub limit: Option<MoveLimit>,
    pub starter: Arc<Starter>,
}

impl OwnSearch {
    pub(crate) fn start(&self, variant: &Variant) -> Result<Box<dyn Searcher>> {
        (self.starter)(variant)
    }

    fn hash(&self) -> u64 {
        let limit = self.limit.map(|limit| limit.to_string());
        xxh3_64(json!([self.settings, limit]).to_string().as_bytes())
    }
}

impl fmt::Debug for OwnSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(f)
    }
}

/// A net that plays, search with no net, or a player with its [`OwnSearch`].
#[derive(Clone, Debug, Serialize)]
pub struct Bot {
    pub name: String,
    /// The seed of its run. Nets that share one are not independent.
    pub run: Option<u64>,
    pub step: Option<u64>,
    /// Of its file.
    pub checksum: Option<String>,
    #[serde(skip)]
    pub file: Option<NetFile>,
    /// Its steps, with those of the net that its run started from.
    #[serde(skip)]
    pub all_steps: Option<u64>,
    /// Its Elo over the net of half its steps, if its run has measured that.
    #[serde(skip)]
    pub gain: Option<Gain>,
    #[serde(skip)]
    pub trained_on: Option<Variant>,
    /// The rule sets of its measurement that it is able to play.
    #[serde(skip)]
    pub plays: Vec<Variant>,
    #[serde(skip)]
    pub loaded_net: LoadedNet,
    #[serde(skip)]
    pub own_search: Option<OwnSearch>,
    /// Nets of its run with fewer steps, the weakest first. See [`Bot::with_earlier_nets`].
    #[serde(skip)]
    pub earlier: Vec<Bot>,
    /// The seed of the random weights that it began from. Runs from one `--init` share it.
    #[serde(skip)]
    pub lineage: Option<u64>,
    /// The steps that it needs for a verdict.
    #[serde(skip)]
    pub min_steps: u64,
}

impl Bot {
    /// The searches with which every bot plays, as a measurement's terms record them.
    pub fn player() -> Value {
        json!({
            "version": PLAYER_VERSION,
            "mcts": MctsSettings::default().values(),
            "pvs": PvsSettings::default().values(),
        })
    }

    pub fn of_checkpoint(name: &str, checkpoint: &Checkpoint, rules: &Variant) -> Bot {
        Bot {
            checksum: Some(checkpoint.file.checksum()),
            file: Some(checkpoint.file.clone()),
            ..Bot::new(name, Some(&checkpoint.net), rules)
        }
    }

    /// Stands for a net of which only saved games are left.
    pub fn without_its_net(checksum: String, rules: &Variant) -> Bot {
        let name = format!("net {checksum}");
        Bot { name, checksum: Some(checksum), ..Bot::new("", None, rules) }
    }

    /// A net that is among a measurement's terms needs [`Bot::of_checkpoint`] instead.
    pub fn new(name: &str, net: Option<&Net>, rules: &Variant) -> Bot {
        let lacks_inputs = net.is_some_and(|net| net.architecture.inputs() == Inputs::default());
        Bot {
            name: if net.is_some() { name } else { "uniform" }.into(),
            run: net.map(|net| net.origin.seed),
            step: net.map(|net| net.origin.step),
            checksum: None,
            file: None,
            all_steps: net.map(|net| net.origin.step.saturating_add(net.origin.inherited)),
            gain: None,
            trained_on: net.map(|net| net.variant.clone()),
            plays: vec![rules.clone()],
            loaded_net: LoadedNet::new(net),
            own_search: None,
            earlier: Vec::new(),
            lineage: net.map(|net| net.origin.seed),
            min_steps: if lacks_inputs { MIN_STEPS_WITHOUT_INPUTS } else { MIN_STEPS },
        }
    }

    /// Adds its run's nets of a quarter and of half its steps, each once. `nearest` gives the kept
    /// net that is nearest to a step.
    pub fn with_earlier_nets(mut self, nearest: impl Fn(u64) -> Result<Net>) -> Result<Bot> {
        let steps = self.step.unwrap_or(0);
        for part in EARLIER_PARTS {
            let net = nearest((part * steps as f64) as u64)?;
            let step = net.origin.step;
            if step < steps && self.earlier.iter().all(|known| known.step != Some(step)) {
                let bot = Bot::new(&self.name, Some(&net), &net.variant);
                self.earlier.push(Bot { run: self.run, ..bot });
            }
        }
        Ok(self)
    }

    /// Equal for players that count as one observation, as the nets of one run do.
    pub(crate) fn unit(&self) -> Option<u64> {
        self.run.or(self.own_search.as_ref().map(OwnSearch::hash))
    }

    /// What a measurement's terms know it by.
    pub(crate) fn identity(&self) -> Option<String> {
        let Some(own) = &self.own_search else { return self.checksum.clone() };
        Some(format!("{}@{:016x}", self.checksum.as_deref().unwrap_or_default(), own.hash()))
    }

    pub(crate) fn is_weak(&self) -> bool {
        self.all_steps.is_some_and(|steps| steps < self.min_steps)
    }

    pub(crate) fn has_sparse_net(&self) -> bool {
        matches!(self.loaded_net, LoadedNet::Sparse(_))
    }

    /// A warning, if it keeps to a limit of its own where a report shows these budgets.
    pub(crate) fn other_limit(&self, budgets: &[u64]) -> Option<String> {
        let limit = self.own_search.as_ref()?.limit?;
        budgets.iter().any(|&nodes| limit != MoveLimit::Nodes(nodes)).then(|| {
            format!("{} plays at its own {limit} a move, whatever nodes are shown.", self.name)
        })
    }

    pub fn has_net(&self) -> bool {
        self.trained_on.is_some()
    }

    /// What a reader should know about its play under these rules.
    pub fn warning(&self, rules: &Variant) -> Option<String> {
        match &self.trained_on {
            Some(own) if own == rules => None,
            Some(own) => {
                Some(format!("the net {} was trained on {own}, and here plays {rules}.", self.name))
            }
            None if self.own_search.is_some() => None,
            None if self.checksum.is_some() => Some(format!(
                "the {} played these games, and is not the builtin net of this version. Figures \
                 that need the net itself are only in the stored report.",
                self.name
            )),
            None => Some(format!("these games of {rules} were played with no net, and so badly.")),
        }
    }

    /// MCTS, whose visits rank all the moves of a position.
    pub(crate) fn mcts(&self) -> Box<dyn Searcher> {
        let settings = MctsSettings { memory: SEARCH_MEMORY, ..MctsSettings::default() };
        Box::new(Mcts::new(self.loaded_net.evaluator(), settings))
    }

    pub(crate) fn pvs(&self) -> Box<dyn Searcher> {
        pvs_over(|| self.loaded_net.evaluator())
    }
}

pub(crate) fn pvs_over(evaluator: impl Fn() -> Box<dyn Evaluator>) -> Box<dyn Searcher> {
    let settings = PvsSettings { memory: SEARCH_MEMORY, ..PvsSettings::default() };
    Box::new(Pvs::new(1, evaluator, settings))
}
