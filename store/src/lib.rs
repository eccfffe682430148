//! The run directory and its formats, and users' text files. Internal to `andernach`: nothing here
//! is stable.

mod error;
mod frame;
mod progress;
mod run;
mod shard;
mod storage;
pub mod text;
mod variants;

pub use error::{Error, Mistake, Result};
pub use progress::{PhaseProgress, Progress, Rating, Recent, Totals};
pub use run::{Manifest, Run, Series};
pub use shard::{Games, PlayedGame, ShardHeader, ShardId, Targets};
pub use storage::{Directory, Object, Storage, write_whole};
pub use variants::variant;
