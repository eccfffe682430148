//! Self-play: a net goes in, and shards come out.

use std::sync::Arc;

use andernach_arena::openings;
use andernach_network::{FastNet, SparseEvaluator};
use andernach_rules::Game;
use andernach_search::{Evaluator, Gumbel, Search, Settings, seeded};
use andernach_store::{Games, Manifest, PlayedGame, ShardHeader, ShardId, Targets};
use rand::Rng;

use crate::config::SelfPlay;

/// A worker's first shard has this many simulations, and each further one [`GROWTH`] more, so that
/// the learner hears often while the net changes fast and files stay few in the long run.
const FIRST_SHARD: u64 = 40_000;
const GROWTH: u64 = 10_000;
/// Some seconds of one core, which bounds what a crash can lose.
const LARGEST_SHARD: u64 = 2_500_000;
const MOST_POSITIONS: u64 = 120_000;

pub struct Worker {
    settings: SelfPlay,
    seed: u64,
    start: Game,
    search: Search,
    evaluator: Option<SparseEvaluator>,
    games: Games,
    targets: Vec<Targets>,
    positions: u64,
    policy: Vec<f32>,
}

impl Worker {
    /// Its first shard will be `next`. Its games follow from that, the run's seed and the nets.
    pub fn new(manifest: &Manifest, settings: SelfPlay, next: ShardId) -> Worker {
        let start = Game::new(&manifest.variant);
        let name = next.worker.bytes().map(u64::from);
        let search = Settings {
            exploration: settings.exploration as f32,
            memory: Worker::tree_bytes(&settings),
            ..Settings::default()
        };
        Worker {
            settings,
            seed: seeded(&name.chain([manifest.seed]).collect::<Vec<_>>()).random(),
            search: Search::new(search, &start),
            start,
            evaluator: None,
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
            positions: 0,
            policy: Vec::new(),
        }
    }

    pub(crate) fn tree_bytes(settings: &SelfPlay) -> usize {
        (1 << 20) + 2048 * settings.simulations as usize
    }

    /// Adds a game by this net to the open shard.
    pub fn play(&mut self, net: &Arc<FastNet>) {
        let current = self.evaluator.take().filter(|evaluator| Arc::ptr_eq(evaluator.net(), net));
        let mut evaluator = current.unwrap_or_else(|| SparseEvaluator::new(net.clone()));
        if self.games.games.is_empty() {
            self.games.header.net = net.origin.step;
        }
        self.play_with(&mut evaluator);
        self.evaluator = Some(evaluator);
    }

    pub fn play_with(&mut self, evaluator: &mut dyn Evaluator) {
        let SelfPlay { simulations, candidates, scale, random_plies, max_plies, .. } =
            self.settings;
        let gumbel = Gumbel { simulations, candidates, scale: scale as f32 };
        let mut random =
            seeded(&[self.seed, self.games.header.id.sequence, self.games.games.len() as u64]);
        let opening = openings::random(
            &self.start,
            random.random_range(0..=random_plies) as usize,
            &mut random,
        );
        self.search.reset(&opening);

        let mut targets = Targets::default();
        let outcome = loop {
            let game = self.search.root();
            let outcome = game.outcome();
            if outcome.is_some() || game.history().len() >= max_plies as usize {
                break outcome;
            }
            self.search.use_gumbel(gumbel, &mut random);
            while self.search.simulate(evaluator) {}
            self.games.header.simulations += self.search.evaluations();
            let (mv, value) = self.search.gumbel_choice();
            targets.values.push((value.0 * Targets::ONE) as i16);
            self.record_policy(&mut targets);
            self.search.advance(&[mv]);
        };

        self.positions += targets.values.len() as u64;
        self.targets.push(targets);
        let (moves, random_plies) =
            (self.search.root().history().to_vec(), opening.history().len());
        self.games.games.push(PlayedGame { start: None, moves, random_plies, outcome });
    }

    /// Keeps each move's weight in a byte, relative to the likeliest's. Most round to 0.
    fn record_policy(&mut self, targets: &mut Targets) {
        let moves = self.search.improved_policy(&mut self.policy);
        let scale = 255.0 / self.policy.iter().fold(0.0, |top, &p| if p > top { p } else { top });
        let weighted = moves.zip(&self.policy).map(|(mv, p)| (mv, (p * scale + 0.5) as u8));
        let before = targets.policy.len();
        targets.policy.extend(weighted.filter(|&(_, weight)| weight > 0).take(255));
        targets.counts.push((targets.policy.len() - before) as u8);
    }

    pub fn is_full(&self) -> bool {
        let budget = (FIRST_SHARD + GROWTH * self.games.header.id.sequence).min(LARGEST_SHARD);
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
        (self.games.header.simulations, self.positions) = (0, 0);
        Some((games, std::mem::take(&mut self.targets)))
    }
}
