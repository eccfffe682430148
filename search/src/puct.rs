//! MCTS as a player: PUCT on a [`ParallelMcts`] of threads, with a tree that is kept from move to move.

use std::time::{Duration, Instant};

use andernach_rules::Game;

use crate::{Forfeit, Limits, Monitor, ParallelMcts, Report, Search, Searcher, Settings};

/// The pause between reports doubles from the first of these to the second.
const FIRST_REPORT: Duration = Duration::from_millis(40);
const REPORT_EVERY: Duration = Duration::from_millis(500);
/// Where only a depth ends a search, so do this many nodes, since a mean length need never be reached.
const MOST_NODES_FOR_DEPTH: u64 = 5_000_000;

pub struct Mcts {
    team: ParallelMcts,
    settings: Settings,
    search: Option<Search>,
    is_new_game: bool,
}

impl Mcts {
    pub fn new(team: impl Into<ParallelMcts>, settings: Settings) -> Mcts {
        Mcts { team: team.into(), settings, search: None, is_new_game: true }
    }
}

fn report(search: &Search, lines: usize, start: Instant) -> Report {
    let (depth, deepest) = search.depth();
    Report {
        lines: search.lines(lines),
        nodes: search.simulations(),
        depth: depth as u32,
        deepest: deepest as u32,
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
        match std::mem::take(&mut self.is_new_game) {
            true => search.reset(game),
            false => search.follow(game),
        }
        if !limits.moves.is_empty() {
            search.restrict(&limits.moves);
        }
        let deadline = limits.allowance(game).map(|allowance| start + allowance.usual);
        let has_only_depth = limits.depth.is_some() && deadline.is_none();
        let nodes = limits.nodes.unwrap_or(if has_only_depth { MOST_NODES_FOR_DEPTH } else { !0 });
        let mut pause = FIRST_REPORT;
        let mut next_report = start + pause;
        loop {
            let is_open = self.team.run(search, nodes - search.simulations(), deadline);
            let now = Instant::now();
            if !is_open
                || search.simulations() >= nodes
                || deadline.is_some_and(|deadline| now >= deadline)
                || limits.depth.is_some_and(|depth| search.depth().0 >= depth.into())
                || monitor.should_stop()
            {
                return Ok(report(search, limits.lines, start));
            }
            if now >= next_report {
                monitor.report(&report(search, limits.lines, start));
                pause = (2 * pause).min(REPORT_EVERY);
                next_report = now + pause;
            }
        }
    }
}
