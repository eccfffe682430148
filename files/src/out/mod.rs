//! Everything that a command writes outside a run. It never destroys what it did not write.
//!
//! - [`OutFolder`] owns an `--out` folder.
//! - [`OutFile`] owns an `--out` file. [`claim_pgn`] starts one of games, and [`append_pgn`] adds to one.

mod folder;
mod ledger;
mod pgn;
mod single;
mod state;
mod terms;

pub use self::folder::{Claim, OutFolder};
pub use self::pgn::{append_pgn, claim_pgn};
pub use self::single::{OutFile, Provenance};
pub use self::state::{read_state, versioned};
pub use self::terms::{check_same_terms, has_other_player, player_is_gone};
