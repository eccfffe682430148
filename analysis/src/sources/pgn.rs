//! Reading a PGN file. One thread splits the next batch of games off the stream, while the others
//! replay the batch before it.

use std::fmt::Display;
use std::io::BufRead;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use andernach_rules::Variant;
use andernach_rules::pgn::{self, Entry, Reader, Untagged};
use andernach_support::text;
use anyhow::Result;
use rayon::prelude::*;

use super::omissions::Remark;
use super::reader::{ReadGame, ReadOutcome};
use super::repeats::Fingerprint;
use super::{GameReader, StoredGame};

/// The games that are replayed side by side, and the most bytes that their texts may take.
const BATCH: usize = 2048;
const BATCH_BYTES: usize = 16 << 20;
/// A PGN file's variant is that of the first readable game among so many.
const GAMES_TRIED_FOR_VARIANT: usize = 100;

#[derive(Debug)]
pub struct PgnFile {
    pub path: PathBuf,
    pub untagged: Untagged,
    /// Its variant, if the folder of a measurement tells it.
    pub measured: Option<Variant>,
}

impl PgnFile {
    /// None if no game near its start can be read.
    pub fn variant(&self, usual: &Variant) -> Result<Option<Variant>> {
        if self.measured.is_some() {
            return Ok(self.measured.clone());
        }
        Ok(self.variant_in(text::open(&self.path)?, usual))
    }

    pub(super) fn variant_in(&self, text: impl BufRead, usual: &Variant) -> Option<Variant> {
        let mut entries = Reader::new(text).take(GAMES_TRIED_FOR_VARIANT);
        entries.find_map(|entry| entry.ok()?.variant_assuming(usual, self.untagged).ok())
    }
}

/// How the games of one PGN file are read.
struct EntryReader<'a> {
    file: &'a PgnFile,
    variant: &'a Variant,
    /// The generations to keep, if not all.
    steps: Option<RangeInclusive<u64>>,
    finds_exports: bool,
}

impl EntryReader<'_> {
    /// A remark on one game, which is made only once in the file if others have the same cause.
    fn remark(&self, text: impl Display, cause: impl Display) -> Remark {
        let path = self.file.path.display();
        Remark { text: format!("{path}: {text}"), cause: format!("{path}: {cause}"), hint: None }
    }

    fn check_variant(&self, entry: &Entry) -> Result<(), Remark> {
        let variant = self.variant;
        let tagged = entry.variant_assuming(variant, self.file.untagged);
        let tagged = tagged.map_err(|error| self.remark(&error, &error.fault))?;
        if tagged == *variant {
            return Ok(());
        }
        let is_namesake = tagged.to_string() == variant.to_string();
        let other = if is_namesake { "another game called " } else { "" };
        let fault =
            format!("it is of {other}{tagged}, not {variant}; choose with --variant and --rule");
        let remark = self.remark(format!("game {}: {fault}", entry.number()), &fault);
        Err(Remark { hint: untagged_hint(entry, &tagged), ..remark })
    }

    fn read<T>(
        &self,
        entry: Result<Entry, pgn::Error>,
        digest: impl Fn(StoredGame) -> T,
    ) -> ReadOutcome<T> {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return ReadOutcome::Skipped(self.remark(&error, &error)),
        };
        if let Err(fault) = self.check_variant(&entry) {
            return ReadOutcome::Skipped(fault);
        }
        let number = |tag| entry.tag(tag).and_then(|text| text.parse::<u64>().ok());
        let generation = number("Generation");
        if let Some(steps) = &self.steps
            && !generation.is_some_and(|step| steps.contains(&step))
        {
            return ReadOutcome::Filtered;
        }
        let record = match entry.replay(self.variant) {
            Ok(record) => record,
            Err(error) => return ReadOutcome::Skipped(self.unplayable(&entry, error)),
        };
        let note = |note| self.remark(format!("game {}: {note}", entry.number()), note);
        let notes = record.notes().iter().map(note).collect();
        let result = entry.result(&record);
        let random_plies = number("RandomPlies").unwrap_or(0) as usize;
        let forced_plies = number(StoredGame::FORCED_PLIES).unwrap_or(0) as usize;
        let game = record.into_game();
        let stored =
            StoredGame { game, result, random_plies, forced_plies, generation, targets: None };
        let may_repeat = self.finds_exports && entry.tag("Event") == Some(StoredGame::EVENT);
        ReadOutcome::Read(ReadGame {
            fingerprint: may_repeat.then(|| Fingerprint::of(&stored)),
            digested: digest(stored),
            is_shortened: entry.has_null_move(),
            notes,
        })
    }

    fn unplayable(&self, entry: &Entry, error: pgn::Error) -> Remark {
        Remark { hint: untagged_hint(entry, self.variant), ..self.remark(&error, &error) }
    }
}

/// The likeliest reason why a game that names no variant cannot be replayed as this one.
pub fn untagged_hint(entry: &Entry, variant: &Variant) -> Option<String> {
    (!entry.has_variant()).then(|| {
        format!(
            "games with no Variant tag are read as {variant}; if they are of another game, \
             give --variant"
        )
    })
}

/// Empty at the end of the file.
fn next_batch(reader: &mut Reader<text::Stream>) -> Vec<Result<Entry, pgn::Error>> {
    let mut entries = Vec::new();
    let mut bytes = 0;
    while entries.len() < BATCH && bytes < BATCH_BYTES {
        let Some(entry) = reader.next() else { break };
        bytes += entry.as_ref().map_or(0, Entry::bytes);
        entries.push(entry);
    }
    entries
}

impl GameReader<'_> {
    /// `part_read` tells how far the stream has come, from 0 to 1.
    pub(super) fn read_pgn<T: Send>(
        &mut self,
        file: &PgnFile,
        stream: text::Stream,
        part_read: &dyn Fn() -> f64,
        digest: &(impl Fn(StoredGame) -> T + Sync),
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let steps = if self.filter.keeps_all() { None } else { Some(self.filter.steps(None)?) };
        let finds_exports = self.finds_exports;
        let entry_reader = EntryReader { file, variant: self.variant, steps, finds_exports };
        let read = |entry| entry_reader.read(entry, digest);
        let mut reader = Reader::new(stream);
        let mut entries = next_batch(&mut reader);
        while !entries.is_empty() {
            let split_next = || next_batch(&mut reader);
            let replay = || entries.into_par_iter().map(read).collect();
            let (next_entries, batch) = self.pool.join(split_next, replay);
            self.accept(batch, part_read(), take)?;
            entries = next_entries;
        }
        Ok(())
    }
}
