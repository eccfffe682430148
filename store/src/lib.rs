//! The run directory and its formats, `--out` folders, and users' variant files. Internal to
//! `andernach`: nothing here is stable.

mod bucket;
mod checksum;
mod frame;
mod lock;
mod losses;
pub mod out;
mod progress;
mod run;
mod shard;
mod signals;
mod storage;
mod variants;

pub use bucket::Bucket;
pub use checksum::checksum;
pub use lock::Lock;
pub use losses::{Gap, Inventory};
pub use progress::{Gain, PhaseProgress, Progress, Rating, Recent, Totals, WorkerProgress};
pub use run::{Manifest, Run, Series};
pub use shard::{Games, PlayedGame, ShardHeader, ShardId, Targets};
pub use signals::{Beacon, now};
pub use storage::{Directory, Object, Storage, is_url, storage, write_whole};
pub use variants::{ini_file, is_ini, variant};
