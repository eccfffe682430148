//! Reading games into all that is counted of them: the tree, the history of first moves, and where
//! they start.

use andernach_rules::{Game, Variant};
use anyhow::Result;

use super::history::History;
use super::starts::{Start, Starts};
use super::tree::{Opening, Tree, TreeBuilder};
use crate::playouts::{Playouts, Series};
use crate::sources::{Filter, GameReader, Source, StoredGame};
use crate::{Bot, Job, MoveSampling, Omissions};

/// Which games to count, and how far.
#[derive(Debug)]
pub struct CountingPlan {
    pub sources: Vec<Source>,
    pub variant: Variant,
    pub filter: Filter,
    /// The plies of each game.
    pub depth: usize,
    /// The most bytes for the tree.
    pub memory: usize,
}

/// A tree, with what went into it and what did not.
#[derive(Debug)]
pub struct CountedTree {
    pub tree: Tree,
    /// From whatever position they start.
    pub games: u64,
    /// The commonest of those positions.
    pub starts: Vec<Start>,
    pub omissions: Omissions,
}

/// The games so far.
pub(super) struct Counter {
    pub tree: TreeBuilder,
    pub history: History,
    pub starts: Starts,
    /// The variant's own start.
    pub usual_start: Game,
    pub omissions: Omissions,
}

impl Counter {
    pub fn add(&mut self, opening: &Opening) {
        self.tree.add(opening);
        self.history.add(opening, &self.usual_start);
        self.starts.add(opening);
    }

    fn finish(self) -> CountedTree {
        let Counter { tree, starts, omissions, .. } = self;
        let main = starts.main();
        let games = main.counts.games() + main.others;
        CountedTree { tree: tree.finish(), games, starts: starts.commonest(), omissions }
    }
}

impl CountingPlan {
    /// `root` is the position that the user chose to report on.
    pub(super) fn count(&self, root: Option<&Game>, job: &Job) -> Result<Counter> {
        let usual_start = Game::new(&self.variant);
        let mut counter = Counter {
            tree: TreeBuilder::new(self.depth, self.memory),
            history: History::default(),
            starts: Starts::new(&usual_start, root),
            usual_start,
            omissions: Omissions::default(),
        };
        if self.sources.is_empty() {
            return Ok(counter);
        }
        let mut reader = GameReader::new(job, &self.variant, self.filter)?;
        let depth = self.depth;
        let take = |opening: Opening| {
            counter.add(&opening);
            Ok(())
        };
        reader.read_all(&self.sources, |game| Opening::of(game, depth), take)?;
        counter.omissions = reader.finish()?;
        Ok(counter)
    }

    pub fn tree(&self, job: &Job) -> Result<CountedTree> {
        Ok(self.count(None, job)?.finish())
    }

    /// The same, with so many games of the bot against itself beside those of the sources.
    pub fn tree_of_fresh_games(
        &self,
        bot: &Bot,
        games: u64,
        nodes: u64,
        seed: u64,
        job: &Job,
    ) -> Result<CountedTree> {
        let mut counter = self.count(None, job)?;
        let start = Game::new(&self.variant);
        let sampling = MoveSampling::default();
        let series = Series { key: "fresh".into(), start, bot, sampling, nodes, games };
        let opening = |game: Game| Opening::of(StoredGame::played(game, 0), self.depth);
        let take = |opening: Opening| {
            counter.add(&opening);
            Ok(())
        };
        let mut playouts = Playouts::new(job, seed, std::iter::once(&series));
        playouts.play(&series, |game, _| opening(game.clone()), take)?;
        Ok(counter.finish())
    }
}
