//! Text files as people save them: compressed or not, in UTF-8, UTF-16 or Latin-1.
//!
//! A file is judged by its first bytes, and never by its name. `niffler` unpacks gzip and zstd, and
//! `encoding_rs_io` then obeys and removes a byte-order mark. Both work on streams, so a file may be
//! of any size, or a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use niffler::send::compression::Format;

use crate::{Error, Result, refuse};

const BUFFER_BYTES: usize = 1 << 16;
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

/// A file's text as UTF-8 or Latin-1, unpacked and with no byte-order mark. Only the whole of a
/// text tells those two apart, so that is left to whoever reads the stream.
pub type Stream = Box<dyn BufRead + Send>;

fn buffered(input: impl Read + Send + 'static) -> Stream {
    Box::new(BufReader::with_capacity(BUFFER_BYTES, input))
}

fn decompress(mut input: Stream) -> io::Result<Stream> {
    let start = input.fill_buf()?;
    // `pzstd` starts its files with a skippable frame (RFC 8878, 3.1.2), which `niffler` does not
    // know for zstd.
    if matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]) {
        return Ok(buffered(zstd::Decoder::with_buffer(input)?));
    }
    // `niffler` is asked before it is given the stream, which it would lose in failing on a text
    // of under five bytes, or on one that starts with "BZ", as bzip2 does.
    let format = niffler::send::sniff(Box::new(start)).map(|(_, format)| format);
    if !matches!(format, Ok(Format::Gzip | Format::Zstd)) {
        return Ok(input);
    }
    let (unpacked, _) = niffler::send::get_reader(Box::new(input)).map_err(io::Error::other)?;
    Ok(buffered(unpacked))
}

/// Knows UTF-16 with no byte-order mark by the zero bytes of its first two characters. Neither
/// `encoding_rs_io` nor `chardetng` detects it, since they follow the web's standard, which does not.
fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn decode(input: Stream) -> io::Result<Stream> {
    let mut input = decompress(input)?;
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(unmarked_utf16(input.fill_buf()?))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    Ok(buffered(decoder))
}

/// Opens a file that may be too long to hold in memory.
pub fn open(path: &Path) -> Result<Stream> {
    let (stream, _) = open_gauged(path)?;
    Ok(stream)
}

/// As [`open`], for a file that is compiled into the program.
pub fn embedded(bytes: &'static [u8]) -> Stream {
    decode(Box::new(bytes)).expect("the files in the program are whole")
}

/// Tells how much of a file its stream has read, for a progress bar. It is a second handle of the
/// open file, and so shares the stream's position.
pub struct Gauge(File);

impl Gauge {
    /// The fraction that has been read, from 0 to 1. It stays 0 for a pipe.
    pub fn part(&self) -> f64 {
        let mut file = &self.0;
        let position = file.stream_position().unwrap_or(0);
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        position as f64 / length.max(1) as f64
    }
}

/// As [`open`], with a [`Gauge`] of the stream's progress.
pub fn open_gauged(path: &Path) -> Result<(Stream, Gauge)> {
    let open = || {
        let file = File::open(path)?;
        let stream = decode(buffered(file.try_clone()?))?;
        Ok((stream, Gauge(file)))
    };
    open().map_err(|cause| Error::io("read", path.display(), cause))
}

/// The whole text of a file of at most this many MiB, with `\n` for each line's end. No-break
/// spaces, which come with text that was copied from a page, become plain ones.
pub fn read(path: &Path, mebibytes: u64) -> Result<String> {
    let most_bytes = mebibytes << 20;
    let mut bytes = Vec::new();
    if let Err(cause) = open(path)?.take(most_bytes + 1).read_to_end(&mut bytes) {
        refuse!("cannot read {}: {cause}; is the file whole?", path.display());
    }
    if bytes.len() as u64 > most_bytes {
        refuse!("{} is over {mebibytes} MiB long; is it the right file?", path.display());
    }
    // A detector such as `chardetng` would guess among all legacy encodings, and on a few accented
    // letters may guess wrongly. PGN's standard names Latin-1.
    let text = match str::from_utf8(&bytes) {
        Ok(text) => text.into(),
        Err(_) => encoding_rs::mem::decode_latin1(&bytes),
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(NO_BREAK_SPACES, " "))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const TEXT: &str = "name = \"Réti\"\nsize = 8\n";

    fn read_saved(bytes: &[u8]) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(file.path(), 1)
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn zstd(bytes: &[u8]) -> Vec<u8> {
        zstd::bulk::compress(bytes, 1).unwrap()
    }

    fn encodings(text: &str) -> [Vec<u8>; 7] {
        let marked = format!("\u{feff}{text}");
        [
            text.into(),
            marked.as_bytes().into(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.chars().map(|latin1| latin1 as u8).collect(),
        ]
    }

    fn packings(bytes: &[u8]) -> [Vec<u8>; 6] {
        let (first, second) = bytes.split_at(bytes.len() / 2);
        let skippable_frame = b"\x5e\x2a\x4d\x18\x03\0\0\0abc";
        [
            bytes.into(),
            gzip(bytes),
            [gzip(first), gzip(second)].concat(),
            zstd(bytes),
            [zstd(first), zstd(second)].concat(),
            [skippable_frame.into(), zstd(bytes)].concat(),
        ]
    }

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let longer_than_the_buffers = TEXT.repeat(2 * BUFFER_BYTES / TEXT.len());
        for text in [TEXT, &longer_than_the_buffers] {
            for (encoding, encoded) in encodings(text).iter().enumerate() {
                for (packing, file) in packings(encoded).iter().enumerate() {
                    assert!(read_saved(file).unwrap() == text, "{encoding}, {packing}");
                }
            }
        }
    }

    #[test]
    fn line_ends_and_no_break_spaces_become_plain() {
        for (plain, saved) in [("\n", "\r\n"), ("\n", "\r"), (" ", "\u{a0}"), (" ", "\u{202f}")] {
            assert_eq!(read_saved(TEXT.replace(plain, saved).as_bytes()).unwrap(), TEXT);
        }
    }

    #[test]
    fn a_text_may_be_short_or_start_as_a_packed_file_does() {
        for text in ["", "*", "e4", "1.e4", "BZ6/8/8", "hb6/8/8"] {
            assert_eq!(read_saved(text.as_bytes()).unwrap(), text);
            assert_eq!(read_saved(format!("\u{feff}{text}").as_bytes()).unwrap(), text);
        }
    }

    #[test]
    fn latin1_may_follow_the_mark_of_utf8() {
        assert_eq!(read_saved(b"\xef\xbb\xbfR\xe9ti").unwrap(), "Réti");
    }

    #[test]
    fn a_packed_file_that_is_cut_short_is_refused() {
        for file in [gzip(TEXT.as_bytes()), zstd(TEXT.as_bytes())] {
            let error = read_saved(&file[..file.len() - 1]).unwrap_err();
            assert!(error.to_string().starts_with("cannot read"), "{error}");
        }
    }

    #[test]
    fn the_limit_is_on_the_unpacked_text() {
        let spaces = |count| read_saved(&zstd(&vec![b' '; count]));
        assert_eq!(spaces(1 << 20).unwrap().len(), 1 << 20);
        assert!(spaces((1 << 20) + 1).unwrap_err().to_string().contains("over 1 MiB"));
    }
}
