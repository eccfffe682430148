//! The flags and the files that give positions.

use std::path::Path;

use andernach_arena::openings::{Fault, Opening, Suite};
use andernach_rules::{Game, Record, Variant, has_move_number};
use andernach_support::{Mistake, refuse, text};
use anyhow::{Context, Result};
use clap::Args;

use crate::output;

const LARGEST_SUITE_MIB: u64 = 64;

#[derive(Clone, Debug, Args)]
pub struct PositionFlags {
    /// The first position [default: the variant's]
    #[arg(long)]
    pub fen: Option<String>,
    /// Moves to play from it, in SAN or UCI, as in "e4 d5 exd5"
    #[arg(long)]
    pub moves: Option<String>,
}

impl PositionFlags {
    pub fn record(&self, variant: &Variant) -> Result<Record> {
        let Some(fen) = &self.fen else { return self.play_on(Record::new(Game::new(variant))) };
        let record = Record::from_fen(variant, fen)?;
        if !has_move_number(fen) && variant.options().phases.len() > 1 {
            let rule = record.game().phase().rule;
            output::note(&format!(
                "note: the FEN has no move number, so this is move 1, in the {rule} phase"
            ));
        }
        self.play_on(record)
    }

    pub fn play_on(&self, mut record: Record) -> Result<Record> {
        record.push_all(self.moves.as_deref().unwrap_or_default()).context("--moves")?;
        for note in record.notes() {
            output::note(&format!("note: {note}"));
        }
        Ok(record)
    }

    /// A game that is not over.
    pub fn open_game(&self, variant: &Variant) -> Result<Game> {
        let record = self.record(variant)?;
        if let Some(outcome) = record.outcome() {
            refuse!("the game is over in this position ({outcome}); give an earlier one");
        }
        Ok(record.into_game())
    }
}

/// The positions of a file of FEN or EPD lines, or where the games of a PGN book end.
pub fn read_suite(path: &Path, variant: &Variant) -> Result<Vec<Opening>> {
    let located = |Fault { line, text }: &Fault| format!("{}:{line}: {text}", path.display());
    let suite = Suite::parse(variant, &text::read(path, LARGEST_SUITE_MIB)?);
    let suite = suite.map_err(|fault| Mistake(located(&fault)))?;
    match &suite.finished[..] {
        [] => {}
        [only] => output::warn(&format!("{}, so that opening is skipped", located(only))),
        [first, others @ ..] => output::warn(&format!(
            "{}, so that opening and {} more like it are skipped",
            located(first),
            others.len()
        )),
    }
    if let Some((first, others)) = suite.notes.split_first() {
        let more = (!others.is_empty()).then(|| format!(" (and {} more notes)", others.len()));
        output::note(&format!("note: {}{}", located(first), more.unwrap_or_default()));
    }
    if suite.unnumbered > 0 && variant.options().phases.len() > 1 {
        output::note(&format!(
            "note: {} positions have no move number, so they are at move 1, in the {} phase",
            suite.unnumbered,
            variant.options().phases[0]
        ));
    }
    Ok(suite.openings)
}
