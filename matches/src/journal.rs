//! The games of a match in its `--out` folder, from which it resumes.
//!
//! Every few seconds the latest pairs go into one more file of state, named by the number of its
//! first pair. Each run of the command writes games.pgn anew from all of them.
//!
//! A `--pgn` file gets games only once they are saved, since unsaved ones are played again after a
//! kill. While it is getting them, a note says so, from which the next command can finish the job.

use std::path::Path;
use std::time::{Duration, Instant};

use andernach_arena::{GameSummary, Played, Results};
use andernach_files::NewFile;
use andernach_files::out::OutFolder;
use andernach_support::{Error, refuse};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::pgn_file::PgnFile;

const SAVE_EVERY: Duration = Duration::from_secs(5);
/// Its key `pending` is the number of the chunk that the `--pgn` file is getting, or null.
const PGN_NOTE: &str = "resume/pgn.json";

#[derive(Default, Serialize, Deserialize)]
struct Chunk {
    pairs: Vec<SavedPair>,
}

impl Chunk {
    fn pgn(&self) -> String {
        self.pairs.iter().map(|pair| pair.pgn.as_str()).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct SavedPair {
    games: [GameSummary; 2],
    pgn: String,
}

pub struct Journal<'a> {
    folder: &'a OutFolder,
    /// The next games.pgn, unless the folder is read-only.
    games: Option<NewFile>,
    pgn_file: Option<PgnFile>,
    /// The pairs that are on disk.
    saved: u64,
    unsaved: Chunk,
    last_save: Instant,
}

impl<'a> Journal<'a> {
    pub const GAMES: &'static str = "games.pgn";
    /// The subfolder that holds the chunks.
    pub const CHUNKS: &'static str = "resume/games";

    /// `pgn` is the file that also gets the games that are played from now on.
    pub fn new(folder: &'a OutFolder, pgn: Option<&Path>) -> Result<Journal<'a>> {
        let mut journal = Journal {
            folder,
            games: None,
            pgn_file: None,
            saved: 0,
            unsaved: Chunk::default(),
            last_save: Instant::now(),
        };
        if !folder.is_read_only() {
            journal.games = Some(folder.create(Journal::GAMES)?);
            journal.pgn_file = pgn.map(|path| journal.open_pgn(path)).transpose()?;
        }
        Ok(journal)
    }

    /// Opens the `--pgn` file, and gives it any saved games that the last command still owed it.
    fn open_pgn(&self, path: &Path) -> Result<PgnFile> {
        let note = self.folder.read_state(PGN_NOTE)?.unwrap_or_default();
        let Some(number) = note["pending"].as_u64() else { return Ok(PgnFile::open(path)?) };
        let file = match self.read_chunk(number)? {
            Some(chunk) => PgnFile::open_completing(path, &chunk.pgn())?,
            None => PgnFile::open(path)?,
        };
        self.folder.write_state(PGN_NOTE, json!({ "pending": null }))?;
        Ok(file)
    }

    fn chunk_name(number: u64) -> String {
        format!("{}/{number:010}.json", Journal::CHUNKS)
    }

    fn read_chunk(&self, number: u64) -> Result<Option<Chunk>> {
        let name = Journal::chunk_name(number);
        let Some(file) = self.folder.read_state(&name)? else { return Ok(None) };
        let chunk = serde_json::from_value::<Chunk>(file).unwrap_or_default();
        if chunk.pairs.is_empty() {
            let path = self.folder.path().join(name);
            refuse!("{} is damaged; delete it and the files after it", path.display());
        }
        Ok(Some(chunk))
    }

    /// Counts the saved games, as far as the match wants them. If it wants more, and none can be
    /// added, it is refused.
    pub fn replay(
        &mut self,
        results: &mut Results,
        is_over: impl Fn(&Results) -> bool,
    ) -> Result<()> {
        while let Some(chunk) = self.read_chunk(self.saved)? {
            for pair in &chunk.pairs {
                results.add(pair.games);
                self.write_games(&pair.pgn)?;
                if is_over(results) {
                    return Ok(());
                }
            }
            self.saved += chunk.pairs.len() as u64;
        }
        self.check_for_gap()?;
        Ok(self.folder.check_writable()?)
    }

    fn write_games(&mut self, pgn: &str) -> Result<(), Error> {
        self.games.as_mut().map_or(Ok(()), |games| games.write(pgn))
    }

    /// Games after a missing chunk would be overwritten, or counted out of turn.
    fn check_for_gap(&self) -> Result<(), Error> {
        let missing = self.folder.path().join(Journal::chunk_name(self.saved));
        let files = std::fs::read_dir(self.folder.path().join(Journal::CHUNKS));
        let mut paths = files.into_iter().flatten().flatten().map(|file| file.path());
        if paths.any(|path| path > missing && path.extension().is_some_and(|it| it == "json")) {
            refuse!("{} is missing; put it back, or delete the files after it", missing.display());
        }
        Ok(())
    }

    pub fn add(&mut self, pair: &[Played; 2], pgn: String) -> Result<()> {
        self.write_games(&pgn)?;
        self.unsaved.pairs.push(SavedPair { games: pair.each_ref().map(GameSummary::of), pgn });
        if self.last_save.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let chunk = std::mem::take(&mut self.unsaved);
        self.last_save = Instant::now();
        if chunk.pairs.is_empty() {
            return Ok(());
        }
        if self.pgn_file.is_some() {
            self.folder.write_state(PGN_NOTE, json!({ "pending": self.saved }))?;
        }
        self.folder.write_state(&Journal::chunk_name(self.saved), serde_json::to_value(&chunk)?)?;
        self.saved += chunk.pairs.len() as u64;
        if let Some(file) = &mut self.pgn_file {
            file.append(&chunk.pgn())?;
            self.folder.write_state(PGN_NOTE, json!({ "pending": null }))?;
        }
        Ok(())
    }

    /// Saves the last games, and puts games.pgn in place.
    pub fn finish(mut self) -> Result<()> {
        self.save()?;
        let Some(games) = self.games else { return Ok(()) };
        Ok(self.folder.finish(Journal::GAMES, games)?)
    }
}
