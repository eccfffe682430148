//! `uci`: the engine that a chess GUI talks to. It is also what runs when no command is given.

use std::io::{self, BufWriter};

use andernach_players::uci::{Ending, Setup, serve};
use andernach_search::{Baseline, RandomPlayer, Searcher};
use andernach_support::refuse;
use anyhow::Result;

use crate::common::Common;
use crate::nets::{self, NetPlayer, SearchFlag};

/// Speaks the Universal Chess Interface on standard input and output
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Example:\n  andernach uci --net runs/first")]
pub struct Args {
    #[arg(long, help = nets::HELP)]
    net: Option<String>,
    #[command(flatten)]
    search: SearchFlag,
    /// Plays as a baseline instead, which has no net and gives only its move
    #[arg(long, value_parser = ["alphabeta", "random"], conflicts_with_all = ["net", "algorithm"])]
    player: Option<String>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    // A GUI expects an engine to take one core until it says otherwise.
    let threads = common.threads.map_or(1, usize::from);
    let net_player =
        NetPlayer::load(args.net.as_deref().unwrap_or(nets::BUILTIN), args.search, threads)?;
    let variant = nets::variant(common, [&net_player.net])?;
    if net_player.net.net.is_some() {
        net_player.net.fit(&variant)?;
    }
    let baseline = args.player.map(|name| -> Box<dyn Searcher> {
        match &*name {
            "random" => Box::new(RandomPlayer::default()),
            _ => Box::new(Baseline::default()),
        }
    });
    let setup = Setup {
        variant,
        is_variant_given: common.variant.is_some() || !common.rules.is_empty(),
        net: net_player.net,
        search: net_player.options,
        baseline,
        can_learn: nets::CAN_LEARN,
        seed: common.seed(),
    };
    match serve(setup, io::stdin(), BufWriter::new(io::stdout())) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(error.into()),
        Ok(Ending::Quit) => Ok(()),
        Ok(Ending::Refused(fault)) => refuse!("{fault}"),
    }
}
