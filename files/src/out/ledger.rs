//! The record of which files in an `--out` folder are ours.
//!
//! It is a hidden JSON file with the command's name and a checksum of each result. A file is ours only
//! while its checksum matches, so one that the user has edited is the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use andernach_support::{Result, refuse};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{read_state, versioned};
use crate::{checksum, write_whole};

const FILE: &str = ".andernach.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Ledger {
    /// The command that the folder belongs to.
    pub command: String,
    /// For each result, the checksums of its last version and of the one before. A file is entered
    /// before it is renamed into place, so after a crash it may be either.
    files: BTreeMap<String, Vec<String>>,
}

/// The names that are in the folder and fit the pattern, in which `#` stands for a number.
pub fn existing_names(folder: &Path, pattern: &str) -> Vec<String> {
    let Some((subfolder, suffix)) = pattern.split_once('#') else {
        let exists = folder.join(pattern).symlink_metadata().is_ok();
        return if exists { vec![pattern.into()] } else { Vec::new() };
    };
    let Ok(entries) = fs::read_dir(folder.join(subfolder)) else { return Vec::new() };
    entries
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|name| name.strip_suffix(suffix).is_some_and(|stem| stem.parse::<u32>().is_ok()))
        .map(|name| format!("{subfolder}{name}"))
        .collect()
}

impl Ledger {
    pub fn new(command: &str) -> Ledger {
        Ledger { command: command.into(), files: BTreeMap::new() }
    }

    /// The folder's ledger, or else an empty one for this command.
    pub fn load(folder: &Path, command: &str) -> Result<Ledger> {
        let Some(stored) = read_state(folder, FILE)? else { return Ok(Ledger::new(command)) };
        let Ok(ledger) = serde_json::from_value(stored) else {
            refuse!("{} is damaged; delete it", folder.join(FILE).display());
        };
        Ok(ledger)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        write_whole(&folder.join(FILE), versioned(json!(self)).as_bytes())
    }

    pub fn names(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    pub fn lists(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// The file's checksum, if the file is there just as we wrote it.
    pub fn verify(&self, folder: &Path, name: &str) -> Result<Option<String>> {
        let path = folder.join(name);
        let Some(known) = self.files.get(name).filter(|_| path.is_file()) else { return Ok(None) };
        Ok(Some(checksum(&path)?).filter(|found| known.contains(found)))
    }

    /// Records the checksums of a result that is about to be put in place, and of the one it replaces.
    pub fn record(&mut self, name: &str, new: String, old: Option<String>) {
        self.files.insert(name.into(), [new].into_iter().chain(old).collect());
    }

    pub fn forget(&mut self, name: &str) {
        self.files.remove(name);
    }
}
