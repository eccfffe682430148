//! A file that gets its name only once it is whole.
//!
//! It is written to a hidden draft in the same folder, synced to the disk, and then renamed. So neither
//! a reader nor a restart after a crash ever finds a part of one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use andernach_support::{Error, Result, refuse};
use tempfile::{NamedTempFile, TempPath};

use crate::Lock;
use crate::paths::hidden_beside;

const BUFFER_BYTES: usize = 1 << 16;

/// The next version of a file. Until it is finished the old version stands, and dropping it leaves
/// no trace.
#[derive(Debug)]
pub struct NewFile {
    path: PathBuf,
    draft: NamedTempFile,
    /// On the draft, if no other process may write the file meanwhile. It is dropped after the draft.
    _lock: Option<Lock>,
    buffer: Vec<u8>,
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io("write", path.display(), cause)
}

/// Replaces a file, so that a reader finds the old one or the new one and never a part.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = NewFile::create(path)?;
    file.write(bytes)?;
    file.finish()
}

impl NewFile {
    /// How the name of a draft of [`NewFile::create`] begins. A killed process leaves one behind.
    pub const DRAFT_PREFIX: &str = ".unfinished-";

    /// Starts a file that other processes may be writing too. Each has a draft of its own.
    pub fn create(path: &Path) -> Result<NewFile> {
        let folder = path.parent().filter(|&folder| folder != Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(failure(path))?;
        // `tempfile` by itself would make a file that only its owner can read.
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().prefix(NewFile::DRAFT_PREFIX).make_in(folder, create);
        let draft = draft.map_err(failure(path))?;
        Ok(NewFile { path: path.into(), draft, _lock: None, buffer: Vec::new() })
    }

    /// Starts a file that takes long to write, and refuses if another command is writing it. Its
    /// draft is `.NAME.unfinished`, so the next command reuses what a killed one leaves.
    ///
    /// The caller has made sure that whatever is at the path may be replaced.
    pub(crate) fn create_exclusive(path: &Path) -> Result<NewFile> {
        let draft_path = hidden_beside(path, "unfinished");
        let Some(lock) = Lock::take(&draft_path)? else {
            refuse!(
                "another command is writing {}; let it end, or choose another name",
                path.display()
            );
        };
        let file = lock.file().try_clone().map_err(failure(path))?;
        file.set_len(0).map_err(failure(path))?;
        let draft_path = TempPath::try_from_path(draft_path).map_err(failure(path))?;
        let draft = NamedTempFile::from_parts(file, draft_path);
        Ok(NewFile { path: path.into(), draft, _lock: Some(lock), buffer: Vec::new() })
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let bytes = bytes.as_ref();
        if self.buffer.len() + bytes.len() < BUFFER_BYTES {
            self.buffer.extend_from_slice(bytes);
            return Ok(());
        }
        self.flush()?;
        self.draft.as_file().write_all(bytes).map_err(failure(&self.path))
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.draft.as_file().write_all(&self.buffer).map_err(failure(&self.path))?;
        self.buffer.clear();
        Ok(())
    }

    fn sync(&mut self) -> Result<()> {
        self.flush()?;
        self.draft.as_file().sync_data().map_err(failure(&self.path))
    }

    /// Where all that was written so far can be read.
    pub(crate) fn draft(&mut self) -> Result<&Path> {
        self.flush()?;
        Ok(self.draft.path())
    }

    /// Puts the file in the place of the old one.
    pub fn finish(self) -> Result<()> {
        let path = self.path.clone();
        self.finish_as(&path)
    }

    /// Gives the file another name in the same folder.
    pub(crate) fn finish_as(mut self, path: &Path) -> Result<()> {
        self.sync()?;
        self.draft.persist(path).map(drop).map_err(|refusal| failure(path)(refusal.error))
    }

    /// Gives the file its name, unless there is a file of that name. Returns whether it did.
    pub fn finish_if_absent(mut self) -> Result<bool> {
        self.sync()?;
        match self.draft.persist_noclobber(&self.path) {
            Ok(_) => Ok(true),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(refusal) => Err(failure(&self.path)(refusal.error)),
        }
    }
}
