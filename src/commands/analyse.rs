//! `analyse`: tells a position from a file of positions or of games, and has it analysed.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use andernach_analysis::Interrupted;
use andernach_analysis::sources::PgnFile;
use andernach_analyst::{Analyst, GamesTask, Question, SuiteTask};
use andernach_arena::openings::is_pgn;
use andernach_network::LoadedNet;
use andernach_rules::Variant;
use andernach_search::Limits;
use andernach_support::{Error, refuse, text};
use anyhow::Result;
use clap::{ArgGroup, value_parser};

use crate::analysing;
use crate::common::{self, Common};
use crate::nets::{self, NetPlayer, SearchFlag};
use crate::position::{self, PositionFlags};

/// So much of a file tells games from positions.
const SAMPLE_BYTES: u64 = 1 << 16;
const USUAL_LINES: u16 = 5;
/// Each further line takes nodes from the search for the best move, by which a suite is scored.
const SCORED_LINES: u16 = 1;

/// Finds the best moves and lines of a position or a file of them, or annotates games
#[derive(Debug, clap::Args)]
#[command(visible_alias = "analyze", group = ArgGroup::new("limit").required(true))]
#[command(after_help = "Examples:
  andernach analyse --net runs/first --moves \"e4 e5\" --movetime 2000
  andernach analyse suite.epd --variant chess --movetime 100
  andernach analyse games.pgn --movetime 100 --out annotated.pgn")]
pub struct Args {
    /// A file of FEN or EPD lines, whose bm and am are scored, or a PGN file to annotate with scores
    /// and mistakes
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
    /// How many moves a search shows [default: 5, and 1 for a position with a bm or an am]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    lines: Option<u16>,
    /// Where annotated games go [default: standard output]
    #[arg(long, value_name = "FILE", requires = "file")]
    out: Option<PathBuf>,
}

impl Args {
    fn question(&self, lines: u16) -> Question {
        let limits = match (self.mate, self.nodes) {
            (Some(most), _) => return Question::Mate(most),
            (_, Some(0)) => return Question::Raw,
            (_, Some(nodes)) => Limits::nodes(nodes),
            _ => Limits::movetime(Duration::from_millis(self.movetime.unwrap_or(1).into())),
        };
        Question::Search(limits.with_lines(lines.into()))
    }

    /// The solver needs no net, so none is learned for it.
    fn loaded_net(
        &self,
        player: &NetPlayer,
        variant: &Variant,
        common: &Common,
    ) -> Result<LoadedNet> {
        if self.mate.is_some() {
            Ok(LoadedNet::Uniform)
        } else {
            nets::loaded_net(&player.net, variant, common)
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
    let file = PgnFile { path: path.into(), untagged: common.untagged(), measured: None };
    let tagged = file.variant(&usual)?;
    let variant = common.variant_or(Some(&tagged.unwrap_or(usual)))?;
    nets::require_learned(&player.net, &variant, "a review", common)?;
    let mut analysts =
        Analyst::several(&args.loaded_net(player, &variant, common)?, player.options, usize::MAX);
    let task = GamesTask {
        path,
        variant: &variant,
        untagged: common.untagged(),
        question: args.question(1),
    };
    analysing::print_games(&task, &mut analysts, args.out.as_deref(), common)
}

fn analyse_positions(path: &Path, args: &Args, player: &NetPlayer, common: &Common) -> Result<()> {
    if args.out.is_some() {
        refuse!(
            "--out is for annotated games, and {} holds positions; leave it out",
            path.display()
        );
    }
    let variant = nets::variant(common, [&player.net])?;
    let openings = &position::read_suite(path, &variant)?;
    let mut analysts = Analyst::several(
        &args.loaded_net(player, &variant, common)?,
        player.options,
        openings.len(),
    );
    let question = args.question(args.lines.unwrap_or(USUAL_LINES));
    let scored_question = args.question(args.lines.unwrap_or(SCORED_LINES));
    let task = SuiteTask { path, openings, question, scored_question };
    analysing::print_suite(&task, &mut analysts, common)
}

fn analyse_position(args: &Args, player: &NetPlayer, common: &Common) -> Result<()> {
    let game = args.position.open_game(&nets::variant(common, [&player.net])?)?;
    let mut analyst =
        Analyst::new(&args.loaded_net(player, game.variant(), common)?, player.options);
    let question = args.question(args.lines.unwrap_or(USUAL_LINES));
    let mut stop = common::interruption();
    let mut answer = analyst.answer(&game, &question, &mut stop);
    if !stop.load(Ordering::Relaxed) {
        return common.print(&answer.json, || answer.text.clone());
    }
    // A search's lines so far are worth having, but the solver's would pass for a proof.
    if args.mate.is_none() {
        answer.json["stopped"] = true.into();
        common.print(&answer.json, || answer.text.clone())?;
    }
    Err(Interrupted::Partial("the search is not finished".into()).into())
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let player = NetPlayer::load(&args.net, args.search, common.threads())?;
    match &args.file {
        Some(path) if holds_games(path)? => annotate(path, &args, &player, common),
        Some(path) => analyse_positions(path, &args, &player, common),
        None => analyse_position(&args, &player, common),
    }
}
