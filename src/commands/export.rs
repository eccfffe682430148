use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use andernach_analysis::sources::{Reading, Source, Sourced};
use andernach_store::out::{NewFile, replace_pgn};
use andernach_store::{Run, refuse};
use anyhow::Result;
use serde_json::json;

use crate::common::Common;
use crate::measuring::{self, Generations};
use crate::output::{self, Meter};

/// Writes a run's games as PGN
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach export runs/first --since 90% --out games.pgn")]
pub struct Args {
    /// The run's directory, or s3://BUCKET/NAME
    #[arg(value_name = "DIR|URL")]
    run: PathBuf,
    #[command(flatten)]
    generations: Generations,
    /// The PGN file to write, which may replace an earlier export [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    if common.json && args.out.is_none() {
        refuse!("with --json the games cannot go to standard output; give --out FILE");
    }
    let (run, meter) = (Run::open(&args.run)?, Meter::start());
    let (variant, job) = (run.variant().clone(), measuring::job(&meter, None, common));
    if common.variant_or(Some(&variant))? != variant {
        refuse!("{} is a run of {variant}; leave out --variant and --rule", run.location());
    }
    let mut reading = Reading::new(&job, &variant, args.generations.filter())?;
    let file = args.out.as_deref().map(|path| replace_pgn(path, Sourced::EVENT));
    let mut file = file.transpose()?;
    let mut stdout = BufWriter::new(io::stdout());
    let write = |text: String| match &mut file {
        Some(file) => Ok(file.write(text)?),
        None => Ok(stdout.write_all(text.as_bytes())?),
    };
    match reading
        .read(&Source::Run(run), |game| game.pgn(), write)
        .and_then(|()| Ok(stdout.flush()?))
    {
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            return Ok(());
        }
        written => written?,
    }
    let (games, omissions) = (reading.games, reading.finish()?);
    file.map(NewFile::finish).transpose()?;
    drop(meter);
    omissions.warnings().iter().for_each(|warning| output::warn(warning));
    let Some(out) = args.out else { return Ok(()) };
    let json = output::joined(json!({ "games": games, "out": out }), &omissions);
    common.print(&json, || format!("{} games are in {}", output::count(games), out.display()))
}
