//! The policy/value nets: their features, their file, inference, and the training step. Internal to
//! `andernach`: nothing here is stable.
//!
//! - [`Features`] turns a position and its moves into a net's inputs.
//! - A [`Net`] is the weights of one [`Architecture`], as a checkpoint holds them.
//! - A [`LoadedNet`] is ready to guide a search. A sparse net is quantised to a [`FastNet`] and
//!   evaluated by [`Simd`] kernels, and a ResNet is evaluated by libtorch.
//! - A `Trainer` takes gradient steps. Like the ResNet, it needs the `torch` feature.

mod architecture;
mod checkpoint;
#[cfg(feature = "torch")]
pub mod device;
mod features;
mod inference;
mod loaded;
mod loss;
mod net;
mod packed;
mod quantised;
#[cfg(feature = "torch")]
pub mod resnet;
mod simd;
pub mod tensors;
#[cfg(feature = "torch")]
mod torch;
#[cfg(feature = "torch")]
mod train;
mod transfer;

pub use architecture::{Architecture, BadSize};
pub use checkpoint::{Checkpoint, NetFile};
pub use features::{Features, Inputs, Scratch};
pub use inference::SparseEvaluator;
pub use loaded::LoadedNet;
pub use loss::Loss;
pub use net::{Net, Origin};
pub use quantised::FastNet;
pub use simd::Simd;
#[cfg(feature = "torch")]
pub use torch::prepare as prepare_libtorch;
#[cfg(feature = "torch")]
pub use train::{Batch, Optimizer, Snapshot, Step, Target, TrainError, Trainer};
