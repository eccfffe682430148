//! Questions about paths, which several kinds of file ask.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use andernach_support::{Result, refuse};

/// Whether this is an address such as `s3://…`, and not a path on this machine.
pub fn is_url(location: &Path) -> bool {
    location.to_string_lossy().contains("://")
}

/// Whether writing at this path would destroy anything. An empty file has nothing to lose.
pub fn is_occupied(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| !found.is_file() || found.len() > 0)
}

pub fn check_local(path: &Path) -> Result<()> {
    if is_url(path) {
        refuse!("games cannot be written to {}; give a file on this machine", path.display());
    }
    Ok(())
}

/// The path `.NAME.SUFFIX` in the file's folder.
pub fn hidden_beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(format!(".{suffix}"));
    path.with_file_name(name)
}
