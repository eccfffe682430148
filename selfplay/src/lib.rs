//! Workers, the replay buffer and the training loop. Internal to `andernach`: nothing here is
//! stable.

pub mod bench;
pub mod config;
mod plan;
pub mod remote;
pub mod sweep;
#[cfg(feature = "torch")]
mod training;
mod worker;

pub use plan::{Budget, TrainingPlan};
#[cfg(feature = "torch")]
pub use training::{ingest_rates, train};
pub use worker::{Published, Worker};

/// Says what is missing.
#[cfg(not(feature = "torch"))]
pub fn train(
    _: &TrainingPlan,
    _: &dyn andernach_support::Observer,
    _: &std::sync::atomic::AtomicBool,
) -> anyhow::Result<andernach_store::Run> {
    andernach_support::refuse!(
        "this andernach was built without libtorch, which training needs; build it without \
         --no-default-features, as scripts/run does"
    )
}
