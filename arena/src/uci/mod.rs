//! The Universal Chess Interface: as the engine, and as the program that drives one.

mod client;
mod go;
mod lines;
mod server;

pub use self::client::Engine;
pub use self::server::{Nets, serve};

/// The variant's name as Cute Chess and Fairy-Stockfish write it.
fn wire_name(name: &str) -> String {
    name.replace(['-', ' '], "")
}
