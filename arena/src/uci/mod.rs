//! The Universal Chess Interface, as the program that drives an engine.

mod client;
mod handshake;
pub mod lines;
mod process;

pub use self::client::{Engine, EngineSetup};

/// What our own engine calls itself, and its option for changed rules.
pub const OWN_NAME: &str = "andernach";
pub const RULES_OPTION: &str = "Rules";
