//! MCTS as a player.
//!
//! [`Mcts`] keeps its tree from move to move. It runs the search a few milliseconds at a time, and
//! in between checks the limits and reports its lines.

use std::time::Duration;

use andernach_rules::Game;

use super::{MctsSettings, ParallelMcts, Search};
use crate::{Forfeit, Instant, Limits, Monitor, Report, Searcher};

/// The pause before the first report. Each later pause is twice as long, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(40);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// A search that is limited only by depth also ends after this many nodes, since the simulations
/// may never reach that mean length.
const MAX_NODES_FOR_DEPTH: u64 = 5_000_000;

pub struct Mcts {
    runner: ParallelMcts,
    settings: MctsSettings,
    /// None before the first search.
    search: Option<Search>,
    is_new_game: bool,
}

impl Mcts {
    pub fn new(runner: impl Into<ParallelMcts>, settings: MctsSettings) -> Mcts {
        Mcts { runner: runner.into(), settings, search: None, is_new_game: true }
    }
}

fn report(search: &Search, lines: usize, start: Instant) -> Report {
    Report {
        lines: search.lines(lines),
        nodes: search.simulations(),
        depth: search.mean_depth() as u32,
        deepest: search.counts.deepest as u32,
        usage: search.usage(),
        time: start.elapsed(),
    }
}

impl Searcher for Mcts {
    fn new_game(&mut self, _: u64) {
        self.is_new_game = true;
    }

    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let start = Instant::now();
        let search = self.search.get_or_insert_with(|| Search::new(self.settings, game));
        if std::mem::take(&mut self.is_new_game) {
            search.reset(game);
        } else {
            search.follow(game);
        }
        if !limits.moves.is_empty() {
            search.restrict(&limits.moves);
        }
        let deadline = limits.allowance(game).map(|allowance| start + allowance.usual);
        let has_only_depth = limits.depth.is_some() && deadline.is_none();
        let default_nodes = if has_only_depth { MAX_NODES_FOR_DEPTH } else { u64::MAX };
        let nodes = limits.nodes.unwrap_or(default_nodes);
        let mut pause = FIRST_PAUSE;
        let mut next_report = start + pause;
        loop {
            let report_at = monitor.next_report_at().max(search.simulations() + 1);
            let simulations = nodes.min(report_at) - search.simulations();
            let is_open = self.runner.run(search, simulations, deadline);
            let now = Instant::now();
            if !is_open
                || search.simulations() >= nodes
                || deadline.is_some_and(|deadline| now >= deadline)
                || limits.depth.is_some_and(|depth| search.mean_depth() >= depth.into())
                || monitor.should_stop()
            {
                return Ok(report(search, limits.lines, start));
            }
            if now >= next_report || search.simulations() >= report_at {
                monitor.report(&report(search, limits.lines, start));
                pause = (2 * pause).min(LONGEST_PAUSE);
                next_report = now + pause;
            }
        }
    }
}
