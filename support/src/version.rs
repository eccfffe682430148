//! The check of a stored file's version. Each format has a version of its own, and a release reads
//! all versions up to the one that it writes.

use thiserror::Error;

/// A file that a later release has written. The message goes after the file's name.
#[derive(Clone, Copy, Debug, Error)]
#[error("has {what} version {found}, and this andernach reads up to {known}; upgrade andernach")]
pub struct TooNew {
    what: &'static str,
    found: u64,
    known: u32,
}

/// `what` names the thing that has the version, as in `format`.
pub fn check_version(what: &'static str, found: impl Into<u64>, known: u32) -> Result<(), TooNew> {
    let found = found.into();
    if found > known.into() { Err(TooNew { what, found, known }) } else { Ok(()) }
}
