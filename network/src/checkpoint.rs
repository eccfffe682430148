//! A net together with the file that it was read from.
//!
//! A measurement knows a net by its file, and keeps a copy of that. Encoding the net again would not
//! do, since a later release may write the same weights differently.

use std::fmt;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::Net;
use crate::tensors::FormatError;

/// The bytes of a checkpoint.
#[derive(Clone)]
pub struct NetFile(Arc<[u8]>);

impl NetFile {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The same for the same file, whatever it is called.
    pub fn checksum(&self) -> String {
        format!("{:016x}", xxh3_64(&self.0))
    }
}

impl fmt::Debug for NetFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NetFile({})", self.checksum())
    }
}

#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub net: Net,
    pub file: NetFile,
}

impl Checkpoint {
    /// For a net that has been read from no file.
    pub fn of(net: Net) -> Checkpoint {
        Checkpoint { file: NetFile(net.encode().into()), net }
    }

    pub fn decode(file: &[u8]) -> Result<Checkpoint, FormatError> {
        Ok(Checkpoint { net: Net::decode(file)?, file: NetFile(file.into()) })
    }
}
