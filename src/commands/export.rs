//! `export`: streams a run's games to a PGN file or a table, without holding them in memory.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use andernach_analysis::Omissions;
use andernach_analysis::sources::{GameReader, Source};
use andernach_analysis::tables::{self, Format, Layout, Written};
use andernach_files::out::{OutFile, Provenance, claim_pgn};
use andernach_support::refuse;
use anyhow::Result;
use serde_json::json;

use crate::common::Common;
use crate::measuring::{self, GenerationFlags};
use crate::output::{self, Meter, plural};

const COMMAND: &str = "export";

/// Writes a run's games as PGN, or its games or positions as a table
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  andernach export runs/first --since 90% --out games.pgn
  andernach export runs/first --positions --out positions.parquet")]
pub struct Args {
    /// The run's directory, or s3://BUCKET/NAME. For a table, a PGN file will do too
    #[arg(value_name = "DIR|URL")]
    run: PathBuf,
    #[command(flatten)]
    generations: GenerationFlags,
    /// A .pgn, .parquet, .csv or .jsonl file, which may replace an unchanged export of the same
    /// source [default: PGN to standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Gives a table a row for each position, with the search's value and policy where they remain
    #[arg(long)]
    positions: bool,
}

/// What was written.
struct Exported {
    games: u64,
    /// Of a table.
    rows: Option<u64>,
    omissions: Omissions,
}

/// None if nobody reads standard output any more.
fn to_standard_output(mut reader: GameReader, source: &Source) -> Result<Option<Exported>> {
    let mut stdout = BufWriter::new(io::stdout());
    let written = reader
        .read(source, |game| game.pgn(), |text| Ok(stdout.write_all(text.as_bytes())?))
        .and_then(|()| Ok(stdout.flush()?));
    let is_broken_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    match written {
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => Ok(None),
        Err(error) => Err(error),
        Ok(()) => {
            Ok(Some(Exported { games: reader.games, rows: None, omissions: reader.finish()? }))
        }
    }
}

fn to_pgn(mut reader: GameReader, source: &Source, mut file: OutFile) -> Result<Exported> {
    reader.read(source, |game| game.pgn(), |text| Ok(file.write(text)?))?;
    let exported = Exported { games: reader.games, rows: None, omissions: reader.finish()? };
    file.finish()?;
    Ok(exported)
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    if common.json && args.out.is_none() {
        refuse!("with --json the games cannot go to standard output; give --out FILE");
    }
    let format = args.out.as_deref().and_then(Format::of);
    if args.positions && format.is_none() {
        refuse!("--positions needs a table; give --out a .parquet, .csv or .jsonl file");
    }
    // Only self-play is written as PGN, since its tags say so.
    let source = match format {
        Some(_) => Source::open(&args.run, common.untagged())?,
        None => Source::Run(andernach_store::Run::open(&args.run)?),
    };
    let own = source.variant(&common.variant_or(None)?)?;
    let variant = common.variant_or(own.as_ref())?;
    if let Source::Run(run) = &source
        && *run.variant() != variant
    {
        refuse!("{} is a run of {}; leave out --variant and --rule", run.location(), run.variant());
    }

    let meter = Meter::start();
    let job = measuring::job(&meter, None, common);
    let reader = GameReader::new(&job, &variant, args.generations.filter())?;
    let layout = if args.positions { Layout::Positions } else { Layout::Games };
    let provenance = match &source {
        Source::Run(run) => Provenance::of_run(COMMAND, &run.location(), run.manifest.seed),
        other => Provenance::of_file(COMMAND, &other.location().unwrap_or_default()),
    };
    let exported = match (&args.out, format) {
        (None, _) => to_standard_output(reader, &source)?,
        (Some(path), None) => Some(to_pgn(reader, &source, claim_pgn(path, provenance)?)?),
        (Some(path), Some(format)) => {
            let file = OutFile::claim(path, provenance)?;
            let Written { games, rows, omissions } =
                tables::write(reader, &source, file, format, layout)?;
            Some(Exported { games, rows: Some(rows), omissions })
        }
    };
    drop(meter);
    let Some(Exported { games, rows, omissions }) = exported else { return Ok(()) };
    output::warn_all(&omissions.warnings());
    let Some(out) = args.out else { return Ok(()) };
    let json = output::joined(json!({ "games": games, "rows": rows, "out": out }), &omissions);
    let games = plural(games, "game");
    common.print(&json, || match rows.filter(|_| args.positions) {
        Some(rows) => format!("{} has {} of {games}", out.display(), plural(rows, "position")),
        None => format!("{} has {games}", out.display()),
    })
}
