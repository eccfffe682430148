//! One thread of the search: what it keeps, what it shares with the others, and when it stops.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Instant;

use andernach_rules::{Game, Move, Verdict};

use super::PvsSettings;
use super::history::{Corrections, MoveHistory};
use super::ordering::MoveList;
use super::score::MAX_PLY;
use super::table::{Key, Table, mix};
use crate::evaluator::STINT;
use crate::{Evaluator, Monitor};

/// A thread adds its nodes to the shared count, and the first reads the stop flag, after so many.
const POLL_EVERY: u64 = 512;
const CLAIMS: usize = 1 << 12;

/// The search was stopped, so the score that was being computed is unknown.
#[derive(Clone, Copy, Debug)]
pub struct Stopped;

/// What the search knows about one ply of the line that it is in.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// [`Game::key`], to find repetitions.
    pub position: u64,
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
    pub frames: Vec<Frame>,
}

impl ThreadState {
    pub fn new(evaluator: Box<dyn Evaluator>) -> ThreadState {
        ThreadState {
            evaluator,
            history: MoveHistory::default(),
            corrections: Corrections::default(),
            frames: vec![Frame::default(); MAX_PLY + 1],
        }
    }
}

/// The moves that threads are searching just now, so that others can take their siblings first:
/// ABDADA (Weill, 1996), as Tom Kerrigan simplified it. A lost or stale claim only costs time.
#[derive(Debug)]
pub struct Claims(Vec<AtomicU32>);

impl Default for Claims {
    fn default() -> Claims {
        Claims(std::iter::repeat_with(AtomicU32::default).take(CLAIMS).collect())
    }
}

/// A move that this thread is searching, until it is dropped.
pub struct Claim<'a>(&'a AtomicU32);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}

impl Claims {
    /// None if another thread has the move.
    #[inline]
    pub fn claim(&self, key: Key, mv: Move) -> Option<Claim<'_>> {
        let role = mv.promotion.map_or(0, |role| role.index() + 1);
        let hash = mix(key.0 ^ (role << 16 | mv.from.index() << 8 | mv.to.index()) as u64);
        let slot = &self.0[hash as usize % CLAIMS];
        let mark = (hash >> 32) as u32 | 1;
        if slot.load(Relaxed) == mark {
            return None;
        }
        slot.store(mark, Relaxed);
        Some(Claim(slot))
    }
}

/// What all threads of a search see.
pub struct Shared<'a> {
    pub table: &'a Table,
    /// None if one thread searches alone.
    pub claims: Option<&'a Claims>,
    /// Tells the helpers to end.
    pub stop: AtomicBool,
    pub nodes: &'a AtomicU64,
}

/// The limits, which only the first thread watches.
pub struct Watch<'a> {
    pub most_nodes: u64,
    pub deadline: Option<Instant>,
    pub monitor: &'a mut dyn Monitor,
}

/// One thread at work. Its methods are in `root` and `node`.
pub struct Worker<'a> {
    pub state: &'a mut ThreadState,
    pub shared: &'a Shared<'a>,
    pub settings: PvsSettings,
    pub watch: Option<Watch<'a>>,
    /// The game, played on along the line that is being searched.
    pub game: Game,
    /// Whether a repeated position leads to a draw. Where it loses, no such move is generated.
    pub repetition_draws: bool,
    /// This thread's nodes, and how many of them are in the shared count.
    pub nodes: u64,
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
        Worker {
            state,
            shared,
            settings,
            watch: None,
            game: game.clone(),
            repetition_draws: options.repetition == Verdict::Draw && options.repetition_count != 0,
            nodes: 0,
            published: 0,
            all_nodes: shared.nodes.load(Relaxed),
            deepest: 0,
        }
    }

    /// Adds this thread's latest nodes to the count of all threads, and returns that.
    pub fn publish_nodes(&mut self) -> u64 {
        let fresh = self.nodes - std::mem::replace(&mut self.published, self.nodes);
        self.all_nodes = self.shared.nodes.fetch_add(fresh, Relaxed) + fresh;
        self.all_nodes
    }

    /// Counts a node, unless the search must end.
    #[inline]
    pub fn enter_node(&mut self) -> Result<(), Stopped> {
        let known_nodes = self.all_nodes + (self.nodes - self.published);
        if self.watch.as_ref().is_some_and(|watch| known_nodes >= watch.most_nodes) {
            return Err(Stopped);
        }
        self.nodes += 1;
        match self.nodes.is_multiple_of(STINT) && self.must_stop() {
            true => Err(Stopped),
            false => Ok(()),
        }
    }

    fn must_stop(&mut self) -> bool {
        let is_poll = self.nodes.is_multiple_of(POLL_EVERY);
        if is_poll {
            self.publish_nodes();
        }
        let Some(watch) = &mut self.watch else { return self.shared.stop.load(Relaxed) };
        watch.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || is_poll && watch.monitor.should_stop()
    }
}
