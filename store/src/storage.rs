//! The few operations that a run needs, which an object store can also serve.

use std::fmt::Debug;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use andernach_support::{Error, Result, refuse};
use tempfile::NamedTempFile;

use crate::bucket::Bucket;

/// An entry of a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Object {
    pub name: String,
    pub bytes: u64,
    pub modified: SystemTime,
}

/// Immutable objects under keys such as `nets/0000000032.safetensors`.
pub trait Storage: Debug + Send + Sync {
    /// Stores the whole object or nothing. False if the key was taken.
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool>;
    fn get(&self, key: &str) -> Result<Option<Vec<u8>>>;
    fn has(&self, key: &str) -> Result<bool>;
    /// The objects and folders in a folder whose names come after `after`, in order.
    fn list(&self, folder: &str, after: &str) -> Result<Vec<Object>>;
    fn delete(&self, key: &str) -> Result<()>;
    /// Where the user finds this key.
    fn place(&self, key: &str) -> String;
}

pub fn is_url(location: &Path) -> bool {
    location.to_string_lossy().contains("://")
}

/// The storage at a directory's path, or at `s3://BUCKET/NAME`.
pub fn storage(location: &Path) -> Result<Arc<dyn Storage>> {
    match location.to_string_lossy().split_once("://") {
        None => Ok(Arc::new(Directory(location.into()))),
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("s3") => {
            Ok(Arc::new(Bucket::open(&location.to_string_lossy())?))
        }
        Some((scheme, _)) => {
            refuse!("a run cannot be at {scheme}://; give a directory, or s3://BUCKET/NAME")
        }
    }
}

#[derive(Clone, Debug)]
pub struct Directory(pub PathBuf);

const UNFINISHED: &str = ".unfinished-";
/// No file of a run comes near this.
const LARGEST: u64 = 2 << 30;

fn synced_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// Replaces a file, so that a reader finds the old one or the new one and never a part.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || synced_beside(path, bytes)?.persist(path).map_err(|failure| failure.error);
    write().map(drop).map_err(|cause| Error::io("write", path.display(), cause))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl Directory {
    /// Removes what killed writers left half written. A file of the last minutes may be a live
    /// worker's, and stays.
    pub fn sweep(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                Directory(entry.path()).sweep();
            } else if entry.file_name().to_string_lossy().starts_with(UNFINISHED)
                && age().is_some_and(|age| age.as_secs() > 300)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Storage for Directory {
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool> {
        let path = self.0.join(key);
        let put = || match synced_beside(&path, bytes)?.persist_noclobber(&path) {
            Ok(_) => Ok(true),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure.error),
        };
        put().map_err(|cause| Error::io("write", path.display(), cause))
    }

    fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(key);
        if fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST) {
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
        if key.is_empty() { self.0.clone() } else { self.0.join(key) }.display().to_string()
    }
}
