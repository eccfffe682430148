//! A net with a slight taste of its own in each game, which gives alpha-beta its variety.
//!
//! Alpha-beta knows the value of its best move alone, so it cannot draw among those that are about as
//! good. A random budget hardly changes its first moves either. So each position's value is shifted a
//! little, by a hash of the position and of the game's seed, and the search plays its best as ever.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use andernach_rules::{Game, Move, Survey};
use andernach_search::{Evaluator, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The seed of the game that is being played. A search owns its evaluator, so this is shared with it.
#[derive(Clone, Default)]
pub(crate) struct Taste(Arc<AtomicU64>);

impl Taste {
    pub fn set(&self, seed: u64) {
        self.0.store(seed, Ordering::Relaxed);
    }

    /// The net, with values that are shifted by up to `margin` of expected score where the position
    /// is level, and by less where it is not.
    pub fn given_to(&self, net: Box<dyn Evaluator>, margin: f32) -> Box<dyn Evaluator> {
        // Near 0 a value is its own inverse tanh, and twice the lead in score.
        Box::new(Shifted { net, taste: self.clone(), most: 2.0 * margin })
    }
}

struct Shifted {
    net: Box<dyn Evaluator>,
    taste: Taste,
    /// The largest shift of a raw value.
    most: f32,
}

impl Evaluator for Shifted {
    fn value(&mut self, game: &Game, survey: &Survey) -> Value {
        Value(self.raw_value(game, survey).tanh())
    }

    fn raw_value(&mut self, game: &Game, survey: &Survey) -> f32 {
        let seed = self.taste.0.load(Ordering::Relaxed);
        let hash = xxh3_64_with_seed(&game.key().to_le_bytes(), seed);
        let shift = self.most * (hash as i64 as f32 / i64::MAX as f32);
        self.net.raw_value(game, survey) + shift
    }

    fn policy(&mut self, game: &Game, moves: &[Move], logits: &mut [f32]) {
        self.net.policy(game, moves, logits);
    }
}
