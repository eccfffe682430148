//! The file that `--pgn` adds games to. It gets whole games or none.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use andernach_files::out::append_pgn;
use andernach_support::{Error, Result};

pub struct PgnFile {
    path: PathBuf,
    file: File,
}

impl PgnFile {
    pub fn open(path: &Path) -> Result<PgnFile> {
        Ok(PgnFile { path: path.into(), file: append_pgn(path)? })
    }

    /// Opens a file to which an earlier command was adding these games when it died, and leaves it
    /// with one copy of them, however far that command got.
    pub fn open_completing(path: &Path, games: &str) -> Result<PgnFile> {
        if path.is_file() {
            let taken_back = take_back(path, games.as_bytes());
            taken_back.map_err(|cause| Error::io("write", path.display(), cause))?;
        }
        let mut file = PgnFile::open(path)?;
        file.append(games)?;
        Ok(file)
    }

    pub fn append(&mut self, games: &str) -> Result<()> {
        let appended = self.append_whole(games.as_bytes());
        appended.map_err(|cause| Error::io("write", self.path.display(), cause))
    }

    fn append_whole(&mut self, games: &[u8]) -> io::Result<()> {
        if !self.file.metadata()?.is_file() {
            return self.file.write_all(games);
        }
        // Other matches may be adding to the file, and their games must not be cut off with ours.
        // Some network file systems have no locks, which is no reason to keep no games.
        let _ = self.file.lock();
        let length = self.file.metadata()?.len();
        let written = self.file.write_all(games);
        if written.is_err() {
            self.file.set_len(length)?;
        }
        let _ = self.file.unlock();
        written
    }
}

/// Cuts off the longest start of `games` that the file ends with.
fn take_back(path: &Path, games: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let _ = file.lock();
    let length = file.metadata()?.len();
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(games.len() as u64)))?;
    file.read_to_end(&mut tail)?;
    match (0..tail.len()).find(|&start| games.starts_with(&tail[start..])) {
        Some(start) => file.set_len(length - (tail.len() - start) as u64),
        None => Ok(()),
    }
}
