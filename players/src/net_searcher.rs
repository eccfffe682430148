//! A net, with the search that suits each move's limits.

use std::time::Duration;

use andernach_network::Brain;
use andernach_rules::Game;
use andernach_search::{Forfeit, Limits, Mcts, Monitor, Pvs, Report, Searcher, Time};

use crate::{Algorithm, SearchOptions};

/// With less time for a move, MCTS is the stronger. docs/search.md has the curve.
const LEAST_PVS_TIME: Duration = Duration::from_micros(500);

pub struct NetSearcher {
    brain: Brain,
    options: SearchOptions,
    /// Only one search is kept at a time, so that the two never take more than one's memory.
    current: Option<(Algorithm, Box<dyn Searcher>)>,
}

impl NetSearcher {
    pub fn new(brain: Brain, options: SearchOptions) -> NetSearcher {
        NetSearcher { brain, options, current: None }
    }

    /// Never `Auto`. A count of nodes means MCTS's simulations unless the user has said otherwise.
    /// A ResNet needs batches, and with no net there is no policy for PVS to prune by.
    pub fn algorithm(&self, limits: &Limits) -> Algorithm {
        let is_brief = matches!(limits.time, Some(Time::Fixed(time)) if time < LEAST_PVS_TIME);
        let is_sparse = matches!(self.brain, Brain::Sparse(_));
        match self.options.chosen() {
            Algorithm::Auto if is_sparse && limits.nodes.is_none() && !is_brief => Algorithm::Pvs,
            Algorithm::Auto => Algorithm::Mcts,
            chosen => chosen,
        }
    }

    /// Starts the threads for a search with such limits, so that the search itself need not.
    pub fn prepare(&mut self, limits: &Limits) -> &mut dyn Searcher {
        let algorithm = self.algorithm(limits);
        self.current.take_if(|(current, _)| *current != algorithm);
        let SearchOptions { threads, mcts, pvs, .. } = self.options;
        let brain = &self.brain;
        let (_, searcher) = self.current.get_or_insert_with(|| {
            let searcher: Box<dyn Searcher> = match algorithm {
                Algorithm::Pvs => Box::new(Pvs::new(threads, || brain.evaluator(), pvs)),
                _ => Box::new(Mcts::new(brain.team(threads), mcts)),
            };
            (algorithm, searcher)
        });
        &mut **searcher
    }

    /// Prepares for a search by time, unless another kind has been prepared for.
    pub fn warm_up(&mut self) {
        if self.current.is_none() {
            self.prepare(&Limits::default());
        }
    }
}

impl Searcher for NetSearcher {
    fn new_game(&mut self, seed: u64) {
        if let Some((_, searcher)) = &mut self.current {
            searcher.new_game(seed);
        }
    }

    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        self.prepare(limits).search(game, limits, monitor)
    }
}
