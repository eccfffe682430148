//! The flags that give a position.

use andernach_rules::{Game, Record, Variant};
use anyhow::{Context, Result};
use clap::Args;

use crate::output;

#[derive(Clone, Debug, Args)]
pub struct Position {
    /// The first position [default: the variant's]
    #[arg(long)]
    pub fen: Option<String>,
    /// Moves to play from it, in SAN or UCI, as in "e4 d5 exd5"
    #[arg(long)]
    pub moves: Option<String>,
}

impl Position {
    pub fn record(&self, variant: &Variant) -> Result<Record> {
        let Some(fen) = &self.fen else { return self.play_on(Record::new(Game::new(variant))) };
        let game = Game::from_fen(variant, fen)?;
        let fields = fen.split_whitespace().skip(1).filter(|field| !field.contains('+'));
        if fields.count() < 5 && variant.options().phases.len() > 1 {
            let rule = game.phase().rule;
            output::note(&format!(
                "note: the FEN has no move number, so this is move 1, in the {rule} phase"
            ));
        }
        self.play_on(Record::new(game))
    }

    pub fn play_on(&self, mut record: Record) -> Result<Record> {
        record.push_all(self.moves.as_deref().unwrap_or_default()).context("--moves")?;
        record.notes().iter().for_each(|note| output::note(&format!("note: {note}")));
        Ok(record)
    }

    /// A game that is not over.
    pub fn open_game(&self, variant: &Variant) -> Result<Game> {
        let record = self.record(variant)?;
        if let Some(outcome) = record.outcome() {
            andernach_store::refuse!(
                "the game is over in this position ({outcome}); give an earlier one"
            );
        }
        Ok(record.into_game())
    }
}
