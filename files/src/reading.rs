//! Reads one of the program's own files into memory.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use andernach_support::{Error, Result};

/// No file of ours comes near this size, so a larger one is not read.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// Turns "not found" into None.
pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// None if there is no such file.
pub fn read_whole(path: &Path) -> Result<Option<Vec<u8>>> {
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        let fault = "it is over 2 GiB long".into();
        return Err(Error::Damaged { place: path.display().to_string(), fault });
    }
    unless_missing(fs::read(path)).map_err(|cause| Error::io("read", path.display(), cause))
}
