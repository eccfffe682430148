//! A single file of games, as `export --out`, `analyse --out` and `match --pgn` write.
//!
//! Its name must not promise another format, and games are added to it only if it is plain PGN.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use andernach_rules::pgn::Reader;
use andernach_support::{Error, Result, refuse};

use super::{OutFile, Provenance};
use crate::paths::check_local;

/// Extensions that promise something other than plain PGN.
const OTHER_FORMATS: &str = "7z bz2 csv db epd fen games gz htm html ini json jsonl md parquet pdf \
    png safetensors sqlite svg tar targets toml tsv xls xlsx xml xz yaml yml zip zst";

/// How much of a file is read to judge whether it is PGN.
const SAMPLE_BYTES: u64 = 1 << 16;

fn check_name(path: &Path) -> Result<()> {
    check_local(path)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if OTHER_FORMATS.split(' ').any(|other| other == extension) {
        refuse!(
            "{} is named as a .{extension} file, but the games are written as plain PGN; \
             end the name in .pgn",
            path.display()
        );
    }
    Ok(())
}

/// [`OutFile::claim`], for a file of games.
pub fn claim_pgn(path: &Path, provenance: Provenance) -> Result<OutFile> {
    check_name(path)?;
    OutFile::claim(path, provenance)
}

/// Opens a file to add games at its end. One that is there already must be PGN in plain text.
/// A pipe or a device is written to as it is.
pub fn append_pgn(path: &Path) -> Result<File> {
    check_name(path)?;
    let failure = |cause| Error::io("write", path.display(), cause);
    let mut last_byte = [b'\n'];
    if path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        let mut old = File::open(path).map_err(failure)?;
        let mut start = Vec::new();
        (&old).take(SAMPLE_BYTES).read_to_end(&mut start).map_err(failure)?;
        if !starts_as_pgn(&start) {
            refuse!(
                "{} is not plain PGN, so adding games would spoil it; choose another name",
                path.display()
            );
        }
        old.seek(SeekFrom::End(-1))
            .and_then(|_| old.read_exact(&mut last_byte))
            .map_err(failure)?;
    }
    let mut file = File::options().create(true).append(true).open(path).map_err(failure)?;
    if last_byte != [b'\n'] {
        file.write_all(b"\n\n").map_err(failure)?;
    }
    Ok(file)
}

/// Whether this is the start of plain PGN, which is blank, or has a tag or a first move. A zero byte
/// shows a compressed file or UTF-16.
fn starts_as_pgn(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim();
    let has_tags = || Reader::new(text.as_bytes()).flatten().any(|game| !game.tags().is_empty());
    !bytes.contains(&0) && (text.is_empty() || text.starts_with("1.") || has_tags())
}
