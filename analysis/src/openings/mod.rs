//! Opening statistics: a tree of played games, forced first moves, and a book grown by search.
//!
//! A plan may ask for any of the three. Stored games show what players chose (`counting`). Forced
//! games show which first move is better (`forced`), and make the tree if there are no stored ones.
//! The `book` needs no games at all.

mod advice;
mod book;
mod counting;
mod export;
mod forced;
mod history;
mod listing;
mod race;
mod report;
mod starts;
mod suite;
mod tree;
mod variations;

use std::path::Path;

use andernach_arena::openings::is_shuffled;
use andernach_files::out::{Claim, OutFolder};
use andernach_rules::Game;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use self::book::Book;
pub use self::book::{BookPosition, BookSize};
pub use self::counting::{CountedTree, CountingPlan};
use self::forced::Forcer;
pub use self::forced::{Forced, Forcing};
pub use self::history::Era;
pub use self::listing::{MoveFigures, Origin, TreePosition};
pub use self::starts::Start;
use self::tree::Opening;
pub use self::tree::{Diversity, Tree};
use crate::report::{Report, line};
use crate::sources::Source;
use crate::{Bot, Counts, Job, MoveSampling, Omissions};

/// The file of a measurement's terms, in its folder.
pub const TERMS: &str = "resume/openings.json";

#[derive(Debug)]
pub struct OpeningsPlan {
    pub counting: CountingPlan,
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
        let inputs: Vec<_> = self.counting.sources.iter().filter_map(Source::location).collect();
        let claim = Claim { command: "openings", results: &results, inputs: &inputs };
        let folder = OutFolder::claim_for_player(path, claim, TERMS, &Bot::player())?;
        if self.bots.is_empty() {
            // A report with no net would replace one whose games cannot be played again.
            folder.check_writable()?;
        }
        Ok(folder)
    }

    /// Holds a resumed job to all that gives its saved work its meaning, and returns its seed. With
    /// no net there is no such work, and no seed.
    fn check_terms(&self, root: &Game, job: &Job) -> Result<Option<u64>> {
        if self.bots.is_empty() {
            return Ok(None);
        }
        // A book alone is the same under any sampling, so it takes that of the folder.
        let stored = job.read_state(TERMS)?.map(|mut terms| terms["sampling"].take());
        let sampling = self.forcing.map(|forcing| json!(forcing.sampling)).or(stored);
        let terms = json!({
            "rules": [&self.counting.variant],
            "position": (root.start_fen(), line(root, 0)),
            "sampling": sampling.unwrap_or_else(|| json!(MoveSampling::default())),
        });
        job.check_terms_of_bots(TERMS, terms, &self.bots, self.seed).map(Some)
    }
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
    /// The root's, in the order of their scores.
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
    pub positions: Vec<TreePosition>,
    #[serde(skip)]
    pub book: Vec<BookPosition>,
    /// How the forced games were played, in words.
    #[serde(skip)]
    method: Option<String>,
    #[serde(skip)]
    has_sources: bool,
    /// Whether the games are those that come with the program.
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

fn warnings(openings: &Openings, plan: &OpeningsPlan) -> Vec<String> {
    let variant = &plan.counting.variant;
    let mut warnings: Vec<String> =
        plan.bots.iter().filter_map(|bot| bot.warning(variant)).collect();
    if openings.depth < plan.counting.depth {
        warnings.push(format!(
            "the tree holds only {} plies, for lack of memory; raise --memory-mb for more.",
            openings.depth
        ));
    }
    if openings.forced.is_some() || !openings.book.is_empty() {
        warnings.extend(only_one_start(openings.root()));
    }
    warnings.extend(openings.omissions.warnings());
    if openings.other_starts > 0 {
        warnings.push(format!(
            "{} more games start from other positions. They count only in the diversity and in \
             positions that they share with these; give their start as --fen to see them.",
            openings.other_starts
        ));
    }
    if let Some(Forcing { nodes, .. }) = plan.forcing {
        warnings.extend(plan.bots.iter().filter_map(|bot| bot.other_limit(&[nodes])));
    }
    if let Some(Forced { games, distinct_after_opening: distinct, .. }) = openings.forced
        && let Some(forcing) = plan.forcing
        && 2 * distinct < games
    {
        warnings.push(format!(
            "of {games} forced games only {distinct} are distinct after the opening{}",
            forcing.sampling.advice_for_more()
        ));
    }
    warnings
}

pub fn measure(plan: &OpeningsPlan, job: &Job) -> Result<Openings> {
    let OpeningsPlan { counting, bots, .. } = plan;
    let has_sources = !counting.sources.is_empty();
    let mut counter = counting.count(plan.root.as_ref(), job)?;
    let root = plan.root.clone().unwrap_or_else(|| counter.starts.main().start);
    let seed = plan.check_terms(&root, job)?;

    // The book comes first: if it is refused, forced games must not have replaced games.pgn.
    let book = match plan.book.zip(bots.first()) {
        Some((size, bot)) => Book::grow(&root, bot, size, job)?.positions(),
        None => Vec::new(),
    };
    // The net may play quite unlike the sources' players, so the tree has its games or theirs.
    let keep = |game| {
        if !has_sources {
            counter.add(&Opening::of(game, counting.depth));
        }
    };
    let forced = match plan.forcing.zip(seed) {
        Some((mut forcing, seed)) => {
            forcing.sampling = forcing.sampling.after_forced_move();
            Some(Forcer { root: &root, bots, forcing, job, seed }.play(keep)?)
        }
        None => None,
    };

    let tree = counter.tree.finish();
    let mut positions = tree.positions(&root, if job.out.is_some() { plan.positions } else { 1 });
    if let Some(forced) = forced.as_ref().filter(|_| !has_sources) {
        positions[0].moves = forced.moves.iter().map(|mv| mv.figures.clone()).collect();
    }
    let main = counter.starts.main();
    let mut openings = Openings {
        rules: counting.variant.to_string(),
        fen: root.fen(),
        games: main.counts.games(),
        counts: main.counts,
        other_starts: main.others,
        omissions: counter.omissions,
        depth: tree.depth,
        moves: positions[0].moves.clone(),
        diversity: tree.diversity.clone(),
        has_sources,
        is_shipped: matches!(counting.sources[..], [Source::Shipped]),
        history: counter.history.eras(&counter.usual_start),
        forced,
        warnings: Vec::new(),
        nets: bots.clone(),
        seed,
        tree,
        positions,
        book,
        method: plan.forcing.map(|forcing| forcing.sampling.describe()),
    };
    openings.warnings = warnings(&openings, plan);
    Ok(openings)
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
    use andernach_rules::Variant;

    use super::*;

    #[test]
    fn first_moves_of_a_shuffled_variant_name_their_start() {
        let shuffled = Game::new(&Variant::builtin("chess960").unwrap());
        assert!(only_one_start(&shuffled).unwrap().contains(&shuffled.fen()));
        assert!(only_one_start(&Game::new(&Variant::default())).is_none());
    }
}
