//! Matches, ratings and tuning, and other programs' engines as players. Internal to `andernach`:
//! nothing here is stable.
//!
//! The unit of play is a pair of games from one opening, with each player as White once
//! ([`play_pair`]). A [`Tournament`] plays many pairs, a [`Tally`] counts them, and [`elo`] and
//! [`Ratings`] say what the counts show.

mod adjudication;
mod duel;
pub mod elo;
mod limit;
pub mod openings;
mod ratings;
mod spsa;
mod tally;
mod tournament;
pub mod uci;

pub use adjudication::{Adjudication, DrawRule, MAX_PLIES, ResignRule};
pub use duel::{Contestant, Played, Termination, play_pair};
pub use limit::{Limit, TimeControl, milliseconds};
pub use ratings::{Meeting, Ratings};
pub use spsa::{Direction, Spsa};
pub use tally::{ColourTally, GameSummary, Tally};
pub use tournament::{Pairing, Results, Tournament};
