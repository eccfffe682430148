//! `balance`: turns the flags into a plan for measuring the first player's advantage.

use std::path::PathBuf;

use andernach_analysis::balance::{self, BalancePlan, Size};
use andernach_analysis::{MoveSampling, SearchChoice};
use andernach_players::Algorithm;
use anyhow::Result;
use clap::value_parser;

use crate::common::Common;
use crate::measuring::{self, Entrants, RuleSets, SamplingFlags};
use crate::nets;
use crate::output::{self, Meter};
use crate::position::PositionFlags;

/// Measures the first player's advantage, by fresh games of a player against itself
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach balance --net runs/first --games 2000 --nodes 30,100,300 \
        --out reports/first"
)]
pub struct Args {
    /// A run directory, a checkpoint file, "builtin", or any other player of a match, such as
    /// uci:COMMAND. A verdict takes three runs or more
    #[arg(long = "net", visible_alias = "player", value_name = "PLAYER", default_value = nets::BUILTIN)]
    nets: Vec<String>,
    #[command(flatten)]
    position: PositionFlags,
    /// How many games each net plays, for each of --nodes and each rule set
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
    /// The search budgets, in nodes a move [default: 100, and 5000 for another engine]
    #[arg(
        long,
        value_name = "N,…",
        value_delimiter = ',',
        value_parser = value_parser!(u64).range(1..=100_000_000)
    )]
    nodes: Vec<u64>,
    /// The search of a net. auto is mcts, and from 600 nodes on pvs, unless plies are sampled
    #[arg(long, value_name = "auto|mcts|pvs", default_value_t)]
    search: Algorithm,
    #[arg(long, value_name = "RULES", help = measuring::COMPARE_HELP)]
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
    let mut entrants = Entrants::parse(&args.nets, !args.nodes.is_empty())?;
    let sets = RuleSets::new(entrants.variant(common)?, &args.compare)?;
    if args.nodes.is_empty() {
        args.nodes.push(entrants.usual_nodes());
    }
    args.nodes.sort_unstable();
    args.nodes.dedup();
    let search = match args.search {
        Algorithm::Auto => SearchChoice::Auto,
        Algorithm::Mcts => SearchChoice::Mcts,
        Algorithm::Pvs => SearchChoice::Pvs,
    };
    let sampling =
        MoveSampling { search, ..args.sampling.sampling(args.out.as_deref(), balance::TERMS) };
    entrants.check_nets(sampling, false)?;
    let starts = sets.all.iter().map(|set| args.position.open_game(set));
    let starts = starts.collect::<Result<Vec<_>>>()?;
    entrants.learn(&sets, args.out.as_deref(), balance::TERMS, common)?;
    let mut plan = BalancePlan {
        sequel: measuring::sequel(&starts[0], &args.compare, common),
        starts,
        bots: entrants.bots(&sets)?,
        budgets: args.nodes,
        size: args.precision.map_or(Size::Games(args.games), Size::Precision),
        sampling,
        seed: common.seed,
        always_curves: false,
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
