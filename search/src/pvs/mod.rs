//! Principal variation search over a net: alpha-beta with iterative deepening, in which the net's
//! value scores the leaves and its policy orders and reduces the moves.
//!
//! This file runs the iterations and the threads. `root` is one iteration, `node` the recursion, and
//! `proof` checks a forced result before it is announced. Every thread searches the whole tree.
//! They share what they find through `table`, and keep out of each other's moves by claiming them.
//! The caller's thread watches the limits, and its lines are the ones reported.

mod history;
mod node;
mod ordering;
mod proof;
mod root;
mod score;
mod settings;
mod table;
mod worker;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use andernach_rules::Game;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::root::Root;
use self::score::Score;
pub use self::settings::PvsSettings;
use self::table::{Key, Table};
use self::worker::{Claims, Shared, Stopped, ThreadState, Watch, Worker};
use crate::{Allowance, Evaluator, Forfeit, Limits, Line, Monitor, Proof, Report, Searcher};

const MAX_DEPTH: u32 = 150;
/// An attempt to confirm a result may take a quarter of the nodes so far, and at least so many.
const LEAST_PROOF_NODES: u64 = 2000;
/// A proved result ends the search once the depth is so far beyond it, as a quicker one is then unlikely.
const PLIES_PAST_PROOF: u32 = 3;

pub struct Pvs {
    settings: PvsSettings,
    table: Table,
    /// The first is the caller's thread.
    threads: Vec<ThreadState>,
    /// Runs the others, if there are any.
    pool: Option<ThreadPool>,
    claims: Claims,
}

impl Pvs {
    /// If the system refuses the threads, the caller's works alone.
    pub fn new(
        threads: usize,
        evaluator: impl FnMut() -> Box<dyn Evaluator>,
        settings: PvsSettings,
    ) -> Pvs {
        let start = || ThreadPoolBuilder::new().num_threads(threads - 1).build().ok();
        let pool = (threads > 1).then(start).flatten();
        let count = if pool.is_some() { threads } else { 1 };
        Pvs {
            settings,
            table: Table::new(settings.memory),
            threads: std::iter::repeat_with(evaluator).take(count).map(ThreadState::new).collect(),
            pool,
            claims: Claims::default(),
        }
    }

    /// Runs all threads until the search is over, which returns true, or until the table should grow.
    fn run(&mut self, job: &mut Job, roots: &mut [Root], monitor: &mut dyn Monitor) -> bool {
        let settings = self.settings;
        let game = job.game;
        let lines = job.limits.lines;
        let shared = &Shared {
            table: &self.table,
            claims: self.pool.is_some().then_some(&self.claims),
            stop: false.into(),
            nodes: job.nodes,
        };
        let mut threads = self.threads.iter_mut().zip(roots);
        let (state, root) = threads.next().expect("there is a first thread");
        let mut worker = Worker::new(state, shared, settings, game);
        worker.watch = Some(Watch {
            most_nodes: job.limits.nodes.unwrap_or(u64::MAX),
            deadline: job.allowance.map(|allowance| job.start + allowance.most),
            monitor,
        });
        let mut lead = || {
            let is_over = job.deepen(&mut worker, root).unwrap_or(true);
            shared.stop.store(true, Relaxed);
            job.deepest = job.deepest.max(worker.deepest);
            worker.publish_nodes();
            is_over
        };
        let Some(pool) = &self.pool else { return lead() };
        pool.in_place_scope(|scope| {
            for (state, root) in threads {
                scope.spawn(move |_| {
                    let mut helper = Worker::new(state, shared, settings, game);
                    while root.depth < MAX_DEPTH && helper.iterate(root, lines).is_ok() {}
                    helper.publish_nodes();
                });
            }
            lead()
        })
    }
}

impl Searcher for Pvs {
    fn new_game(&mut self, _: u64) {
        self.table.clear();
        for thread in &mut self.threads {
            thread.history = Default::default();
            thread.corrections = Default::default();
        }
    }

    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let mut job = Job {
            game,
            limits,
            start: Instant::now(),
            allowance: limits.allowance(game),
            nodes: &AtomicU64::new(0),
            deepest: 0,
            last_score: None,
            last_lines: Vec::new(),
        };
        let moves = limits.root_moves(game);
        if moves.is_empty() {
            return Ok(Report::default());
        }
        let mut root = Root::new(game, &moves, &mut *self.threads[0].evaluator);
        let known = self.table.probe(Key::of(game).surveyed(&game.survey()));
        if let Some(mv) = known.and_then(|entry| entry.best) {
            root.prefer(mv);
        }
        self.table.start_search();
        let mut roots = vec![root; self.threads.len()];
        while !self.run(&mut job, &mut roots, monitor) {
            self.table.grow();
        }
        let mut report = job.report(&roots[0], &self.table);
        // An unfinished iteration may have found a better move, but its lines cannot be compared.
        if job.last_lines.len() > 1 {
            report.lines = job.last_lines;
        }
        Ok(report)
    }
}

/// One call of [`Searcher::search`], as the first thread sees it.
struct Job<'a> {
    game: &'a Game,
    limits: &'a Limits,
    start: Instant,
    allowance: Option<Allowance>,
    /// Of all threads.
    nodes: &'a AtomicU64,
    deepest: usize,
    /// The best score of the iteration before the last.
    last_score: Option<Score>,
    /// The lines of the last iteration that was finished.
    last_lines: Vec<Line>,
}

impl Job<'_> {
    /// Runs iterations until the search is over, which returns true, or until the table should grow.
    fn deepen(&mut self, worker: &mut Worker, root: &mut Root) -> Result<bool, Stopped> {
        let table = worker.shared.table;
        while !(table.should_grow(worker.publish_nodes()) && self.has_time_to_grow()) {
            worker.iterate(root, self.limits.lines)?;
            let proof_nodes = (worker.publish_nodes() / 4).max(LEAST_PROOF_NODES);
            worker.confirm_lines(root, self.limits.lines, proof_nodes)?;
            self.deepest = self.deepest.max(worker.deepest);
            let report = self.report(root, table);
            let is_finished = self.is_finished(root);
            if let Some(watch) = worker.watch.as_mut().filter(|_| !is_finished) {
                watch.monitor.report(&report);
            }
            self.last_score = root.moves[0].score;
            self.last_lines = report.lines;
            if is_finished {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Growing cannot be interrupted, and with many threads it takes about as long as the search so far.
    fn has_time_to_grow(&self) -> bool {
        self.allowance.is_none_or(|allowance| 2 * self.start.elapsed() < allowance.most)
    }

    /// Whether to begin no further iteration.
    fn is_finished(&self, root: &Root) -> bool {
        let is_settled = |root_move: &root::RootMove| match root_move.proof {
            Proof::Win(plies) | Proof::Loss(plies) => {
                plies == 1 || root.depth >= u32::from(plies) + PLIES_PAST_PROOF
            }
            Proof::Open | Proof::Draw => false,
        };
        root.depth >= self.limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH)
            || root.moves.iter().take(self.limits.lines).all(is_settled)
            || self.has_used_its_share(root)
    }

    /// On a clock, a move gets more than its share if rivals to the best move took much of the
    /// search or the score is falling, and less if not.
    fn has_used_its_share(&self, root: &Root) -> bool {
        let Some(allowance) = self.allowance.filter(|time| time.usual < time.most) else {
            return false;
        };
        let nodes: u64 = root.moves.iter().map(|root_move| root_move.nodes).sum();
        let rivalry = 1.0 - root.moves[0].nodes as f32 / nodes.max(1) as f32;
        let fall = self.last_score.zip(root.moves[0].score).map_or(0, |(last, now)| last - now);
        let worry = 1.0 + (fall as f32 / 200.0).clamp(-0.1, 0.6);
        self.start.elapsed() >= allowance.usual.mul_f32((0.4 + 1.1 * rivalry) * worry)
    }

    fn report(&self, root: &Root, table: &Table) -> Report {
        Report {
            lines: root.lines(self.limits.lines),
            nodes: self.nodes.load(Relaxed),
            depth: root.depth.max(1),
            deepest: self.deepest as u32,
            usage: table.usage(),
            time: self.start.elapsed(),
        }
    }
}
