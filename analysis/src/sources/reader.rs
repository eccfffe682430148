//! What reading has in common for all sources: the threads, the counts, and the order of games.

use std::io::Cursor;

use andernach_rules::Variant;
use andernach_rules::pgn::Untagged;
use andernach_support::{count, refuse, text};
use anyhow::Result;

use super::omissions::Remark;
use super::repeats::{Fingerprint, RepeatFinder};
use super::{Filter, Omissions, PgnFile, Source, StoredGame};
use crate::Job;

/// docs/openings.md has the command that makes them.
static SHIPPED_GAMES: &[u8] = include_bytes!("../../../openings/neo-andernach-games.pgn.zst");

pub(super) struct ReadGame<T> {
    pub digested: T,
    /// What should be said of how it was understood.
    pub notes: Vec<Remark>,
    /// Whether it counts only up to a null move.
    pub is_shortened: bool,
    /// None unless another source may have the game too.
    pub fingerprint: Option<Fingerprint>,
}

/// What became of one game.
pub(super) enum ReadOutcome<T> {
    Read(ReadGame<T>),
    Filtered,
    Skipped(Remark),
}

/// Reads sources one after another, and never holds more than a batch of games.
pub struct GameReader<'a> {
    job: &'a Job<'a>,
    pub(super) variant: &'a Variant,
    pub(super) filter: Filter,
    pub(super) pool: rayon::ThreadPool,
    pub(super) repeats: RepeatFinder,
    /// Whether each game of self-play is remembered, so that it is known again in an export.
    pub(super) finds_exports: bool,
    /// Whether games of runs come with their targets.
    pub wants_targets: bool,
    pub games: u64,
    pub omissions: Omissions,
}

impl<'a> GameReader<'a> {
    pub fn new(job: &'a Job<'a>, variant: &'a Variant, filter: Filter) -> Result<GameReader<'a>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(job.threads).build()?;
        Ok(GameReader {
            job,
            variant,
            filter,
            pool,
            repeats: RepeatFinder::default(),
            finds_exports: false,
            wants_targets: false,
            games: 0,
            omissions: Omissions::default(),
        })
    }

    /// As [`GameReader::read`], for sources that may have games in common.
    pub fn read_all<T: Send>(
        &mut self,
        sources: &[Source],
        digest: impl Fn(StoredGame) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        // Remembering takes memory for each game, and runs are compared by whole shards anyway.
        let has_file = sources.iter().any(|source| matches!(source, Source::Pgn(_)));
        self.finds_exports = has_file && sources.len() > 1;
        sources.iter().try_for_each(|source| self.read(source, &digest, &mut take))
    }

    /// `digest` sees each game on a worker's thread, and `take` gets what it makes, in order.
    pub fn read<T: Send>(
        &mut self,
        source: &Source,
        digest: impl Fn(StoredGame) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        if let Some(location) = source.location()
            && let Some(note) = self.repeats.check_source(&location)?
        {
            self.omissions.note(note.into());
            return Ok(());
        }
        match source {
            Source::Run(run) => self.read_run(run, &digest, &mut take),
            Source::Pgn(file) => {
                let (stream, gauge) = text::open_gauged(&file.path)?;
                self.read_pgn(file, stream, &|| gauge.part(), &digest, &mut take)
            }
            Source::Text { file, text } => {
                let stream = Box::new(Cursor::new(text.clone()));
                self.read_pgn(file, stream, &|| 0.0, &digest, &mut take)
            }
            Source::Shipped => {
                let path = "the shipped games".into();
                let file = PgnFile { path, untagged: Untagged::Given, measured: None };
                self.read_pgn(&file, text::embedded(SHIPPED_GAMES), &|| 0.0, &digest, &mut take)
            }
        }
    }

    /// Counts so many games or shards as unreadable, and warns unless the cause is known.
    pub(super) fn skip(&mut self, number: u64, fault: impl Into<Remark>) {
        if let Some(fault) = self.omissions.skip(number, fault.into()) {
            self.job.observer.note(&format!("warning: {fault}"));
        }
    }

    /// Hands on or counts each game of a batch. `done` is the part of its source that is read.
    pub(super) fn accept<T>(
        &mut self,
        batch: Vec<ReadOutcome<T>>,
        done: f64,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for read in batch {
            match read {
                ReadOutcome::Read(ReadGame { digested, notes, is_shortened, fingerprint }) => {
                    if fingerprint.is_some_and(|game| self.repeats.check_game(game)) {
                        self.omissions.repeated += 1;
                        continue;
                    }
                    take(digested)?;
                    self.games += 1;
                    self.omissions.shortened += u64::from(is_shortened);
                    for note in notes {
                        self.omissions.note(note);
                    }
                }
                ReadOutcome::Filtered => self.omissions.filtered += 1,
                ReadOutcome::Skipped(fault) => self.skip(1, fault),
            }
        }
        self.job.observer.update(done, &|| format!("{} games read", count(self.games)));
        Ok(self.job.check_stop()?)
    }

    /// No games at all is an error.
    pub fn finish(self) -> Result<Omissions> {
        if self.games > 0 {
            return Ok(self.omissions);
        }
        let Omissions { filtered, skipped, .. } = self.omissions;
        if filtered > 0 {
            refuse!(
                "none of the {filtered} games is of the chosen generations; widen --since and \
                 --until"
            );
        }
        if skipped > 0 {
            refuse!(
                "no game could be read as {}; if they are of another game, give --variant",
                self.variant
            );
        }
        refuse!(
            "there are no games; give a run, the --out folder of balance, or a PGN file that holds \
             some"
        )
    }
}
