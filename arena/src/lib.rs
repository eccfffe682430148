//! UCI in both directions, matches and ratings. Internal to `andernach`: nothing here is stable.

mod duel;
pub mod elo;
mod level;
pub mod openings;
mod parallel;
mod ratings;
mod tournament;
pub mod uci;

pub use duel::{Contestant, MAX_PLIES, Played, Tally, play_pair};
pub use level::Level;
pub use parallel::in_order;
pub use ratings::{Meeting, Ratings};
pub use tournament::{Results, Tournament};
