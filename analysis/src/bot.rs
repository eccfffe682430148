//! A net as the measurements know it.

use andernach_network::{Checkpoint, LoadedNet, Net, NetFile};
use andernach_rules::Variant;
use andernach_search::{Mcts, MctsSettings, PLAYER_VERSION, Pvs, PvsSettings, Searcher, Tunable};
use andernach_store::Gain;
use serde::Serialize;
use serde_json::{Value, json};

/// Each thread has its own search.
const SEARCH_MEMORY: usize = 64 << 20;

/// A net that plays, or search with no net.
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
        }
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
            None if self.checksum.is_some() => Some(format!(
                "the {} played these games, and is not the builtin net of this version. Figures \
                 that need the net itself are only in the stored report.",
                self.name
            )),
            None => Some(format!(
                "there is no net for {rules}, so search uses uniform priors and plays badly; \
                 `andernach train --variant NAME --run DIR` makes one, for --net DIR."
            )),
        }
    }

    /// MCTS, whose visits rank all the moves of a position.
    pub(crate) fn mcts(&self) -> Box<dyn Searcher> {
        let settings = MctsSettings { memory: SEARCH_MEMORY, ..MctsSettings::default() };
        Box::new(Mcts::new(self.loaded_net.evaluator(), settings))
    }

    pub(crate) fn pvs(&self) -> Box<dyn Searcher> {
        let settings = PvsSettings { memory: SEARCH_MEMORY, ..PvsSettings::default() };
        Box::new(Pvs::new(1, || self.loaded_net.evaluator(), settings))
    }
}
