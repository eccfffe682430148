//! Tree search, the exact solver, and players. Internal to `andernach`: nothing here is stable.

mod alphabeta;
mod branch;
mod evaluator;
mod gumbel;
pub mod math;
mod mcts;
mod player;
mod report;
mod solver;
mod team;
mod tree;
mod value;

pub use alphabeta::AlphaBeta;
pub use evaluator::{Evaluator, Uniform};
pub use gumbel::Gumbel;
pub use mcts::{Answer, Need, Request, Search, Settings, Step};
pub use player::{Forfeit, Limit, MctsPlayer, Player, RandomPlayer};
pub use report::Line;
pub use solver::find_win;
pub use team::Team;
pub use value::{Proof, Value, WhiteValue};

/// The generator behind every random choice. Its output is the same on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one place in a seeded job, such as `[seed, worker, game]`.
pub fn seeded(path: &[u64]) -> Random {
    use rand::{RngCore, SeedableRng};
    let mix = |state: u64, &part: &u64| Random::seed_from_u64(state ^ part).next_u64();
    Random::seed_from_u64(path.iter().fold(0, mix))
}
