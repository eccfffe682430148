use std::io::{self, BufWriter};

use andernach_network::Brain;
use andernach_rules::Variant;
use andernach_search::{AlphaBeta, Player, RandomPlayer};
use anyhow::Result;

use crate::common::Common;
use crate::nets::{self, Named};

/// Speaks the Universal Chess Interface on standard input and output
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Example:\n  andernach uci --net runs/first")]
pub struct Args {
    #[arg(long, help = nets::HELP)]
    net: Option<String>,
    /// Plays as a baseline instead, which has no net and gives only its move
    #[arg(long, value_parser = ["alphabeta", "random"], conflicts_with = "net")]
    player: Option<String>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let net = Named::load(args.net.as_deref().unwrap_or(nets::BUILTIN))?;
    let variant = nets::variant(common, [&net])?;
    net.fit(&variant)?;
    let team = |variant: &Variant, threads| {
        let (fitting, note) = net.fit(variant).unwrap_or_else(|_| {
            let shipped = nets::builtin(variant);
            let instead = if shipped.is_some() { "the builtin net" } else { "uniform priors" };
            (
                shipped,
                Some(format!(
                    "the net {} cannot play {variant}, so search uses {instead}",
                    net.name
                )),
            )
        });
        (Brain::new(fitting.as_ref()).team(threads), note)
    };
    let baseline = args.player.map(|name| -> Box<dyn Player> {
        if name == "random" {
            Box::new(RandomPlayer::default())
        } else {
            Box::new(AlphaBeta::default())
        }
    });
    match andernach_arena::uci::serve(
        // A GUI expects an engine to take one core until it says otherwise.
        (&variant, common.threads.map_or(1, usize::from)),
        (&team, baseline),
        io::stdin(),
        BufWriter::new(io::stdout()),
    ) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        served => Ok(served?),
    }
}
