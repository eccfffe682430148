//! The opening trees of the games that the server was started with, and of those that it ships.
//!
//! A tree is counted when it is first asked for, and again once its source has changed.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use andernach_analysis::openings::{CountedTree, CountingPlan, MoveFigures};
use andernach_analysis::sources::{PgnFile, Source};
use andernach_analysis::{Counts, Job};
use andernach_answers::GameSource;
use andernach_messages::{Explored, PlayedMove, Start};
use andernach_rules::{Game, Variant};
use andernach_support::{Observer, plural};
use anyhow::{Result, anyhow};

use crate::watch;

/// A tree lasts at least so many times as long as it took to count, so that following a run takes
/// little time from its training.
const LIFETIME_FACTOR: u32 = 10;
/// The most reasons for unreadable games that the page is given.
const MAX_FAULTS: usize = 5;

/// What changes when a source does.
#[derive(Clone, Copy, PartialEq)]
enum SourceVersion {
    Fixed,
    Run { games: u64 },
    File { bytes: u64, modified: SystemTime },
}

/// The tree that was last counted from a source.
struct CachedTree {
    /// A failure is kept too, since it may have taken as long to come to.
    counted: Result<CountedTree>,
    version: SourceVersion,
    finished: Instant,
    took: Duration,
}

impl CachedTree {
    /// Whether it should be counted again.
    fn is_due(&self, version: SourceVersion) -> bool {
        let may_differ = self.version != version || self.counted.is_err();
        may_differ && self.finished.elapsed() >= LIFETIME_FACTOR * self.took
    }
}

/// Games that the explorer can walk.
pub struct Collection {
    name: String,
    /// It has one source.
    counting: CountingPlan,
    threads: usize,
    latest: Mutex<Option<Arc<CachedTree>>>,
}

/// Keeps the first warning. If no game can be read, that says why, and the error does not.
#[derive(Default)]
struct FirstWarning(RefCell<Option<String>>);

impl Observer for FirstWarning {
    fn note(&self, text: &str) {
        self.0.borrow_mut().get_or_insert_with(|| text.trim_start_matches("warning: ").into());
    }
}

impl Collection {
    pub fn new(name: String, counting: CountingPlan) -> Collection {
        Collection { name, counting, threads: 1, latest: Mutex::new(None) }
    }

    pub(crate) fn on_threads(self, threads: usize) -> Collection {
        Collection { threads, ..self }
    }

    fn version(&self) -> Result<SourceVersion> {
        Ok(match self.counting.sources.first() {
            Some(Source::Shipped | Source::Text { .. }) | None => SourceVersion::Fixed,
            Some(Source::Run(run)) => {
                let games = run.latest_progress()?.totals.games;
                if games == 0 {
                    watch::check_exists(run)?;
                }
                SourceVersion::Run { games }
            }
            Some(Source::Pgn(PgnFile { path, .. })) => {
                let file = path.metadata();
                let file = file.map_err(|cause| anyhow!("cannot read {}: {cause}", self.name))?;
                SourceVersion::File { bytes: file.len(), modified: file.modified()? }
            }
        })
    }

    /// Advice about flags is of no use for a file that was opened on the page, and is left out.
    fn for_page(&self, message: &str) -> String {
        let is_brought = matches!(self.counting.sources[..], [Source::Text { .. }]);
        let is_useful = |clause: &&str| !is_brought || !clause.contains(" --");
        message.split("; ").filter(is_useful).collect::<Vec<_>>().join("; ")
    }

    fn count_source(&self) -> Result<CountedTree> {
        let observer = FirstWarning::default();
        let job =
            Job { threads: self.threads, observer: &observer, out: None, command: String::new() };
        self.counting.tree(&job).map_err(|error| {
            let error = self.for_page(&format!("{error:#}"));
            match observer.0.take() {
                Some(warning) => anyhow!("{error} ({})", self.for_page(&warning)),
                None => anyhow!(error),
            }
        })
    }

    /// The latest count, which is made anew if it is due.
    fn count(&self, version: SourceVersion) -> Arc<CachedTree> {
        let mut latest = andernach_support::lock(&self.latest);
        if let Some(count) = latest.as_ref().filter(|count| !count.is_due(version)) {
            return count.clone();
        }
        // Two trees at once could take twice the memory that was allowed.
        *latest = None;
        let started = Instant::now();
        let counted = match version {
            SourceVersion::Run { games: 0 } => Err(anyhow!("the run has saved no games yet")),
            _ => self.count_source(),
        };
        let count =
            CachedTree { counted, version, finished: Instant::now(), took: started.elapsed() };
        latest.insert(Arc::new(count)).clone()
    }
}

/// A position's moves as the page gets them.
pub(crate) fn played_moves(moves: &[MoveFigures]) -> Vec<PlayedMove> {
    let played = |figures: &MoveFigures| {
        let Counts { white_wins, draws, black_wins, unfinished } = figures.counts;
        PlayedMove {
            uci: figures.uci.clone(),
            san: figures.san.clone(),
            games: figures.games,
            forced: figures.forced,
            share: figures.share,
            white_wins,
            draws,
            black_wins,
            unfinished,
            white_score: figures.white_score,
            interval: figures.interval,
        }
    };
    moves.iter().map(played).collect()
}

pub(crate) fn starts(counted: &CountedTree) -> Vec<Start> {
    counted
        .starts
        .iter()
        .map(|start| Start { fen: start.fen.clone(), games: start.games })
        .collect()
}

impl GameSource for Collection {
    fn name(&self) -> &str {
        &self.name
    }

    fn variant(&self) -> &Variant {
        &self.counting.variant
    }

    fn explore(&self, game: &Game) -> Result<Explored> {
        let version = self.version()?;
        let count = self.count(version);
        let counted = count.counted.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let CountedTree { tree, games, omissions, .. } = counted;
        let mut warnings = omissions.warnings();
        warnings.extend(omissions.errors.iter().take(MAX_FAULTS).cloned());
        if omissions.filtered > 0 {
            warnings.push(format!(
                "--since and --until leave out {}.",
                plural(omissions.filtered, "game")
            ));
        }
        Ok(Explored {
            depth: tree.depth,
            games: tree.games(game),
            moves: played_moves(&tree.ranked(game)),
            total: *games,
            starts: starts(counted),
            age_seconds: (version != SourceVersion::Fixed)
                .then(|| count.finished.elapsed().as_secs()),
            is_current: count.version == version,
            warnings: warnings.iter().map(|warning| self.for_page(warning)).collect(),
        })
    }
}
