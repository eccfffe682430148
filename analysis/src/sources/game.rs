//! A game that was read from a source, and its positions with what self-play's search found there.

use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Color, Game, Move};
use andernach_search::Value;
use andernach_store::Targets;

/// A whole, legal game.
#[derive(Debug)]
pub struct StoredGame {
    pub game: Game,
    pub result: GameResult,
    /// So many of its first moves were played at random.
    pub random_plies: usize,
    /// So many of its first moves were given to the players, in order to try them.
    pub forced_plies: usize,
    /// The steps behind the net that played it.
    pub generation: Option<u64>,
    /// What search found at its moves, if the reader wants that and the run has kept it.
    pub targets: Option<Targets>,
}

/// The targets of training at one position.
#[derive(Clone, Copy, Debug)]
pub struct Searched<'a> {
    /// The search's value of the move that was played, for the mover.
    pub value: Value,
    /// Moves with their relative weights. Those that are left out have none.
    weights: &'a [(Move, u8)],
}

impl Searched<'_> {
    /// Moves with their probabilities, which sum to 1.
    pub fn policy(&self) -> impl Iterator<Item = (Move, f32)> {
        let total: f32 = self.weights.iter().map(|&(_, weight)| f32::from(weight)).sum();
        self.weights.iter().map(move |&(mv, weight)| (mv, f32::from(weight) / total))
    }
}

/// A position in which a move was played.
pub struct PlayedPosition<'a> {
    pub game: &'a Game,
    pub played: Move,
    /// Whether self-play made that move at random.
    pub is_random: bool,
    /// None for a random move, and where the run has not kept its targets.
    pub searched: Option<Searched<'a>>,
}

fn each_searched(targets: &Targets) -> impl Iterator<Item = Searched<'_>> {
    let mut rest = &targets.policy[..];
    targets.values.iter().zip(&targets.counts).map(move |(&value, &count)| {
        let weights;
        (weights, rest) = rest.split_at(count.into());
        Searched { value: Value(f32::from(value) / Targets::ONE), weights }
    })
}

impl StoredGame {
    /// The `Event` tag of an exported game.
    pub const EVENT: &str = "andernach self-play";
    /// The tag that holds [`StoredGame::forced_plies`].
    pub const FORCED_PLIES: &str = "ForcedPlies";

    /// A game that a measurement has just played.
    pub fn played(game: Game, forced_plies: usize) -> StoredGame {
        let result = GameResult::of(game.outcome());
        StoredGame { game, result, random_plies: 0, forced_plies, generation: None, targets: None }
    }

    pub fn pgn(&self) -> String {
        let player = self.generation.map_or("?".into(), |step| format!("step {step}"));
        let mut writer = Writer::new(&self.game)
            .stating_rules()
            .result(self.result)
            .tag("Event", StoredGame::EVENT)
            .tag("White", &player)
            .tag("Black", &player)
            .tag("RandomPlies", self.random_plies);
        if let Some(step) = self.generation {
            writer = writer.tag("Generation", step);
        }
        writer.to_string()
    }

    /// This side's score: 1, ½ or 0. An unfinished game has none.
    pub fn score(&self, side: Color) -> Option<f32> {
        match self.result {
            GameResult::Win(winner) => Some(f32::from(winner == side)),
            GameResult::Draw => Some(0.5),
            GameResult::Unfinished => None,
        }
    }

    /// Shows `visit` the position before each move, in order.
    pub fn for_each_position(&self, mut visit: impl FnMut(PlayedPosition)) {
        let mut game = self.game.clone();
        game.rewind(0);
        let mut searched = self.targets.iter().flat_map(each_searched);
        for (ply, &played) in self.game.history().iter().enumerate() {
            let is_random = ply < self.random_plies;
            let searched = if is_random { None } else { searched.next() };
            visit(PlayedPosition { game: &game, played, is_random, searched });
            game.play_unchecked(played);
        }
    }
}
