//! How many games a study's time buys.
//!
//! Trial games show how fast a net plays at each budget. The numbers of games are fixed from those
//! before any game counts, since a number that depended on the results would bias them.

use std::time::Instant;

use andernach_arena::elo::Z95;
use andernach_rules::{Game, Variant};
use andernach_search::seeded;
use serde::{Deserialize, Serialize};

use super::{Request, Scope, lines};
use crate::balance::{low_budget, other_search};
use crate::estimate::quantile;
use crate::report::{count, percent};
use crate::{Bot, MoveSampling};

/// The parts of the time for measuring. What is left is for the main lines, which get half of the
/// book's nodes, and for the reports.
const BALANCE_AND_CURVES: f64 = 0.72;
const FORCING: f64 = 0.2;
const BOOK: f64 = 0.03;
/// For the trial games at each budget.
const TRIAL: f64 = 0.004;
/// Games are planned to fill this much of their part.
const MARGIN: f64 = 0.9;
/// Larger budgets are taken to cost in proportion.
const TRIAL_NODES: u64 = 1000;
/// The budget of the games from which the speed of training is estimated.
const TRAINING_NODES: u64 = 100;
/// A run's simulations a second, for each node a second of an untrained net's games. The run must
/// also learn, but its net finds more in its cache. From three-check, Capablanca and crazyhouse.
const TRAINING_SPEED: f64 = 1.2;
pub const BOOK_NODES: u64 = 20_000;
/// A position of the book takes two searches, and the main lines get as much as one.
const SEARCHES_PER_BOOK_POSITION: u64 = 3;
const MAX_GAMES: f64 = 1e6;
const MAX_BOOK_POSITIONS: f64 = 20_000.0;
/// The standard deviation of White's score between independent runs of Neo-Andernach.
const SPREAD_OF_NETS: f64 = 0.03;

/// How much of each measurement one rule set gets.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    /// For each net and budget, and for each net and point of the curves.
    pub balance_games: u64,
    /// For each net and first move.
    pub forced_games: u64,
    pub book_positions: u64,
}

/// How fast all threads together play at one budget.
#[derive(Clone, Copy, Default)]
struct Pace {
    /// Games a second, times the nodes a move.
    games: f64,
    /// Nodes a second.
    nodes: f64,
}

/// Plays trial games.
pub struct Trial<'a> {
    pub bot: &'a Bot,
    pub variant: &'a Variant,
    pub threads: usize,
    /// The most seconds at each budget.
    pub max_seconds: f64,
}

impl Trial<'_> {
    /// The simulations a second that training on all the threads would make, if the bot's net is an
    /// untrained one.
    pub fn training_speed(&self) -> f64 {
        let start = [Game::new(self.variant)];
        TRAINING_SPEED
            * self.pace(&start, MoveSampling::default(), TRAINING_NODES, self.max_seconds).nodes
    }

    /// Of games from each of these starts in turn.
    fn pace(&self, starts: &[Game], sampling: MoveSampling, nodes: u64, seconds: f64) -> Pace {
        let play = |thread: usize| {
            let started = Instant::now();
            let mut player = sampling.player(self.bot, &starts[0], nodes)?;
            let mut random = seeded(&[thread as u64]);
            let mut games = 0;
            let mut plies = 0;
            while games == 0 || started.elapsed().as_secs_f64() < seconds {
                let start = &starts[(thread + games) % starts.len()];
                let game = sampling.play(&mut player, self.bot, start, nodes, &mut random)?;
                plies += game.history().len();
                games += 1;
            }
            let scale = nodes as f64 / started.elapsed().as_secs_f64();
            anyhow::Ok(Pace { games: games as f64 * scale, nodes: plies as f64 * scale })
        };
        std::thread::scope(|scope| {
            let play = &play;
            let spawn = |thread| scope.spawn(move || play(thread));
            let threads: Vec<_> = (0..self.threads).map(spawn).collect();
            let mut total = Pace::default();
            for pace in threads.into_iter().flat_map(|thread| thread.join()).flatten() {
                total.games += pace.games;
                total.nodes += pace.nodes;
            }
            total
        })
    }
}

/// The start itself, if it has no move.
fn after_each_move(start: &Game) -> Vec<Game> {
    let after = |mv| {
        let mut game = start.clone();
        game.play_unchecked(mv);
        game
    };
    let games: Vec<Game> = start.legal_moves().into_iter().map(after).collect();
    if games.is_empty() { vec![start.clone()] } else { games }
}

impl Sizes {
    /// None if no study can have stored it.
    pub(super) fn from_file(file: serde_json::Value) -> Option<Sizes> {
        let sizes: Sizes = serde_json::from_value(file).ok()?;
        let games = [sizes.balance_games, sizes.forced_games];
        (!games.contains(&0)).then_some(sizes)
    }

    /// For the time that the current round began with. A game with a forced win has no curves.
    pub(super) fn by_trial(
        request: &Request,
        scope: &Scope,
        trial: &Trial,
        has_curves: bool,
    ) -> Sizes {
        let seconds_a_net = scope.schedule.current().measuring;
        let all_seconds = seconds_a_net * scope.nets as f64;
        let trial_seconds = (TRIAL * all_seconds).min(trial.max_seconds);
        let pace = |starts: &[Game], (sampling, budget): (MoveSampling, u64)| {
            trial.pace(starts, sampling, budget.min(TRIAL_NODES), trial_seconds)
        };
        let games = |part: f64, seconds: f64| {
            (MARGIN * part * seconds_a_net / seconds).clamp(2.0, MAX_GAMES) as u64
        };

        // Deeper searches are slower for each node, and their games are longer.
        let start = [Game::new(trial.variant)];
        let game_seconds =
            |search: (MoveSampling, u64)| search.1 as f64 / pace(&start, search).games;
        let of_budget = |&budget: &u64| game_seconds((request.sampling, budget));
        let mut each_point: f64 = request.budgets.iter().map(of_budget).sum();
        if has_curves {
            let top = request.budgets[request.budgets.len() - 1];
            let low = low_budget(top);
            // Two earlier nets play at the low budget, and so does the last if it has not yet.
            let low_points = if request.budgets.contains(&low) { 2.0 } else { 3.0 };
            each_point += low_points * of_budget(&low);
            each_point += game_seconds(other_search(request.sampling, trial.bot, top));
        }
        let middle = request.middle_budget();

        // Forced games can be far longer than free ones, as when one first move wins at once.
        let openings = after_each_move(&start[0]);
        let forced = pace(&openings, (request.sampling, middle));
        // The two leaders are played twice.
        let each_move = (openings.len() + 2) as f64 * middle as f64 / forced.games;
        let book_nodes = BOOK * all_seconds * forced.nodes;
        let book_positions = book_nodes / (SEARCHES_PER_BOOK_POSITION * BOOK_NODES) as f64;
        Sizes {
            balance_games: games(BALANCE_AND_CURVES, each_point),
            forced_games: games(FORCING, each_move),
            book_positions: book_positions.clamp(8.0, MAX_BOOK_POSITIONS) as u64,
        }
    }

    /// With the time that has been added to the current round.
    pub(super) fn extended(self, scope: &Scope) -> Sizes {
        let round = scope.schedule.current();
        let factor = 1.0 + round.extra / round.measuring;
        let scaled = |size: u64, most: f64| (size as f64 * factor).min(most) as u64;
        Sizes {
            balance_games: scaled(self.balance_games, MAX_GAMES),
            forced_games: scaled(self.forced_games, MAX_GAMES),
            book_positions: scaled(self.book_positions, MAX_BOOK_POSITIONS),
        }
    }

    /// For each net and move of a main line, in whole hundreds.
    pub(super) fn line_nodes(self, start: &Game, nets: u64) -> u64 {
        let searches = (start.legal_moves().len() * lines::plies(start)) as u64 * nets;
        let nodes = self.book_positions * SEARCHES_PER_BOOK_POSITION * BOOK_NODES / 2;
        (nodes / searches.max(1)).max(100) / 100 * 100
    }

    /// What they buy, and what precision to expect.
    pub(super) fn forecast(self, scope: &Scope, set: usize) -> String {
        let variant = &scope.sets[set];
        let nets = scope.nets as f64;
        let luck_of_games = |games: u64| percent(Z95 * 0.5 / (games as f64 * nets).sqrt());
        format!(
            "{variant}: {nets} nets of {:.0} s each; about {} games for each net and size of \
             search, and {} for each net and first move. Chance in the games then moves White's \
             score by up to ±{}, and a first move's by ±{}. Differences between the nets may move \
             it by ±{}, if they are as large as in Neo-Andernach.",
            scope.training_seconds(set),
            count(self.balance_games),
            count(self.forced_games),
            luck_of_games(self.balance_games),
            luck_of_games(self.forced_games),
            percent(quantile(nets - 1.0, 0.975) * SPREAD_OF_NETS / nets.sqrt()),
        )
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn stored_sizes_with_no_games_are_damaged() {
        let file =
            |games: u64| json!({ "balance_games": games, "forced_games": 2, "book_positions": 8 });
        assert!(Sizes::from_file(file(2)).is_some());
        assert!(Sizes::from_file(file(0)).is_none());
    }
}
