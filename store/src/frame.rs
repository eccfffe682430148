//! The wrapper of a shard's two files, and a [`Reader`] for the body inside it.
//!
//! A file starts with four magic bytes, the format's version (u32) and the XXH3-64 of the rest
//! (u64), both little-endian. The rest is the body, as one zstd frame.

use std::io::Read;

use andernach_support::Fault;
use xxhash_rust::xxh3::xxh3_64;

const VERSION: u32 = 1;
const ZSTD_LEVEL: i32 = 1;
/// Keeps a damaged or hostile file from filling the memory as it is unpacked.
const MAX_BODY_BYTES: u64 = 64 << 20;

/// The whole file for this body.
pub fn pack(magic: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let packed = zstd::bulk::compress(body, ZSTD_LEVEL).expect("compressing in memory cannot fail");
    [&magic[..], &VERSION.to_le_bytes(), &xxh3_64(&packed).to_le_bytes(), &packed].concat()
}

/// The body of a file that [`pack`] made with this magic.
pub fn unpack(magic: &[u8; 4], file: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut reader = Reader::new(file);
    if reader.array()? != *magic {
        return Err(Fault::damaged("it does not start as a shard does"));
    }
    let version = u32::from_le_bytes(reader.array()?);
    Fault::check_version(version, VERSION)?;
    let checksum = u64::from_le_bytes(reader.array()?);
    if checksum != xxh3_64(reader.rest) {
        return Err(Fault::damaged("its checksum is wrong"));
    }

    let mut body = Vec::new();
    let decoder = zstd::Decoder::with_buffer(reader.rest).map_err(Fault::damaged)?;
    decoder.take(MAX_BODY_BYTES + 1).read_to_end(&mut body).map_err(Fault::damaged)?;
    if body.len() as u64 > MAX_BODY_BYTES {
        return Err(Fault::damaged("it unpacks to over 64 MiB"));
    }
    Ok(body)
}

/// Takes fields off the front of a slice. To ask for more than is left is a [`Fault`].
pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { rest: bytes }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..count).ok_or_else(|| Fault::damaged("it is cut short"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    /// Takes `count` fields of `N` bytes each.
    pub fn arrays<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]], Fault> {
        Ok(self.take(count * N)?.as_chunks().0)
    }

    /// Takes a length or a count, which is stored as a little-endian u16.
    pub fn length(&mut self) -> Result<usize, Fault> {
        Ok(u16::from_le_bytes(self.array()?).into())
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    const MAGIC: &[u8; 4] = b"TEST";

    #[track_caller]
    pub(crate) fn assert_fault<T>(result: Result<T, Fault>, expected: &str) {
        let Err(fault) = result else { panic!("it was accepted") };
        let message = fault.at("the file".into()).to_string();
        assert!(message.contains(expected), "{message}");
    }

    #[test]
    fn a_file_is_magic_version_checksum_and_a_zstd_frame() {
        let file = pack(MAGIC, b"body");
        assert_eq!(file[..8], *b"TEST\x01\0\0\0");
        assert_eq!(file[8..16], xxh3_64(&file[16..]).to_le_bytes());
        assert_eq!(zstd::decode_all(&file[16..]).unwrap(), b"body");
        assert_eq!(unpack(MAGIC, &file).unwrap(), b"body");
        assert_eq!(unpack(MAGIC, &pack(MAGIC, b"")).unwrap(), b"");
    }

    #[test]
    fn each_field_is_checked() {
        let file = pack(MAGIC, b"body");
        let with_byte = |offset: usize, byte: u8| {
            let mut changed = file.clone();
            changed[offset] = byte;
            unpack(MAGIC, &changed)
        };
        assert_fault(with_byte(3, b'X'), "does not start as a shard does");
        assert_fault(with_byte(4, 0), "format version 0");
        assert_fault(with_byte(4, 2), "has format version 2, and this andernach reads up to 1");
        for (offset, &byte) in file.iter().enumerate().skip(8) {
            assert_fault(with_byte(offset, !byte), "its checksum is wrong");
        }
        for length in 0..16 {
            assert_fault(unpack(MAGIC, &file[..length]), "it is cut short");
        }
    }

    #[test]
    fn a_bad_zstd_frame_is_damage_whatever_its_checksum() {
        let file = pack(MAGIC, b"body");
        for rest in [b"not zstd", &file[16..file.len() - 1]] {
            let forged = [&file[..8], &xxh3_64(rest).to_le_bytes(), rest].concat();
            assert_fault(unpack(MAGIC, &forged), "is damaged");
        }
    }

    #[test]
    fn a_body_has_at_most_64_mib() {
        let zeros = vec![0; 67_108_865];
        assert_fault(unpack(MAGIC, &pack(MAGIC, &zeros)), "over 64 MiB");
        assert_eq!(unpack(MAGIC, &pack(MAGIC, &zeros[1..])).unwrap().len(), 67_108_864);
    }

    #[test]
    fn a_reader_takes_fields_in_turn() {
        let mut reader = Reader::new(&[2, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
        assert_eq!(reader.length().unwrap(), 0x102);
        assert_eq!(reader.array().unwrap(), [3, 4]);
        assert_eq!(reader.arrays(2).unwrap(), [[5, 6, 7], [8, 9, 10]]);
        assert!(!reader.is_empty());
        assert_fault(reader.take(2), "it is cut short");
        assert_eq!(reader.take(1).unwrap(), [11]);
        assert!(reader.is_empty());
    }
}
