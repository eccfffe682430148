//! Exact search for a forced win. It keeps no table of positions, since history decides what is
//! legal, so its time grows with the whole tree.
//!
//! It tries wins in one move, then in two, and so on. A move wins if no defence holds against it,
//! and a defence holds if no move wins after it. As in chess problems, the winner's first move is
//! called the key. Only the winner's moves are counted, so in antichess a move that forces the
//! capture of the last piece wins in one.

use andernach_rules::{Color, Game, Move};

use crate::{Monitor, Unwatched};

/// The stop flag is read after this many nodes.
const POLL_EVERY: u64 = 1024;

/// A forced win.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Win {
    /// The winner's moves, against the longest defence.
    pub moves: usize,
    /// The key, and the play after it. It may be cut short if the work was stopped.
    pub line: Vec<Move>,
}

/// What a search for either side's forced win has shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Solution {
    /// The line starts with the mover's move, whichever side wins.
    Won(Color, Win),
    /// Neither side can force a win in this many moves of its own, or fewer.
    NoWinWithin(usize),
}

/// Solves one position. Any ending that wins counts, and not only checkmate.
pub struct Solver<'a> {
    game: Game,
    /// The most moves that the winner may take.
    max_moves: usize,
    /// Whether a win can come with the loser's reply. Where none can, a ply of search is saved.
    has_losing_moves: bool,
    /// By the plies that remain, the last move that won or defended. It is tried first.
    killers: Vec<Option<Move>>,
    /// By the plies that remain, a buffer for the legal moves.
    move_lists: Vec<Vec<Move>>,
    monitor: &'a mut dyn Monitor,
    nodes: u64,
    node_limit: u64,
    is_stopped: bool,
}

impl<'a> Solver<'a> {
    pub fn new(game: &Game, max_moves: usize, monitor: &'a mut dyn Monitor) -> Solver<'a> {
        let plies = 2 * max_moves + 1;
        Solver {
            game: game.clone(),
            max_moves,
            has_losing_moves: game.variant().has_losing_moves(),
            killers: vec![None; plies],
            move_lists: vec![Vec::new(); plies],
            monitor,
            nodes: 0,
            node_limit: u64::MAX,
            is_stopped: false,
        }
    }

    /// Stops after this many nodes, as if the monitor had said so.
    pub fn with_node_limit(self, node_limit: u64) -> Solver<'a> {
        Solver { node_limit, ..self }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Whether the monitor has ended the work, so that finding no win proves nothing.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// The shortest win that starts with one of these keys.
    pub fn shortest_win(&mut self, keys: &[Move]) -> Option<Win> {
        let (moves, key) = (1..=self.max_moves).find_map(|moves| {
            let key = keys.iter().find(|&&key| self.wins_by(key, moves))?;
            Some((moves, *key))
        })?;
        Some(Win { moves, line: self.line(key, moves) })
    }

    /// The win by this key, where there is known to be no quicker one. None if the work was stopped.
    pub(crate) fn win_in(&mut self, key: Move, moves: usize) -> Option<Win> {
        if !self.wins_by(key, moves) {
            return None;
        }
        // The proof is complete, and its line should be too.
        self.node_limit = u64::MAX;
        let line = self.line(key, moves);
        (!self.is_stopped).then_some(Win { moves, line })
    }

    /// The shortest win that either side can force, in a game that is not over.
    pub fn solve(&mut self) -> Solution {
        let mover = self.game.turn();
        for moves in 1..=self.max_moves {
            if let Some(key) = self.winning_move(moves) {
                // The proof is complete, and its line should be too.
                self.node_limit = u64::MAX;
                return Solution::Won(mover, Win { moves, line: self.line(key, moves) });
            }
            if self.defence(moves).is_none() {
                self.node_limit = u64::MAX;
                return Solution::Won(!mover, Win { moves, line: self.losing_line(moves) });
            }
            if self.is_stopped {
                return Solution::NoWinWithin(moves - 1);
            }
        }
        Solution::NoWinWithin(self.max_moves)
    }

    /// The longest defence and the play after it, where the opponent needs exactly this many moves.
    fn losing_line(&mut self, moves: usize) -> Vec<Move> {
        let Some(first) = self.longest_defence(moves) else { return Vec::new() };
        let mut line = vec![first];
        self.game.play_unchecked(first);
        if self.game.outcome().is_none()
            && let Some(key) = self.winning_move(moves)
        {
            line.extend(self.line(key, moves));
        }
        self.game.undo();
        line
    }

    /// A move after which the opponent still needs all of these moves to win, or else any move.
    fn longest_defence(&mut self, moves: usize) -> Option<Move> {
        let longest = moves.checked_sub(1).and_then(|fewer| self.defence(fewer));
        longest.or_else(|| self.game.legal_moves().first().copied())
    }

    /// A win for every first move that wins in time, the shortest first.
    pub fn all_wins(&mut self) -> Vec<Win> {
        let keys = self.game.legal_moves();
        let mut wins: Vec<_> = keys.iter().filter_map(|&key| self.shortest_win(&[key])).collect();
        wins.sort_by_key(|win| win.moves);
        wins
    }

    /// The play after a key that needs exactly this many moves.
    fn line(&mut self, key: Move, moves: usize) -> Vec<Move> {
        let start = self.game.history().len();
        let mut next = Some((moves, key));
        while let Some((needed, mv)) = next {
            self.game.play_unchecked(mv);
            let Some(reply) = self.longest_defence(needed - 1) else { break };
            self.game.play_unchecked(reply);
            if self.game.outcome().is_some() {
                break;
            }
            next = (1..needed).find_map(|moves| Some((moves, self.winning_move(moves)?)));
        }
        let line = self.game.history()[start..].to_vec();
        self.game.rewind(start);
        line
    }

    /// The first move for which `settles` holds, in a position with this many plies left to search.
    fn find(&mut self, plies: usize, settles: impl Fn(&mut Self, Move) -> bool) -> Option<Move> {
        let mut moves = std::mem::take(&mut self.move_lists[plies]);
        self.game.moves_into(&mut moves);
        if let Some(killer) = moves.iter().position(|&mv| Some(mv) == self.killers[plies]) {
            moves.swap(0, killer);
        }
        let found = moves.iter().copied().find(|&mv| settles(self, mv));
        self.killers[plies] = found.or(self.killers[plies]);
        self.move_lists[plies] = moves;
        found
    }

    /// A move that wins within this many of the mover's own.
    fn winning_move(&mut self, moves: usize) -> Option<Move> {
        self.find(2 * moves - 1, |solver, mv| solver.wins_by(mv, moves))
    }

    /// Whether this move wins within this many, itself included. Once stopped, no move does.
    fn wins_by(&mut self, mv: Move, moves: usize) -> bool {
        self.is_stopped |= self.nodes >= self.node_limit;
        if self.is_stopped {
            return false;
        }
        self.nodes += 1;
        self.is_stopped = self.nodes.is_multiple_of(POLL_EVERY) && self.monitor.should_stop();
        self.game.play_unchecked(mv);
        let wins = match self.game.outcome() {
            Some(outcome) => outcome.winner == Some(!self.game.turn()),
            None => (moves > 1 || self.has_losing_moves) && self.defence(moves - 1).is_none(),
        };
        self.game.undo();
        wins
    }

    /// A move after which the other side has not won, and cannot in this many.
    fn defence(&mut self, moves: usize) -> Option<Move> {
        self.find(2 * moves, |solver, mv| {
            solver.game.play_unchecked(mv);
            let holds = match solver.game.outcome() {
                Some(outcome) => outcome.winner != Some(solver.game.turn()),
                None => moves == 0 || solver.winning_move(moves).is_none(),
            };
            solver.game.undo();
            holds
        })
    }
}

/// The shortest win that the mover can force in at most `moves` moves of its own, as a line with
/// the longest defence.
pub fn find_win(game: &Game, moves: usize) -> Option<Vec<Move>> {
    let win = Solver::new(game, moves, &mut Unwatched).shortest_win(&game.legal_moves())?;
    Some(win.line)
}
