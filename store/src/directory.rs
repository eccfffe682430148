//! [`Storage`] in a directory on this machine.
//!
//! A file is written under a hidden temporary name, synced to the disk, and then renamed. So neither
//! a reader nor a restart after a crash ever finds a part of one.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use andernach_support::{Error, Result};
use tempfile::NamedTempFile;

use crate::{Object, Storage};

const TEMPORARY_PREFIX: &str = ".unfinished-";
/// A temporary file that has not been written to for longer than this has lost its writer.
const ABANDONED_AFTER_SECONDS: u64 = 300;
/// No file of a run comes near this size, so a larger one is not read into memory.
const MOST_FILE_BYTES: u64 = 2 << 30;

/// A key is a path from this directory.
#[derive(Clone, Debug)]
pub struct Directory(pub PathBuf);

/// Writes a temporary file in the folder of `path`, from where it can be renamed atomically.
fn write_temporary(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `tempfile` by itself would make a file that only its owner can read.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// Replaces a file, so that a reader finds the old one or the new one and never a part.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || write_temporary(path, bytes)?.persist(path).map_err(|failure| failure.error);
    write().map(drop).map_err(|cause| Error::io("write", path.display(), cause))
}

/// Turns "not found" into None.
fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
        && age().is_some_and(|age| age.as_secs() > ABANDONED_AFTER_SECONDS)
}

impl Directory {
    /// Removes what killed writers left half written. A file of the last minutes may be a live
    /// worker's, and stays.
    pub fn remove_abandoned(&self) {
        let Ok(entries) = fs::read_dir(&self.0) else { return };
        for entry in entries.flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                Directory(entry.path()).remove_abandoned();
            } else if is_abandoned(&entry) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Storage for Directory {
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool> {
        let path = self.0.join(key);
        let put = || match write_temporary(&path, bytes)?.persist_noclobber(&path) {
            Ok(_) => Ok(true),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure.error),
        };
        put().map_err(|cause| Error::io("write", path.display(), cause))
    }

    fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(key);
        if fs::metadata(&path).is_ok_and(|file| file.len() > MOST_FILE_BYTES) {
            let fault = "it is over 2 GiB long".into();
            return Err(Error::Damaged { place: self.place(key), fault });
        }
        unless_missing(fs::read(&path)).map_err(|cause| Error::io("read", path.display(), cause))
    }

    fn has(&self, key: &str) -> Result<bool> {
        self.0.join(key).try_exists().map_err(|cause| Error::io("read", self.place(key), cause))
    }

    fn list(&self, folder: &str, after: &str) -> Result<Vec<Object>> {
        let path = self.0.join(folder);
        let list = || {
            let mut objects = Vec::new();
            for entry in unless_missing(fs::read_dir(&path))?.into_iter().flatten() {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                // The trainer may delete a file between the listing and this look at it.
                if !name.starts_with('.')
                    && name.as_str() > after
                    && let Some(file) = unless_missing(entry.metadata())?
                {
                    objects.push(Object { name, bytes: file.len(), modified: file.modified()? });
                }
            }
            objects.sort();
            Ok(objects)
        };
        list().map_err(|cause| Error::io("list", path.display(), cause))
    }

    fn delete(&self, key: &str) -> Result<()> {
        let path = self.0.join(key);
        let deleted = unless_missing(fs::remove_file(&path));
        deleted.map(drop).map_err(|cause| Error::io("delete", path.display(), cause))
    }

    fn place(&self, key: &str) -> String {
        let path = if key.is_empty() { self.0.clone() } else { self.0.join(key) };
        path.display().to_string()
    }
}
