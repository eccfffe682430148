//! Text files as people save them: compressed or not, and in any common encoding.
//!
//! A file is judged by its bytes, and never by its name. `niffler` unpacks gzip and zstd,
//! `chardetng` names the encoding unless a byte-order mark does, and `encoding_rs_io` decodes it.
//! All work on streams, so a file may be of any size, or a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use niffler::send::compression::Format;

use crate::{Error, Mistake, Result, refuse};

const BUFFER_BYTES: usize = 1 << 16;
/// The detector sees this much, which is the first buffer that is not plain ASCII and what follows.
const SAMPLE_BYTES: usize = 2 * BUFFER_BYTES;
/// The detector takes its prior from a top-level domain. PGN's standard names Latin-1, so where a
/// few accented letters fit several encodings, a Western European one should win.
const WESTERN_DOMAIN: &[u8] = b"fr";
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

/// A file's text as UTF-8, unpacked and with no byte-order mark.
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

fn decode(mut input: Stream) -> io::Result<Stream> {
    let mut sample = Vec::new();
    input.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)))
        .bom_override(true)
        .strip_bom(true)
        .build(Cursor::new(sample).chain(input));
    Ok(buffered(decoder))
}

/// Starts to decode only where the input stops being ASCII. That tells the detector nothing, and a
/// long file's first accent may come very late.
struct LazyDecoder {
    input: Stream,
    has_started: bool,
}

impl Read for LazyDecoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_started && !self.input.fill_buf()?.is_ascii() {
            self.has_started = true;
            self.input = decode(std::mem::replace(&mut self.input, Box::new(io::empty())))?;
        }
        self.input.read(buffer)
    }
}

/// The text of a file that has these bytes, and goes by this name in errors.
fn to_text(bytes: impl Read + Send + 'static, name: &Path) -> Result<Stream> {
    let input = decompress(buffered(bytes));
    let input = input.map_err(|cause| Error::io("read", name.display(), cause))?;
    let mut text = buffered(LazyDecoder { input, has_started: false });
    if text.fill_buf().map_err(|cause| unreadable(name, cause))?.contains(&0) {
        refuse!(
            "{} is not text, or is UTF-16 with no byte-order mark; save it as UTF-8",
            name.display()
        );
    }
    Ok(text)
}

fn unreadable(name: &Path, cause: io::Error) -> Mistake {
    Mistake(format!("cannot read {}: {cause}; is the file whole?", name.display()))
}

/// Opens a file that may be too long to hold in memory.
pub fn open(path: &Path) -> Result<Stream> {
    let (stream, _) = open_gauged(path)?;
    Ok(stream)
}

/// As [`open`], for a file that is compiled into the program.
pub fn embedded(bytes: &'static [u8]) -> Stream {
    to_text(bytes, Path::new("")).expect("the files in the program are whole")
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
    let failure = |cause| Error::io("read", path.display(), cause);
    let file = File::open(path).map_err(failure)?;
    let stream = to_text(file.try_clone().map_err(failure)?, path)?;
    Ok((stream, Gauge(file)))
}

/// The whole text of a file of at most this many MiB, with `\n` for each line's end. No-break
/// spaces, which come with text that was copied from a page, become plain ones.
pub fn read(path: &Path, mebibytes: u64) -> Result<String> {
    read_all(open(path)?, path, mebibytes)
}

/// As [`read`], for a file that has been sent to us. `name` stands for it in errors.
pub fn from_bytes(bytes: Vec<u8>, name: &str, mebibytes: u64) -> Result<String> {
    let name = Path::new(name);
    read_all(to_text(Cursor::new(bytes), name)?, name, mebibytes)
}

fn read_all(stream: Stream, name: &Path, mebibytes: u64) -> Result<String> {
    let max_bytes = mebibytes << 20;
    let mut bytes = Vec::new();
    stream.take(max_bytes + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(name, cause))?;
    if bytes.len() as u64 > max_bytes {
        refuse!("{} is over {mebibytes} MiB long; is it the right file?", name.display());
    }
    let text = String::from_utf8_lossy(&bytes);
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

    fn encodings(text: &str) -> [Vec<u8>; 5] {
        let marked = format!("\u{feff}{text}");
        [
            text.into(),
            marked.as_bytes().into(),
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
    fn names_and_comments_read_as_their_code_page_has_them() {
        use encoding_rs::{WINDOWS_1251, WINDOWS_1252};
        let western = [
            "Šašková, Žofie\"]\n[Black \"O’Brien\"]\n{cœur à €5}",
            "Ibáñez",
            "Søren Bech Hansen",
            "Müller, Jürgen",
            "Þórhallsson, Þröstur",
            "Leitão, João",
            "Lékó, Péter",
            "Città di Forlì",
            "Zoë",
            "½-½",
            "1–0",
            "1… e5",
        ];
        let cyrillic = (WINDOWS_1251, "Ботвинник, Михаил Моисеевич");
        for (encoding, part) in western.map(|it| (WINDOWS_1252, it)).into_iter().chain([cyrillic]) {
            let text = format!("[White \"{part}\"]\n\n1. e4 *\n");
            assert_eq!(read_saved(&encoding.encode(&text).0).unwrap(), text);
        }
    }

    #[test]
    fn the_first_accent_may_come_late_and_at_the_edge_of_a_buffer() {
        for ascii_bytes in (3 * BUFFER_BYTES - 3..).take(5) {
            let text = " ".repeat(ascii_bytes) + "Réti";
            for encoded in encodings(&text) {
                assert!(read_saved(&encoded).unwrap() == text, "{ascii_bytes}");
            }
        }
    }

    #[test]
    fn what_is_not_text_is_refused() {
        let unmarked: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&unmarked[..], b"PK\x03\x04\x14\0\0\0"] {
            let error = read_saved(bytes).unwrap_err();
            assert!(
                error.is_mistake() && error.to_string().contains("save it as UTF-8"),
                "{error}"
            );
        }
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
