//! Self-play: a net goes in, and shards come out.
//!
//! A [`Worker`] plays games from random openings, and gathers the finished ones in its open shard
//! until its owner takes that. Each game's random numbers follow from the run's seed, the worker's
//! name, the shard's number and the game's place in it. So the same nets give the same shards.

#[cfg(feature = "torch")]
mod batched;
mod game;

use std::sync::Arc;

use andernach_arena::openings;
use andernach_network::{LoadedNet, Net, SparseEvaluator};
use andernach_rules::Game;
use andernach_search::{Evaluator, MctsSettings, Search, Uniform, seeded};
use andernach_store::{Games, Manifest, PlayedGame, ShardHeader, ShardId, Targets};
use rand::Rng;

use self::game::GameInProgress;
use crate::config::{Effort, SelfPlay};

/// A worker's first shard has this many simulations, and each further one [`SHARD_GROWTH`] more, so
/// that the learner gets games often while the net changes fast, and files stay few in the long
/// run.
const FIRST_SHARD: u64 = 40_000;
const SHARD_GROWTH: u64 = 10_000;
/// The simulations of some seconds of one core, which bounds what a crash can lose.
const LARGEST_SHARD: u64 = 2_500_000;
/// A `resnet` makes fewer in that time.
const LARGEST_RESNET_SHARD: u64 = 60_000;
/// The most positions in a shard, however few simulations each gets.
const MAX_POSITIONS: u64 = 120_000;

/// A search's tree may take this much memory, and [`BYTES_PER_SIMULATION`] more.
const BASE_TREE_BYTES: usize = 1 << 20;
pub(crate) const BYTES_PER_SIMULATION: usize = 2048;

/// A net as workers get it. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct PublishedNet {
    pub step: u64,
    loaded: LoadedNet,
}

impl PublishedNet {
    pub fn new(net: &Net) -> PublishedNet {
        PublishedNet { step: net.origin.step, loaded: LoadedNet::new(Some(net)) }
    }
}

/// Games, and what search found in each of them.
pub struct PlayedShard {
    pub games: Games,
    pub targets: Vec<Targets>,
}

/// The shard that a worker is filling.
struct OpenShard {
    header: ShardHeader,
    games: Vec<PlayedGame>,
    targets: Vec<Targets>,
    /// The games that were begun since it was opened, finished or not.
    begun: u64,
    /// The searched positions of its games.
    positions: u64,
}

impl OpenShard {
    fn new(header: ShardHeader) -> OpenShard {
        OpenShard { header, games: Vec::new(), targets: Vec::new(), begun: 0, positions: 0 }
    }
}

pub struct Worker {
    /// They may change between two games. They have been through [`SelfPlay::at`], so their
    /// simulations are never 0.
    pub(crate) settings: SelfPlay,
    /// The memory for a search, which is enough at any effort.
    tree_bytes: usize,
    seed: u64,
    start: Game,
    /// Searches whose games have ended, kept so that new games can reuse their memory.
    spare_searches: Vec<Search>,
    /// For the sparse net that it last played with.
    evaluator: Option<SparseEvaluator>,
    /// The unfinished games, which only a `resnet` leaves. They go on from one shard to the next.
    in_progress: Vec<GameInProgress>,
    shard: OpenShard,
    /// Scratch space.
    policy: Vec<f32>,
}

impl Worker {
    pub fn new(manifest: &Manifest, settings: SelfPlay, first_shard: ShardId) -> Worker {
        let name = first_shard.worker.bytes().map(u64::from);
        let seed_words: Vec<u64> = name.chain([manifest.seed]).collect();
        let header =
            ShardHeader { id: first_shard, rules: manifest.rules.clone(), net: 0, simulations: 0 };
        Worker {
            settings: settings.at(Effort::default()),
            tree_bytes: Worker::tree_bytes(&settings.at(Effort::MAX)),
            seed: seeded(&seed_words).random(),
            start: Game::new(&manifest.variant),
            spare_searches: Vec::new(),
            evaluator: None,
            in_progress: Vec::new(),
            shard: OpenShard::new(header),
            policy: Vec::new(),
        }
    }

    pub(crate) fn tree_bytes(settings: &SelfPlay) -> usize {
        BASE_TREE_BYTES + BYTES_PER_SIMULATION * settings.simulations as usize
    }

    fn begin_game(&mut self) -> GameInProgress {
        let mut random = seeded(&[self.seed, self.shard.header.id.sequence, self.shard.begun]);
        // The cube makes most openings short, so that real ones are played, and a few long, which
        // lead to odd positions.
        let uniform: f32 = random.random();
        let plies =
            (uniform * uniform * uniform * (self.settings.random_plies + 1) as f32) as usize;
        let opening = openings::random(&self.start, plies, &mut random);
        let settings = MctsSettings {
            exploration: self.settings.exploration as f32,
            growth: 0.5,
            first_play_reduction: 0.2,
            policy_temperature: 1.0,
            even_share: 0.0,
            memory: self.tree_bytes,
        };
        let mut search =
            self.spare_searches.pop().unwrap_or_else(|| Search::new(settings, &opening));
        search.reset(&opening);
        self.shard.begun += 1;
        GameInProgress {
            search,
            random,
            random_plies: opening.history().len(),
            targets: Targets::default(),
            simulations: 0,
        }
    }

    /// Adds the game to the open shard.
    fn end_game(&mut self, ended: GameInProgress) {
        let GameInProgress { mut search, random_plies, targets, simulations, .. } = ended;
        let game = search.root();
        let shard = &mut self.shard;
        shard.games.push(PlayedGame {
            start: game.variant().options().shuffle.then(|| game.start_fen()),
            moves: game.history().to_vec(),
            random_plies,
            outcome: game.outcome(),
        });
        shard.header.simulations += simulations;
        shard.positions += targets.values.len() as u64;
        // A clone has no spare capacity, which matters to the replay buffer that it may end in.
        shard.targets.push(targets.clone());
        self.spare_searches.push(search);
    }

    /// Plays for some milliseconds: a whole game, or with a `resnet` one simulation in each of
    /// many.
    pub fn play(&mut self, net: &PublishedNet) {
        if self.shard.games.is_empty() {
            self.shard.header.net = net.step;
        }
        match &net.loaded {
            LoadedNet::Sparse(net) => {
                let current =
                    self.evaluator.take().filter(|evaluator| Arc::ptr_eq(evaluator.net(), net));
                let mut evaluator = current.unwrap_or_else(|| SparseEvaluator::new(net.clone()));
                self.play_with(&mut evaluator);
                self.evaluator = Some(evaluator);
            }
            #[cfg(feature = "torch")]
            LoadedNet::Resnet(net) => self.play_batch(net),
            LoadedNet::Uniform => self.play_with(&mut Uniform),
        }
    }

    /// Adds a whole game to the open shard.
    pub fn play_with(&mut self, evaluator: &mut impl Evaluator) {
        let mut game = self.begin_game();
        while game.begin_move(&self.settings) {
            while game.search.simulate(evaluator) {}
            game.end_move(&mut self.policy);
        }
        self.end_game(game);
    }

    /// Whether the open shard should be taken. The more workers there are, the smaller their early
    /// shards, so that the games in open shards are no larger a part of the run than one worker's.
    pub fn is_full(&self, workers: usize) -> bool {
        let largest =
            if self.in_progress.is_empty() { LARGEST_SHARD } else { LARGEST_RESNET_SHARD };
        let alone = FIRST_SHARD + SHARD_GROWTH * self.shard.header.id.sequence;
        let simulations = (alone / workers as u64).min(largest);
        let positions = simulations / u64::from(self.settings.simulations);
        self.shard.positions >= positions.clamp(1, MAX_POSITIONS)
    }

    /// Closes the open shard, if it has a game, and opens the next.
    pub fn take_shard(&mut self) -> Option<PlayedShard> {
        if self.shard.games.is_empty() {
            return None;
        }
        let mut next = self.shard.header.clone();
        next.id.sequence += 1;
        next.simulations = 0;
        let OpenShard { header, games, targets, .. } =
            std::mem::replace(&mut self.shard, OpenShard::new(next));
        Some(PlayedShard { games: Games { header, games }, targets })
    }
}
