//! A `resnet` as the [`Evaluator`] of one search.
//!
//! Single positions are slow, so it steps the search until it has a batch of requests, and then
//! answers them all.

use std::sync::Arc;

use andernach_rules::{Game, Move, Survey};
use andernach_search::{Evaluator, Search, Step, Value};

use super::{Inputs, Outputs, Resnet};

/// The most positions that one search asks about at once.
const LARGEST_BATCH: u64 = 64;
/// A batch has one more position for every so many visits that the tree has. It must be small
/// beside the tree, since each of its positions is chosen before the others' values are known.
const VISITS_PER_POSITION: u64 = 8;

pub struct ResnetEvaluator(pub Arc<Resnet>);

impl ResnetEvaluator {
    fn evaluate_one(&self, game: &Game, survey: &Survey, moves: &[Move]) -> Outputs {
        let mut inputs = Inputs::default();
        self.0.push(&mut inputs, game, survey, moves);
        self.0.evaluate(inputs)
    }
}

impl Evaluator for ResnetEvaluator {
    fn value(&mut self, game: &Game, survey: &Survey) -> Value {
        Value(self.evaluate_one(game, survey, &[]).values[0])
    }

    fn policy(&mut self, game: &Game, moves: &[Move], logits: &mut [f32]) {
        logits.copy_from_slice(&self.evaluate_one(game, &game.survey(), moves).logits);
    }

    /// Runs one batch of simulations.
    fn run(&mut self, search: &mut Search, most: u64) -> bool {
        let batch = (1 + search.visits() / VISITS_PER_POSITION).min(most).min(LARGEST_BATCH);
        let goal = search.simulations() + batch;
        let mut inputs = Inputs::default();
        let mut pending = Vec::new();
        let mut moves = Vec::new();
        while search.simulations() + (pending.len() as u64) < goal {
            match search.step() {
                Step::Evaluate(request) => {
                    pending.push(self.0.push_leaf(&mut inputs, search, request, &mut moves));
                }
                Step::Resolved => {}
                Step::Done if pending.is_empty() => return false,
                Step::Wait | Step::Done => break,
            }
        }
        if !pending.is_empty() {
            let outputs = self.0.evaluate(inputs);
            for (request, answer) in outputs.answers(pending) {
                search.answer(request, answer);
            }
        }
        true
    }
}
