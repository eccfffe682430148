//! Balance, opening statistics and their reports. Internal to `andernach`: nothing here is stable.

pub mod balance;
mod counts;
mod estimate;
mod job;
mod omissions;
pub mod openings;
mod playouts;
pub mod positions;
pub mod report;
mod seen;
pub mod sources;
pub mod study;
mod variety;

pub use counts::Counts;
pub use estimate::Estimate;
pub use job::{Interrupted, Job, LongFile, Watcher};
pub use omissions::Omissions;
pub use playouts::Bot;
pub use variety::Variety;
