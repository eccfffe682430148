//! Analysing a PGN file: reading each game, having it annotated, and handing it over at once.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use andernach_analysis::sources::untagged_hint;
use andernach_rules::pgn::{self, Entry, Reader, Tree, Untagged};
use andernach_rules::{Record, Variant};
use andernach_support::{Observer, count, text};
use anyhow::Result;

use crate::annotation::{AnnotatedMove, annotate_moves, to_pgn};
use crate::{Analyst, Question};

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

/// The games of a PGN file, and what is asked of each of their positions.
pub struct GamesTask<'a> {
    pub path: &'a Path,
    pub variant: &'a Variant,
    pub untagged: Untagged,
    pub question: Question,
}

pub struct AnnotatedGame {
    /// Its place in the file, from 1.
    pub number: usize,
    pub pgn: String,
    pub moves: Vec<AnnotatedMove>,
}

/// What a [`GamesTask`] has left undone.
pub struct Shortfall {
    /// The games that could not be read.
    pub skipped: u64,
    /// The number of the game in which it was stopped.
    pub stopped_in: Option<usize>,
}

impl GamesTask<'_> {
    /// Hands each game to `take` as soon as it is annotated. If `stop` is set meanwhile, the last
    /// one has only the annotations that were finished.
    pub fn run(
        &self,
        analysts: &mut [Analyst],
        observer: &dyn Observer,
        stop: &AtomicBool,
        mut take: impl FnMut(AnnotatedGame) -> Result<()>,
    ) -> Result<Shortfall> {
        let shuffled = self.variant.with_rule("shuffle=true").ok();
        let replayer = Replayer { variant: self.variant, shuffled, untagged: self.untagged };
        let (input, gauge) = text::open_gauged(self.path)?;
        let warn = |text: &str| observer.warn(&format!("{}: {text}", self.path.display()));
        let mut skipped = 0;
        for (number, entry) in (1..).zip(Reader::new(input).keeping_all()) {
            let is_whole = match replayer.replay(entry) {
                Ok((entry, record)) => {
                    let tree = read_tree(&entry, &record, warn);
                    let game = tree.main_game();
                    let moves = annotate_moves(analysts, &game, &self.question, stop)?;
                    let is_whole = moves.len() == game.history().len();
                    if is_whole || !moves.is_empty() {
                        let pgn = to_pgn(&entry, &record, tree, &moves);
                        take(AnnotatedGame { number: entry.number(), pgn, moves })?;
                    }
                    is_whole
                }
                Err(fault) => {
                    warn(&format!("{fault}, so that game is skipped"));
                    skipped += 1;
                    !stop.load(Ordering::Relaxed)
                }
            };
            if !is_whole {
                return Ok(Shortfall { skipped, stopped_in: Some(number) });
            }
            observer.update(gauge.part(), &|| format!("{} games", count(number as u64 - skipped)));
        }
        Ok(Shortfall { skipped, stopped_in: None })
    }
}
