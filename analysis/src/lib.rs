//! Balance, opening statistics and their reports. Internal to `andernach`: nothing here is stable.
//!
//! There are three measurements: [`balance`], [`openings`], and a [`study`], which trains nets and
//! then makes the other two. Each takes a plan and a [`Job`], and gives figures and a [`report`].
//! Their games are either read from [`sources`] or played afresh by a [`Bot`] (`playouts`).
//! Games that were read can also be written out as [`tables`].

pub mod balance;
mod bot;
mod counts;
mod estimate;
mod forced_win;
mod job;
pub mod openings;
mod playouts;
pub mod report;
mod sampling;
pub mod sources;
pub mod study;
pub mod tables;
mod taste;
pub mod tweak;
pub mod verdict;

pub use bot::{Bot, MoveLimit, OwnSearch};
pub use counts::Counts;
pub use estimate::{Estimate, mean_with_interval};
pub use forced_win::{ForcedWin, WinSearch};
pub use job::{Interrupted, Job, LongFile};
pub use sampling::{Method, MoveSampling, SearchChoice};
pub use sources::Omissions;
