//! [`Storage`] in a directory on this machine.

use std::fs;
use std::path::PathBuf;

use andernach_files::{NewFile, read_whole, unless_missing};
use andernach_support::{Error, Result};

use crate::{Object, Storage};

/// A draft that has not been written to for longer than this has lost its writer.
const ABANDONED_AFTER_SECONDS: u64 = 300;

/// A key is a path from this directory.
#[derive(Clone, Debug)]
pub struct Directory(pub PathBuf);

fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().to_string_lossy().starts_with(NewFile::DRAFT_PREFIX)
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
        let mut file = NewFile::create(&self.0.join(key))?;
        file.write(bytes)?;
        file.finish_if_absent()
    }

    fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        read_whole(&self.0.join(key))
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
