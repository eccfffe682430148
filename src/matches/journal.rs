//! The games of a match in its `--out` folder, from which it resumes.
//!
//! Every few seconds the latest pairs go into one more file of state, named by the number of its
//! first pair. Each run of the command writes games.pgn anew from all of them.

use std::time::{Duration, Instant};

use andernach_arena::{GameSummary, Played, Results};
use andernach_store::out::{NewFile, OutFolder};
use andernach_support::{Error, refuse};
use anyhow::Result;
use serde::{Deserialize, Serialize};

const SAVE_EVERY: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
struct Chunk {
    pairs: Vec<SavedPair>,
}

#[derive(Serialize, Deserialize)]
struct SavedPair {
    games: [GameSummary; 2],
    pgn: String,
}

pub struct Journal<'a> {
    folder: &'a OutFolder,
    games: NewFile,
    /// The pairs that are on disk.
    saved: u64,
    unsaved: Chunk,
    last_save: Instant,
}

impl<'a> Journal<'a> {
    pub const GAMES: &'static str = "games.pgn";
    /// The subfolder that holds the chunks.
    pub const CHUNKS: &'static str = "resume/games";

    pub fn new(folder: &'a OutFolder) -> Result<Journal<'a>> {
        let games = folder.create(Journal::GAMES)?;
        Ok(Journal {
            folder,
            games,
            saved: 0,
            unsaved: Chunk::default(),
            last_save: Instant::now(),
        })
    }

    fn next_name(&self) -> String {
        format!("{}/{:010}.json", Journal::CHUNKS, self.saved)
    }

    /// Counts the saved games, as far as the match wants them.
    pub fn replay(
        &mut self,
        results: &mut Results,
        is_over: impl Fn(&Results) -> bool,
    ) -> Result<()> {
        while let Some(file) = self.folder.read_state(&self.next_name())? {
            let chunk = serde_json::from_value::<Chunk>(file).unwrap_or_default();
            if chunk.pairs.is_empty() {
                let path = self.folder.path().join(self.next_name());
                refuse!("{} is damaged; delete it and the files after it", path.display());
            }
            for pair in &chunk.pairs {
                results.add(pair.games);
                self.games.write(&pair.pgn)?;
                if is_over(results) {
                    return Ok(());
                }
            }
            self.saved += chunk.pairs.len() as u64;
        }
        Ok(self.check_for_gap()?)
    }

    /// Games after a missing chunk would be overwritten, or counted out of turn.
    fn check_for_gap(&self) -> Result<(), Error> {
        let missing = self.folder.path().join(self.next_name());
        let files = std::fs::read_dir(self.folder.path().join(Journal::CHUNKS));
        let mut paths = files.into_iter().flatten().flatten().map(|file| file.path());
        if paths.any(|path| path > missing && path.extension().is_some_and(|it| it == "json")) {
            refuse!("{} is missing; put it back, or delete the files after it", missing.display());
        }
        Ok(())
    }

    pub fn add(&mut self, pair: &[Played; 2], pgn: String) -> Result<()> {
        self.games.write(&pgn)?;
        self.unsaved.pairs.push(SavedPair { games: pair.each_ref().map(GameSummary::of), pgn });
        if self.last_save.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let chunk = std::mem::take(&mut self.unsaved);
        if !chunk.pairs.is_empty() {
            self.folder.write_state(&self.next_name(), serde_json::to_value(&chunk)?)?;
        }
        self.saved += chunk.pairs.len() as u64;
        self.last_save = Instant::now();
        Ok(())
    }

    /// Saves the last games, and puts games.pgn in place.
    pub fn finish(mut self) -> Result<()> {
        self.save()?;
        Ok(self.folder.finish(Journal::GAMES, self.games)?)
    }
}
