//! A net, with the search that suits each move's limits.

use std::time::Duration;

use andernach_network::LoadedNet;
use andernach_rules::Game;
use andernach_search::{Evaluator, Forfeit, Limits, Mcts, Monitor, Pvs, Report, Searcher, Time};

use crate::{Algorithm, SearchOptions};

/// Where PVS would get fewer nodes for a move, MCTS is the stronger. docs/search.md has the curve.
const LEAST_PVS_NODES: f64 = 600.0;
/// The nodes a second that are assumed until PVS has been timed for so long on this machine.
const USUAL_SPEED: f64 = 1e6;
const TIMING: Duration = Duration::from_millis(50);

pub struct NetSearcher {
    loaded_net: LoadedNet,
    options: SearchOptions,
    /// Only one search is kept at a time, so that the two never take more than one's memory.
    current: Option<(Algorithm, Box<dyn Searcher>)>,
    /// All that PVS has done so far.
    pvs_nodes: u64,
    pvs_time: Duration,
}

impl NetSearcher {
    pub fn new(loaded_net: LoadedNet, options: SearchOptions) -> NetSearcher {
        NetSearcher { loaded_net, options, current: None, pvs_nodes: 0, pvs_time: Duration::ZERO }
    }

    /// The net, for questions outside the search.
    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        self.loaded_net.evaluator()
    }

    /// Whether this is too little time for PVS, at its speed in this game on this machine.
    fn is_brief(&self, time: Duration) -> bool {
        let measured = self.pvs_nodes as f64 / self.pvs_time.as_secs_f64();
        let speed = if self.pvs_time >= TIMING { measured } else { USUAL_SPEED };
        time.as_secs_f64() * speed < LEAST_PVS_NODES
    }

    /// Never `Auto`. A count of nodes means MCTS's simulations unless the user has said otherwise.
    /// A ResNet needs batches, and with no net there is no policy for PVS to prune by.
    pub fn algorithm(&self, limits: &Limits) -> Algorithm {
        let is_brief = matches!(limits.time, Some(Time::Fixed(time)) if self.is_brief(time));
        let is_sparse = matches!(self.loaded_net, LoadedNet::Sparse(_));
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
        let loaded_net = &self.loaded_net;
        let (_, searcher) = self.current.get_or_insert_with(|| {
            let searcher: Box<dyn Searcher> = match algorithm {
                Algorithm::Pvs => Box::new(Pvs::new(threads, || loaded_net.evaluator(), pvs)),
                _ => Box::new(Mcts::new(loaded_net.parallel_mcts(threads), mcts)),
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
        let report = self.prepare(limits).search(game, limits, monitor)?;
        if matches!(self.current, Some((Algorithm::Pvs, _))) {
            self.pvs_nodes += report.nodes;
            self.pvs_time += report.time;
        }
        Ok(report)
    }
}
