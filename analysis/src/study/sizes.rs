//! How many games a study's time buys.
//!
//! Trial games show how fast a net plays at each budget. The numbers of games are fixed from those
//! before any game counts, since a number that depended on the results would bias them.

use std::collections::BTreeMap;
use std::time::Instant;

use andernach_arena::elo::Z95;
use andernach_rules::{Game, Variant};
use andernach_search::seeded;
use serde::{Deserialize, Serialize};

use super::{Request, Scope, curves, lines};
use crate::estimate::quantile;
use crate::report::{count, percent};
use crate::{Bot, Variety};

/// The parts of the time for measuring. What is left is for the main lines, which get half of the
/// book's nodes, and for the reports.
const BALANCE: f64 = 0.42;
const CURVES: f64 = 0.13;
const FORCING: f64 = 0.34;
const BOOK: f64 = 0.04;
/// For the trial games at each budget.
const TRIAL: f64 = 0.004;
/// Games are planned to fill this much of their part.
const MARGIN: f64 = 0.9;
/// Larger budgets are taken to cost in proportion.
const TRIAL_NODES: u64 = 1000;
pub const BOOK_NODES: u64 = 20_000;
/// A position of the book takes two searches, and the main lines get as much as one.
const SEARCHES_PER_BOOK_POSITION: u64 = 3;
const MOST_GAMES: f64 = 1e6;
const MOST_BOOK_POSITIONS: f64 = 20_000.0;
/// The standard deviation of White's score between independent runs of Neo-Andernach.
const SPREAD_OF_NETS: f64 = 0.03;

/// How much of each measurement one rule set gets.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    /// For each net and budget.
    pub balance_games: u64,
    /// For each net and first move.
    pub forced_games: u64,
    pub book_positions: u64,
    /// For each net and point of the curves.
    pub curve_games: u64,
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
    pub most_seconds: f64,
}

impl Trial<'_> {
    /// Of games from each of these starts in turn.
    fn pace(&self, starts: &[Game], variety: Variety, nodes: u64, seconds: f64) -> Pace {
        let play = |thread: usize| {
            let started = Instant::now();
            let mut player = variety.player(self.bot);
            let mut random = seeded(&[thread as u64]);
            let mut games = 0;
            let mut plies = 0;
            while games == 0 || started.elapsed().as_secs_f64() < seconds {
                let start = &starts[(thread + games) % starts.len()];
                plies += variety.play(&mut player, start, nodes, &mut random).history().len();
                games += 1;
            }
            let scale = nodes as f64 / started.elapsed().as_secs_f64();
            Pace { games: games as f64 * scale, nodes: plies as f64 * scale }
        };
        std::thread::scope(|scope| {
            let play = &play;
            let spawn = |thread| scope.spawn(move || play(thread));
            let threads: Vec<_> = (0..self.threads).map(spawn).collect();
            let mut total = Pace::default();
            for pace in threads.into_iter().flat_map(|thread| thread.join()) {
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
        let games = [sizes.balance_games, sizes.forced_games, sizes.curve_games];
        (!games.contains(&0)).then_some(sizes)
    }

    /// For the time that the current round began with.
    pub(super) fn by_trial(request: &Request, scope: &Scope, trial: &Trial) -> Sizes {
        let seconds_a_net = scope.schedule.current().measuring;
        let all_seconds = seconds_a_net * scope.nets as f64;
        let trial_seconds = (TRIAL * all_seconds).min(trial.most_seconds);
        let pace = |starts: &[Game], budget: u64| {
            trial.pace(starts, request.variety, budget.min(TRIAL_NODES), trial_seconds)
        };
        let games = |part: f64, seconds: f64| {
            (MARGIN * part * seconds_a_net / seconds).clamp(2.0, MOST_GAMES) as u64
        };

        // Deeper searches are slower for each node, and their games are longer.
        let start = [Game::new(trial.variant)];
        let game_seconds = |&budget: &u64| (budget, budget as f64 / pace(&start, budget).games);
        let seconds: BTreeMap<u64, f64> = request.budgets.iter().map(game_seconds).collect();
        let each_budget: f64 = seconds.values().sum();
        let middle = request.middle_budget();
        let curves =
            curves::EARLIER_PARTS.len() as f64 * seconds[&middle] + curves::PVS_COST * each_budget;

        // Forced games can be far longer than free ones, as when one first move wins at once.
        let openings = after_each_move(&start[0]);
        let forced = pace(&openings, middle);
        // The two leaders are played twice.
        let each_move = (openings.len() + 2) as f64 * middle as f64 / forced.games;
        let book_nodes = BOOK * all_seconds * forced.nodes;
        let book_positions = book_nodes / (SEARCHES_PER_BOOK_POSITION * BOOK_NODES) as f64;
        Sizes {
            balance_games: games(BALANCE, each_budget),
            forced_games: games(FORCING, each_move),
            book_positions: book_positions.clamp(8.0, MOST_BOOK_POSITIONS) as u64,
            curve_games: games(CURVES, curves),
        }
    }

    /// With the time that has been added to the current round.
    pub(super) fn extended(self, scope: &Scope) -> Sizes {
        let round = scope.schedule.current();
        let factor = 1.0 + round.extra / round.measuring;
        let scaled = |size: u64, most: f64| (size as f64 * factor).min(most) as u64;
        Sizes {
            balance_games: scaled(self.balance_games, MOST_GAMES),
            forced_games: scaled(self.forced_games, MOST_GAMES),
            book_positions: scaled(self.book_positions, MOST_BOOK_POSITIONS),
            curve_games: scaled(self.curve_games, MOST_GAMES),
        }
    }

    /// For each net and move of a main line, in whole hundreds.
    pub(super) fn line_nodes(self, start: &Game, nets: u64) -> u64 {
        let searches = (start.legal_moves().len() * lines::plies(start)) as u64 * nets;
        let nodes = self.book_positions * SEARCHES_PER_BOOK_POSITION * BOOK_NODES / 2;
        (nodes / searches.max(1)).max(100) / 100 * 100
    }

    /// What they buy, and what precision to expect.
    pub(super) fn forecast(self, variant: &Variant, scope: &Scope) -> String {
        let nets = scope.nets as f64;
        let luck_of_games = |games: u64| percent(Z95 * 0.5 / (games as f64 * nets).sqrt());
        format!(
            "{variant}: {nets} nets of {:.0} s each; about {} games for each net and budget, and {} \
             for each net and first move. Chance in the games then moves White's score by up to \
             ±{}, and a first move's by ±{}. If nets differ by three points, as Neo-Andernach's \
             do, that alone gives ±{}.",
            scope.schedule.current().training,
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
        let file = |games: u64| json!({ "balance_games": games, "forced_games": 2, "book_positions": 8, "curve_games": 2 });
        assert!(Sizes::from_file(file(2)).is_some());
        assert!(Sizes::from_file(file(0)).is_none());
    }
}
