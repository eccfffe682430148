//! The Universal Chess Interface, as the program that drives an engine.
//!
//! `process` runs the engine, `handshake` tells it the game, `client` asks it for moves, and `info`
//! reads its scores.

mod client;
mod handshake;
mod info;
pub mod lines;
mod process;

pub use self::client::{Engine, EngineSetup};

/// What our own engine calls itself.
pub const OWN_NAME: &str = "andernach";
/// Our own engine's option for changed rules.
pub const RULES_OPTION: &str = "Rules";
