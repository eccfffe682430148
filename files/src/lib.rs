//! Files on this machine. Internal to `andernach`: nothing here is stable.
//!
//! - A [`NewFile`] gets its name only once it is whole. Everything that the program stores is
//!   written as one.
//! - A [`Lock`] keeps a second process away.
//! - [`out`] writes the results of commands, and never over a file of the user's.
//! - [`variant`] loads the variant that a user names.

mod checksum;
mod lock;
mod new_file;
pub mod out;
mod paths;
mod reading;
mod variants;

pub use checksum::checksum;
pub use lock::Lock;
pub use new_file::{NewFile, write_whole};
pub use paths::is_url;
pub use reading::{read_whole, unless_missing};
pub use variants::{ini_file, is_ini, variant};
