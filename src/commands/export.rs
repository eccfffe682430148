use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use andernach_analysis::report::LongFile;
use andernach_analysis::sources::{Reading, Source};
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
    /// The file to write [default: standard output]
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
    let (mut file, mut stdout) = (LongFile::at(args.out.clone())?, BufWriter::new(io::stdout()));
    let write = |text: String| {
        if args.out.is_some() { file.write(&text) } else { Ok(stdout.write_all(text.as_bytes())?) }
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
    file.finish()?;
    drop(meter);
    let Some(out) = args.out else { return Ok(()) };
    let json = output::joined(json!({ "games": games, "out": out }), &omissions);
    common.print(&json, || format!("{} games are in {}", output::count(games), out.display()))
}
