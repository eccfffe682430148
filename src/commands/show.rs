//! `show`: one position, from the flags or from the end of a game in a PGN file.

use std::path::{Path, PathBuf};

use andernach_analysis::sources::untagged_hint;
use andernach_rules::pgn::{GameResult, Reader};
use andernach_rules::{Game, Record};
use andernach_support::{Mistake, refuse, text};
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::Common;
use crate::position::PositionFlags;

/// Shows a position's board, phase and legal moves
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach show --moves \"e4 d5 exd5\"")]
pub struct Args {
    #[command(flatten)]
    position: PositionFlags,
    /// Starts from the end of a game in this file
    #[arg(long, value_name = "FILE", conflicts_with = "fen")]
    pgn: Option<PathBuf>,
    /// Which game of that file
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        requires = "pgn",
        value_parser = value_parser!(u32).range(1..)
    )]
    game: u32,
}

fn read_pgn(path: &Path, number: u32, common: &Common) -> Result<Record> {
    let located = |error| Mistake(format!("{}: {error}", path.display()));
    let Some(entry) = Reader::new(text::open(path)?).nth(number as usize - 1) else {
        refuse!("{} has no game {number}; is it the right file?", path.display());
    };
    let entry = entry.map_err(located)?;
    let given = common.variant_or(None)?;
    let tagged = entry.variant_assuming(&given, common.untagged()).map_err(located)?;
    if common.variant.is_some() && !tagged.is_named(given.name()) {
        refuse!("{}: the game is of {tagged}, not {given}; leave out --variant", path.display());
    }
    let variant = common.variant_or(Some(&tagged))?;
    match (entry.replay(&variant), untagged_hint(&entry, &variant)) {
        (Err(error), Some(hint)) => refuse!("{} ({hint})", located(error)),
        (replayed, _) => Ok(replayed.map_err(located)?),
    }
}

/// The rule in force, and when it changes.
pub fn phase(game: &Game) -> String {
    let phase = game.phase();
    let mut text = format!("{}: {}", phase.rule, phase.rule.describe());
    if game.variant().options().phases.len() > 1 {
        let first = (game.ply() + u32::from(phase.plies_left)) / 2 + 1;
        text += &format!("; {} from move {first}", phase.next);
    }
    text
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let record = match &args.pgn {
        Some(path) => args.position.play_on(read_pgn(path, args.game, common)?)?,
        None => args.position.record(&common.variant_or(None)?)?,
    };
    let game = record.game();
    let outcome = record.outcome();
    let moves = game.legal_moves().into_iter().filter(|_| outcome.is_none());
    let mut moves: Vec<_> = moves.map(|mv| (game.variant().uci(mv), game.san(mv))).collect();
    moves.sort();
    let (legal, san): (Vec<String>, Vec<String>) = moves.into_iter().unzip();
    let json = json!({
        "variant": game.variant().name(),
        "fen": game.fen(),
        "phase": game.phase().rule,
        "check": game.is_check(),
        "legal": legal,
        "san": san,
        "result": GameResult::of(outcome).name(),
        "reason": outcome.map_or("", |outcome| outcome.reason.name()),
    });
    common.print(&json, || {
        let check = if game.is_check() { ", in check" } else { "" };
        let state = match outcome {
            Some(outcome) => format!("result   {}, {outcome}", outcome.result()),
            None => format!("to move  {}{check}\nlegal    {}", game.turn(), san.join(" ")),
        };
        format!(
            "{game}\n\nvariant  {}\nFEN      {}\nphase    {}\n{state}",
            game.variant(),
            game.fen(),
            phase(game)
        )
    })
}
