//! Everything that a command writes outside a run. It never destroys what it did not write.
//!
//! - [`OutFolder`] owns an `--out` folder.
//! - [`replace_pgn`] and [`append_pgn`] open a single file of games, and [`replace_file`] any other.
//! - [`NewFile`] is a file that gets its name only once it is whole.

mod file;
mod folder;
mod ledger;
mod pgn;
mod state;
mod terms;

pub use self::file::{NewFile, replace_file};
pub use self::folder::{Claim, OutFolder};
pub use self::pgn::{append_pgn, replace_annotated, replace_pgn};
pub use self::state::{read_state, versioned};
pub use self::terms::{check_same_terms, has_other_player, player_is_gone};
