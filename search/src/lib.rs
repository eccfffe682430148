//! The searches over a net, the exact solver, and the baselines. Internal to `andernach`: nothing
//! here is stable.
//!
//! Whatever plays or analyses is a [`Searcher`]. [`Pvs`] is the strongest given time, and [`Mcts`]
//! given few nodes. Self-play drives MCTS's [`Search`] itself, one request at a time.

mod alphabeta;
mod branch;
mod evaluator;
mod gumbel;
mod limits;
pub mod math;
mod mcts;
mod parallel_mcts;
mod puct;
mod pvs;
mod random;
mod report;
mod searcher;
mod solver;
mod tree;
mod tunable;
mod value;

pub use alphabeta::AlphaBeta;
pub use evaluator::{Evaluator, Uniform};
pub use gumbel::Gumbel;
pub use limits::{Allowance, Clock, Limits, Time};
pub use mcts::{Answer, Need, Request, Search, Settings, Step};
pub use parallel_mcts::ParallelMcts;
pub use puct::Mcts;
pub use pvs::{Pvs, PvsSettings};
pub use random::RandomPlayer;
pub use searcher::{Forfeit, Line, Monitor, Report, Searcher, Unwatched};
pub use solver::{Solution, Solver, Win, find_win};
pub use tunable::{Parameter, Tunable};
pub use value::{Proof, Value, WhiteValue};

/// The generator behind every random choice. Its output is the same on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one place in a seeded job, such as `[seed, worker, game]`.
pub fn seeded(path: &[u64]) -> Random {
    use rand::{RngCore, SeedableRng};
    let mix = |state: u64, &part: &u64| Random::seed_from_u64(state ^ part).next_u64();
    Random::seed_from_u64(path.iter().fold(0, mix))
}
