//! JSON objects with a format version: results, and the state that a job resumes from.
//!
//! The version is the object's `format` key. A file without one is not ours.

use std::path::Path;

use andernach_support::{Fault, Result, refuse};
use serde_json::Value;

use crate::read_whole;

const VERSION: u32 = 1;

/// The text of a JSON object, with the format version added.
pub fn versioned(mut content: Value) -> String {
    content["format"] = VERSION.into();
    content.to_string()
}

/// Reads what [`versioned`] made, if the file is there. It needs no claim on the folder.
pub fn read_state(folder: &Path, name: &str) -> Result<Option<Value>> {
    let path = folder.join(name);
    let Some(file) = read_whole(&path)? else { return Ok(None) };
    let content: Value = serde_json::from_slice(&file).unwrap_or_default();
    let Some(version) = content["format"].as_u64().and_then(|found| found.try_into().ok()) else {
        refuse!("{} is damaged, or another program's; choose another --out", path.display());
    };
    Fault::check_version(version, VERSION).map_err(|fault| fault.at(path.display().to_string()))?;
    Ok(Some(content))
}
