//! What the other crates share, and that has nothing to do with chess. Internal to `andernach`:
//! nothing here is stable.
//!
//! - [`Error`] and [`Mistake`] are what a user is told, and [`refuse!`] returns one.
//! - [`check_version`] refuses a file that a later release has written.
//! - [`text`] reads users' files, however they were saved.
//! - An [`Observer`] hears how a long job is going.
//! - [`in_order`] shares numbered jobs among threads.

mod duration;
mod error;
mod numbers;
mod observer;
mod parallel;
mod sync;
// A browser has decoders of its own, and these would be a fifth of the module.
#[cfg(not(target_family = "wasm"))]
pub mod text;
mod version;

pub use duration::duration;
pub use error::{Error, Fault, Mistake, Result};
pub use numbers::{count, plural, signed};
pub use observer::Observer;
pub use parallel::in_order;
pub use sync::lock;
pub use version::{TooNew, check_version};
