//! Runs the exact solver between iterations, so that a short forced win is never missed, however
//! absurd the net thinks its first move.
//!
//! The solver tries each of the root's moves as a win in one, then as a win in two, and so on. It
//! gets a share of the search's nodes, and goes on from where it was each time that it is called.

use andernach_rules::Move;

use super::root::Root;
use super::score;
use super::worker::Worker;
use crate::{Monitor, Proof, Solver, Win};

/// The solver asks no net and keeps no table, so its moves are far quicker than the search's
/// nodes. This many are counted as one.
const MOVES_PER_NODE: u64 = 8;
/// Wins in up to this many moves get a larger share of the nodes.
const URGENT_MOVES: usize = 2;
const URGENT_SHARE: f32 = 0.5;
/// The solver waits for this many nodes, so that the shortest searches lose no time to it.
const FIRST_NODE: u64 = 3000;
/// No longer win is looked for.
const MAX_MOVES: usize = 16;

/// How far the solver has come in one search.
pub struct Solving {
    /// The root's moves.
    keys: Vec<Move>,
    /// The attempts that have been finished. Each is one key at one length.
    attempts: usize,
    /// The moves that the solver has played.
    spent: u64,
    /// An attempt that ran out of moves starts afresh, so it waits until it can have twice as many.
    needed: u64,
    has_won: bool,
}

impl Solving {
    pub fn new(keys: Vec<Move>) -> Solving {
        Solving { keys, attempts: 0, spent: 0, needed: 1, has_won: false }
    }

    /// Works until the solver has had its share. A win that it finds becomes the root's best move.
    pub fn go_on(&mut self, worker: &mut Worker, root: &mut Root) {
        while !self.has_won {
            let moves = 1 + self.attempts / self.keys.len();
            let key = self.keys[self.attempts % self.keys.len()];
            let allowed = self.allowance(worker, moves);
            let Some(monitor) = &mut worker.stop_conditions else { return };
            if allowed < self.needed || moves > MAX_MOVES || monitor.should_stop() {
                return;
            }
            let solver = Solver::new(&worker.game.tail(), moves, monitor);
            let mut solver = solver.with_node_limit(allowed);
            let win = solver.win_in(key, moves);
            let played = solver.nodes().min(allowed);
            let is_stopped = solver.is_stopped();
            worker.nodes += (self.spent + played) / MOVES_PER_NODE - self.spent / MOVES_PER_NODE;
            self.spent += played;
            if is_stopped {
                self.needed = 2 * allowed;
                return;
            }
            self.needed = 1;
            self.attempts += 1;
            if let Some(win) = win {
                self.has_won = true;
                root.take_win(win);
            }
        }
    }

    /// Whether the solver may yet find one of its urgent wins, in place of a win in so many plies.
    pub fn may_shorten(&self, plies: u8) -> bool {
        let has_urgent_work = !self.has_won && self.attempts < URGENT_MOVES * self.keys.len();
        has_urgent_work && usize::from(plies) > 2 * URGENT_MOVES
    }

    /// How many moves the solver may play now, in looking for a win of this length.
    fn allowance(&self, worker: &mut Worker, moves: usize) -> u64 {
        let share = if moves <= URGENT_MOVES { URGENT_SHARE } else { worker.settings.solver_share };
        let earned = (share * worker.publish_nodes().saturating_sub(FIRST_NODE) as f32) as u64;
        let left = worker.nodes_left().saturating_mul(MOVES_PER_NODE);
        (earned * MOVES_PER_NODE).saturating_sub(self.spent).min(left)
    }
}

impl Root {
    fn take_win(&mut self, win: Win) {
        self.prefer(win.line[0]);
        let best = &mut self.moves[0];
        best.score = Some(score::win_at(win.line.len()));
        best.proof = Proof::Win(win.line.len() as u8);
        best.is_solved = true;
        best.line = win.line;
    }
}
