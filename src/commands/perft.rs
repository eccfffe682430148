//! `perft`: counts move sequences, with the first moves shared among threads.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Instant;

use andernach_rules::Game;
use andernach_support::in_order;
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::Common;
use crate::output::count;
use crate::position::PositionFlags;

/// Counts the sequences of legal moves of some length. A draw does not end a sequence
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach perft 5 --variant andernach")]
pub struct Args {
    /// The length of each sequence, in plies (half-moves)
    #[arg(value_parser = value_parser!(u8).range(..=32))]
    depth: u8,
    #[command(flatten)]
    position: PositionFlags,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let game = args.position.record(&common.variant_or(None)?)?.into_game();
    let started = Instant::now();
    let mut moves = Vec::new();
    if args.depth > 0 {
        game.moves_into(&mut moves);
    }
    let count_after = |game: &mut Game, index: u64| {
        let mv = moves[index as usize];
        game.play_unchecked(mv);
        let nodes = game.perft(args.depth - 1);
        game.undo();
        (game.variant().uci(mv), nodes)
    };
    let mut games = vec![game; common.threads()];
    let mut counts = BTreeMap::new();
    let _ = in_order(0..moves.len() as u64, &mut games, count_after, |(mv, nodes)| {
        counts.insert(mv, nodes);
        ControlFlow::<()>::Continue(())
    });
    let nodes = if args.depth == 0 { 1 } else { counts.values().sum() };
    let seconds = started.elapsed().as_secs_f64();
    common.print(&json!({ "nodes": nodes, "moves": counts, "seconds": seconds }), || {
        let lines: String = counts.iter().map(|(mv, nodes)| format!("{mv}: {nodes}\n")).collect();
        format!("{lines}\n{} nodes in {seconds:.3} s", count(nodes))
    })
}
