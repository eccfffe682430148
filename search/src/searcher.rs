//! The one interface through which UCI, analysis, matches and the web page use any player.
//!
//! A [`Searcher`] gets a game and [`Limits`], and returns a [`Report`]. While it works it asks a
//! [`Monitor`] whether to stop, and shows it the lines found so far.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use andernach_rules::{Game, Move};

use crate::{Limits, Proof, Value};

/// Anything that chooses moves: a search over a net, a baseline, or another program.
pub trait Searcher: Send {
    /// Forgets the last game. The seed fixes any randomness in the next one.
    fn new_game(&mut self, seed: u64);

    /// Searches until a limit is reached, the monitor says stop, or the result is proved. The
    /// report has a line whenever the mover has a move, however soon the search was stopped.
    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit>;

    /// The best move in a game that is not over, from a search that nobody watches.
    fn choose(&mut self, game: &Game, limits: &Limits) -> Result<Move, Forfeit> {
        self.search(game, limits, &mut Unwatched)?.required_move()
    }
}

/// The caller's side of a running search. Both methods are called in the caller's own thread.
pub trait Monitor {
    /// Whether the search must end. It asks about once a millisecond.
    fn should_stop(&mut self) -> bool;

    /// Shows the lines so far. The final ones are not shown here, but returned by the search.
    fn report(&mut self, _report: &Report) {}

    /// The count of nodes at which it wants the next report, sooner than the clock would give one.
    /// A search that reports after each iteration ignores this.
    fn next_report_at(&self) -> u64 {
        u64::MAX
    }
}

/// Never stops a search, and ignores its lines.
#[derive(Clone, Copy, Debug)]
pub struct Unwatched;

impl Monitor for Unwatched {
    fn should_stop(&mut self) -> bool {
        false
    }
}

impl Monitor for &AtomicBool {
    fn should_stop(&mut self) -> bool {
        self.load(Ordering::Relaxed)
    }
}

/// Why a player could not go on, which loses it the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit(pub String);

/// One of the root's moves, and the play that is expected after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// Never empty.
    pub moves: Vec<Move>,
    /// The simulations or nodes that were spent on its first move.
    pub visits: u64,
    /// The probability that the policy gives its first move.
    pub prior: f32,
    /// For the side to move at the root. A move that was never tried has none, unless MCTS finds it
    /// the best.
    pub value: Option<Value>,
    pub proof: Proof,
}

impl Line {
    /// A move of which nothing else is known.
    pub fn bare(mv: Move) -> Line {
        Line { moves: vec![mv], visits: 0, prior: 0.0, value: None, proof: Proof::Open }
    }
}

/// What a search has found, and the work that it took.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The best first.
    pub lines: Vec<Line>,
    pub nodes: u64,
    /// The last iteration of an alpha-beta search, or the mean length of MCTS's simulations.
    pub depth: u32,
    /// The length of the longest line searched, in plies.
    pub deepest: u32,
    /// How much of its memory the search has filled, from 0 to 1.
    pub usage: f32,
    pub time: Duration,
}

impl Report {
    /// None if the mover has no move.
    pub fn best_move(&self) -> Option<Move> {
        self.lines.first().map(|line| line.moves[0])
    }

    /// The best move, for a caller whose game is not over.
    pub fn required_move(&self) -> Result<Move, Forfeit> {
        self.best_move().ok_or_else(|| Forfeit("was asked to move in a finished game".into()))
    }
}
