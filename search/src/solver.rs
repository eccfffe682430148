//! Exact search for a forced win. It keeps no table of positions, since history decides what is
//! legal, so its time grows with the whole tree.

use andernach_rules::{Game, Move};

struct Solver {
    game: Game,
    /// By the plies that remain, the last move that settled a position.
    killers: Vec<Option<Move>>,
    lists: Vec<Vec<Move>>,
}

impl Solver {
    /// The first move for which `settles` holds once it is played.
    fn find(&mut self, plies: usize, settles: impl Fn(&mut Self) -> bool) -> Option<Move> {
        let mut moves = std::mem::take(&mut self.lists[plies]);
        self.game.moves_into(&mut moves);
        if let Some(killer) = moves.iter().position(|&mv| Some(mv) == self.killers[plies]) {
            moves.swap(0, killer);
        }
        let found = moves.iter().copied().find(|&mv| {
            self.game.play_unchecked(mv);
            let settled = settles(self);
            self.game.undo();
            settled
        });
        self.killers[plies] = found.or(self.killers[plies]);
        self.lists[plies] = moves;
        found
    }

    /// A move that wins within this many of the mover's own.
    fn winning_move(&mut self, moves: usize) -> Option<Move> {
        self.find(2 * moves - 1, |solver| solver.is_lost(moves - 1))
    }

    /// Whether the mover has lost, or loses to this many more moves of the other side's.
    fn is_lost(&mut self, moves: usize) -> bool {
        match self.game.outcome() {
            Some(outcome) => outcome.winner == Some(!self.game.turn()),
            None => moves > 0 && self.defence(moves).is_none(),
        }
    }

    /// A move after which the other side cannot win in this many.
    fn defence(&mut self, moves: usize) -> Option<Move> {
        self.find(2 * moves, |solver| match solver.game.outcome() {
            Some(outcome) => outcome.winner != Some(solver.game.turn()),
            None => solver.winning_move(moves).is_none(),
        })
    }
}

/// The shortest win that the mover can force in at most `moves` moves of its own, as a line with
/// the longest defence. Any ending that wins counts, and not only checkmate.
pub fn find_win(game: &Game, moves: usize) -> Option<Vec<Move>> {
    let plies = 2 * moves + 1;
    let mut solver =
        Solver { game: game.clone(), killers: vec![None; plies], lists: vec![Vec::new(); plies] };
    if game.outcome().is_some() {
        return None;
    }
    while solver.game.outcome().is_none() {
        let (needed, key) = (1..=moves).find_map(|n| Some((n, solver.winning_move(n)?)))?;
        solver.game.play_unchecked(key);
        let longest = (needed > 2).then(|| solver.defence(needed - 2)).flatten();
        if let Some(reply) = longest.or_else(|| solver.game.legal_moves().first().copied()) {
            solver.game.play_unchecked(reply);
        }
    }
    Some(solver.game.history()[game.history().len()..].to_vec())
}
