//! Streams of games from runs, PGN files and the folders that `balance` writes.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use andernach_rules::pgn::{Entry, GameResult, Reader, Writer};
use andernach_rules::{Game, Variant};
use andernach_store::{Error, Run, Series, refuse, text};
use anyhow::Result;
use rayon::prelude::*;

use crate::Job;
use crate::report::count;

/// The games that are replayed side by side, and the most bytes that their texts may take.
const BATCH: usize = 2048;
const BATCH_BYTES: usize = 16 << 20;
/// The faults that are kept and shown. The rest are only counted.
const MOST_FAULTS: usize = 100;

#[derive(Debug)]
pub enum Source {
    Run(Run),
    /// With its variant, if the folder of a measurement tells it.
    Pgn(PathBuf, Option<Variant>),
}

/// A point in training: a number of steps, or a part of a run's.
#[derive(Clone, Copy, Debug)]
pub enum Generation {
    Step(u64),
    Part(f64),
}

impl FromStr for Generation {
    type Err = String;

    fn from_str(text: &str) -> Result<Generation, String> {
        let generation = match text.trim().strip_suffix('%') {
            Some(part) => part
                .parse()
                .ok()
                .filter(|part| (0.0..=100.0).contains(part))
                .map(|part: f64| Generation::Part(part / 100.0)),
            None => text.trim().parse().ok().map(Generation::Step),
        };
        generation.ok_or_else(|| {
            "write a number of training steps, or a part of the run's such as 50%".into()
        })
    }
}

/// Keeps the games of nets from `since` up to `until`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter {
    pub since: Option<Generation>,
    pub until: Option<Generation>,
}

/// A whole, legal game.
#[derive(Debug)]
pub struct Sourced {
    pub game: Game,
    pub result: GameResult,
    /// So many of its first moves were played at random.
    pub random_plies: usize,
    /// The steps behind the net that played it.
    pub generation: Option<u64>,
}

impl Sourced {
    /// The `Event` tag of an exported game.
    pub const EVENT: &str = "andernach self-play";

    pub fn pgn(&self) -> String {
        let player = self.generation.map_or("?".into(), |step| format!("step {step}"));
        let mut writer = Writer::new(&self.game)
            .stating_rules()
            .result(self.result)
            .tag("Event", Sourced::EVENT);
        writer = writer
            .tag("White", &player)
            .tag("Black", &player)
            .tag("RandomPlies", self.random_plies);
        writer =
            self.generation.into_iter().fold(writer, |writer, step| writer.tag("Generation", step));
        writer.to_string()
    }
}

/// What did not count.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Omissions {
    /// Games and shards that could not be read.
    pub skipped: u64,
    /// Why, for the first hundred.
    pub errors: Vec<String>,
    /// Games outside the chosen generations.
    pub filtered: u64,
}

fn measured_variant(folder: &Path) -> Option<Variant> {
    ["balance", "openings"].into_iter().find_map(|kind| {
        let terms: serde_json::Value =
            text::read(&folder.join(format!("resume/{kind}.json")), 64).ok()?.parse().ok()?;
        serde_json::from_value(terms["rules"][0].clone()).ok()
    })
}

impl Source {
    pub fn open(path: &Path) -> Result<Source> {
        let games = path.join("games.pgn");
        Ok(match path.is_dir() || andernach_store::is_url(path) {
            true if games.is_file() && !path.join("run.json").exists() => {
                Source::Pgn(games, measured_variant(path))
            }
            true => Source::Run(Run::open(path)?),
            false if path.is_file() => Source::Pgn(path.into(), None),
            false => refuse!(
                "{} is no file or folder; give a run directory or a PGN file",
                path.display()
            ),
        })
    }

    /// The run's folder or address, or the file.
    pub fn location(&self) -> PathBuf {
        match self {
            Source::Run(run) => run.location().into(),
            Source::Pgn(path, _) => path.clone(),
        }
    }

    /// The run's variant, or that of the file's first game with `usual` for a missing tag.
    pub fn variant(&self, usual: &Variant) -> Result<Option<Variant>> {
        Ok(match self {
            Source::Run(run) => Some(run.variant().clone()),
            Source::Pgn(_, Some(variant)) => Some(variant.clone()),
            Source::Pgn(path, None) => Reader::new(text::open(path)?)
                .take(100)
                .find_map(|entry| entry.ok()?.variant(usual).ok()),
        })
    }
}

/// Reads sources one after another, and never holds more than a batch of games.
pub struct Reading<'a> {
    job: &'a Job<'a>,
    variant: &'a Variant,
    filter: Filter,
    pool: rayon::ThreadPool,
    pub games: u64,
    pub omissions: Omissions,
}

impl<'a> Reading<'a> {
    pub fn new(job: &'a Job<'a>, variant: &'a Variant, filter: Filter) -> Result<Reading<'a>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(job.threads).build()?;
        Ok(Reading { job, variant, filter, pool, games: 0, omissions: Omissions::default() })
    }

    /// `digest` sees each game on a worker's thread, and `take` gets what it makes, in order.
    pub fn read<T: Send>(
        &mut self,
        source: &Source,
        digest: impl Fn(Sourced) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        match source {
            Source::Run(run) => self.read_run(run, &digest, &mut take),
            Source::Pgn(path, _) => self.read_pgn(path, &digest, &mut take),
        }
    }

    fn steps(&self, last: Option<u64>) -> Result<std::ops::RangeInclusive<u64>> {
        let step = |generation| match (generation, last) {
            (Generation::Step(step), _) => anyhow::Ok(step),
            (Generation::Part(part), Some(last)) => Ok((part * last as f64).round() as u64),
            (Generation::Part(_), None) => refuse!(
                "a PGN file has no last step to take a part of; give --since and --until in steps"
            ),
        };
        Ok(self.filter.since.map_or(Ok(0), step)?..=self.filter.until.map_or(Ok(u64::MAX), step)?)
    }

    fn skip(&mut self, fault: String) {
        self.omissions.skipped += 1;
        if self.omissions.errors.len() < MOST_FAULTS {
            self.job.watcher.note(&format!("warning: {fault}"));
            self.omissions.errors.push(fault);
        }
    }

    fn accept<T>(
        &mut self,
        batch: Vec<Result<Option<T>, String>>,
        done: f64,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for read in batch {
            match read {
                Ok(Some(digested)) => take(digested).map(|()| self.games += 1)?,
                Ok(None) => self.omissions.filtered += 1,
                Err(fault) => self.skip(fault),
            }
        }
        self.job.watcher.update(done, &|| format!("{} games read", count(self.games)));
        Ok(self.job.check_stop()?)
    }

    fn read_run<T: Send>(
        &mut self,
        run: &Run,
        digest: &(impl Fn(Sourced) -> T + Sync),
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let variant = self.variant;
        if run.variant() != variant {
            refuse!(
                "{} is a run of {}, not {variant}; read one game at a time",
                run.location(),
                run.variant()
            );
        }
        let (steps, mut shards) =
            (self.steps(Some(run.latest_progress()?.totals.steps))?, run.shards()?);
        shards.sort_by_key(|id| id.sequence);
        for (index, id) in shards.iter().enumerate() {
            let shard = match run.games(id) {
                Ok(Some(shard)) => shard,
                // It expired a moment ago.
                Ok(None) => continue,
                Err(error @ Error::Damaged { .. }) => {
                    self.skip(error.to_string());
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            let (generation, place) =
                (shard.header.net, run.place(Series::Games(&id.worker), id.sequence));
            let read = |played: &andernach_store::PlayedGame| {
                let replay = || {
                    let game =
                        played.replay(variant).map_err(|fault| format!("{place}: {fault}"))?;
                    let (result, random_plies) =
                        (GameResult::of(played.outcome), played.random_plies);
                    Ok(digest(Sourced { game, result, random_plies, generation: Some(generation) }))
                };
                steps.contains(&generation).then(replay).transpose()
            };
            let batch = self.pool.install(|| shard.games.par_iter().map(read).collect());
            // Shards grow in step with their number.
            self.accept(batch, ((index + 1) as f64 / shards.len() as f64).powi(2), take)?;
        }
        Ok(())
    }

    fn read_pgn<T: Send>(
        &mut self,
        path: &Path,
        digest: &(impl Fn(Sourced) -> T + Sync),
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (steps, variant, (stream, gauge)) =
            (self.steps(None)?, self.variant, text::open_gauged(path)?);
        let is_filtered = self.filter.since.or(self.filter.until).is_some();
        let read = |entry: Entry| {
            let tagged = entry.variant(variant).map_err(|error| error.to_string())?;
            if tagged != *variant {
                return Err(format!(
                    "game {}: it is of {tagged}, not {variant}; choose with --variant and --rule",
                    entry.number()
                ));
            }
            let number = |tag| entry.tag(tag).and_then(|text| text.parse::<u64>().ok());
            let generation = number("Generation");
            if is_filtered && !generation.is_some_and(|step| steps.contains(&step)) {
                return Ok(None);
            }
            let record = entry.replay(variant).map_err(|error| error.to_string())?;
            let (result, random_plies) =
                (entry.result(&record), number("RandomPlies").unwrap_or(0) as usize);
            Ok(Some(digest(Sourced { game: record.into_game(), result, random_plies, generation })))
        };
        let read = |entry: Result<Entry, _>| {
            let entry = entry.map_err(|error: andernach_rules::pgn::Error| error.to_string());
            entry.and_then(read).map_err(|fault| format!("{}: {fault}", path.display()))
        };
        let mut reader = Reader::new(stream);
        let mut next_batch = move || {
            let mut bytes = 0;
            let entries = std::iter::from_fn(|| {
                let entry = (bytes < BATCH_BYTES).then(|| reader.next())??;
                bytes += entry.as_ref().map_or(0, Entry::bytes);
                Some(entry)
            });
            entries.take(BATCH).collect::<Vec<_>>()
        };
        let mut entries = next_batch();
        while !entries.is_empty() {
            let batch;
            (entries, batch) =
                self.pool.join(&mut next_batch, || entries.into_par_iter().map(read).collect());
            self.accept(batch, gauge.part(), take)?;
        }
        Ok(())
    }

    /// No games at all is an error.
    pub fn finish(self) -> Result<Omissions> {
        match self.omissions {
            _ if self.games > 0 => Ok(self.omissions),
            Omissions { filtered: filtered @ 1.., .. } => {
                refuse!(
                    "none of the {filtered} games is of the chosen generations; widen --since and --until"
                )
            }
            Omissions { skipped: 1.., .. } => {
                refuse!(
                    "no game could be read as {}; if they are of another game, give --variant",
                    self.variant
                )
            }
            _ => refuse!(
                "there are no games; give a run, the --out folder of balance, or a PGN file that holds some"
            ),
        }
    }
}
