//! `balance`: turns the flags into a plan for measuring the first player's advantage.

use std::path::PathBuf;

use andernach_analysis::Variety;
use andernach_analysis::balance::{self, BalancePlan, Size};
use andernach_players::Algorithm;
use anyhow::Result;
use clap::value_parser;

use crate::common::Common;
use crate::measuring::{self, SamplingFlags};
use crate::nets;
use crate::output::{self, Meter};
use crate::position::PositionFlags;

/// Measures the first player's advantage, by fresh games of a net against itself
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach balance --net runs/first --games 2000 --nodes 30,100,300 \
        --out reports/first"
)]
pub struct Args {
    /// A checkpoint file, a run directory or "builtin". Give several to cover the luck of training
    #[arg(long = "net", value_name = "NET", default_value = nets::BUILTIN)]
    nets: Vec<String>,
    #[command(flatten)]
    position: PositionFlags,
    /// The games for each net, budget and rule set
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1000,
        value_parser = value_parser!(u64).range(1..=10_000_000)
    )]
    games: u64,
    /// Instead of --games: enough to pin White's score down to plus or minus this, as in 1%
    #[arg(long, value_name = "N%", conflicts_with = "games", value_parser = precision)]
    precision: Option<f64>,
    /// The search budgets, in nodes a move
    #[arg(
        long,
        value_name = "N,…",
        value_delimiter = ',',
        default_value = "100",
        value_parser = value_parser!(u64).range(1..=100_000_000)
    )]
    nodes: Vec<u64>,
    /// pvs plays the moves after the sampled ones by alpha-beta. auto is mcts, as for any limit of
    /// nodes
    #[arg(long, value_name = "auto|mcts|pvs", default_value_t)]
    search: Algorithm,
    /// Another rule set to measure beside the first, as in phase_length=6. Spaces part several
    /// rules
    #[arg(long, value_name = "RULES")]
    compare: Vec<String>,
    #[command(flatten)]
    sampling: SamplingFlags,
    /// Writes the report, the data and the games here, and resumes from here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn precision(text: &str) -> Result<f64, String> {
    let fraction = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent * 0.01),
        None => text.trim().parse(),
    };
    fraction
        .ok()
        .filter(|fraction| (0.0005..=0.25).contains(fraction))
        .ok_or_else(|| "write from 0.05% to 25%, with the % sign".into())
}

pub fn run(mut args: Args, common: &Common) -> Result<()> {
    let nets = args.nets.iter().map(|name| nets::load(name)).collect::<Result<Vec<_>>>()?;
    let sets = measuring::rule_sets(nets::variant(common, &nets)?, &args.compare)?;
    args.nodes.sort_unstable();
    args.nodes.dedup();
    let mut plan = BalancePlan {
        starts: sets.iter().map(|set| args.position.open_game(set)).collect::<Result<_>>()?,
        bots: measuring::bots(&nets, &sets)?,
        budgets: args.nodes,
        size: args.precision.map_or(Size::Games(args.games), Size::Precision),
        variety: Variety { pvs: args.search == Algorithm::Pvs, ..args.sampling.variety() },
        seed: common.seed,
    };
    let out = args.out.as_deref().map(balance::claim).transpose()?;
    measuring::restore_builtin(&mut plan.bots, out.as_ref(), balance::TERMS)?;
    let meter = Meter::start();
    let job = measuring::job(&meter, out.as_ref(), common);
    let balance = balance::measure(&plan, &job)?;
    let report = balance.publish(&job)?;
    drop(meter);
    if common.json {
        output::warn_all(&balance.warnings);
    }
    measuring::print(&balance, &report, out.as_ref(), common)
}
