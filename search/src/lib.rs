//! The searches over a net, the exact solver, and the baselines. Internal to `andernach`: nothing
//! here is stable.
//!
//! Whatever plays or analyses is a [`Searcher`]. [`Pvs`] is the strongest given time, and [`Mcts`]
//! given few nodes. Self-play drives MCTS's [`Search`] itself, one request at a time.

mod baseline;
mod evaluator;
#[cfg(target_family = "wasm")]
mod instant;
mod limits;
pub mod math;
mod mcts;
mod pvs;
mod random;
mod searcher;
mod solver;
mod tunable;
mod value;

#[cfg(not(target_family = "wasm"))]
pub use std::time::Instant;

use rand::{RngCore, SeedableRng};

pub use self::baseline::Baseline;
pub use self::evaluator::{Evaluator, Uniform};
#[cfg(target_family = "wasm")]
pub use self::instant::Instant;
pub use self::limits::{Allowance, Clock, Limits, Time};
pub use self::mcts::{
    Answer, Gumbel, Mcts, MctsSettings, Need, ParallelMcts, Request, Search, Step,
};
pub use self::pvs::{Pvs, PvsSettings};
pub use self::random::RandomPlayer;
pub use self::searcher::{Forfeit, Line, Monitor, Report, Searcher, Unwatched};
pub use self::solver::{Solution, Solver, Win, find_win};
pub use self::tunable::{Parameter, Tunable};
pub use self::value::{Proof, Value, WhiteValue};

/// Raise this in a release whose searches choose other moves than the last one's, given the same net,
/// constants and limit. A measurement stores it, and is not continued by another version.
pub const PLAYER_VERSION: u32 = 1;

/// A browser has none, and saying so keeps their code out of what its visitor downloads.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");

/// The generator behind every random choice. Its output is the same on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one place in a seeded job, such as `[seed, worker, game]`.
pub fn seeded(path: &[u64]) -> Random {
    let mix = |state: u64, &part: &u64| Random::seed_from_u64(state ^ part).next_u64();
    Random::seed_from_u64(path.iter().fold(0, mix))
}
