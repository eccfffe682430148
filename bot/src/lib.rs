//! A net with its search. Internal to `andernach`: nothing here is stable.
//!
//! [`NetSearcher`] searches with a net, as its [`SearchOptions`] say, and a [`Level`] weakens it.
//! [`review`] finds the mistakes of a game.
//! A published site runs this crate in a browser, so finding and reading nets is left to
//! `andernach_players`.

mod evaluation;
pub mod kinship;
mod level;
mod net_searcher;
pub mod options;
pub mod review;

pub use evaluation::{Evaluation, LineSummary, wdl};
pub use level::Level;
pub use net_searcher::NetSearcher;
pub use options::{Algorithm, SearchOptions};
