//! Workers, the replay buffer and the training loop. Internal to `andernach`: nothing here is
//! stable.
//!
//! - A [`Worker`] plays games with a net, and gathers them into shards.
//! - [`train`] runs workers and the learner as threads of one process, given the `torch` feature.
//! - A [`Lesson`] does that for a game that has no net, in the user's data folder.
//! - [`remote`] runs workers in another process, which meets the learner in the run's storage.
//! - [`config`] has the settings of all that, [`sweep`] trains many runs for equal time,
//!   [`screen`] trains many nets on stored games, and [`mod@bench`] measures speeds.

pub mod bench;
pub mod config;
mod lesson;
mod plan;
pub mod remote;
pub mod screen;
pub mod sweep;
#[cfg(feature = "torch")]
mod training;
mod worker;

#[cfg(feature = "torch")]
pub use bench::torch::ingest_rates;
pub use lesson::Lesson;
pub use plan::{Budget, InitialNet, TrainingPlan};
#[cfg(feature = "torch")]
pub use training::train;
pub use worker::{PlayedShard, PublishedNet, Worker};

/// Refuses, since this build cannot train.
#[cfg(not(feature = "torch"))]
pub fn train(
    _: &TrainingPlan,
    _: &dyn andernach_support::Observer,
    _: &std::sync::atomic::AtomicBool,
) -> anyhow::Result<andernach_store::Run> {
    Err(needs_libtorch().into())
}

#[cfg(not(feature = "torch"))]
fn needs_libtorch() -> andernach_support::Mistake {
    let refusal = "this andernach was built without libtorch, which training needs; build it \
        without --no-default-features, as scripts/run does";
    andernach_support::Mistake(refusal.into())
}
