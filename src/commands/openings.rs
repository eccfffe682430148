//! `openings`: turns the flags into a plan for opening statistics, and refuses those that clash.

use std::path::PathBuf;

use andernach_analysis::openings::{self, BookSize, CountingPlan, Forcing, OpeningsPlan};
use andernach_analysis::sources::{Filter, Source};
use andernach_rules::Variant;
use andernach_support::refuse;
use anyhow::Result;
use clap::value_parser;

use crate::common::Common;
use crate::measuring::{self, Entrants, GenerationFlags, RuleSets, SamplingFlags};
use crate::output::{self, Meter};
use crate::position::PositionFlags;

const DEPTH: u8 = 12;
/// Two moves into the second phase.
const SHIPPED_DEPTH: u8 = 20;

/// Gives opening statistics from games, or from a net's play
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  andernach openings --moves \"d4 d5\"\n  \
    andernach openings runs/first --since 50% --out reports/openings\n  \
    andernach openings --net runs/first --games 500 --book 1000 --out reports/moves")]
pub struct Args {
    /// Run directories, --out folders of balance, or PGN files [default: with no --net, the shipped
    /// games]
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    counting: CountingFlags,
    #[command(flatten)]
    position: PositionFlags,
    /// Writes the report, the data and a balanced EPD suite here, and resumes from here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many of the most played positions those files list
    #[arg(
        long,
        value_name = "N",
        default_value_t = 5000,
        value_parser = value_parser!(u32).range(1..=100_000)
    )]
    positions: u32,
    /// Forces each first move, and has this net play it out, or any other player of a match, such
    /// as uci:COMMAND. Give nets of several runs, since each has a bias of its own
    #[arg(
        long = "net",
        visible_alias = "player",
        value_name = "PLAYER",
        help_heading = "With a net"
    )]
    nets: Vec<String>,
    /// The games for each first move and net; 0 forces none
    #[arg(
        long,
        value_name = "N",
        default_value_t = 200,
        requires = "nets",
        help_heading = "With a net",
        value_parser = value_parser!(u64).range(..=1_000_000)
    )]
    games: u64,
    /// Nodes a move in those games [default: 100, and 5000 for another engine]
    #[arg(
        long,
        value_name = "N",
        requires = "nets",
        help_heading = "With a net",
        value_parser = value_parser!(u64).range(1..=100_000_000)
    )]
    nodes: Option<u64>,
    /// Grows a book of this many positions by search, with the first net
    #[arg(
        long,
        value_name = "N",
        requires = "nets",
        help_heading = "With a net",
        value_parser = value_parser!(u32).range(1..=50_000)
    )]
    book: Option<u32>,
    /// Nodes for each of the book's searches
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10_000,
        requires = "book",
        help_heading = "With a net",
        value_parser = value_parser!(u64).range(1..=100_000_000)
    )]
    book_nodes: u64,
    /// Then continues each line of the book by its best moves, until it has so many plies
    #[arg(
        long,
        value_name = "N",
        requires = "book",
        help_heading = "With a net",
        value_parser = value_parser!(u8).range(1..=60)
    )]
    book_plies: Option<u8>,
    #[command(flatten, next_help_heading = "With a net")]
    sampling: SamplingFlags,
}

/// How games go into the tree.
#[derive(Debug, clap::Args)]
pub struct CountingFlags {
    /// The plies of each game that are counted [default: 12, and 20 of the shipped games]
    #[arg(long, value_name = "PLIES", value_parser = value_parser!(u8).range(1..=200))]
    depth: Option<u8>,
    #[command(flatten)]
    generations: GenerationFlags,
    /// The most memory for the tree. Beyond it the deepest plies are dropped
    #[arg(
        long,
        value_name = "MB",
        default_value_t = 600,
        value_parser = value_parser!(u32).range(1..=1_000_000)
    )]
    memory_mb: u32,
}

impl CountingFlags {
    pub fn plan(&self, sources: Vec<Source>, variant: Variant) -> CountingPlan {
        CountingPlan {
            sources,
            variant,
            filter: self.generations.filter(),
            depth: self.depth.unwrap_or(DEPTH).into(),
            memory: (self.memory_mb as usize) << 20,
        }
    }

    /// The shipped games are all of one net, so none is filtered out.
    pub fn shipped_plan(&self) -> CountingPlan {
        CountingPlan {
            filter: Filter::default(),
            depth: self.depth.unwrap_or(SHIPPED_DEPTH).into(),
            ..self.plan(vec![Source::Shipped], Variant::default())
        }
    }
}

impl Args {
    fn uses_shipped_games(&self) -> bool {
        self.sources.is_empty() && self.nets.is_empty()
    }

    /// Refuses flags that would have no effect, or leave nothing to do.
    fn check(&self, variant: &Variant) -> Result<()> {
        if self.sources.is_empty() && self.games == 0 && self.book.is_none() {
            refuse!("there is nothing to measure; give a SOURCE, --games above 0, or --book");
        }
        if self.uses_shipped_games() && *variant != Variant::default() {
            refuse!(
                "only games of {} come with the program; for {variant}, give a SOURCE or a --net",
                Variant::default()
            );
        }
        if self.sources.is_empty() && !self.counting.generations.filter().keeps_all() {
            refuse!(
                "--since and --until choose among a SOURCE's games; give one, or leave them out"
            );
        }
        if self.nets.is_empty() && self.sampling.is_given() {
            refuse!(
                "--sample-plies, --temperature and --max-plies are for fresh games; give --net, or \
                 leave them out"
            );
        }
        Ok(())
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let sources = args.sources.iter().map(|path| Source::open(path, common.untagged()));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let mut entrants = Entrants::parse(&args.nets, args.nodes.is_some())?;
    let usual = entrants.variant(common)?;
    let of_first_source =
        sources.first().map(|source| source.variant(&usual)).transpose()?.flatten();
    let variant = common.variant_or(Some(&of_first_source.unwrap_or(usual)))?;
    let has_own_root = args.position.fen.is_some() || args.position.moves.is_some();
    args.check(&variant)?;
    let sampling = args.sampling.sampling(args.out.as_deref(), openings::TERMS);
    entrants.check_nets(sampling, args.book.is_some())?;
    let nodes = args.nodes.unwrap_or_else(|| entrants.usual_nodes());
    let forcing = Forcing { games: args.games, nodes, sampling, is_raced: false };
    let root = has_own_root.then(|| args.position.open_game(&variant)).transpose()?;
    let sets = RuleSets::new(variant.clone(), &[])?;
    entrants.learn(&sets, args.out.as_deref(), openings::TERMS, common)?;
    let mut plan = OpeningsPlan {
        root,
        positions: args.positions as usize,
        bots: entrants.bots(&sets)?,
        forcing: (args.games > 0).then_some(forcing),
        book: args.book.map(|size| BookSize {
            positions: size as usize,
            nodes: args.book_nodes,
            plies: args.book_plies.map_or(0, usize::from),
        }),
        seed: common.seed,
        counting: if args.uses_shipped_games() {
            args.counting.shipped_plan()
        } else {
            args.counting.plan(sources, variant)
        },
    };
    let out = args.out.as_deref().map(|path| plan.claim(path)).transpose()?;
    measuring::restore_builtin(&mut plan.bots, out.as_ref(), openings::TERMS)?;
    let meter = Meter::start();
    let job = measuring::job(&meter, out.as_ref(), common);
    let openings = openings::measure(&plan, &job)?;
    let report = openings.publish(&job)?;
    drop(meter);
    if common.json {
        output::warn_all(&openings.warnings);
    }
    measuring::print(&openings, &report, out.as_ref(), common)
}
