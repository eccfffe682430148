//! The order in which a node tries its moves: the table's move, and then the others by merit.
//!
//! A move's merit is its logit plus its histories. The policy is computed only once the table's
//! move has failed to cut the node off, and moves are sorted only as far as they are tried.

use andernach_rules::{Game, Move};

use super::history::{MoveContexts, MoveNumbers};
use super::worker::Worker;

/// A node's legal moves. Those that have been picked are at the front.
#[derive(Clone, Debug, Default)]
pub struct MoveList {
    moves: Vec<Move>,
    /// Empty until the moves are rated.
    merits: Vec<f32>,
    best_merit: f32,
    picked: usize,
    /// Moves that another thread was searching when their turn came.
    pub deferred: Vec<Candidate>,
    /// The history's numbers for the moves that were searched and did not cut the node off.
    pub failed: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub mv: Move,
    /// Its place in the order, from 0.
    pub rank: usize,
    /// How much less merit it has than the best move.
    pub gap: f32,
}

impl MoveList {
    #[inline]
    pub fn generate(&mut self, game: &Game) {
        game.moves_into(&mut self.moves);
        self.start_again();
    }

    /// Forgets which moves have been rated and tried.
    #[inline]
    pub fn start_again(&mut self) {
        self.merits.clear();
        self.deferred.clear();
        self.failed.clear();
        self.picked = 0;
    }

    #[inline]
    pub fn contains(&self, mv: Move) -> bool {
        self.moves.contains(&mv)
    }

    #[inline]
    pub fn has_choice(&self) -> bool {
        self.moves.len() > 1
    }

    /// The best of the rated moves that have not been picked.
    #[inline]
    pub fn pick(&mut self) -> Option<Candidate> {
        let rank = self.picked;
        // Gaps are not negative, so they order as their bits do. The least of whole numbers is found
        // with vector instructions, which makes two passes quicker than one.
        let gaps = self.merits[rank..].iter().map(|merit| (self.best_merit - merit).to_bits());
        let least = gaps.clone().min()?;
        let best = rank + gaps.take_while(|&gap| gap != least).count();
        self.pick_at(best);
        Some(Candidate { mv: self.moves[rank], rank, gap: self.best_merit - self.merits[rank] })
    }

    #[inline]
    fn pick_at(&mut self, index: usize) {
        self.moves.swap(self.picked, index);
        self.merits.swap(self.picked, index);
        self.picked += 1;
    }
}

impl Worker<'_> {
    /// The history's numbers for the last move and the one before it, or 0 before the root.
    #[inline]
    pub fn earlier_moves(&self, ply: usize) -> [usize; 2] {
        [1, 2].map(|back| ply.checked_sub(back).map_or(0, |at| self.state.frames[at].move_number))
    }

    #[inline]
    pub fn move_contexts(&self, ply: usize) -> MoveContexts {
        MoveContexts::of(&self.game, self.earlier_moves(ply))
    }

    /// Gives each of this ply's moves its merit. The move that was `tried` first is not picked
    /// again.
    pub fn rate_moves(&mut self, ply: usize, tried: Option<Move>) {
        let contexts = self.move_contexts(ply);
        let weights = self.settings.history_weights();
        let list = &mut self.state.frames[ply].moves;
        list.merits.resize(list.moves.len(), 0.0);
        if list.moves.len() > 1 {
            self.state.evaluator.policy(&self.game, &list.moves, &mut list.merits);
        }
        let numbers = MoveNumbers::of(&self.game);
        let mut best_merit = f32::MIN;
        for (merit, &mv) in list.merits.iter_mut().zip(&list.moves) {
            *merit += self.state.history.get(&contexts, &weights, numbers.get(mv));
            best_merit = if *merit > best_merit { *merit } else { best_merit };
        }
        list.best_merit = best_merit;
        if let Some(index) = tried.and_then(|tried| list.moves.iter().position(|&mv| mv == tried)) {
            list.pick_at(index);
        }
    }
}
