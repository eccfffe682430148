//! A run's JSON files: the manifest, progress, marks and signals.
//!
//! Each is an object with a `format` key beside its own. The version is checked before the rest is
//! given a type, so that a newer file is called newer, and not damaged.

use andernach_support::Fault;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

pub fn to_json(content: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Versioned { format: VERSION, content }).expect("it is plain data")
}

pub fn from_json<T: DeserializeOwned>(file: &[u8]) -> Result<T, Fault> {
    let file: Versioned<serde_json::Value> =
        serde_json::from_slice(file).map_err(Fault::damaged)?;
    Fault::check_version(file.format, VERSION)?;
    serde_json::from_value(file.content).map_err(Fault::damaged)
}
