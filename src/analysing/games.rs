//! Analysing a PGN file: reading each game, having it annotated, and writing it out at once.

use std::path::Path;

use andernach_analysis::Interrupted;
use andernach_analysis::sources::untagged_hint;
use andernach_rules::pgn::{self, Entry, Reader, Tree, Untagged};
use andernach_rules::{Record, Variant};
use andernach_store::out::{OutFile, Provenance, claim_pgn};
use andernach_support::{Observer, refuse, text};
use anyhow::Result;
use serde_json::json;

use super::annotation::{AnnotatedMove, annotate_moves, to_pgn};
use super::{Analyst, Question};
use crate::common::Common;
use crate::output::{self, JsonStream, Meter, count, plural};

/// Says which of a file's games can be analysed, and plays their moves.
struct Replayer<'a> {
    variant: &'a Variant,
    /// A net plays its game from any start, so a file may mix shuffled starts with the usual one.
    shuffled: Option<Variant>,
    untagged: Untagged,
}

impl Replayer<'_> {
    fn variant_of(&self, entry: &Entry) -> Result<&Variant, String> {
        let tagged = |given| entry.variant_assuming(given, self.untagged);
        let own = tagged(self.variant).map_err(|error| error.to_string())?;
        if own == *self.variant {
            return Ok(self.variant);
        }
        let shuffled = self.shuffled.as_ref().filter(|_| own.options().shuffle);
        shuffled.filter(|&it| tagged(it).is_ok_and(|own| own == *it)).ok_or_else(|| {
            let number = entry.number();
            format!("game {number} is of {own}, not {}; give --variant and --rule", self.variant)
        })
    }

    fn replay(&self, entry: Result<Entry, pgn::Error>) -> Result<(Entry, Record), String> {
        let entry = entry.map_err(|error| error.to_string())?;
        let variant = self.variant_of(&entry)?;
        match (entry.replay(variant), untagged_hint(&entry, variant)) {
            (Ok(record), _) => Ok((entry, record)),
            (Err(error), Some(hint)) => Err(format!("{error} ({hint})")),
            (Err(error), None) => Err(error.to_string()),
        }
    }
}

/// The game with its variations. `warn` hears of all that was not read just as it stands.
fn read_tree(entry: &Entry, record: &Record, warn: impl Fn(&str)) -> Tree {
    for note in record.notes() {
        warn(note);
    }
    let (tree, unplayed) = entry.tree(record);
    for line in unplayed.iter().filter(|line| line.is_variation) {
        warn(&format!("game {}: {line}", entry.number()));
    }
    tree
}

/// Where annotated games go: as PGN to a file or to standard output, and as JSON if that is wanted.
struct Destination {
    file: Option<OutFile>,
    stream: Option<JsonStream>,
    games: u64,
}

impl Destination {
    fn write(&mut self, entry: &Entry, pgn: &str, moves: &[AnnotatedMove]) -> Result<()> {
        self.games += 1;
        if let Some(stream) = &mut self.stream {
            stream.push(&json!({ "number": entry.number(), "moves": moves }))?;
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
pub fn annotate(
    analysts: &mut [Analyst],
    path: &Path,
    variant: &Variant,
    question: &Question,
    out: Option<&Path>,
    common: &Common,
) -> Result<()> {
    let file = out.map(|out| claim_pgn(out, Provenance::of_file("analyse", path))).transpose()?;
    let stream = common.json.then(|| JsonStream::new("games"));
    let mut destination = Destination { file, stream, games: 0 };
    let shuffled = variant.with_rule("shuffle=true").ok();
    let replayer = Replayer { variant, shuffled, untagged: common.untagged() };
    let (input, gauge) = text::open_gauged(path)?;
    let meter = Meter::start();
    let warn = |text: &str| meter.warn(&format!("{}: {text}", path.display()));
    let mut skipped = 0;
    for (number, entry) in (1..).zip(Reader::new(input).keeping_all()) {
        let is_whole = match replayer.replay(entry) {
            Ok((entry, record)) => {
                let tree = read_tree(&entry, &record, warn);
                let game = tree.main_game();
                let moves = annotate_moves(analysts, &game, question)?;
                let is_whole = moves.len() == game.history().len();
                if is_whole || !moves.is_empty() {
                    let pgn = to_pgn(&entry, &record, tree, &moves);
                    meter.above_the_bar(|| destination.write(&entry, &pgn, &moves))?;
                }
                is_whole
            }
            Err(fault) => {
                warn(&format!("{fault}, so that game is skipped"));
                skipped += 1;
                !meter.is_stopped()
            }
        };
        if !is_whole {
            drop(meter);
            return Err(destination.finish_early(number, skipped)?.into());
        }
        meter.update(gauge.part(), &|| format!("{} games", count(destination.games)));
    }
    drop(meter);
    if destination.games == 0 {
        refuse!("{} has no game that can be read as {variant}", path.display());
    }
    destination.finish(out, skipped)
}
