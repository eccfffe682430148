use andernach_rules::{Game, Move, Survey};

use crate::{Search, Value};

/// A clock is read after so many simulations.
pub(crate) const STINT: u64 = 16;

/// Answers a search's requests in the caller's thread.
///
/// Most positions are visited once, and need no policy, so the two are asked for apart.
pub trait Evaluator: Send {
    /// The value of a position in which the game goes on.
    fn value(&mut self, game: &Game, survey: &Survey) -> Value;

    /// The value before its tanh. Equal steps in it matter equally, however won the position is.
    fn raw_value(&mut self, game: &Game, survey: &Survey) -> f32 {
        self.value(game, survey).0.clamp(-0.9999, 0.9999).atanh()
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
        (0..most.min(STINT)).all(|_| search.simulate(self))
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
