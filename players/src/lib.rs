//! All that a front end needs to play and analyse. It does not need libtorch. Internal to
//! `andernach`: nothing here is stable.
//!
//! - [`NamedNet`] is what the command line calls a NET, and [`builtin`] has the shipped ones.
//! - A game with no net is learned by a [`Task`], from the [`best_source`] among other games' nets.
//! - [`NetSearcher`] and [`Level`], which play with a net, come from `andernach_bot`.
//! - [`Book`] is an opening book.
//! - [`Player`] is a PLAYER of a match: a net, a baseline or another program.
//! - [`uci`] is our engine, as a GUI sees it.

mod book;
mod carrying;
pub mod checkpoints;
mod former_builtin;
mod nets;
mod player;
mod subprocess;
pub mod uci;

use andernach_bot::options;
pub use andernach_bot::{
    Algorithm, Evaluation, Level, LineSummary, NetSearcher, SearchOptions, kinship, wdl,
};
pub use book::Book;
pub use carrying::{best_source, carried, stand_in};
pub use former_builtin::FormerBuiltin;
pub use nets::{BUILTIN, FittedNet, NamedNet, builtin, builtin_checkpoint, net_of_origin};
pub use player::Player;
pub use subprocess::{ProcessState, Subprocess, Task};

/// Is called with each warning: something that the user should know, but that does not stop the work.
pub type Warn<'a> = &'a dyn Fn(&str);
