//! Recognises games that were read already: under another name, in a copy, or in an export.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use andernach_files::checksum;
use andernach_store::Games;
use andernach_support::Result;

use super::StoredGame;

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What a game of self-play has in common with its export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(stored: &StoredGame) -> Fingerprint {
        let StoredGame { game, generation, random_plies, .. } = stored;
        Fingerprint(hash((generation, random_plies, game.start_fen(), game.history())))
    }
}

/// How often one game has been met.
///
/// Self-play can really play a game twice, so a second meeting is not always a repeat. The game was
/// played at least as often as the runs hold it together, and as often as any one export does.
#[derive(Clone, Copy, Debug, Default)]
struct Meetings {
    counted: u32,
    in_runs: u32,
    in_last_file: u32,
    /// The number of that file among the sources' files, from 1.
    last_file: u32,
}

#[derive(Debug, Default)]
pub struct RepeatFinder {
    /// Where the sources so far really are.
    places: HashSet<PathBuf>,
    /// The PGN files so far, with their lengths.
    files: Vec<(PathBuf, u64)>,
    /// Whether the present source is the last of those, and not a run.
    is_in_file: bool,
    /// A hash of each shard so far.
    shards: HashSet<u64>,
    games: HashMap<Fingerprint, Meetings>,
}

impl RepeatFinder {
    /// Records a source. If it is an earlier one, or a file with the bytes of one, says so.
    pub fn check_source(&mut self, location: &Path) -> Result<Option<String>> {
        let name = location.display();
        if !self.places.insert(location.canonicalize().unwrap_or_else(|_| location.into())) {
            return Ok(Some(format!("{name} is given more than once, and counts once")));
        }
        self.is_in_file = location.is_file();
        let Some(file) = location.metadata().ok().filter(|_| self.is_in_file) else {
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
        !self.shards.insert(hash((
            &header.id.worker,
            header.id.sequence,
            header.simulations,
            moves,
        )))
    }

    /// Records a game of the present source. True if it has counted in an earlier one.
    pub fn check_game(&mut self, game: Fingerprint) -> bool {
        let meetings = self.games.entry(game).or_default();
        let file = self.files.len() as u32;
        if std::mem::replace(&mut meetings.last_file, file) != file {
            meetings.in_last_file = 0;
        }
        let met = if self.is_in_file { &mut meetings.in_last_file } else { &mut meetings.in_runs };
        *met += 1;
        let is_repeat = *met <= meetings.counted;
        meetings.counted += u32::from(!is_repeat);
        is_repeat
    }
}
