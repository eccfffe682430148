//! Self-play with a `resnet`, which is fast only on many positions at once.
//!
//! The worker keeps many games in progress. In each round every game is played on until its search
//! asks about a position, and the net then answers all of them in one batch.

use std::sync::Arc;

use andernach_network::resnet::{Inputs, Resnet};
use andernach_search::{Request, Step};

use super::{GameInProgress, Worker};

impl Worker {
    /// Plays one round. A game that ends is replaced by a new one.
    pub(super) fn play_batch(&mut self, net: &Arc<Resnet>) {
        let mut waiting = std::mem::take(&mut self.in_progress);
        let mut inputs = Inputs::default();
        let mut pending = Vec::new();
        let mut moves = Vec::new();
        while pending.len() < self.settings.games as usize {
            let mut game = waiting.pop().unwrap_or_else(|| {
                let mut game = self.begin_game();
                game.begin_move(&self.settings);
                game
            });
            match self.next_request(&mut game) {
                Some(request) => {
                    pending.push(net.push_leaf(&mut inputs, &game.search, request, &mut moves));
                    self.in_progress.push(game);
                }
                None => self.end_game(game),
            }
        }
        let outputs = net.evaluate(inputs);
        for (game, (request, answer)) in self.in_progress.iter_mut().zip(outputs.answers(pending)) {
            game.search.answer(request, answer);
        }
    }

    /// Searches and plays on until the net is needed. None if the game ends first.
    fn next_request(&mut self, game: &mut GameInProgress) -> Option<Request> {
        loop {
            match game.search.step() {
                Step::Evaluate(request) => return Some(request),
                Step::Resolved => {}
                Step::Wait | Step::Done => {
                    game.end_move(&mut self.policy);
                    if !game.begin_move(&self.settings) {
                        return None;
                    }
                }
            }
        }
    }
}
