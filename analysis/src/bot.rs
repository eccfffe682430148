//! A net as the measurements know it.

use andernach_network::{LoadedNet, Net};
use andernach_rules::Variant;
use andernach_search::{Mcts, MctsSettings, Pvs, PvsSettings, Searcher};
use andernach_store::Gain;
use serde::Serialize;

/// Each thread has its own search.
const SEARCH_MEMORY: usize = 64 << 20;

/// A net that plays, or search with no net.
#[derive(Clone, Debug, Serialize)]
pub struct Bot {
    pub name: String,
    /// The seed of its run. Nets that share one are not independent.
    pub run: Option<u64>,
    pub step: Option<u64>,
    pub checksum: Option<String>,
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
    pub fn new(name: &str, net: Option<&Net>, rules: &Variant) -> Bot {
        Bot {
            name: if net.is_some() { name } else { "uniform" }.into(),
            run: net.map(|net| net.origin.seed),
            step: net.map(|net| net.origin.step),
            checksum: net.map(Net::checksum),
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
            None => Some(format!(
                "there is no net for {rules}, so search uses uniform priors and plays badly; \
                 `andernach train --variant NAME --run DIR` makes one, for --net DIR."
            )),
        }
    }

    /// MCTS, whose visits rank all the moves of a position.
    pub(crate) fn mcts(&self) -> Box<dyn Searcher> {
        let settings = MctsSettings::for_measuring(SEARCH_MEMORY);
        Box::new(Mcts::new(self.loaded_net.evaluator(), settings))
    }

    pub(crate) fn pvs(&self) -> Box<dyn Searcher> {
        let settings = PvsSettings { memory: SEARCH_MEMORY, ..PvsSettings::default() };
        Box::new(Pvs::new(1, || self.loaded_net.evaluator(), settings))
    }
}
