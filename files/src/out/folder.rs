//! The one way into an `--out` folder.
//!
//! A job first [claims](OutFolder::claim) the folder, which locks it and checks that no result would
//! replace a file that is not ours. Then it [checks](OutFolder::check_terms) its terms, so that it resumes
//! only from work of the same kind. It saves its state as it goes, writes its results, and at the end
//! removes those of earlier jobs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use andernach_support::{Error, Result, refuse};
use same_file::is_same_file;
use serde_json::Value;

use super::ledger::{Ledger, existing_names};
use super::{player_is_gone, read_state, versioned};
use crate::paths::is_occupied;
use crate::{Lock, NewFile, checksum, is_url, write_whole};

const LOCK: &str = ".andernach.lock";

/// What a job will read and write. It says so before it starts, so that a clash is refused then,
/// and not hours later.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    /// The command's name. A folder holds the results of one command.
    pub command: &'a str,
    /// The results that it will write. A file named `#.svg` in a subfolder stands for any number.
    /// A job with none keeps only state, and can share its folder with another command's results.
    pub results: &'a [&'a str],
    /// The files that it reads, which it will neither replace nor delete.
    pub inputs: &'a [PathBuf],
}

/// An `--out` folder, locked for one job until this is dropped.
///
/// It holds *results*, which are for the user, and *state*, from which the job resumes. A hidden
/// ledger has each result's checksum, so a file that somebody else wrote or changed is never
/// replaced. Any other file is left alone. Every file is written whole, and then renamed.
///
/// ```
/// use andernach_files::out::{Claim, OutFolder};
/// use serde_json::json;
///
/// # let temporary = tempfile::tempdir().unwrap();
/// # let path = temporary.path().join("out");
/// let claim = Claim { command: "match", results: &["match.json"], inputs: &[] };
/// let folder = OutFolder::claim(&path, claim)?;
/// folder.check_terms("resume/match.json", &json!({ "nodes": 100 }), &["resume"])?;
/// folder.write_state("resume/tally.json", json!({ "games": 2 }))?;
/// folder.write("match.json", "{}")?;
/// folder.remove_outdated()?;
/// # Ok::<(), andernach_support::Error>(())
/// ```
#[derive(Debug)]
pub struct OutFolder {
    path: PathBuf,
    inputs: Vec<PathBuf>,
    /// False for a job that keeps only state.
    has_results: bool,
    results: Mutex<Results>,
    // Fields are dropped in order, and the lock's file must go before its folder can.
    /// None if the folder is read-only.
    lock: Option<Lock>,
    _created: CreatedFolders,
}

#[derive(Debug)]
struct Results {
    ledger: Ledger,
    /// The names of the results that this job has written.
    written: BTreeSet<String>,
}

/// The folders that were made for the job, the innermost first. Those that stay empty are removed.
#[derive(Debug)]
struct CreatedFolders(Vec<PathBuf>);

impl Drop for CreatedFolders {
    fn drop(&mut self) {
        for folder in &self.0 {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
}

impl OutFolder {
    /// Refuses, and changes nothing, if the folder is in use or is another command's, or if a result
    /// would replace an input or a file that is not ours.
    pub fn claim(path: &Path, claim: Claim) -> Result<OutFolder> {
        let place = path.display();
        if is_url(path) || path.exists() && !path.is_dir() {
            refuse!("{place} is not a folder on this machine; choose another --out");
        }
        let absent = path.ancestors().take_while(|folder| !folder.exists());
        let created = CreatedFolders(absent.map(PathBuf::from).collect());
        let Some(lock) = Lock::take(&path.join(LOCK))? else {
            refuse!("another command is writing to {place}; let it end, or choose another --out");
        };
        let ledger = Ledger::load(path, claim.command)?;
        let has_results = !claim.results.is_empty();
        if has_results && ledger.command != claim.command {
            refuse!("{place} holds the files of {}; choose another --out", ledger.command);
        }
        let folder = OutFolder {
            path: path.into(),
            inputs: claim.inputs.into(),
            has_results,
            results: Mutex::new(Results { ledger, written: BTreeSet::new() }),
            lock: Some(lock),
            _created: created,
        };
        for name in claim.results.iter().flat_map(|pattern| existing_names(path, pattern)) {
            folder.check_replaceable(&name)?;
        }
        Ok(folder)
    }

    pub(super) fn read_only(path: &Path, command: &str) -> OutFolder {
        let results = Results { ledger: Ledger::new(command), written: BTreeSet::new() };
        OutFolder {
            path: path.into(),
            inputs: Vec::new(),
            has_results: false,
            results: Mutex::new(results),
            lock: None,
            _created: CreatedFolders(Vec::new()),
        }
    }

    /// Whether its saved work is that of a player which no longer exists. Every write is then refused.
    pub fn is_read_only(&self) -> bool {
        self.lock.is_none()
    }

    /// Refuses if the folder is read-only. Ask before any work that would have to be saved.
    pub fn check_writable(&self) -> Result<()> {
        if self.is_read_only() { Err(player_is_gone(&self.path)) } else { Ok(()) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn results(&self) -> MutexGuard<'_, Results> {
        andernach_support::lock(&self.results)
    }

    fn is_input(&self, path: &Path) -> bool {
        self.inputs.iter().any(|input| is_same_file(input, path).unwrap_or(false))
    }

    /// Refuses if writing this result would destroy an input, or a file that is not ours. Returns
    /// the checksum of the result's present version, if there is one.
    fn check_replaceable(&self, name: &str) -> Result<Option<String>> {
        let path = self.path.join(name);
        if !is_occupied(&path) {
            return Ok(None);
        }
        let place = path.display();
        if self.is_input(&path) {
            refuse!("{place} is an input, and would be replaced; choose another --out");
        }
        let ledger = &self.results().ledger;
        let command = &ledger.command;
        match ledger.verify(&self.path, name)? {
            Some(checksum) => Ok(Some(checksum)),
            None if ledger.lists(name) => refuse!(
                "{place} has changed since {command} wrote it, and would be replaced; \
                 move it, or choose another --out"
            ),
            None => refuse!(
                "{place} was not written here by {command}, and would be replaced; \
                 move it, or choose another --out"
            ),
        }
    }

    /// Starts a result that is too long to hold in memory. [`OutFolder::finish`] puts it in place.
    pub fn create(&self, name: &str) -> Result<NewFile> {
        self.check_writable()?;
        NewFile::create_exclusive(&self.path.join(name))
    }

    /// Replaces the result's last version with the file that was created under this name.
    pub fn finish(&self, name: &str, mut file: NewFile) -> Result<()> {
        // Hours may have passed since the claim.
        let old = self.check_replaceable(name)?;
        let mut results = self.results();
        results.ledger.record(name, checksum(file.draft()?)?, old);
        results.ledger.save(&self.path)?;
        results.written.insert(name.into());
        file.finish()
    }

    /// Writes a result.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let mut file = self.create(name)?;
        file.write(bytes)?;
        self.finish(name, file)
    }

    /// The results of earlier jobs that [`OutFolder::remove_outdated`] will spare, since somebody
    /// has changed them.
    pub fn outdated_but_changed(&self) -> Result<Vec<PathBuf>> {
        let Results { ledger, written } = &*self.results();
        let mut changed = Vec::new();
        for name in ledger.names().iter().filter(|&name| !written.contains(name)) {
            let path = self.path.join(name);
            if path.is_file() && ledger.verify(&self.path, name)?.is_none() {
                changed.push(path);
            }
        }
        Ok(changed)
    }

    /// Deletes the results of earlier jobs that this one has neither written again nor read, which
    /// would pass for its own. Returns their paths, which the user should be told.
    pub fn remove_outdated(&self) -> Result<Vec<PathBuf>> {
        self.check_writable()?;
        let Results { ledger, written } = &mut *self.results();
        let mut removed = Vec::new();
        for name in ledger.names() {
            let path = self.path.join(&name);
            if written.contains(&name) || self.is_input(&path) {
                continue;
            }
            // A ledger that came with the folder from elsewhere must not reach outside it.
            let is_inside = Path::new(&name).is_relative() && !name.contains("..");
            if is_inside && ledger.verify(&self.path, &name)?.is_some() {
                fs::remove_file(&path).map_err(|e| Error::io("delete", path.display(), e))?;
                removed.push(path);
            }
            ledger.forget(&name);
        }
        ledger.save(&self.path)?;
        Ok(removed)
    }

    /// Reads a file of state.
    pub fn read_state(&self, name: &str) -> Result<Option<Value>> {
        read_state(&self.path, name)
    }

    /// Writes a JSON object as a file of state. Another program's file of that name is refused.
    pub fn write_state(&self, name: &str, content: Value) -> Result<()> {
        self.check_writable()?;
        // Reading it is what refuses a file that is not ours.
        self.read_state(name)?;
        write_whole(&self.path.join(name), versioned(content).as_bytes())
    }

    /// From here on the folder is this command's, if that has results.
    pub(super) fn mark_as_ours(&self) -> Result<()> {
        if self.has_results { self.results().ledger.save(&self.path) } else { Ok(()) }
    }
}
