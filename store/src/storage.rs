//! The few operations that a run needs of the place where it is kept.
//!
//! They are those that an object store has: there is no renaming, appending or locking. Writers agree
//! through [`Storage::put`] alone, which fails for all but the first to use a key.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use andernach_support::{Result, refuse};

use crate::{Bucket, Directory};

/// An entry of a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Object {
    pub name: String,
    pub bytes: u64,
    pub modified: SystemTime,
}

/// Immutable objects under keys such as `nets/0000000032.safetensors`.
pub trait Storage: Debug + Send + Sync {
    /// Stores the whole object or nothing. False if the key was taken.
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool>;
    /// None if there is no such object.
    fn get(&self, key: &str) -> Result<Option<Vec<u8>>>;
    fn has(&self, key: &str) -> Result<bool>;
    /// The objects and folders in a folder whose names come after `after`, in order. Names that
    /// start with a dot are left out.
    fn list(&self, folder: &str, after: &str) -> Result<Vec<Object>>;
    /// It is no error if the object is already gone.
    fn delete(&self, key: &str) -> Result<()>;
    /// The key's path or address, for messages. The empty key gives that of the whole storage.
    fn place(&self, key: &str) -> String;
}

/// The storage at a directory's path, or at `s3://BUCKET/NAME`.
pub fn storage(location: &Path) -> Result<Arc<dyn Storage>> {
    match location.to_string_lossy().split_once("://") {
        None => Ok(Arc::new(Directory(location.into()))),
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("s3") => {
            Ok(Arc::new(Bucket::open(&location.to_string_lossy())?))
        }
        Some((scheme, _)) => {
            refuse!("a run cannot be at {scheme}://; give a directory, or s3://BUCKET/NAME")
        }
    }
}
