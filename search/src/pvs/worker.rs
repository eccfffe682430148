//! One thread of the search: what it keeps, what it shares with the others, and when it stops.
//!
//! A [`ThreadState`] lasts from move to move, and a [`Worker`] borrows it for one search. Only the
//! main thread has [`StopConditions`]. The helpers run until it sets the shared stop flag.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use andernach_rules::{ColorRule, Game, Move, Verdict};

use super::PvsSettings;
use super::claims::Claims;
use super::cutoffs::Zugzwangs;
use super::history::{Corrections, MoveHistory};
use super::ordering::MoveList;
use super::score::MAX_PLY;
use super::table::TranspositionTable;
use crate::limits::{NODES_PER_CLOCK_CHECK, is_past};
use crate::{Evaluator, Instant, Monitor};

/// After this many nodes a thread adds them to the shared count, and the main one asks the monitor.
const POLL_EVERY: u64 = 512;

/// The search was stopped, so the score that was being computed is unknown.
#[derive(Clone, Copy, Debug)]
pub struct Stopped;

/// What the search knows about one ply of the line that it is in.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// [`Game::key`], to find repetitions.
    pub key: u64,
    /// The history's number for the move that is being searched from here.
    pub move_number: usize,
    pub moves: MoveList,
    /// The best line from here, if this ply is on the main line.
    pub line: Vec<Move>,
}

/// What a thread keeps from move to move.
pub struct ThreadState {
    pub evaluator: Box<dyn Evaluator>,
    pub history: MoveHistory,
    pub corrections: Corrections,
    /// How much larger than usual the errors are that the corrections leave.
    pub errors: Corrections,
    pub zugzwangs: Zugzwangs,
    pub frames: Vec<Frame>,
}

impl ThreadState {
    pub fn new(evaluator: Box<dyn Evaluator>) -> ThreadState {
        ThreadState {
            evaluator,
            history: MoveHistory::default(),
            corrections: Corrections::default(),
            errors: Corrections::default(),
            zugzwangs: Zugzwangs::default(),
            frames: vec![Frame::default(); MAX_PLY + 1],
        }
    }
}

/// What all threads of a search see.
pub struct Shared<'a> {
    pub table: &'a TranspositionTable,
    /// None if one thread searches alone.
    pub claims: Option<&'a Claims>,
    /// Tells the helpers to end.
    pub stop: AtomicBool,
    pub nodes: &'a AtomicU64,
}

/// The limits, which only the main thread checks.
pub struct StopConditions<'a> {
    pub max_nodes: u64,
    pub deadline: Option<Instant>,
    pub monitor: &'a mut dyn Monitor,
}

/// So that the exact solver obeys the clock and the caller too.
impl Monitor for StopConditions<'_> {
    fn should_stop(&mut self) -> bool {
        is_past(self.deadline) || self.monitor.should_stop()
    }
}

/// One thread at work. The search's other files add its methods.
pub struct Worker<'a> {
    pub state: &'a mut ThreadState,
    pub shared: &'a Shared<'a>,
    pub settings: PvsSettings,
    pub stop_conditions: Option<StopConditions<'a>>,
    /// The game, played on along the line that is being searched.
    pub game: Game,
    /// Whether a repeated position leads to a draw. Where it loses, no such move is generated.
    pub repetition_draws: bool,
    /// Whether this game's search widens. Only then does it use the null move and the net's excess
    /// error.
    pub widens: bool,
    /// The ply after this line's last null move, or 0. Nothing before it counts as repeated.
    pub after_pass: usize,
    /// This thread's nodes.
    pub nodes: u64,
    /// How many of them are in the shared count.
    published: u64,
    /// The shared count, as last seen.
    all_nodes: u64,
    pub deepest: usize,
}

impl<'a> Worker<'a> {
    pub fn new(
        state: &'a mut ThreadState,
        shared: &'a Shared<'a>,
        settings: PvsSettings,
        game: &Game,
    ) -> Worker<'a> {
        let options = game.variant().options();
        let has_flips = game.variant().color_rules() != [ColorRule::None];
        Worker {
            state,
            shared,
            settings,
            stop_conditions: None,
            game: game.clone(),
            repetition_draws: options.repetition == Verdict::Draw && options.repetition_count != 0,
            widens: !has_flips || settings.widens_with_flips >= 1.0,
            after_pass: 0,
            nodes: 0,
            published: 0,
            all_nodes: shared.nodes.load(Relaxed),
            deepest: 0,
        }
    }

    /// The plies by which a search of this depth is past the start of widening.
    #[inline]
    pub fn widening(&self, depth: f32) -> f32 {
        if self.widens { (depth - self.settings.widening_depth).max(0.0) } else { 0.0 }
    }

    /// Adds this thread's latest nodes to the count of all threads, and returns that.
    pub fn publish_nodes(&mut self) -> u64 {
        let fresh = self.nodes - self.published;
        self.published = self.nodes;
        self.all_nodes = self.shared.nodes.fetch_add(fresh, Relaxed) + fresh;
        self.all_nodes
    }

    /// How many more nodes the limit allows.
    pub fn nodes_left(&mut self) -> u64 {
        let so_far = self.publish_nodes();
        self.stop_conditions
            .as_ref()
            .map_or(u64::MAX, |limit| limit.max_nodes.saturating_sub(so_far))
    }

    /// Counts a node, unless the search must end.
    #[inline]
    pub fn enter_node(&mut self) -> Result<(), Stopped> {
        let known_nodes = self.all_nodes + (self.nodes - self.published);
        if self.stop_conditions.as_ref().is_some_and(|limit| known_nodes >= limit.max_nodes) {
            return Err(Stopped);
        }
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_CLOCK_CHECK) && self.must_stop() {
            return Err(Stopped);
        }
        Ok(())
    }

    fn must_stop(&mut self) -> bool {
        let is_poll = self.nodes.is_multiple_of(POLL_EVERY);
        if is_poll {
            self.publish_nodes();
        }
        let Some(conditions) = &mut self.stop_conditions else {
            return self.shared.stop.load(Relaxed);
        };
        is_past(conditions.deadline) || is_poll && conditions.monitor.should_stop()
    }
}
