//! Prints what `analyse` finds in a file of games or of positions, each part as soon as it is done.

use std::path::Path;

use andernach_analysis::Interrupted;
use andernach_analyst::{Analyst, AnnotatedGame, GamesTask, Shortfall, SuiteTask};
use andernach_files::out::{OutFile, Provenance, claim_pgn};
use andernach_support::refuse;
use anyhow::Result;
use serde_json::json;

use crate::common::{self, Common};
use crate::output::{self, JsonStream, Meter, count, plural};

/// Where annotated games go: as PGN to a file or to standard output, and as JSON if that is wanted.
struct Destination {
    file: Option<OutFile>,
    stream: Option<JsonStream>,
    games: u64,
}

impl Destination {
    fn write(&mut self, AnnotatedGame { number, pgn, moves }: &AnnotatedGame) -> Result<()> {
        self.games += 1;
        if let Some(stream) = &mut self.stream {
            stream.push(&json!({ "number": number, "moves": moves }))?;
        }
        match (&mut self.file, &self.stream) {
            (Some(file), _) => Ok(file.write(pgn)?),
            (None, Some(_)) => Ok(()),
            (None, None) => output::print_verbatim(pgn),
        }
    }

    fn finish(self, out: Option<&Path>, skipped: u64) -> Result<()> {
        self.file.map(OutFile::finish).transpose()?;
        match (self.stream, out) {
            (Some(stream), _) => stream.finish(&json!({ "skipped": skipped, "out": out })),
            (None, Some(out)) => {
                let games = plural(self.games, "annotated game");
                output::print(&format!("{} has {games}", out.display()))
            }
            (None, None) => Ok(()),
        }
    }

    /// Keeps what is done, after Ctrl-C in the game with this number. Returns what to tell the user.
    fn finish_early(self, number: usize, skipped: u64) -> Result<Interrupted> {
        let file = self.file.filter(|_| self.games > 0);
        let kept = file.map(OutFile::finish_early).transpose()?;
        if let Some(stream) = self.stream {
            stream.finish(&json!({ "skipped": skipped, "out": kept, "stopped": true }))?;
        }
        let mut message = format!("game {number} is not finished");
        if let Some(path) = kept {
            message += &format!(", and all that is done is in {}", path.display());
        }
        Ok(Interrupted::Partial(message))
    }
}

/// Annotates each game of the file, into `out` or else to standard output.
pub fn print_games(
    task: &GamesTask,
    analysts: &mut [Analyst],
    out: Option<&Path>,
    common: &Common,
) -> Result<()> {
    let claim = |out| claim_pgn(out, Provenance::of_file("analyse", task.path));
    let stream = common.json.then(|| JsonStream::new("games"));
    let mut destination = Destination { file: out.map(claim).transpose()?, stream, games: 0 };
    let meter = Meter::start();
    let write = |game| meter.above_the_bar(|| destination.write(&game));
    let Shortfall { skipped, stopped_in } =
        task.run(analysts, &meter, common::interruption(), write)?;
    drop(meter);
    if let Some(number) = stopped_in {
        return Err(destination.finish_early(number, skipped)?.into());
    }
    if destination.games == 0 {
        refuse!("{} has no game that can be read as {}", task.path.display(), task.variant);
    }
    destination.finish(out, skipped)
}

/// Prints the answer for each position, and then the score if the file expects any moves.
pub fn print_suite(task: &SuiteTask, analysts: &mut [Analyst], common: &Common) -> Result<()> {
    let meter = Meter::start();
    let mut stream = JsonStream::new("positions");
    let mut done = 0;
    let scoreboard = task.run(analysts, &meter, common::interruption(), |answer| {
        done += 1;
        meter.above_the_bar(|| match common.json {
            true => stream.push(&answer.json),
            false => output::print_verbatim(&answer.text),
        })
    })?;
    drop(meter);

    let total = task.openings.len() as u64;
    let is_scored = scoreboard.scored() > 0;
    if common.json {
        let mut rest = if is_scored { scoreboard.json() } else { json!({}) };
        if done < total {
            rest["stopped"] = true.into();
        }
        stream.finish(&rest)?;
    } else if is_scored {
        output::print(&output::wrapped(&scoreboard.text(task.openings[0].game.variant())))?;
    }
    if done < total {
        let progress = format!("{} of {} positions are done", count(done), count(total));
        return Err(Interrupted::Partial(progress).into());
    }
    Ok(())
}
