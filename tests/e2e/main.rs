//! Tests of the program as its users run it.

mod analysing;
mod arena;
#[cfg(feature = "torch")]
mod balance;
mod buckets;
mod data;
#[cfg(feature = "torch")]
mod experiments;
mod families;
mod formats;
mod learning;
mod mock_s3;
mod notation;
mod omissions;
mod openings;
mod outputs;
mod positions;
mod reports;
#[cfg(feature = "torch")]
mod resuming;
mod serving;
mod shipped;
#[cfg(feature = "torch")]
mod studies;
mod support;
mod terms;
#[cfg(feature = "torch")]
mod training;
mod uci;
#[cfg(feature = "torch")]
mod workers;
