//! Plays the games that rate a run's nets.
//!
//! Half of `rating.share` goes to the ladder, in rounds between self-play's games. Up to the other
//! half goes to a closing match, in which the command's last net meets the one of half its steps.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use andernach_arena::elo::Pairs;
use andernach_arena::{Adjudication, Contestant, Limit, Played, Tally, openings, play_pair};
use andernach_network::{LoadedNet, Net};
use andernach_players::checkpoints;
use andernach_rules::Game;
use andernach_search::{Baseline, Mcts, MctsSettings, RandomPlayer, seeded};
use andernach_store::{Gain, Run};
use andernach_support::{in_order, lock};
use cpu_time::ThreadTime;
use lru::LruCache;

use super::ladder::{ALPHA_BETA_NODES, Ladder, Rung, gain};
use crate::config::Config;

/// The nets that are kept ready to play.
const CACHED_NETS: NonZeroUsize = NonZeroUsize::new(6).unwrap();
/// So many pairs of games give an interval of about ±20 Elo.
const MAX_CLOSING_PAIRS: u64 = 500;
const OPENING_PLIES: usize = 4;
/// The memory for each net's search.
const TREE_BYTES: usize = 8 << 20;

/// When the ladder's rounds are played, and how long they are.
struct Schedule {
    /// The pairs of games in a round.
    pairs: u64,
    /// The CPU seconds that the process must have used before the next round.
    due: f64,
}

const SPARSE_SCHEDULE: Schedule = Schedule { pairs: 4, due: 0.5 };
/// A resnet that evaluates one position at a time takes seconds for a game.
const RESNET_SCHEDULE: Schedule = Schedule { pairs: 1, due: 200.0 };

/// How a run's rating games are played.
#[derive(Clone, Copy)]
pub struct RatingGames<'a> {
    pub run: &'a Run,
    pub config: &'a Config,
}

impl RatingGames<'_> {
    fn contestant(&self, net: &LoadedNet) -> Contestant {
        let settings = MctsSettings { memory: TREE_BYTES, ..MctsSettings::default() };
        let player = Box::new(Mcts::new(net.evaluator(), settings));
        Contestant { player, limit: Limit::Nodes(self.config.rating.nodes.into()) }
    }

    fn stored_net(&self, step: u64) -> Option<LoadedNet> {
        let net = checkpoints::at_step(self.run, step).ok().flatten()?;
        Some(LoadedNet::new(Some(&net)))
    }

    fn play_pair(&self, players: &mut [Contestant; 2], seed: u64) -> [Played; 2] {
        let mut random = seeded(&[self.run.manifest.seed, seed, 1]);
        let opening = openings::random(&Game::new(self.run.variant()), OPENING_PLIES, &mut random);
        let max_plies = self.config.selfplay.max_plies as usize;
        let rules = Adjudication { max_plies, ..Adjudication::default() };
        play_pair(players.each_mut(), &opening, seed, rules)
    }

    /// Plays `net` against the stored one of an earlier step, until `should_stop` or enough games.
    pub fn closing_match(
        &self,
        net: &Net,
        earlier: u64,
        threads: usize,
        should_stop: impl Fn() -> bool,
    ) -> Option<Gain> {
        let nets = [LoadedNet::new(Some(net)), self.stored_net(earlier)?];
        let players = |_| nets.each_ref().map(|net| self.contestant(net));
        let mut players: Vec<_> = (0..threads).map(players).collect();
        let mut tally = Tally::default();
        let play = |players: &mut _, seed| self.play_pair(players, seed);
        let _ = in_order(0..MAX_CLOSING_PAIRS, &mut players, play, |pair| {
            tally.add_played(&pair);
            if should_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        gain(earlier, net.origin.step, &tally.sample())
    }
}

/// Plays the ladder's games.
pub struct Rater<'a> {
    games: RatingGames<'a>,
    ladder: &'a Mutex<Ladder>,
    /// The last few nets that played, by their steps.
    cache: LruCache<u64, LoadedNet>,
    schedule: Schedule,
}

impl<'a> Rater<'a> {
    pub fn new(games: RatingGames<'a>, ladder: &'a Mutex<Ladder>) -> Rater<'a> {
        let is_sparse = games.config.architecture().is_sparse();
        let schedule = if is_sparse { SPARSE_SCHEDULE } else { RESNET_SCHEDULE };
        Rater { games, ladder, cache: LruCache::new(CACHED_NETS), schedule }
    }

    fn contestant(&mut self, rung: Rung) -> Option<Contestant> {
        let step = match rung {
            Rung::Random => {
                let player = Box::new(RandomPlayer::default());
                return Some(Contestant { player, limit: Limit::Nodes(1) });
            }
            Rung::AlphaBeta => {
                let player = Box::new(Baseline::default());
                return Some(Contestant { player, limit: Limit::Nodes(ALPHA_BETA_NODES) });
            }
            Rung::Net { step } => step,
        };
        let net = self.cache.try_get_or_insert(step, || self.games.stored_net(step).ok_or(()));
        Some(self.games.contestant(net.ok()?))
    }

    /// None if one of the nets can no longer be read.
    fn play_round(&mut self, ladder: &Ladder, rungs: [usize; 2]) -> Option<Pairs> {
        let [first, second] = rungs.map(|rung| self.contestant(ladder.rung(rung)));
        let mut players = [first?, second?];
        let mut tally = Tally::default();
        let first_seed = ladder.all_games();
        for seed in first_seed..first_seed + self.schedule.pairs {
            tally.add_played(&self.games.play_pair(&mut players, seed));
        }
        Some(tally.pairs)
    }

    /// Plays a round, if the ladder is within its share of the CPU time that this process has used.
    pub fn play_if_due(&mut self, cpu_seconds: f64) {
        let RatingGames { run, config } = self.games;
        if config.rating.share == 0.0 || cpu_seconds < self.schedule.due {
            return;
        }
        let wall_clock = Instant::now();
        let cpu_clock = ThreadTime::now();
        let ladder = lock(self.ladder).clone();
        let rungs = ladder.next_meeting();
        let results = self.play_round(&ladder, rungs);
        // A resnet may be evaluated on a GPU, while this thread waits.
        let is_sparse = config.architecture().is_sparse();
        let spent = if is_sparse { cpu_clock.elapsed() } else { wall_clock.elapsed() };

        let mut ladder = lock(self.ladder);
        match results {
            Some(pairs) => ladder.record(rungs, pairs),
            None => ladder.retire_missing(run),
        }
        ladder.seconds += spent.as_secs_f64();
        self.schedule.due += spent.as_secs_f64() / config.rating.ladder_share();
    }
}
