//! The wrapper of a shard's two files: magic, version, checksum, and a zstd frame.

use std::io::Read;

use andernach_support::Fault;
use xxhash_rust::xxh3::xxh3_64;

const VERSION: u32 = 1;
/// The most bytes that a file may unpack to.
const LARGEST: u64 = 64 << 20;

pub fn pack(magic: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let packed = zstd::bulk::compress(body, 1).expect("compressing in memory cannot fail");
    [&magic[..], &VERSION.to_le_bytes(), &xxh3_64(&packed).to_le_bytes(), &packed].concat()
}

pub fn unpack(magic: &[u8; 4], file: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut reader = Reader(file);
    if reader.array()? != *magic {
        return Err(Fault::damaged("it does not start as a shard does"));
    }
    Fault::check_version(reader.u32()?, VERSION)?;
    if u64::from_le_bytes(reader.array()?) != xxh3_64(reader.0) {
        return Err(Fault::damaged("its checksum is wrong"));
    }
    let mut body = Vec::new();
    let decoder = zstd::Decoder::with_buffer(reader.0).map_err(Fault::damaged)?;
    decoder.take(LARGEST + 1).read_to_end(&mut body).map_err(Fault::damaged)?;
    match body.len() as u64 {
        ..=LARGEST => Ok(body),
        _ => Err(Fault::damaged("it unpacks to over 64 MiB")),
    }
}

/// Takes little-endian numbers off the front of a slice.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.0.split_off(..count).ok_or_else(|| Fault::damaged("it is cut short"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    pub fn arrays<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]], Fault> {
        Ok(self.take(count * N)?.as_chunks().0)
    }

    pub fn u16(&mut self) -> Result<usize, Fault> {
        Ok(u16::from_le_bytes(self.array()?).into())
    }

    pub fn u32(&mut self) -> Result<u32, Fault> {
        Ok(u32::from_le_bytes(self.array()?))
    }
}
