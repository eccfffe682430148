//! Self-play: a net goes in, and shards come out.

use std::sync::Arc;

use andernach_arena::openings;
use andernach_network::{LoadedNet, Net, SparseEvaluator};
use andernach_rules::Game;
use andernach_search::{Evaluator, Gumbel, Random, Search, Settings, seeded};
use andernach_store::{Games, Manifest, PlayedGame, ShardHeader, ShardId, Targets};
use rand::Rng;

use crate::config::{Effort, SelfPlay};

/// A worker's first shard has this many simulations, and each further one [`GROWTH`] more, so that
/// the learner hears often while the net changes fast and files stay few in the long run.
const FIRST_SHARD: u64 = 40_000;
const GROWTH: u64 = 10_000;
/// Some seconds of one core, which bounds what a crash can lose.
const LARGEST_SHARD: u64 = 2_500_000;
/// A `resnet` makes fewer in that time.
const LARGEST_RESNET_SHARD: u64 = 60_000;
const MOST_POSITIONS: u64 = 120_000;

/// A net as workers get it.
#[derive(Clone, Debug)]
pub struct Published {
    pub step: u64,
    loaded_net: LoadedNet,
}

impl Published {
    pub fn new(net: &Net) -> Published {
        Published { step: net.origin.step, loaded_net: LoadedNet::new(Some(net)) }
    }
}

/// A game in progress.
struct GameInProgress {
    search: Search,
    random: Random,
    random_plies: usize,
    targets: Targets,
    simulations: u64,
}

impl GameInProgress {
    /// Starts the search for the next move. False if the game is over.
    fn begin_move(&mut self, settings: &SelfPlay) -> bool {
        let (game, SelfPlay { simulations, candidates, scale, max_plies, .. }) =
            (self.search.root(), *settings);
        let goes_on = game.outcome().is_none() && game.history().len() < max_plies as usize;
        self.search
            .use_gumbel(Gumbel { simulations, candidates, scale: scale as f32 }, &mut self.random);
        goes_on
    }

    /// Records what the finished search found, and plays its move. Each move's weight is kept in a
    /// byte, relative to the likeliest's, and most round to 0.
    fn end_move(&mut self, policy: &mut Vec<f32>) {
        let ((mv, value), targets) = (self.search.gumbel_choice(), &mut self.targets);
        let moves = self.search.improved_policy(policy);
        let scale = 255.0 / policy.iter().fold(0.0, |top, &p| if p > top { p } else { top });
        let weighted = moves.zip(&*policy).map(|(mv, p)| (mv, (p * scale + 0.5) as u8));
        let before = targets.policy.len();
        targets.policy.extend(weighted.filter(|&(_, weight)| weight > 0).take(255));
        targets.counts.push((targets.policy.len() - before) as u8);
        targets.values.push((value.0 * Targets::ONE) as i16);
        self.simulations += self.search.evaluations();
        self.search.advance(&[mv]);
    }
}

pub struct Worker {
    /// They may change between two games, and always give their simulations.
    pub(crate) settings: SelfPlay,
    /// The most that a search with any of those settings needs.
    tree_bytes: usize,
    seed: u64,
    start: Game,
    /// Searches whose games have ended, for their memory.
    spare: Vec<Search>,
    evaluator: Option<SparseEvaluator>,
    /// The games that feed a `resnet`. They go on from one shard to the next.
    tables: Vec<GameInProgress>,
    games: Games,
    targets: Vec<Targets>,
    /// The games begun, and the positions ended, since the open shard was.
    begun: u64,
    positions: u64,
    policy: Vec<f32>,
}

impl Worker {
    /// Its first shard will be `next`. Its games follow from that, the run's seed and the nets.
    pub fn new(manifest: &Manifest, settings: SelfPlay, next: ShardId) -> Worker {
        let name = next.worker.bytes().map(u64::from);
        Worker {
            settings: settings.at(Effort::default()),
            tree_bytes: Worker::tree_bytes(&settings.at(Effort::MOST)),
            seed: seeded(&name.chain([manifest.seed]).collect::<Vec<_>>()).random(),
            start: Game::new(&manifest.variant),
            spare: Vec::new(),
            evaluator: None,
            tables: Vec::new(),
            games: Games {
                header: ShardHeader {
                    id: next,
                    rules: manifest.rules.clone(),
                    net: 0,
                    simulations: 0,
                },
                games: Vec::new(),
            },
            targets: Vec::new(),
            begun: 0,
            positions: 0,
            policy: Vec::new(),
        }
    }

    pub(crate) fn tree_bytes(settings: &SelfPlay) -> usize {
        (1 << 20) + 2048 * settings.simulations as usize
    }

    fn begin_game(&mut self) -> GameInProgress {
        let mut random = seeded(&[self.seed, self.games.header.id.sequence, self.begun]);
        // Mostly few, so that real openings are played, and now and then many, for odd positions.
        let draw: f32 = random.random();
        let plies = (draw * draw * draw * (self.settings.random_plies + 1) as f32) as usize;
        let opening = openings::random(&self.start, plies, &mut random);
        let settings = Settings {
            exploration: self.settings.exploration as f32,
            growth: 0.5,
            first_play_reduction: 0.2,
            policy_temperature: 1.0,
            memory: self.tree_bytes,
        };
        let mut search = self.spare.pop().unwrap_or_else(|| Search::new(settings, &opening));
        search.reset(&opening);
        self.begun += 1;
        GameInProgress {
            search,
            random,
            random_plies: opening.history().len(),
            targets: Targets::default(),
            simulations: 0,
        }
    }

    fn end_game(
        &mut self,
        GameInProgress { mut search, random_plies, targets, simulations, .. }: GameInProgress,
    ) {
        let game = search.root();
        self.games.games.push(PlayedGame {
            start: game.variant().options().shuffle.then(|| game.start_fen()),
            moves: game.history().to_vec(),
            random_plies,
            outcome: game.outcome(),
        });
        self.games.header.simulations += simulations;
        self.positions += targets.values.len() as u64;
        // A clone has no spare capacity, which matters to the replay buffer that it may end in.
        self.targets.push(targets.clone());
        self.spare.push(search);
    }

    /// Plays for some milliseconds: a whole game, or one simulation in each of many.
    pub fn play(&mut self, net: &Published) {
        if self.games.games.is_empty() {
            self.games.header.net = net.step;
        }
        match &net.loaded_net {
            LoadedNet::Sparse(net) => {
                let current =
                    self.evaluator.take().filter(|evaluator| Arc::ptr_eq(evaluator.net(), net));
                let mut evaluator = current.unwrap_or_else(|| SparseEvaluator::new(net.clone()));
                self.play_with(&mut evaluator);
                self.evaluator = Some(evaluator);
            }
            #[cfg(feature = "torch")]
            LoadedNet::Resnet(net) => self.play_many(net),
            LoadedNet::Uniform => self.play_with(&mut andernach_search::Uniform),
        }
    }

    /// Adds a whole game to the open shard.
    pub fn play_with(&mut self, evaluator: &mut impl Evaluator) {
        let mut table = self.begin_game();
        while table.begin_move(&self.settings) {
            while table.search.simulate(evaluator) {}
            table.end_move(&mut self.policy);
        }
        self.end_game(table);
    }

    #[cfg(feature = "torch")]
    fn play_many(&mut self, net: &Arc<andernach_network::resnet::Resnet>) {
        use andernach_search::Step;

        let (mut waiting, mut inputs, mut moves) =
            (std::mem::take(&mut self.tables), Default::default(), Vec::new());
        let mut requests = Vec::new();
        while requests.len() < self.settings.games as usize {
            let mut table = waiting.pop().unwrap_or_else(|| {
                let mut table = self.begin_game();
                table.begin_move(&self.settings);
                table
            });
            let request = loop {
                match table.search.step() {
                    Step::Evaluate(request) => break Some(request),
                    Step::Resolved => continue,
                    Step::Wait | Step::Done => table.end_move(&mut self.policy),
                }
                if !table.begin_move(&self.settings) {
                    break None;
                }
            };
            let Some(request) = request else {
                self.end_game(table);
                continue;
            };
            net.push_leaf(&mut inputs, &table.search, &mut moves);
            requests.push((request, moves.len()));
            self.tables.push(table);
        }
        let outputs = net.evaluate(inputs);
        for (table, (request, answer)) in self.tables.iter_mut().zip(outputs.answers(requests)) {
            table.search.answer(request, answer);
        }
    }

    /// The more workers there are, the smaller their early shards, so that the games in open
    /// shards are no larger a part of the run than one worker's.
    pub fn is_full(&self, workers: usize) -> bool {
        let largest = if self.tables.is_empty() { LARGEST_SHARD } else { LARGEST_RESNET_SHARD };
        let alone = FIRST_SHARD + GROWTH * self.games.header.id.sequence;
        let budget = (alone / workers as u64).min(largest);
        self.positions >= (budget / u64::from(self.settings.simulations)).clamp(1, MOST_POSITIONS)
    }

    /// Closes the open shard, if it has a game, and opens the next.
    pub fn take_shard(&mut self) -> Option<(Games, Vec<Targets>)> {
        if self.games.games.is_empty() {
            return None;
        }
        let games = Games {
            header: self.games.header.clone(),
            games: std::mem::take(&mut self.games.games),
        };
        self.games.header.id.sequence += 1;
        (self.games.header.simulations, self.positions, self.begun) = (0, 0, 0);
        Some((games, std::mem::take(&mut self.targets)))
    }
}
