use std::time::Duration;

use andernach_rules::{Game, Move};
use andernach_search::{Limit, MctsPlayer, Settings, find_win};
use anyhow::Result;
use clap::{ArgGroup, value_parser};
use serde_json::json;

use crate::common::Common;
use crate::nets::{self, Named};
use crate::output::{count, table};
use crate::position::Position;

/// Finds a position's best moves and lines
#[derive(Debug, clap::Args)]
#[command(visible_alias = "analyze", group = ArgGroup::new("limit").required(true))]
#[command(
    after_help = "Example:\n  andernach analyse --net runs/first --moves \"e4 e5\" --nodes 100000"
)]
pub struct Args {
    #[arg(long, default_value = nets::BUILTIN, help = nets::HELP)]
    net: String,
    #[command(flatten)]
    position: Position,
    /// Search this many nodes
    #[arg(long, group = "limit", value_name = "N", value_parser = value_parser!(u64).range(1..=2_000_000_000))]
    nodes: Option<u64>,
    /// Search this many milliseconds
    #[arg(long, group = "limit", value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    movetime: Option<u32>,
    /// Find the shortest forced win in at most this many moves. This is exact, and uses no net
    #[arg(long, group = "limit", value_name = "N", value_parser = value_parser!(u8).range(1..=16))]
    mate: Option<u8>,
    /// How many moves to show
    #[arg(long, default_value_t = 5, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    lines: u16,
}

fn numbered(game: &Game, moves: &[Move]) -> String {
    let mut after = game.clone();
    moves.iter().for_each(|&mv| after.play_unchecked(mv));
    andernach_analysis::report::line(&after, game.history().len())
}

fn uci(game: &Game, moves: &[Move]) -> Vec<String> {
    moves.iter().map(|&mv| game.variant().uci(mv)).collect()
}

fn solve(game: &Game, most: u8, common: &Common) -> Result<()> {
    let line = find_win(game, most.into()).unwrap_or_default();
    let (pv, mate) = (uci(game, &line), (!line.is_empty()).then(|| line.len().div_ceil(2)));
    common.print(&json!({ "bestmove": pv.first(), "mate": mate, "pv": pv }), || match mate {
        Some(moves) => format!("{} wins in {moves}: {}", game.turn(), numbered(game, &line)),
        None => format!("{} cannot force a win in {most}.", game.turn()),
    })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let net = Named::load(&args.net)?;
    let game = &args.position.open_game(&nets::variant(common, [&net])?)?;
    let limit = match (args.mate, args.nodes) {
        (Some(most), _) => return solve(game, most, common),
        (_, Some(nodes)) => Limit::Nodes(nodes),
        _ => Limit::Time(Duration::from_millis(args.movetime.unwrap_or(1).into())),
    };
    let mut player =
        MctsPlayer::new(net.brain(game.variant())?.team(common.threads()), Settings::default());
    let search = player.think(game, limit);
    let mut lines = search.lines(args.lines.into());
    lines.retain(|line| line.value.is_some());
    let described = lines.iter().map(|line| {
        json!({
            "uci": game.variant().uci(line.moves[0]),
            "san": game.san(line.moves[0]),
            "score": line.value.map(|value| value.score()),
            "mate": line.proof.mate_in(),
            "visits": line.visits,
            "prior": line.prior,
            "pv": uci(game, &line.moves),
        })
    });
    let json = json!({
        "bestmove": search.best_move().map(|mv| game.variant().uci(mv)),
        "nodes": search.simulations(),
        "lines": described.collect::<Vec<_>>(),
    });
    common.print(&json, || {
        let rows = lines.iter().map(|line| {
            let score = format!("{:.1}%", 100.0 * line.value.unwrap_or_default().score());
            vec![
                line.proof.mate_in().map_or(score, |moves| format!("#{moves}")),
                count(line.visits),
                format!("{:.1}%", 100.0 * line.prior),
                numbered(game, &line.moves[..line.moves.len().min(10)]),
            ]
        });
        let heading =
            format!("{} nodes; scores are {}'s", count(search.simulations()), game.turn());
        format!("{heading}\n{}", table(&["score", "visits", "prior", "line"], rows))
    })
}
