//! A file that gets its name only once it is whole.
//!
//! It is written to the draft `.NAME.unfinished` in the same folder, and renamed at the end. The draft
//! is a [`Lock`], so two commands cannot write one file at once.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use andernach_support::{Error, Result, refuse};

use crate::{Lock, is_url};

const BUFFER_BYTES: usize = 1 << 16;

/// The next version of a file, which is written to a hidden draft beside it. Until it is finished
/// the old version stands, and dropping it leaves no trace. A killed process leaves its draft,
/// which the next one reuses.
#[derive(Debug)]
pub struct NewFile {
    path: PathBuf,
    draft: Lock,
    buffer: Vec<u8>,
}

/// Whether writing at this path would destroy anything. An empty file has nothing to lose.
pub(super) fn is_occupied(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| !found.is_file() || found.len() > 0)
}

pub(super) fn check_local(path: &Path) -> Result<()> {
    if is_url(path) {
        refuse!("games cannot be written to {}; give a file on this machine", path.display());
    }
    Ok(())
}

/// The path `.NAME.SUFFIX` in the file's folder.
pub(super) fn hidden_beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(format!(".{suffix}"));
    path.with_file_name(name)
}

impl NewFile {
    /// The caller has made sure that whatever is at the path may be replaced.
    pub(super) fn create(path: &Path) -> Result<NewFile> {
        let Some(draft) = Lock::take(&hidden_beside(path, "unfinished"))? else {
            refuse!(
                "another command is writing {}; let it end, or choose another name",
                path.display()
            );
        };
        let file = NewFile { path: path.into(), draft, buffer: Vec::new() };
        file.draft.file().set_len(0).map_err(|cause| file.failure(cause))?;
        Ok(file)
    }

    fn failure(&self, cause: io::Error) -> Error {
        Error::io("write", self.path.display(), cause)
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.buffer.extend_from_slice(bytes.as_ref());
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.draft.file().write_all(&self.buffer).map_err(|cause| self.failure(cause))?;
        self.buffer.clear();
        Ok(())
    }

    /// Where all that was written so far can be read.
    pub(super) fn draft(&mut self) -> Result<&Path> {
        self.flush()?;
        Ok(self.draft.path())
    }

    /// Puts the file in the place of the old one.
    pub fn finish(self) -> Result<()> {
        let path = self.path.clone();
        self.finish_as(&path)
    }

    /// Gives the file another name in the same folder.
    pub(super) fn finish_as(mut self, path: &Path) -> Result<()> {
        self.flush()?;
        let renamed = self.draft.file().sync_data().and_then(|()| self.draft.rename(path));
        renamed.map_err(|cause| Error::io("write", path.display(), cause))
    }
}
