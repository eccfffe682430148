//! Tests of the program as its users run it.

mod arena;
#[cfg(feature = "torch")]
mod balance;
mod formats;
mod fuzz;
mod omissions;
mod notation;
mod openings;
mod outputs;
mod positions;
#[cfg(feature = "torch")]
mod resuming;
mod support;
#[cfg(feature = "torch")]
mod training;
mod uci;
#[cfg(feature = "torch")]
mod workers;
