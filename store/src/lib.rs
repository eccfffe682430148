//! Training runs and their files. Internal to `andernach`: nothing here is stable.
//!
//! - A [`Run`] is what training leaves. It is kept in a [`Storage`], which is a [`Directory`] or a
//!   [`Bucket`], as several [`Series`] of numbered files. No file is ever changed, so readers need
//!   no lock.
//! - Its games are in shards, each of which is a file of [`Games`] and one of [`Targets`].
//! - [`Progress`] has its figures at each save, and a [`Beacon`] tells remote workers what to play.
//! - The [`DataFolder`] has the runs of the games that the program has learned by itself.
//!
//! docs/formats.md describes the files.

mod bucket;
mod data;
mod directory;
mod frame;
mod inventory;
mod json;
mod progress;
mod run;
mod series;
mod shard;
mod signals;
mod storage;

pub use bucket::Bucket;
pub use data::{DataFolder, LearnedGame};
pub use directory::Directory;
pub use inventory::{Gap, Inventory};
pub use progress::{Gain, PhaseProgress, Progress, Rating, Recent, Totals, WorkerProgress};
pub use run::{Manifest, Run};
pub use series::Series;
pub use shard::{Games, PlayedGame, ShardHeader, ShardId, Targets};
pub use signals::{Beacon, now};
pub use storage::{Object, Storage, storage};
