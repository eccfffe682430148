//! The checksum by which a file is known again. It is read in pieces, so it may be of any length.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use andernach_support::{Error, Result};
use xxhash_rust::xxh3::Xxh3;

const BUFFER_BYTES: usize = 1 << 16;

/// The XXH3-64 of a file, in hexadecimal.
pub fn checksum(path: &Path) -> Result<String> {
    let read = || -> io::Result<String> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
        let mut hasher = Xxh3::new();
        while let chunk @ [_, ..] = file.fill_buf()? {
            let length = chunk.len();
            hasher.update(chunk);
            file.consume(length);
        }
        Ok(format!("{:016x}", hasher.digest()))
    };
    read().map_err(|cause| Error::io("read", path.display(), cause))
}
