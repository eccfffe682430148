//! `analyse`: tells a position from a file of positions or of games, and asks `analysing` about it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use andernach_analysis::sources::Source;
use andernach_arena::openings::is_pgn;
use andernach_network::LoadedNet;
use andernach_rules::Variant;
use andernach_search::Limits;
use andernach_support::{Error, Observer, refuse, text};
use anyhow::Result;
use clap::{ArgGroup, value_parser};
use serde_json::json;

use crate::analysing::{self, Analyst, Question};
use crate::common::Common;
use crate::nets::{self, NetPlayer, SearchFlag};
use crate::output::{self, Meter};
use crate::position::{self, PositionFlags};

/// So much of a file tells games from positions.
const SAMPLE_BYTES: u64 = 1 << 16;

/// Finds the best moves and lines of a position or a file of them, or annotates games
#[derive(Debug, clap::Args)]
#[command(visible_alias = "analyze", group = ArgGroup::new("limit").required(true))]
#[command(after_help = "Examples:
  andernach analyse --net runs/first --moves \"e4 e5\" --movetime 2000
  andernach analyse games.pgn --movetime 100 --out annotated.pgn")]
pub struct Args {
    /// A file of FEN or EPD lines, or a PGN file to annotate with scores and mistakes
    #[arg(value_name = "FILE", conflicts_with_all = ["fen", "moves"])]
    file: Option<PathBuf>,
    #[arg(long, default_value = nets::BUILTIN, help = nets::HELP)]
    net: String,
    #[command(flatten)]
    search: SearchFlag,
    #[command(flatten)]
    position: PositionFlags,
    /// Search this many nodes. 0 gives the net's raw value and its whole policy
    #[arg(
        long,
        group = "limit",
        value_name = "N",
        value_parser = value_parser!(u64).range(..=2_000_000_000)
    )]
    nodes: Option<u64>,
    /// Search this many milliseconds
    #[arg(long, group = "limit", value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    movetime: Option<u32>,
    /// Find every first move that forces a win in at most this many moves. This is exact, and uses
    /// no net
    #[arg(long, group = "limit", value_name = "N", value_parser = value_parser!(u8).range(1..=16))]
    mate: Option<u8>,
    /// How many moves a search shows
    #[arg(
        long,
        default_value_t = 5,
        value_name = "N",
        value_parser = value_parser!(u16).range(1..)
    )]
    lines: u16,
    /// Where annotated games go [default: standard output]
    #[arg(long, value_name = "FILE", requires = "file")]
    out: Option<PathBuf>,
}

impl Args {
    fn question(&self, lines: usize) -> Question {
        let limits = match (self.mate, self.nodes) {
            (Some(most), _) => return Question::Mate(most),
            (_, Some(0)) => return Question::Raw,
            (_, Some(nodes)) => Limits::nodes(nodes),
            _ => Limits::movetime(Duration::from_millis(self.movetime.unwrap_or(1).into())),
        };
        Question::Search(limits.with_lines(lines))
    }

    /// The solver needs no net, and so no warning that there is none.
    fn loaded_net(&self, player: &NetPlayer, variant: &Variant) -> Result<LoadedNet> {
        if self.mate.is_some() {
            Ok(LoadedNet::Uniform)
        } else {
            nets::loaded_net(&player.net, variant)
        }
    }
}

fn holds_games(path: &Path) -> Result<bool> {
    let mut sample = Vec::new();
    let read = text::open(path)?.take(SAMPLE_BYTES).read_to_end(&mut sample);
    read.map_err(|cause| Error::io("read", path.display(), cause))?;
    Ok(is_pgn(&String::from_utf8_lossy(&sample)))
}

fn annotate(path: &Path, args: &Args, player: &NetPlayer, common: &Common) -> Result<()> {
    if args.mate.is_some() {
        refuse!("--mate solves positions, not games; give --nodes or --movetime");
    }
    let usual = nets::variant(common, [&player.net])?;
    let tagged = Source::Pgn(path.into(), None).variant(&usual)?;
    let variant = common.variant_or(Some(&tagged.unwrap_or(usual)))?;
    let mut analysts =
        Analyst::several(&args.loaded_net(player, &variant)?, player.options, usize::MAX);
    analysing::annotate(
        &mut analysts,
        path,
        &variant,
        &args.question(1),
        args.out.as_deref(),
        common,
    )
}

fn analyse_positions(path: &Path, args: &Args, player: &NetPlayer, common: &Common) -> Result<()> {
    if args.out.is_some() {
        refuse!(
            "--out is for annotated games, and {} holds positions; leave it out",
            path.display()
        );
    }
    let variant = nets::variant(common, [&player.net])?;
    let games = position::read_suite(path, &variant)?;
    let mut analysts =
        Analyst::several(&args.loaded_net(player, &variant)?, player.options, games.len());
    let meter = Meter::start();
    let mut answers = Vec::new();
    analysing::answer_all(&mut analysts, &games, &args.question(args.lines.into()), |answer| {
        answers.push(answer);
        let done = answers.len();
        meter.update(done as f64 / games.len() as f64, &|| format!("{done} positions"));
    })?;
    drop(meter);
    let answered = games.iter().map(|game| game.fen()).zip(&answers);
    let described =
        answered.clone().map(|(fen, answer)| output::joined(json!({ "fen": fen }), &answer.json));
    common.print(&json!({ "positions": described.collect::<Vec<_>>() }), || {
        answered.map(|(fen, answer)| format!("{fen}\n{}\n\n", answer.text.trim_end())).collect()
    })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let player = NetPlayer::load(&args.net, args.search, common.threads())?;
    match &args.file {
        Some(path) if holds_games(path)? => annotate(path, &args, &player, common),
        Some(path) => analyse_positions(path, &args, &player, common),
        None => {
            let game = args.position.open_game(&nets::variant(common, [&player.net])?)?;
            let mut analyst =
                Analyst::new(&args.loaded_net(&player, game.variant())?, player.options);
            let answer = analyst.answer(&game, &args.question(args.lines.into()));
            common.print(&answer.json, || answer.text.clone())
        }
    }
}
