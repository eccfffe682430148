//! Opening statistics: a tree of played games, forced first moves, and a book grown by search.

mod book;
mod export;
mod forced;
mod history;
mod listing;
mod race;
mod report;
mod starts;
mod tree;

use std::path::Path;

use andernach_arena::openings::is_shuffled;
use andernach_rules::{Game, Variant};
use andernach_store::out::{Claim, OutFolder};
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use self::book::Book;
pub use self::book::{BookPosition, BookSize};
use self::forced::Forcer;
pub use self::forced::{Forced, Forcing};
pub use self::history::Era;
use self::history::History;
pub use self::listing::{MoveFigures, Position};
use self::starts::Starts;
pub use self::tree::{Diversity, Tree};
use self::tree::{Grower, Trace};
use crate::report::{Report, line};
use crate::sources::{Filter, Reading, Source};
use crate::{Bot, Counts, Job, Omissions};

/// Which games to count, and how far.
#[derive(Debug)]
pub struct Census {
    pub sources: Vec<Source>,
    pub variant: Variant,
    pub filter: Filter,
    pub depth: usize,
    pub memory: usize,
}

#[derive(Debug)]
pub struct OpeningsPlan {
    pub census: Census,
    /// The position to report on, if it is not where the games start.
    pub root: Option<Game>,
    /// The most positions to export.
    pub positions: usize,
    pub bots: Vec<Bot>,
    pub forcing: Option<Forcing>,
    /// The first net grows it.
    pub book: Option<BookSize>,
    pub seed: Option<u64>,
}

impl OpeningsPlan {
    /// Takes a folder for the files that this plan gives.
    pub fn claim(&self, path: &Path) -> Result<OutFolder> {
        let mut results =
            vec!["report.html", "openings.json", "openings.csv", "openings.pgn", "balanced.epd"];
        if self.forcing.is_some() && !self.bots.is_empty() {
            results.extend(["forced.csv", "games.pgn"]);
        }
        if self.book.is_some() {
            results.push("book.pgn");
        }
        let inputs: Vec<_> = self.census.sources.iter().filter_map(Source::location).collect();
        let claim = Claim { command: "openings", results: &results, inputs: &inputs };
        Ok(OutFolder::claim(path, claim)?)
    }
}

/// Games being counted.
struct Count {
    grower: Grower,
    history: History,
    starts: Starts,
    usual: Game,
}

impl Count {
    fn add(&mut self, trace: Trace) {
        self.grower.add(&trace);
        self.history.add(&trace, &self.usual);
        self.starts.add(&trace);
    }
}

impl Census {
    fn count(&self, root: Option<&Game>, job: &Job) -> Result<(Count, Omissions)> {
        let usual = Game::new(&self.variant);
        let mut count = Count {
            grower: Grower::new(self.depth, self.memory),
            history: History::default(),
            starts: Starts::new(&usual, root),
            usual,
        };
        let mut reading = Reading::new(job, &self.variant, self.filter)?;
        let depth = self.depth;
        for source in &self.sources {
            reading.read(
                source,
                |game| Trace::of(game, depth),
                |trace| {
                    count.add(trace);
                    Ok(())
                },
            )?;
        }
        Ok((count, if self.sources.is_empty() { Omissions::default() } else { reading.finish()? }))
    }

    pub fn tree(&self, job: &Job) -> Result<CountedTree> {
        let (count, omissions) = self.count(None, job)?;
        let home = count.starts.home();
        let games = home.counts.games() + home.others;
        Ok(CountedTree { tree: count.grower.finish(), games, omissions })
    }
}

/// A tree, with what went into it and what did not.
#[derive(Debug)]
pub struct CountedTree {
    pub tree: Tree,
    /// From whatever position they start.
    pub games: u64,
    pub omissions: Omissions,
}

#[derive(Debug, Serialize)]
pub struct Openings {
    pub rules: String,
    pub fen: String,
    pub games: u64,
    #[serde(flatten)]
    pub counts: Counts,
    /// Games that are not among those, since they start from another position.
    pub other_starts: u64,
    #[serde(flatten)]
    pub omissions: Omissions,
    pub depth: usize,
    /// The root's, the best first.
    pub moves: Vec<MoveFigures>,
    pub diversity: Vec<Diversity>,
    pub history: Vec<Era>,
    pub forced: Option<Forced>,
    pub warnings: Vec<String>,
    pub nets: Vec<Bot>,
    pub seed: Option<u64>,
    #[serde(skip)]
    pub tree: Tree,
    /// The root first.
    #[serde(skip)]
    pub positions: Vec<Position>,
    #[serde(skip)]
    pub book: Vec<BookPosition>,
    #[serde(skip)]
    method: Option<String>,
    #[serde(skip)]
    has_sources: bool,
    #[serde(skip)]
    is_shipped: bool,
}

/// A warning for a variant that shuffles its start, since a first move belongs to one array.
fn only_one_start(root: &Game) -> Option<String> {
    is_shuffled(root).then(|| {
        format!(
            "{} shuffles its start, and these first moves were tried only from {}.",
            root.variant(),
            root.fen()
        )
    })
}

pub fn measure(plan: &OpeningsPlan, job: &Job) -> Result<Openings> {
    let (census, bots) = (&plan.census, &plan.bots);
    let (mut count, omissions) = census.count(plan.root.as_ref(), job)?;
    let root = plan.root.clone().unwrap_or_else(|| count.starts.home().start);
    let terms = json!({
        "rules": [&census.variant],
        "position": (root.start_fen(), line(&root, 0)),
        "nets": bots.iter().map(|bot| &bot.checksum).collect::<Vec<_>>(),
        "sampling": plan.forcing.map(|forcing| forcing.variety).unwrap_or_default(),
    });
    let seed = (!bots.is_empty())
        .then(|| job.settle("resume/openings.json", terms, &["resume"], plan.seed))
        .transpose()?;
    // The book comes first, since it may be refused, and forced games replace a result.
    let book = plan
        .book
        .zip(bots.first())
        .map(|(size, bot)| Book::grow(&root, bot, size, job))
        .transpose()?;
    // Forced games would distort the shares of chosen ones, so the tree has one kind or the other.
    let mut keep = |game| {
        if census.sources.is_empty() {
            count.add(Trace::of(game, census.depth));
        }
    };
    let forced = plan
        .forcing
        .zip(seed)
        .map(|(forcing, seed)| Forcer { root: &root, bots, forcing, job, seed }.play(&mut keep))
        .transpose()?;

    let tree = count.grower.finish();
    let mut warnings: Vec<String> =
        bots.iter().filter_map(|bot| bot.warning(&census.variant)).collect();
    if tree.depth < census.depth {
        warnings.push(format!(
            "the tree holds only {} plies, for lack of memory; raise --memory-mb for more.",
            tree.depth
        ));
    }
    if forced.is_some() || book.is_some() {
        warnings.extend(only_one_start(&root));
    }
    warnings.extend(omissions.warnings());
    let home = count.starts.home();
    if home.others > 0 {
        warnings.push(format!(
            "{} more games start from other positions. They count only in the diversity and in \
             positions that they share with these; give their start as --fen to see them.",
            home.others
        ));
    }
    if let Some(Forced { games, distinct_after_opening: distinct, .. }) =
        forced.as_ref().filter(|f| 2 * f.distinct_after_opening < f.games)
    {
        warnings.push(format!("of {games} forced games only {distinct} are distinct after the opening; raise --sample-plies or --temperature."));
    }
    let mut positions = tree.positions(&root, if job.out.is_some() { plan.positions } else { 1 });
    let mut diversity = tree.diversity.clone();
    if let Some(forced) = forced.as_ref().filter(|_| census.sources.is_empty()) {
        // Nobody chose the moves up to there.
        positions[0].moves = forced.moves.iter().map(|mv| mv.figures.clone()).collect();
        diversity.retain(|at| at.ply > root.history().len() + 1);
    }
    Ok(Openings {
        rules: census.variant.to_string(),
        fen: root.fen(),
        games: home.counts.games(),
        counts: home.counts,
        other_starts: home.others,
        omissions,
        depth: tree.depth,
        moves: positions[0].moves.clone(),
        diversity,
        has_sources: !census.sources.is_empty(),
        is_shipped: matches!(census.sources[..], [Source::Shipped]),
        history: count.history.eras(&count.usual),
        forced,
        warnings,
        nets: bots.clone(),
        seed,
        tree,
        positions,
        book: book.map_or(Vec::new(), |book| book.positions()),
        method: plan.forcing.map(|forcing| forcing.variety.describe()),
    })
}

impl Openings {
    pub fn root(&self) -> &Game {
        &self.positions[0].game
    }

    /// Makes the report, and writes it with the data if the job has a folder.
    pub fn publish(&self, job: &Job) -> Result<Report> {
        let report = report::whole(self, job);
        if job.out.is_some() {
            export::write(self, job)?;
            job.conclude(report.html())?;
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_moves_of_a_shuffled_variant_name_their_start() {
        let shuffled = Game::new(&Variant::builtin("chess960").unwrap());
        assert!(only_one_start(&shuffled).unwrap().contains(&shuffled.fen()));
        assert!(only_one_start(&Game::new(&Variant::default())).is_none());
    }
}
