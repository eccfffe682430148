//! How a study shares out its time, and what that buys.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use andernach_arena::elo::Z95;
use andernach_rules::{Game, Variant};
use andernach_search::seeded;
use serde::{Deserialize, Serialize};

use super::{Plan, lines};
use crate::Bot;
use crate::report::{count, percent};

/// The parts of a rule set's time. What is left is for the main lines, which get half of the
/// book's nodes, and for the reports.
const TRAINING: f64 = 0.55;
const BALANCE: f64 = 0.24;
const FORCING: f64 = 0.16;
const BOOK: f64 = 0.02;
/// For the trial games at each budget.
const TRIAL: f64 = 0.002;
/// Larger budgets are taken to cost in proportion.
const TRIAL_NODES: u64 = 1000;
pub const BOOK_NODES: u64 = 20_000;

/// How much of each measurement one rule set's time buys. It is fixed before any game counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    /// For each net and budget.
    pub balance_games: u64,
    /// For each net and first move.
    pub forced_games: u64,
    pub book_positions: u64,
}

impl Sizes {
    /// For each net and move of a main line.
    pub(super) fn line_nodes(self, start: &Game, nets: u64) -> u64 {
        let searches = (start.legal_moves().len() * lines::plies(start)) as u64 * nets;
        (self.book_positions * 3 * BOOK_NODES / (2 * searches.max(1))).max(100) / 100 * 100
    }
}

impl Plan {
    fn seconds(&self, part: f64) -> f64 {
        part * self.time.as_secs_f64() / self.sets.len() as f64
    }

    pub(super) fn training_time(&self) -> Duration {
        Duration::from_secs_f64(self.seconds(TRAINING) / self.nets as f64)
    }

    /// Forced moves need many games, so they get the smallest budget that is not the very smallest.
    pub(super) fn forcing_budget(&self) -> usize {
        usize::from(self.budgets.len() > 2)
    }

    /// From trial games at each budget, for up to so many seconds each. Deeper searches are slower
    /// for each node, and their games are longer.
    pub(super) fn sizes(&self, bot: &Bot, variant: &Variant, threads: usize, most: f64) -> Sizes {
        let (start, seconds) = (Game::new(variant), self.seconds(TRIAL).min(most));
        let trial = |nodes: u64, thread: usize| {
            let (started, mut games, mut plies) = (Instant::now(), 0.0, 0.0);
            let mut player = self.variety.player(bot);
            let mut random = seeded(&[thread as u64]);
            while games == 0.0 || started.elapsed().as_secs_f64() < seconds {
                let game = self.variety.play(&mut player, &start, nodes, &mut random);
                (games, plies) = (games + 1.0, plies + game.history().len() as f64);
            }
            [games, plies].map(|done| done * nodes as f64 / started.elapsed().as_secs_f64())
        };
        let together = |&nodes: &u64| {
            std::thread::scope(|scope| {
                let spawn = |thread| scope.spawn(move || trial(nodes, thread));
                let threads: Vec<_> = (0..threads).map(spawn).collect();
                let paces = threads.into_iter().flat_map(|thread| thread.join());
                paces.fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d])
            })
        };
        let mut tried = BTreeMap::new();
        // At each budget: the seconds that a game takes, and the nodes that a second gives.
        let paces = self.budgets.iter().map(|&budget| {
            let [pace, speed] = *tried.entry(budget.min(TRIAL_NODES)).or_insert_with_key(together);
            (budget as f64 / pace, speed)
        });
        let (costs, speeds): (Vec<f64>, Vec<f64>) = paces.unzip();
        let games = |part, cost: f64| {
            (0.9 * self.seconds(part) / (cost * self.nets as f64)).clamp(2.0, 1e6) as u64
        };
        let moves = (start.legal_moves().len() + 2) as f64;
        Sizes {
            balance_games: games(BALANCE, costs.iter().sum()),
            forced_games: games(FORCING, costs[self.forcing_budget()] * moves),
            book_positions: (self.seconds(BOOK) * speeds[speeds.len() - 1]
                / (3 * BOOK_NODES) as f64)
                .clamp(8.0, 20_000.0) as u64,
        }
    }

    pub(super) fn forecast(&self, variant: &Variant, sizes: Sizes) -> String {
        let reach = |games: u64| percent(Z95 * 0.5 / ((games * self.nets) as f64).sqrt());
        let luck = percent(
            crate::estimate::quantile(self.nets as f64 - 1.0, 0.975) * 0.01
                / (self.nets as f64).sqrt(),
        );
        format!(
            "{variant}: {} nets of {:.0} s each; about {} games for each net and budget, and {} for each net and first move. \
             Chance in the games then moves White's score by up to ±{}, and a first move's by ±{}. If nets differ by a point, \
             that alone gives ±{luck}.",
            self.nets,
            self.training_time().as_secs_f64(),
            count(sizes.balance_games),
            count(sizes.forced_games),
            reach(sizes.balance_games),
            reach(sizes.forced_games),
        )
    }
}
