//! Recognises games that were read already, under another name or in a copy.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use andernach_store::{Games, checksum};
use andernach_support::Result;

#[derive(Debug, Default)]
pub struct RepeatFinder {
    /// Where the sources so far really are.
    places: HashSet<PathBuf>,
    /// The PGN files so far, with their lengths.
    files: Vec<(PathBuf, u64)>,
    /// A hash of each shard so far.
    shards: HashSet<u64>,
}

impl RepeatFinder {
    /// Records a source. If it is an earlier one, or a file with the bytes of one, says so.
    pub fn check_source(&mut self, location: &Path) -> Result<Option<String>> {
        let name = location.display();
        if !self.places.insert(location.canonicalize().unwrap_or_else(|_| location.into())) {
            return Ok(Some(format!("{name} is given more than once, and counts once")));
        }
        let Some(file) = location.metadata().ok().filter(|found| found.is_file()) else {
            return Ok(None);
        };
        for (earlier, _) in self.files.iter().filter(|&&(_, length)| length == file.len()) {
            if checksum(earlier)? == checksum(location)? {
                let earlier = earlier.display();
                return Ok(Some(format!("{name} is a copy of {earlier}, and they count once")));
            }
        }
        self.files.push((location.into(), file.len()));
        Ok(None)
    }

    /// Records a shard. True if an earlier source had it too, as a backup of the run would.
    pub fn check_shard(&mut self, Games { header, games }: &Games) -> bool {
        let moves: Vec<_> = games.iter().map(|game| &game.moves).collect();
        let identity = (&header.id.worker, header.id.sequence, header.simulations, moves);
        !self.shards.insert(BuildHasherDefault::<DefaultHasher>::default().hash_one(identity))
    }
}
