//! Streams of games from runs, PGN files and the folders that `balance` writes.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use andernach_rules::pgn::{self, Entry, GameResult, Reader, Writer};
use andernach_rules::{Game, Variant};
use andernach_store::{Games, Inventory, PlayedGame, Run, Series, Targets};
use andernach_support::{Error, refuse, text};
use anyhow::Result;
use rayon::prelude::*;

use crate::omissions::Remark;
use crate::report::count;
use crate::seen::Seen;
use crate::{Job, Omissions};

/// The games that are replayed side by side, and the most bytes that their texts may take.
const BATCH: usize = 2048;
const BATCH_BYTES: usize = 16 << 20;

/// docs/openings.md has the command that makes them.
static SHIPPED_GAMES: &[u8] = include_bytes!("../../openings/neo-andernach-games.pgn.zst");

#[derive(Debug)]
pub enum Source {
    Run(Run),
    /// With its variant, if the folder of a measurement tells it.
    Pgn(PathBuf, Option<Variant>),
    /// Games of the builtin net against itself, in the default variant.
    Shipped,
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
    /// What search found at its moves, if the reader wants that and the run has kept it.
    pub targets: Option<Targets>,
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

/// What became of one game.
enum Read<T> {
    /// With what should be said of how it was understood.
    Counted(T, Vec<Remark>),
    /// Counted, but only up to a null move.
    Shortened(T, Vec<Remark>),
    Filtered,
    Skipped(Remark),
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
    pub fn location(&self) -> Option<PathBuf> {
        match self {
            Source::Run(run) => Some(run.location().into()),
            Source::Pgn(path, _) => Some(path.clone()),
            Source::Shipped => None,
        }
    }

    /// The run's variant, or that of the file's first game with `usual` for a missing tag.
    pub fn variant(&self, usual: &Variant) -> Result<Option<Variant>> {
        Ok(match self {
            Source::Run(run) => Some(run.variant().clone()),
            Source::Shipped => Some(Variant::default()),
            Source::Pgn(_, Some(variant)) => Some(variant.clone()),
            Source::Pgn(path, None) => Reader::new(text::open(path)?)
                .take(100)
                .find_map(|entry| entry.ok()?.variant(usual).ok()),
        })
    }
}

/// How the games of one PGN file are read.
struct PgnFile<'a> {
    path: &'a Path,
    variant: &'a Variant,
    /// The generations to keep, if not all.
    steps: Option<RangeInclusive<u64>>,
}

impl PgnFile<'_> {
    /// A remark on one game, which is made only once in the file if others have the same cause.
    fn remark(&self, text: impl Display, cause: impl Display) -> Remark {
        let path = self.path.display();
        Remark { text: format!("{path}: {text}"), cause: format!("{path}: {cause}"), hint: None }
    }

    fn check_variant(&self, entry: &Entry) -> Result<(), Remark> {
        let variant = self.variant;
        let tagged = entry.variant(variant).map_err(|error| self.remark(&error, &error.fault))?;
        if tagged == *variant {
            return Ok(());
        }
        let is_namesake = tagged.to_string() == variant.to_string();
        let other = if is_namesake { "another game called " } else { "" };
        let fault =
            format!("it is of {other}{tagged}, not {variant}; choose with --variant and --rule");
        Err(self.remark(format!("game {}: {fault}", entry.number()), &fault))
    }

    fn read<T>(&self, entry: Result<Entry, pgn::Error>, digest: impl Fn(Sourced) -> T) -> Read<T> {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return Read::Skipped(self.remark(&error, &error)),
        };
        if let Err(fault) = self.check_variant(&entry) {
            return Read::Skipped(fault);
        }
        let number = |tag| entry.tag(tag).and_then(|text| text.parse::<u64>().ok());
        let generation = number("Generation");
        if let Some(steps) = &self.steps
            && !generation.is_some_and(|step| steps.contains(&step))
        {
            return Read::Filtered;
        }
        let record = match entry.replay(self.variant) {
            Ok(record) => record,
            Err(error) => return Read::Skipped(self.unplayable(&entry, error)),
        };
        let note = |note| self.remark(format!("game {}: {note}", entry.number()), note);
        let notes = record.notes().iter().map(note).collect();
        let result = entry.result(&record);
        let random_plies = number("RandomPlies").unwrap_or(0) as usize;
        let game = record.into_game();
        let digested = digest(Sourced { game, result, random_plies, generation, targets: None });
        match entry.has_null_move() {
            true => Read::Shortened(digested, notes),
            false => Read::Counted(digested, notes),
        }
    }

    fn unplayable(&self, entry: &Entry, error: pgn::Error) -> Remark {
        Remark { hint: untagged_hint(entry, self.variant), ..self.remark(&error, &error) }
    }
}

/// The likeliest reason why a game that names no variant cannot be replayed as this one.
pub fn untagged_hint(entry: &Entry, variant: &Variant) -> Option<String> {
    entry.tag("Variant").is_none_or(str::is_empty).then(|| {
        format!(
            "games with no Variant tag are read as {variant}; if they are of another game, give --variant"
        )
    })
}

/// Reads sources one after another, and never holds more than a batch of games.
pub struct Reading<'a> {
    job: &'a Job<'a>,
    variant: &'a Variant,
    filter: Filter,
    pool: rayon::ThreadPool,
    seen: Seen,
    /// Whether games of runs come with their targets.
    pub wants_targets: bool,
    pub games: u64,
    pub omissions: Omissions,
}

impl<'a> Reading<'a> {
    pub fn new(job: &'a Job<'a>, variant: &'a Variant, filter: Filter) -> Result<Reading<'a>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(job.threads).build()?;
        Ok(Reading {
            job,
            variant,
            filter,
            pool,
            seen: Seen::default(),
            wants_targets: false,
            games: 0,
            omissions: Omissions::default(),
        })
    }

    /// `digest` sees each game on a worker's thread, and `take` gets what it makes, in order.
    pub fn read<T: Send>(
        &mut self,
        source: &Source,
        digest: impl Fn(Sourced) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        if let Some(location) = source.location()
            && let Some(note) = self.seen.repeats_source(&location)?
        {
            self.omissions.note(note.into());
            return Ok(());
        }
        match source {
            Source::Run(run) => self.read_run(run, &digest, &mut take),
            Source::Pgn(path, _) => {
                let (stream, gauge) = text::open_gauged(path)?;
                self.read_pgn(path, stream, &|| gauge.part(), &digest, &mut take)
            }
            Source::Shipped => {
                let name = Path::new("the shipped games");
                self.read_pgn(name, text::embedded(SHIPPED_GAMES), &|| 0.0, &digest, &mut take)
            }
        }
    }

    fn steps(&self, last: Option<u64>) -> Result<RangeInclusive<u64>> {
        let step = |generation| match (generation, last) {
            (Generation::Step(step), _) => anyhow::Ok(step),
            (Generation::Part(part), Some(last)) => Ok((part * last as f64).round() as u64),
            (Generation::Part(_), None) => refuse!(
                "a PGN file has no last step to take a part of; give --since and --until in steps"
            ),
        };
        Ok(self.filter.since.map_or(Ok(0), step)?..=self.filter.until.map_or(Ok(u64::MAX), step)?)
    }

    fn skip(&mut self, number: u64, fault: impl Into<Remark>) {
        if let Some(news) = self.omissions.skip(number, fault.into()) {
            self.job.observer.note(&format!("warning: {news}"));
        }
    }

    fn accept<T>(
        &mut self,
        batch: Vec<Read<T>>,
        done: f64,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for read in batch {
            self.omissions.shortened += u64::from(matches!(read, Read::Shortened(..)));
            match read {
                Read::Counted(digested, notes) | Read::Shortened(digested, notes) => {
                    take(digested)?;
                    self.games += 1;
                    notes.into_iter().for_each(|note| self.omissions.note(note));
                }
                Read::Filtered => self.omissions.filtered += 1,
                Read::Skipped(fault) => self.skip(1, fault),
            }
        }
        self.job.observer.update(done, &|| format!("{} games read", count(self.games)));
        Ok(self.job.check_stop()?)
    }

    /// The shard's targets, if they are wanted and the run has them whole.
    fn targets(&mut self, run: &Run, shard: &Games) -> Result<Option<Vec<Targets>>> {
        if !self.wants_targets {
            return Ok(None);
        }
        let targets = match run.targets(shard) {
            Err(error @ Error::Damaged { .. }) => {
                self.omissions.note(error.to_string().into());
                None
            }
            read => read?,
        };
        if targets.is_none() {
            self.omissions.without_targets += shard.games.len() as u64;
        }
        Ok(targets)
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
        let (progress, faults) = run.last_save()?;
        faults.into_iter().for_each(|fault| self.omissions.note(fault.into()));
        let steps = self.steps(Some(progress.totals.steps))?;
        let Inventory { mut shards, gaps, expired } = run.inventory(&progress)?;
        let mut is_whole = gaps.is_empty() && expired == 0;
        self.omissions.expired += expired;
        gaps.into_iter().for_each(|gap| self.skip(gap.shards, gap.message));
        let mut stored = 0;
        shards.sort_by_key(|id| id.sequence);
        for (index, id) in shards.iter().enumerate() {
            let shard = match run.games(id) {
                Ok(Some(shard)) => shard,
                // It expired a moment ago.
                Ok(None) => {
                    self.omissions.expired += 1;
                    is_whole = false;
                    continue;
                }
                Err(error @ Error::Damaged { .. }) => {
                    self.skip(1, error.to_string());
                    is_whole = false;
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            stored += shard.games.len() as u64;
            if self.seen.repeats_shard(&shard) {
                let place = run.location();
                let note =
                    format!("games of {place} are also in an earlier source, and count once");
                self.omissions.note(note.into());
                continue;
            }
            let generation = shard.header.net;
            let place = run.place(Series::Games(&id.worker), id.sequence);
            let targets =
                if steps.contains(&generation) { self.targets(run, &shard)? } else { None };
            let read = |(number, played): (usize, &PlayedGame)| {
                if !steps.contains(&generation) {
                    return Read::Filtered;
                }
                let game = match played.replay(variant) {
                    Ok(game) => game,
                    Err(fault) => return Read::Skipped(format!("{place}: {fault}").into()),
                };
                let sourced = Sourced {
                    game,
                    result: GameResult::of(played.outcome),
                    random_plies: played.random_plies,
                    generation: Some(generation),
                    targets: targets.as_ref().map(|all| all[number].clone()),
                };
                Read::Counted(digest(sourced), Vec::new())
            };
            let batch =
                self.pool.install(|| shard.games.par_iter().enumerate().map(read).collect());
            // Shards grow in step with their number.
            self.accept(batch, ((index + 1) as f64 / shards.len() as f64).powi(2), take)?;
        }
        // The last shards of a worker that left long ago leave no gap in any numbering.
        if is_whole && stored < progress.totals.games {
            let lost = progress.totals.games - stored;
            self.skip(lost, format!("{lost} games that {} has played are missing", run.location()));
        }
        Ok(())
    }

    /// `part_read` tells how far the stream has come, from 0 to 1.
    fn read_pgn<T: Send>(
        &mut self,
        path: &Path,
        stream: text::Stream,
        part_read: &dyn Fn() -> f64,
        digest: &(impl Fn(Sourced) -> T + Sync),
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let steps = self.steps(None)?;
        let is_filtered = self.filter.since.or(self.filter.until).is_some();
        let file = PgnFile { path, variant: self.variant, steps: is_filtered.then_some(steps) };
        let read = |entry| file.read(entry, digest);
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
            self.accept(batch, part_read(), take)?;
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
