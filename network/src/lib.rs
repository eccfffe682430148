//! The `sparse` policy/value net: its features, its file, fast inference, and the training step.
//! Internal to `andernach`: nothing here is stable.

mod brain;
mod features;
mod inference;
mod net;
mod simd;
pub mod tensors;
#[cfg(feature = "torch")]
mod train;

pub use brain::Brain;
pub use inference::{FastNet, SparseEvaluator};
pub use net::{Architecture, Net, Origin};
pub use simd::Simd;
#[cfg(feature = "torch")]
pub use train::{Loss, Optimizer, TrainError, Trainer};
