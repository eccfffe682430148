//! Text files as people save them: compressed or not, in UTF-8, UTF-16 or Latin-1.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result, refuse};

pub type Stream = Box<dyn BufRead + Send>;

fn buffered(input: impl Read + Send + 'static) -> Stream {
    Box::new(BufReader::with_capacity(1 << 16, input))
}

fn decode(mut input: Stream) -> io::Result<Stream> {
    input = match input.fill_buf()? {
        [0x1f, 0x8b, ..] => buffered(MultiGzDecoder::new(input)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            buffered(zstd::Decoder::with_buffer(input)?)
        }
        _ => input,
    };
    let mark: &[u8] = match input.fill_buf()? {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => &[],
        // UTF-16 with no byte-order mark.
        [1..=255, 0, 1..=255, 0, ..] => &[0xff, 0xfe],
        [0, 1..=255, 0, 1..=255, ..] => &[0xfe, 0xff],
        [0xef, 0xbb, 0xbf, ..] => {
            input.consume(3);
            return Ok(input);
        }
        _ => return Ok(input),
    };
    Ok(buffered(DecodeReaderBytesBuilder::new().strip_bom(true).build(mark.chain(input))))
}

/// The file's text as UTF-8 or Latin-1, unpacked and with no byte-order mark.
pub fn open(path: &Path) -> Result<Stream> {
    Ok(open_gauged(path)?.0)
}

/// The same for a file that is compiled into the program.
pub fn embedded(bytes: &'static [u8]) -> Stream {
    decode(Box::new(bytes)).expect("the files in the program are whole")
}

/// Tells how much of a file its stream has taken.
pub struct Gauge(File);

impl Gauge {
    /// From 0 to 1. It stays 0 for a pipe.
    pub fn part(&self) -> f64 {
        let (at, length) = ((&self.0).stream_position(), self.0.metadata().map(|file| file.len()));
        at.unwrap_or(0) as f64 / length.unwrap_or(0).max(1) as f64
    }
}

pub fn open_gauged(path: &Path) -> Result<(Stream, Gauge)> {
    let open = |file: File| Ok((decode(buffered(file.try_clone()?))?, Gauge(file)));
    File::open(path).and_then(open).map_err(|cause| Error::io("read", path.display(), cause))
}

/// The whole text of a file of at most this many MiB, with `\n` for each line's end. No-break
/// spaces, which come with text that was copied from a page, become plain ones.
pub fn read(path: &Path, mebibytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    if let Err(cause) = open(path)?.take((mebibytes << 20) + 1).read_to_end(&mut bytes) {
        refuse!("cannot read {}: {cause}; is the file whole?", path.display());
    }
    if bytes.len() as u64 > mebibytes << 20 {
        refuse!("{} is over {mebibytes} MiB long; is it the right file?", path.display());
    }
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect());
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{202f}'], " "))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let text = "name = \"Réti\"\nsize = 8\n";
        let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("{mark}{text}").encode_utf16().flat_map(bytes).collect()
        };
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&utf16("\u{feff}", u16::to_be_bytes)).unwrap();
        let files = [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            text.replace('\n', "\r").chars().map(|c| c as u8).collect(),
            utf16("\u{feff}", u16::to_le_bytes),
            text.replace(' ', "\u{a0}").into_bytes(),
            utf16("", u16::to_le_bytes),
            utf16("", u16::to_be_bytes),
            gzip.finish().unwrap(),
            zstd::bulk::compress(text.as_bytes(), 1).unwrap(),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        for bytes in files {
            std::fs::write(&file, &bytes).unwrap();
            assert_eq!(read(file.path(), 1).unwrap(), text, "{bytes:?}");
        }
        std::fs::write(&file, zstd::bulk::compress(&[b' '; 2 << 20], 1).unwrap()).unwrap();
        assert!(read(file.path(), 1).unwrap_err().to_string().contains("over 1 MiB"));
    }
}
