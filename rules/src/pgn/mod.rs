//! Portable Game Notation, read and written as a stream.
//!
//! Beside the usual tags, `Variant` names the variant, `Definition` holds the file of one that is
//! not built in, and `Rules` lists the `KEY=VALUE` rules that were changed.
//!
//! ```
//! use andernach_rules::{Variant, pgn};
//!
//! let text = "[Variant \"Andernach\"]\n1. e4 d5 2. exd5 {turns black} *";
//! for entry in pgn::Reader::new(text.as_bytes()) {
//!     let entry = entry?;
//!     let record = entry.replay(&entry.variant(&Variant::default())?)?;
//!     assert!(pgn::Writer::new(record.game()).to_string().contains("2. exd5(=bP) *"));
//! }
//! # Ok::<(), pgn::Error>(())
//! ```

mod element;
mod entry;
mod reader;
mod result;
mod scanner;
mod writer;

#[doc(hidden)]
pub use self::element::Element;
pub use self::entry::Entry;
#[doc(hidden)]
pub use self::entry::is_null_move;
pub use self::reader::Reader;
pub use self::result::GameResult;
pub use self::writer::Writer;

/// A game that cannot be read. The games after it still can, unless the input itself failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: game {game}: {fault}")]
#[non_exhaustive]
pub struct Error {
    /// The game's number in the file, from 1.
    pub game: usize,
    /// The line of the fault, from 1.
    pub line: usize,
    /// What is wrong.
    pub fault: String,
}
