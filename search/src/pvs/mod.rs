//! Principal variation search over a net: alpha-beta with iterative deepening, in which the net's
//! value scores the leaves and its policy orders and reduces the moves.
//!
//! This file runs the threads, and `deepening` the iterations. `root` is one iteration, and `node`,
//! `cutoffs` and `moves` are the recursion. `solving` looks for short forced wins, and `proof` checks
//! a forced result before it is announced.
//!
//! Every thread searches the whole tree. They share what they find through `table`, and keep out of
//! each other's moves through `claims`. The caller's thread is the main one: it checks the limits,
//! and its lines are the ones reported. The others are its helpers.

mod claims;
mod cutoffs;
mod deepening;
mod history;
mod moves;
mod node;
mod ordering;
mod proof;
mod root;
mod score;
mod settings;
mod solving;
mod table;
mod worker;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use andernach_rules::Game;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::claims::Claims;
use self::deepening::{Deepening, MAX_DEPTH, Pause};
use self::root::Root;
pub use self::settings::PvsSettings;
use self::table::{Key, TranspositionTable};
use self::worker::{Shared, StopConditions, ThreadState, Worker};
use crate::{Evaluator, Forfeit, HAS_THREADS, Limits, Monitor, Report, Searcher};

pub struct Pvs {
    settings: PvsSettings,
    table: TranspositionTable,
    /// The first is the main thread's.
    threads: Vec<ThreadState>,
    /// Runs the helpers, if there are any.
    pool: Option<ThreadPool>,
    claims: Claims,
}

impl Pvs {
    /// If the system refuses to start the threads, the caller's thread works alone.
    pub fn new(
        threads: usize,
        new_evaluator: impl FnMut() -> Box<dyn Evaluator>,
        settings: PvsSettings,
    ) -> Pvs {
        let start_pool = || ThreadPoolBuilder::new().num_threads(threads - 1).build().ok();
        let pool = if HAS_THREADS && threads > 1 { start_pool() } else { None };
        let count = if pool.is_some() { threads } else { 1 };
        Pvs {
            settings,
            table: TranspositionTable::new(settings.memory),
            threads: std::iter::repeat_with(new_evaluator)
                .take(count)
                .map(ThreadState::new)
                .collect(),
            pool,
            claims: Claims::default(),
        }
    }

    /// Runs all threads until the search is over or the table should grow.
    fn run(
        &mut self,
        deepening: &mut Deepening,
        roots: &mut [Root],
        monitor: &mut dyn Monitor,
    ) -> Pause {
        let settings = self.settings;
        let game = deepening.game;
        let lines = deepening.limits.lines;
        let shared = &Shared {
            table: &self.table,
            claims: self.pool.is_some().then_some(&self.claims),
            stop: false.into(),
            nodes: deepening.nodes,
        };
        let mut threads = self.threads.iter_mut().zip(roots);
        let (state, root) = threads.next().expect("there is a first thread");
        let mut worker = Worker::new(state, shared, settings, game);
        worker.stop_conditions = Some(StopConditions {
            max_nodes: deepening.limits.nodes.unwrap_or(u64::MAX),
            deadline: deepening.deadline(),
            monitor,
        });
        let mut run_main_thread = || {
            let pause = deepening.run(&mut worker, root).unwrap_or(Pause::SearchIsOver);
            shared.stop.store(true, Relaxed);
            deepening.deepest = deepening.deepest.max(worker.deepest);
            worker.publish_nodes();
            pause
        };
        let Some(pool) = self.pool.as_ref().filter(|_| HAS_THREADS) else {
            return run_main_thread();
        };
        pool.in_place_scope(|scope| {
            for (state, root) in threads {
                scope.spawn(move |_| {
                    let mut helper = Worker::new(state, shared, settings, game);
                    while root.depth < MAX_DEPTH && helper.iterate(root, lines).is_ok() {}
                    helper.publish_nodes();
                });
            }
            run_main_thread()
        })
    }
}

impl Searcher for Pvs {
    fn new_game(&mut self, _: u64) {
        self.table.clear();
        for thread in &mut self.threads {
            thread.history = Default::default();
            thread.corrections = Default::default();
            thread.errors = Default::default();
            thread.zugzwangs = Default::default();
        }
    }

    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let nodes = AtomicU64::new(0);
        let moves = limits.root_moves(game);
        let mut deepening = Deepening::new(game, limits, &moves, &nodes);
        if moves.is_empty() {
            return Ok(Report::default());
        }
        let mut root = Root::new(game, &moves, &mut *self.threads[0].evaluator);
        let known = self.table.probe(Key::of(game).surveyed(&game.survey()));
        if let Some(mv) = known.and_then(|entry| entry.best) {
            root.prefer(mv);
        }
        self.table.start_search();
        for thread in &mut self.threads {
            thread.zugzwangs.fade();
        }
        let mut roots = vec![root; self.threads.len()];
        while self.run(&mut deepening, &mut roots, monitor) == Pause::TableShouldGrow {
            self.table.grow();
        }
        let mut report = deepening.report(&roots[0], &self.table);
        // An unfinished iteration may have found a better move, but its lines cannot be compared.
        if deepening.last_lines.len() > 1 {
            report.lines = deepening.last_lines;
        }
        Ok(report)
    }
}
