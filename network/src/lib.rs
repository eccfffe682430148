//! The policy/value nets: their features, their file, inference, and the training step. Internal to
//! `andernach`: nothing here is stable.

mod architecture;
#[cfg(feature = "torch")]
pub mod device;
mod features;
mod inference;
mod loaded;
mod net;
#[cfg(feature = "torch")]
pub mod resnet;
mod simd;
pub mod tensors;
#[cfg(feature = "torch")]
mod train;
mod transfer;

pub use architecture::Architecture;
pub use features::Features;
pub use inference::{FastNet, SparseEvaluator};
pub use loaded::LoadedNet;
pub use net::{Net, Origin};
pub use simd::Simd;
#[cfg(feature = "torch")]
pub use train::{
    AVERAGE_EVERY, Batch, Loss, Optimizer, Snapshot, Step, Target, TrainError, Trainer,
};
