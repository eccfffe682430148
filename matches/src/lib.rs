//! Matches between named players, as `match` and `sweep` play them. Internal to `andernach`: nothing
//! here is stable.
//!
//! - A [`Contest`] plays one of `andernach_arena`'s tournaments, and adds its games to a PGN file.
//! - A [`Journal`] keeps the games of a match that can be resumed, and [`saved_terms`] its terms.
//! - [`report`] puts the results in words and in JSON.

mod contest;
mod journal;
mod pgn_file;
pub mod report;
pub mod saved_terms;

pub use contest::Contest;
pub use journal::Journal;
