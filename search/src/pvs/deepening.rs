//! Iterative deepening, as the main thread runs it, and the decision when to stop.
//!
//! After each iteration it confirms any forced result and reports the lines. It begins no further
//! one if the depth limit is reached, the result is proved, or the move has had its share of the
//! clock. It also breaks off when the table should grow, which needs all threads to pause.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use andernach_rules::{Game, Move};

use super::root::{Root, RootMove};
use super::score::Score;
use super::solving::Solving;
use super::table::TranspositionTable;
use super::worker::{Stopped, Worker};
use crate::{Allowance, Instant, Limits, Line, Proof, Report};

pub const MAX_DEPTH: u32 = 150;
/// An attempt to confirm a result may take a quarter of the nodes so far, and at least this many.
const MIN_PROOF_NODES: u64 = 2000;
/// A proved result ends the search once the depth is this far beyond it, as a quicker one is then
/// unlikely.
const PLIES_PAST_PROOF: u32 = 3;

/// The share of its usual time that a move gets if all nodes went to the best move, and how much
/// more it gets if all went to the others.
const BASE_TIME_SHARE: f32 = 0.4;
const RIVALS_TIME_SHARE: f32 = 1.1;
/// The time is multiplied by 1 plus the score's fall divided by this, within the two bounds.
const FALL_SCALE: f32 = 200.0;
const MIN_FALL_BONUS: f32 = -0.1;
const MAX_FALL_BONUS: f32 = 0.6;

/// Why the iterations have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    SearchIsOver,
    TableShouldGrow,
}

/// One call of `Searcher::search`, as the main thread sees it.
pub struct Deepening<'a> {
    pub game: &'a Game,
    pub limits: &'a Limits,
    start: Instant,
    allowance: Option<Allowance>,
    /// The nodes of all threads.
    pub nodes: &'a AtomicU64,
    /// The length of the longest line that the main thread has searched.
    pub deepest: usize,
    /// The best score of the iteration before the last.
    last_score: Option<Score>,
    /// The lines of the last iteration that was finished.
    pub last_lines: Vec<Line>,
    solving: Solving,
}

impl<'a> Deepening<'a> {
    /// Starts the search's clock. `moves` are the root's.
    pub fn new(
        game: &'a Game,
        limits: &'a Limits,
        moves: &[Move],
        nodes: &'a AtomicU64,
    ) -> Deepening<'a> {
        Deepening {
            game,
            limits,
            start: Instant::now(),
            allowance: limits.allowance(game),
            nodes,
            deepest: 0,
            last_score: None,
            last_lines: Vec::new(),
            solving: Solving::new(moves.to_vec()),
        }
    }

    /// When the search is cut off, even in the middle of an iteration.
    pub fn deadline(&self) -> Option<Instant> {
        self.allowance.map(|allowance| self.start + allowance.most)
    }

    /// Runs iterations until the search is over or the table should grow.
    pub fn run(&mut self, worker: &mut Worker, root: &mut Root) -> Result<Pause, Stopped> {
        let table = worker.shared.table;
        while !(table.should_grow(worker.publish_nodes()) && self.has_time_to_grow()) {
            self.solving.go_on(worker, root);
            worker.iterate(root, self.limits.lines)?;
            let proof_nodes = (worker.publish_nodes() / 4).max(MIN_PROOF_NODES);
            worker.confirm_lines(root, self.limits.lines, proof_nodes)?;
            self.deepest = self.deepest.max(worker.deepest);
            let report = self.report(root, table);
            let is_finished = self.is_finished(root);
            if !is_finished && let Some(conditions) = &mut worker.stop_conditions {
                conditions.monitor.report(&report);
            }
            self.last_score = root.moves[0].score;
            self.last_lines = report.lines;
            if is_finished {
                return Ok(Pause::SearchIsOver);
            }
        }
        Ok(Pause::TableShouldGrow)
    }

    /// Growing cannot be interrupted, and with many threads it takes about as long as the search so
    /// far.
    fn has_time_to_grow(&self) -> bool {
        self.allowance.is_none_or(|allowance| 2 * self.start.elapsed() < allowance.most)
    }

    /// Whether to begin no further iteration.
    fn is_finished(&self, root: &Root) -> bool {
        let is_settled = |root_move: &RootMove| match root_move.proof {
            Proof::Win(plies) if self.solving.may_shorten(plies) => false,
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
        let rivals_share = 1.0 - root.moves[0].nodes as f32 / nodes.max(1) as f32;
        let fall = self.last_score.zip(root.moves[0].score).map_or(0, |(last, now)| last - now);
        let fall_bonus = (fall as f32 / FALL_SCALE).clamp(MIN_FALL_BONUS, MAX_FALL_BONUS);
        let share = (BASE_TIME_SHARE + RIVALS_TIME_SHARE * rivals_share) * (1.0 + fall_bonus);
        self.start.elapsed() >= allowance.usual.mul_f32(share)
    }

    pub fn report(&self, root: &Root, table: &TranspositionTable) -> Report {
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
