//! An `--out` file that stands alone, as `export` and `analyse` write.
//!
//! It keeps the rule of an `--out` folder: a file is replaced only by the same work, and only while
//! it is just as we wrote it. In place of the folder's ledger it has a [`Receipt`].

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use andernach_support::{Result, refuse};
use same_file::is_same_file;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{read_state, versioned};
use crate::paths::{check_local, hidden_beside, is_occupied};
use crate::{NewFile, checksum, write_whole};

/// The work that a file is the result of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    command: String,
    /// The full path or the address of what the command read.
    source: String,
    /// Tells a run from an earlier one in the same place.
    seed: Option<u64>,
}

impl Provenance {
    pub fn of_file(command: &str, source: &Path) -> Provenance {
        let source = source.canonicalize().unwrap_or_else(|_| source.into());
        Provenance { command: command.into(), source: source.display().to_string(), seed: None }
    }

    pub fn of_run(command: &str, location: &str, seed: u64) -> Provenance {
        Provenance { seed: Some(seed), ..Provenance::of_file(command, Path::new(location)) }
    }
}

/// The hidden file `.NAME.andernach.json` beside a result, which says whose that is.
#[derive(Debug, Serialize, Deserialize)]
struct Receipt {
    provenance: Provenance,
    /// Of the result's last version and of the one before. The receipt is written before the result
    /// is renamed into place, so after a crash it may be either.
    checksums: Vec<String>,
}

impl Receipt {
    fn path(result: &Path) -> PathBuf {
        hidden_beside(result, "andernach.json")
    }

    fn load(result: &Path) -> Result<Option<Receipt>> {
        let path = Receipt::path(result);
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        let stored = read_state(folder, &name.to_string_lossy())?;
        Ok(stored.and_then(|stored| serde_json::from_value(stored).ok()))
    }

    fn save(&self, result: &Path) -> Result<()> {
        write_whole(&Receipt::path(result), versioned(json!(self)).as_bytes())
    }
}

/// Refuses unless the file is absent, or an unchanged result of the same work. Returns its checksum.
fn check_replaceable(path: &Path, provenance: &Provenance) -> Result<Option<String>> {
    if !is_occupied(path) {
        return Ok(None);
    }
    let fault = match Receipt::load(path)? {
        None => format!("holds something that {} did not write here", provenance.command),
        Some(Receipt { provenance: Provenance { command, source, seed }, .. })
            if command != provenance.command || source != provenance.source =>
        {
            let kind = if seed.is_some() { "the run" } else { "the file" };
            format!("holds what {command} made of {kind} {source}")
        }
        Some(receipt) if receipt.provenance != *provenance => {
            format!("holds what {} made of an earlier run in that place", provenance.command)
        }
        Some(receipt) => match checksum(path)? {
            found if receipt.checksums.contains(&found) => return Ok(Some(found)),
            _ => format!("has changed since {} wrote it", provenance.command),
        },
    };
    refuse!("{} {fault}, and would be replaced; move it, or choose another name", path.display())
}

/// A result on its way to its path. Until it is finished any old version stands, and dropping it
/// leaves no trace.
#[derive(Debug)]
pub struct OutFile {
    path: PathBuf,
    provenance: Provenance,
    file: NewFile,
}

impl OutFile {
    /// Refuses, and changes nothing, if the path has a file that may not be replaced.
    pub fn claim(path: &Path, provenance: Provenance) -> Result<OutFile> {
        check_local(path)?;
        if path.file_name().is_none() || path.exists() && !path.is_file() {
            refuse!("{} is not a plain file; choose another name", path.display());
        }
        if is_same_file(path, &provenance.source).unwrap_or(false) {
            refuse!("{} is the file that is being read; choose another name", path.display());
        }
        check_replaceable(path, &provenance)?;
        Ok(OutFile { path: path.into(), provenance, file: NewFile::create_exclusive(path)? })
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.file.write(bytes)
    }

    /// Puts the result in place.
    pub fn finish(mut self) -> Result<()> {
        // Hours may have passed since the claim, in which the user may have edited the old version.
        let Ok(old) = check_replaceable(&self.path, &self.provenance) else {
            let place = self.path.display().to_string();
            let aside = self.put_aside("new")?;
            refuse!("{place} has changed meanwhile, so the result is in {}", aside.display());
        };
        let checksums = [checksum(self.file.draft()?)?].into_iter().chain(old).collect();
        Receipt { provenance: self.provenance, checksums }.save(&self.path)?;
        self.file.finish()
    }

    /// Keeps a result that was cut short, and returns its path. It never replaces an earlier one,
    /// which may be whole, but then goes beside it.
    pub fn finish_early(self) -> Result<PathBuf> {
        if is_occupied(&self.path) {
            return self.put_aside("stopped");
        }
        let path = self.path.clone();
        self.finish()?;
        Ok(path)
    }

    /// Gives the result the first free name like `games.LABEL-1.pgn`.
    fn put_aside(self, label: &str) -> Result<PathBuf> {
        let extension = self.path.extension().map(|it| format!(".{}", it.display()));
        let extension = extension.unwrap_or_default();
        let mut names =
            (1u64..).map(|number| self.path.with_extension(format!("{label}-{number}{extension}")));
        let free = names.find(|name| !is_occupied(name)).expect("the numbers have no end");
        self.file.finish_as(&free)?;
        Ok(free)
    }
}

/// For the writers of other crates. [`OutFile::finish`] must still be called.
impl Write for OutFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(io::Error::other)
    }
}
