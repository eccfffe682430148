//! Portable Game Notation, read and written as a stream.
//!
//! Beside the usual tags, `Variant` names the variant, `Definition` holds the file of one that is
//! not built in, and `Rules` lists the `KEY=VALUE` rules that were changed.
//!
//! A [`Reader`] splits a stream into an [`Entry`] for each game. That gives the game's main line as a
//! [`Record`](crate::Record), or all its variations as a [`Tree`]. A [`Writer`] writes either.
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
mod last_definition;
mod lines;
mod movetext;
mod reader;
mod result;
mod scanner;
mod tree;
mod tree_builder;
mod variant_tags;
mod writer;

use self::element::Element;
pub use self::entry::Entry;
pub use self::reader::Reader;
pub use self::result::GameResult;
pub use self::tree::{Annotations, Cursor, Node, NodeId, Tree};
pub use self::tree_builder::Unplayed;
pub use self::variant_tags::Untagged;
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
