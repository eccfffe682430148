//! Monte Carlo tree search.
//!
//! A [`Search`] never calls a net. [`Search::step`] descends the tree and returns a [`Request`],
//! and [`Search::answer`] takes the net's answer, so a caller can answer at once or collect a
//! batch.
//!
//! This file has the search's state and moves its root. `simulation` has the steps and answers,
//! `puct` and `gumbel` the two rules for choosing a move to try, and `lines` the results.
//! `parallel` runs one search on several threads, and `player` makes a `Searcher` of that.

mod gumbel;
mod lines;
mod parallel;
mod player;
mod puct;
mod simulation;
mod tree;

use andernach_rules::{Game, Move, Survey};

pub use self::gumbel::Gumbel;
use self::gumbel::SequentialHalving;
pub use self::parallel::ParallelMcts;
pub use self::player::Mcts;
pub use self::puct::MctsSettings;
use self::simulation::ParkedRequest;
pub use self::simulation::{Answer, Need, Request, Step};
use self::tree::{NodeId, ROOT, Tree, TreeArena};
use crate::Random;

/// What has been done since the root last moved.
#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    simulations: u64,
    evaluations: u64,
    /// The sum of the simulations' lengths, in plies.
    total_depth: u64,
    deepest: usize,
    /// The sum of all values that have reached the root, for the move that led to it.
    value_sum: f64,
}

/// A tree, and the simulations that are under way in it.
#[derive(Debug)]
pub struct Search<T = TreeArena> {
    settings: MctsSettings,
    tree: T,
    /// The game, played on from the root along `path`.
    cursor: Game,
    /// The length of the game's history at the root.
    root_plies: usize,
    /// The nodes of the present simulation, from the root.
    path: Vec<NodeId>,
    /// Whether the next step goes on down `path`, as it does after a policy has come.
    resumes_descent: bool,
    /// The id of the unanswered request that `path` leads to.
    current_request: Option<u32>,
    /// Older requests that are still unanswered.
    parked: Vec<ParkedRequest>,
    last_request_id: u32,
    /// Of the position whose value was asked for last.
    survey: Survey,
    // Buffers for the position that is being expanded.
    moves: Vec<Move>,
    priors: Vec<f32>,
    logits: Vec<f32>,
    /// If not empty, the root's only moves.
    allowed_moves: Vec<Move>,
    halving: SequentialHalving,
    counts: Counts,
}

impl Search {
    pub fn new(settings: MctsSettings, game: &Game) -> Search {
        Search::with_tree(TreeArena::new(settings.memory), settings, game)
    }

    /// The game at the root.
    pub fn root(&mut self) -> &Game {
        self.resumes_descent = false;
        self.cursor.rewind(self.root_plies);
        &self.cursor
    }

    /// Starts afresh from this game.
    pub fn reset(&mut self, game: &Game) {
        self.cursor.clone_from(game);
        self.tree.clear();
        self.move_root(game.history().len(), &[]);
    }

    /// Moves the root to this game, and keeps what is known if the game goes on from the old root.
    pub fn follow(&mut self, game: &Game) {
        let old = self.root();
        let same_start = old.variant() == game.variant() && old.start_fen() == game.start_fen();
        match game.history().strip_prefix(old.history()) {
            Some(moves) if same_start => self.advance(moves),
            _ => self.reset(game),
        }
    }

    /// Plays these moves at the root, and keeps the tree below them.
    pub fn advance(&mut self, moves: &[Move]) {
        let is_reusable = self.allowed_moves.is_empty() && self.parked.is_empty();
        match self.node_after(moves).filter(|_| is_reusable) {
            // Halving leaves the root's children in no order that PUCT could use.
            Some(ROOT) if self.halving.is_on() => self.tree.clear(),
            Some(ROOT) => {}
            Some(node) if self.tree[node].is_expanded() => self.tree.keep(node, 0),
            _ => self.tree.clear(),
        }
        self.move_root(self.root_plies, moves);
    }

    /// The node that these moves lead to from the root, if the tree has it.
    fn node_after(&self, moves: &[Move]) -> Option<NodeId> {
        let mut node = ROOT;
        for &mv in moves {
            node = self.tree.child_ids(node).ids().find(|&child| self.tree[child].mv == mv)?;
        }
        Some(node)
    }

    /// Searches only these legal moves at the present root.
    pub fn restrict(&mut self, moves: &[Move]) {
        self.tree.clear();
        self.allowed_moves = moves.to_vec();
    }

    /// Searches the present root by sequential halving instead of PUCT. Visits that its moves have
    /// from the search before count towards the budget.
    pub fn use_gumbel(&mut self, gumbel: Gumbel, random: &mut Random) {
        self.halving.root_value = -self.tree[ROOT].mean;
        self.halving.turn_on(gumbel, random);
    }

    /// The simulations since the root last moved. Evaluating the root is not one.
    pub fn simulations(&self) -> u64 {
        self.counts.simulations
    }

    /// The root's visits, which include those that it had before it became the root.
    pub fn visits(&self) -> u64 {
        self.tree[ROOT].visits.into()
    }

    /// The positions whose value was asked for since the root last moved.
    pub fn evaluations(&self) -> u64 {
        self.counts.evaluations
    }

    /// The mean length of the simulations, in plies, rounded up.
    fn mean_depth(&self) -> u64 {
        self.counts.total_depth.div_ceil(self.counts.simulations.max(1))
    }

    /// How full the tree is, from 0 to 1.
    pub fn usage(&self) -> f32 {
        self.tree.usage()
    }
}

impl<T: Tree> Search<T> {
    fn with_tree(tree: T, settings: MctsSettings, game: &Game) -> Search<T> {
        Search {
            settings,
            tree,
            cursor: game.clone(),
            root_plies: game.history().len(),
            path: Vec::new(),
            resumes_descent: false,
            current_request: None,
            parked: Vec::new(),
            last_request_id: 0,
            survey: Survey::default(),
            moves: Vec::new(),
            priors: Vec::new(),
            logits: Vec::new(),
            allowed_moves: Vec::new(),
            halving: SequentialHalving::default(),
            counts: Counts::default(),
        }
    }

    /// Rewinds the cursor to this many plies, plays these moves, and takes that as the root's game.
    fn move_root(&mut self, plies: usize, moves: &[Move]) {
        self.cursor.rewind(plies);
        for &mv in moves {
            self.cursor.play_unchecked(mv);
        }
        self.root_plies = self.cursor.history().len();
        self.resumes_descent = false;
        self.current_request = None;
        self.counts = Counts::default();
        self.parked.clear();
        self.allowed_moves.clear();
        self.halving.turn_off();
    }
}
