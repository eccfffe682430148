//! How hard the bot tries against a person.

use std::time::{Duration, Instant};

use andernach_rules::{Game, Move};
use andernach_search::{MctsPlayer, Random};
use rand::Rng;
use rand::seq::IndexedRandom;

/// A level's name, its nodes, and the chance that it plays any legal move instead.
const LEVELS: [(&str, u64, f64); 8] = [
    ("beginner", 1, 0.5),
    ("easy", 2, 0.25),
    ("casual", 4, 0.1),
    ("steady", 12, 0.02),
    ("tough", 60, 0.0),
    ("strong", 600, 0.0),
    ("very strong", 20_000, 0.0),
    ("full strength", u64::MAX, 0.0),
];
const LONGEST: Duration = Duration::from_secs(3);
/// For so many plies any move that search likes nearly best may be played, so that games differ.
const VARIED_PLIES: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Level(u8);

impl Level {
    pub const HIGHEST: u8 = LEVELS.len() as u8;

    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level(number))
    }

    pub fn all() -> impl Iterator<Item = Level> {
        (1..=Level::HIGHEST).map(Level)
    }

    pub fn describe(self) -> String {
        format!("{}, {}", self.0, LEVELS[usize::from(self.0) - 1].0)
    }

    /// None if the game is over. The search ends early unless it is still `wanted`.
    pub fn choose(
        self,
        player: &mut MctsPlayer,
        game: &Game,
        random: &mut Random,
        wanted: &dyn Fn() -> bool,
    ) -> Option<Move> {
        let ((_, nodes, carelessness), moves) =
            (LEVELS[usize::from(self.0) - 1], game.legal_moves());
        if moves.len() <= 1 || random.random_bool(carelessness) {
            return moves.choose(random).copied();
        }
        let ((search, team), deadline) = (player.prepare(game), Instant::now() + LONGEST);
        team.finish(search, nodes, Some(deadline), wanted);
        let mut lines = search.lines(if game.ply() < VARIED_PLIES { 3 } else { 1 });
        let best = lines.first()?.clone();
        lines.retain(|line| 2 * line.visits >= best.visits && line.proof == best.proof);
        lines.choose(random).map(|line| line.moves[0])
    }
}
