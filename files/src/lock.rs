//! A file that one process at a time may hold.
//!
//! It is the operating system's lock on the open file that counts, and not the file's being there. So
//! a file that a killed process has left behind keeps nobody out.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use andernach_support::{Error, Result};
use same_file::Handle;

/// An open file under the system's lock, which ends with the process, however that ends.
/// Dropping it deletes the file.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    handle: Handle,
}

impl Lock {
    /// Makes the file and its folders if need be. None if another process holds it.
    pub fn take(path: &Path) -> Result<Option<Lock>> {
        Lock::try_take(path).map_err(|cause| Error::io("write", path.display(), cause))
    }

    fn try_take(path: &Path) -> io::Result<Option<Lock>> {
        loop {
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            let file = File::options().write(true).create(true).truncate(false).open(path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
            let lock = Lock { path: path.into(), handle: Handle::from_file(file)? };
            // The last holder may have removed the file between our opening and our locking it.
            if lock.is_in_place() {
                return Ok(Some(lock));
            }
        }
    }

    /// Whether the path still leads to the file that is locked.
    fn is_in_place(&self) -> bool {
        Handle::from_path(&self.path).is_ok_and(|found| found == self.handle)
    }

    pub(crate) fn file(&self) -> &File {
        self.handle.as_file()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
