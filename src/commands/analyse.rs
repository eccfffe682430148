use std::time::Duration;

use andernach_players::Algorithm;
use andernach_rules::{Game, Move};
use andernach_search::{Limits, Searcher, Solver, Unwatched, Win};
use anyhow::Result;
use clap::{ArgGroup, value_parser};
use serde_json::json;

use crate::common::Common;
use crate::nets::{self, Bot, SearchFlag};
use crate::output::{count, table};
use crate::position::Position;

/// Finds a position's best moves and lines
#[derive(Debug, clap::Args)]
#[command(visible_alias = "analyze", group = ArgGroup::new("limit").required(true))]
#[command(
    after_help = "Example:\n  andernach analyse --net runs/first --moves \"e4 e5\" --movetime 2000"
)]
pub struct Args {
    #[arg(long, default_value = nets::BUILTIN, help = nets::HELP)]
    net: String,
    #[command(flatten)]
    search: SearchFlag,
    #[command(flatten)]
    position: Position,
    /// Search this many nodes
    #[arg(long, group = "limit", value_name = "N", value_parser = value_parser!(u64).range(1..=2_000_000_000))]
    nodes: Option<u64>,
    /// Search this many milliseconds
    #[arg(long, group = "limit", value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    movetime: Option<u32>,
    /// Find every first move that forces a win in at most this many moves. This is exact, and uses no net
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
    let wins = Solver::new(game, most.into(), &mut Unwatched).all_wins();
    let key = |win: &Win| {
        json!({
            "uci": game.variant().uci(win.line[0]),
            "san": game.san(win.line[0]),
            "mate": win.moves,
            "pv": uci(game, &win.line),
        })
    };
    let pv = wins.first().map_or(Vec::new(), |best| uci(game, &best.line));
    let json = json!({
        "bestmove": pv.first(),
        "mate": wins.first().map(|best| best.moves),
        "pv": pv,
        "keys": wins.iter().map(key).collect::<Vec<_>>(),
    });
    let mover = game.turn();
    let describe =
        |win: &Win| format!("{mover} wins in {}: {}\n", win.moves, numbered(game, &win.line));
    common.print(&json, || {
        let lines: String = wins.iter().map(describe).collect();
        match wins.len() {
            0 => format!("{mover} cannot force a win in {most}."),
            1 => format!("{lines}No other first move wins in {most}."),
            keys => format!("{lines}So {keys} first moves win in {most} or fewer."),
        }
    })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let bot = Bot::load(&args.net, args.search, common.threads())?;
    let game = &args.position.open_game(&nets::variant(common, [&bot.net])?)?;
    let limits = match (args.mate, args.nodes) {
        (Some(most), _) => return solve(game, most, common),
        (_, Some(nodes)) => Limits::nodes(nodes),
        _ => Limits::movetime(Duration::from_millis(args.movetime.unwrap_or(1).into())),
    };
    let limits = limits.with_lines(args.lines.into());
    let mut searcher = bot.searcher(game.variant())?;
    let algorithm = searcher.algorithm(&limits);
    let report = searcher.search(game, &limits, &mut Unwatched).unwrap_or_default();
    let lines = report.lines.iter().filter(|line| line.value.is_some());
    let described = lines.clone().map(|line| {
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
        "bestmove": report.best_move().map(|mv| game.variant().uci(mv)),
        "nodes": report.nodes,
        "lines": described.collect::<Vec<_>>(),
        "search": algorithm.name(),
        "depth": report.depth,
    });
    common.print(&json, || {
        let rows = lines.map(|line| {
            let score = format!("{:.1}%", 100.0 * line.value.unwrap_or_default().score());
            vec![
                line.proof.mate_in().map_or(score, |moves| format!("#{moves}")),
                count(line.visits),
                format!("{:.1}%", 100.0 * line.prior),
                numbered(game, &line.moves[..line.moves.len().min(10)]),
            ]
        });
        let effort = if algorithm == Algorithm::Pvs { "nodes" } else { "visits" };
        format!(
            "{} nodes of {algorithm}, depth {}; scores are {}'s\n{}",
            count(report.nodes),
            report.depth,
            game.turn(),
            table(&["score", effort, "prior", "line"], rows)
        )
    })
}
