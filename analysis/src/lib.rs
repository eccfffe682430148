//! Balance, opening statistics and their reports. Internal to `andernach`: nothing here is stable.

pub mod balance;
mod bot;
mod counts;
mod estimate;
mod forced_win;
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

pub use bot::Bot;
pub use counts::Counts;
pub use estimate::Estimate;
pub use forced_win::{ForcedWin, WinSearch};
pub use job::{Interrupted, Job, LongFile};
pub use omissions::Omissions;
pub use variety::Variety;
