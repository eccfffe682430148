use std::fmt;
use std::time::{Duration, Instant};

use andernach_rules::{Game, Move};
use rand::seq::IndexedRandom;

use crate::{Random, Search, Settings, Team, seeded};

/// How long to think about one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nodes(u64),
    Time(Duration),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Nodes(nodes) => write!(f, "{nodes} nodes"),
            Limit::Time(time) => write!(f, "{} ms", time.as_millis()),
        }
    }
}

/// Why a player could not go on, which loses it the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit(pub String);

pub trait Player: Send {
    /// Forgets the last game. The seed fixes any randomness in the next one.
    fn new_game(&mut self, seed: u64);

    /// A legal move in a game that is not over.
    fn choose(&mut self, game: &Game, limit: Limit) -> Result<Move, Forfeit>;
}

pub(crate) fn no_move() -> Forfeit {
    Forfeit("was asked to move in a finished game".into())
}

/// Plays each legal move with the same chance.
#[derive(Debug)]
pub struct RandomPlayer(Random);

impl Default for RandomPlayer {
    fn default() -> Self {
        RandomPlayer(seeded(&[0]))
    }
}

impl Player for RandomPlayer {
    fn new_game(&mut self, seed: u64) {
        self.0 = seeded(&[seed]);
    }

    fn choose(&mut self, game: &Game, _: Limit) -> Result<Move, Forfeit> {
        game.legal_moves().choose(&mut self.0).copied().ok_or_else(no_move)
    }
}

/// PUCT, which keeps its tree from move to move.
pub struct MctsPlayer {
    team: Team,
    settings: Settings,
    search: Option<Search>,
    is_new_game: bool,
}

impl MctsPlayer {
    pub fn new(team: impl Into<Team>, settings: Settings) -> MctsPlayer {
        MctsPlayer { team: team.into(), settings, search: None, is_new_game: true }
    }

    /// Moves the search to this game, for a caller that runs the simulations itself.
    pub fn prepare(&mut self, game: &Game) -> (&mut Search, &mut Team) {
        let search = self.search.get_or_insert_with(|| Search::new(self.settings, game));
        match std::mem::take(&mut self.is_new_game) {
            true => search.reset(game),
            false => search.follow(game),
        }
        (search, &mut self.team)
    }

    /// Searches up to the limit, or until the position is proved.
    pub fn think(&mut self, game: &Game, limit: Limit) -> &Search {
        let (nodes, deadline) = match limit {
            Limit::Nodes(nodes) => (nodes, None),
            Limit::Time(time) => (u64::MAX, Some(Instant::now() + time)),
        };
        let (search, team) = self.prepare(game);
        team.finish(search, nodes, deadline, || true);
        search
    }
}

impl Player for MctsPlayer {
    fn new_game(&mut self, _: u64) {
        self.is_new_game = true;
    }

    fn choose(&mut self, game: &Game, limit: Limit) -> Result<Move, Forfeit> {
        self.think(game, limit).best_move().ok_or_else(no_move)
    }
}
