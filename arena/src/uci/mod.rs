//! The Universal Chess Interface: as the engine, and as the program that drives one.

mod client;
mod go;
mod lines;
mod server;

use andernach_rules::Variant;

pub use self::client::Engine;
pub use self::server::{Nets, serve};

/// The variant's name as Cute Chess and Fairy-Stockfish write it.
fn wire_name(variant: &Variant) -> String {
    variant.name().replace(['-', ' '], "")
}
