//! A net, with the search that suits each move's limits.
//!
//! PVS is the stronger with a sparse net and enough time, and MCTS otherwise. Unless the user has
//! chosen one, [`NetSearcher`] chooses anew for each move, and builds a search when it is first needed.

use std::time::Duration;

use andernach_network::LoadedNet;
use andernach_rules::Game;
use andernach_search::{Evaluator, Forfeit, Limits, Mcts, Monitor, Pvs, Report, Searcher, Time};

use crate::{Algorithm, SearchOptions};

/// Where PVS would get fewer nodes for a move, MCTS is the stronger. docs/search.md has the curve.
const MIN_PVS_NODES: f64 = 600.0;
/// In nodes a second, until PVS has been timed.
const ASSUMED_PVS_SPEED: f64 = 1e6;
/// How long PVS must have run for its measured speed to be believed.
const MIN_TIMING: Duration = Duration::from_millis(50);

struct BuiltSearch {
    algorithm: Algorithm,
    searcher: Box<dyn Searcher>,
}

pub struct NetSearcher {
    loaded_net: LoadedNet,
    options: SearchOptions,
    /// Only one search is kept at a time, so that the two never take more than one's memory.
    current: Option<BuiltSearch>,
    /// The totals of all searches by PVS so far, which give its speed.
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
    fn is_too_short_for_pvs(&self, time: Duration) -> bool {
        let measured = self.pvs_nodes as f64 / self.pvs_time.as_secs_f64();
        let speed = if self.pvs_time >= MIN_TIMING { measured } else { ASSUMED_PVS_SPEED };
        time.as_secs_f64() * speed < MIN_PVS_NODES
    }

    /// The search for these limits, which is never `Auto`. Unless the user has chosen, it is MCTS:
    ///
    /// - for a limit on nodes, which is read as one on simulations;
    /// - for a very short time;
    /// - for a ResNet, which needs batches;
    /// - with no net, since PVS prunes by the policy.
    pub fn algorithm(&self, limits: &Limits) -> Algorithm {
        let is_short =
            matches!(limits.time, Some(Time::Fixed(time)) if self.is_too_short_for_pvs(time));
        let is_sparse = matches!(self.loaded_net, LoadedNet::Sparse(_));
        match self.options.chosen() {
            Algorithm::Auto if is_sparse && limits.nodes.is_none() && !is_short => Algorithm::Pvs,
            Algorithm::Auto => Algorithm::Mcts,
            chosen => chosen,
        }
    }

    /// The search for these limits when a level also caps the nodes. A small cap counts as a limit on
    /// nodes, which calls for MCTS. One that leaves PVS enough nodes has no part in the choice.
    pub(crate) fn algorithm_under(&self, cap: Option<u64>, limits: &Limits) -> Algorithm {
        let small_cap = cap.filter(|&nodes| (nodes as f64) < MIN_PVS_NODES);
        self.algorithm(&Limits { nodes: small_cap.or(limits.nodes), ..limits.clone() })
    }

    /// Builds the search and starts its threads, unless it is the current one.
    fn prepare(&mut self, algorithm: Algorithm) -> &mut dyn Searcher {
        self.current.take_if(|current| current.algorithm != algorithm);
        let SearchOptions { threads, mcts, pvs, .. } = self.options;
        let loaded_net = &self.loaded_net;
        let current = self.current.get_or_insert_with(|| {
            let searcher: Box<dyn Searcher> = match algorithm {
                Algorithm::Pvs => Box::new(Pvs::new(threads, || loaded_net.evaluator(), pvs)),
                _ => Box::new(Mcts::new(loaded_net.parallel_mcts(threads), mcts)),
            };
            BuiltSearch { algorithm, searcher }
        });
        &mut *current.searcher
    }

    /// Prepares for a search by time, unless another kind has been prepared for.
    pub fn warm_up(&mut self) {
        if self.current.is_none() {
            self.prepare(self.algorithm(&Limits::default()));
        }
    }

    /// Searches by this algorithm, whichever the limits would call for.
    pub(crate) fn search_by(
        &mut self,
        algorithm: Algorithm,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let report = self.prepare(algorithm).search(game, limits, monitor)?;
        if algorithm == Algorithm::Pvs {
            self.pvs_nodes += report.nodes;
            self.pvs_time += report.time;
        }
        Ok(report)
    }
}

impl Searcher for NetSearcher {
    fn new_game(&mut self, seed: u64) {
        if let Some(current) = &mut self.current {
            current.searcher.new_game(seed);
        }
    }

    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        self.search_by(self.algorithm(limits), game, limits, monitor)
    }
}
