//! What a search needs from a net: a value for a position, and a logit for each of its moves.

use andernach_rules::{Game, Move, Survey};

use crate::limits::NODES_PER_CLOCK_CHECK;
use crate::{Search, Value};

/// Values are kept within this of 0, so that their inverse tanh is finite.
const MAX_VALUE: f32 = 0.9999;

/// Answers a search's requests in the caller's thread.
///
/// Most positions are visited once, and need no policy, so value and policy are separate calls.
pub trait Evaluator: Send {
    /// The value of a position in which the game goes on.
    fn value(&mut self, game: &Game, survey: &Survey) -> Value;

    /// The value before its tanh. Equal steps in it matter equally, however won the position is.
    fn raw_value(&mut self, game: &Game, survey: &Survey) -> f32 {
        self.value(game, survey).0.clamp(-MAX_VALUE, MAX_VALUE).atanh()
    }

    /// The chance of a draw, as a share of the most that the position's value leaves room for.
    /// None if the net does not tell draws apart. [`Value::wdl`] turns it into three chances.
    fn drawishness(&mut self, _game: &Game) -> Option<f32> {
        None
    }

    /// Writes a logit for each of the position's legal moves.
    fn policy(&mut self, game: &Game, moves: &[Move], logits: &mut [f32]);

    /// Runs a few simulations, and no more than `most`. False if the search is done.
    fn run(&mut self, search: &mut Search, most: u64) -> bool {
        (0..most.min(NODES_PER_CLOCK_CHECK)).all(|_| search.simulate(self))
    }
}

/// Knows nothing: every position is level and every move as likely as another.
#[derive(Clone, Copy, Debug)]
pub struct Uniform;

impl Evaluator for Uniform {
    fn value(&mut self, _: &Game, _: &Survey) -> Value {
        Value(0.0)
    }

    fn policy(&mut self, _: &Game, _: &[Move], logits: &mut [f32]) {
        logits.fill(0.0);
    }
}
