//! Matches in which a Python callable can play, with the statistics of `andernach match`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use andernach_arena::{Adjudication, Contestant, Limit, Played, Tally, Tournament};
use andernach_players::{NetSearcher, Player};
use andernach_rules::{Game, Variant};
use andernach_search::{Forfeit, Limits, Line, Monitor, Report, Searcher};
use andernach_support::lock;
use pyo3::prelude::*;

use crate::convert::{self, detached, value_error, warn, whole_number};
use crate::game::{PyGame, parse_move};
use crate::net::PyNet;

/// A Python function as a player.
struct Callable {
    function: Py<PyAny>,
    /// What it has raised, which ends the match.
    raised: Arc<Mutex<Option<PyErr>>>,
}

impl Searcher for Callable {
    fn new_game(&mut self, _: u64) {}

    fn search(&mut self, game: &Game, _: &Limits, _: &mut dyn Monitor) -> Result<Report, Forfeit> {
        let failed = || Forfeit("raised an exception".into());
        if lock(&self.raised).is_some() {
            return Err(failed());
        }
        Python::attach(|py| {
            // It gets a copy, and so may try moves freely.
            let answer = self.function.bind(py).call1((PyGame::from(game.clone()),));
            let answer = answer.map_err(|error| {
                *lock(&self.raised) = Some(error);
                failed()
            })?;
            let mv = parse_move(game, &answer)
                .map_err(|error| Forfeit(format!("gave no legal move: {}", error.value(py))))?;
            Ok(Report { lines: vec![Line::bare(mv)], ..Report::default() })
        })
    }
}

/// A player as the caller gave it.
enum Entrant<'py> {
    Net(Bound<'py, PyNet>),
    Callable(Py<PyAny>),
    /// By a name that the command line takes, which may be that of a baseline or an engine.
    Named(Box<Player>),
}

impl<'py> Entrant<'py> {
    fn of(player: &Bound<'py, PyAny>) -> PyResult<Entrant<'py>> {
        if let Ok(net) = player.cast::<PyNet>() {
            return Ok(Entrant::Net(net.clone()));
        }
        if player.is_callable() {
            return Ok(Entrant::Callable(player.clone().unbind()));
        }
        let Ok(name) = player.extract::<PathBuf>() else {
            return Err(value_error(format!(
                "{player} is no player; give a function, a Net or a name"
            )));
        };
        let name = convert::name(name)?;
        Ok(Entrant::Named(detached(player.py(), |warn| Player::parse(&name, warn))?.into()))
    }

    /// The variant that its net was trained on.
    fn variant(&self) -> Option<&Variant> {
        match self {
            Entrant::Net(net) => net.get().named.variant(),
            Entrant::Callable(_) => None,
            Entrant::Named(player) => player.net()?.variant(),
        }
    }

    fn contestant(
        self,
        py: Python,
        variant: &Variant,
        limit: Option<Limit>,
        raised: &Arc<Mutex<Option<PyErr>>>,
    ) -> PyResult<Contestant> {
        let no_limit = || value_error("a player has no limit; give nodes or movetime");
        match self {
            Entrant::Net(net) => {
                let searcher =
                    NetSearcher::new(net.get().loaded_net(py, variant)?, net.get().options);
                Ok(Contestant { player: Box::new(searcher), limit: limit.ok_or_else(no_limit)? })
            }
            Entrant::Callable(function) => {
                let player = Box::new(Callable { function, raised: raised.clone() });
                Ok(Contestant { player, limit: Limit::Nodes(1) })
            }
            Entrant::Named(player) if limit.is_none() && player.needs_limit() => Err(no_limit()),
            Entrant::Named(mut player) => {
                detached(py, |warn| player.contestant(variant, limit, warn))
            }
        }
    }
}

/// The result of a match for its first player. Intervals hold 95%, and Elo is logistic.
#[pyclass(module = "andernach", frozen, get_all)]
pub struct MatchResult {
    games: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    /// Games that were stopped at 2,000 plies, and count as draws do.
    unfinished: u64,
    /// Games that either player lost by an illegal move. They are among the wins and losses too.
    forfeits: u64,
    /// A game that repeats another counts in the score, but does not narrow the intervals.
    distinct_games: u64,
    score: f64,
    interval: (f64, f64),
    /// Infinite after a whitewash, as is one end of its interval.
    elo: f64,
    elo_interval: (f64, f64),
    seed: u64,
}

impl MatchResult {
    fn new(tally: &Tally, seed: u64) -> MatchResult {
        let sample = tally.sample();
        MatchResult {
            games: tally.games(),
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            unfinished: tally.unfinished,
            forfeits: tally.forfeits.iter().sum(),
            distinct_games: tally.distinct_games(),
            score: sample.score(),
            interval: sample.interval().into(),
            elo: sample.elo(),
            elo_interval: sample.elo_interval().into(),
            seed,
        }
    }
}

#[pymethods]
impl MatchResult {
    fn __repr__(&self) -> String {
        let MatchResult { wins, draws, losses, elo, elo_interval, .. } = *self;
        let elo = andernach_analysis::report::signed(elo, <[f64; 2]>::from(elo_interval));
        format!("<MatchResult +{wins} ={draws} -{losses}, Elo {elo}>")
    }
}

/// Plays pairs of games, each opening with both colours, and returns a MatchResult.
///
/// A player is a function from a Game to a move, a Net, or a name as the command line takes it:
/// "random", "alphabeta", "builtin", a run, or "uci:COMMAND". All but functions search so many
/// `nodes` or milliseconds a move. An opening is `start`, by default a new game of the nets' variant,
/// and `random_plies` random moves. An illegal move loses its game, and an exception ends the match.
#[pyfunction(name = "match")]
#[pyo3(signature = (
    player, opponent, *, games=200.0, nodes=None, movetime=None, start=None, random_plies=4.0, seed=None
))]
#[pyo3(text_signature = "(player, opponent, *, games=200, nodes=None, movetime=None, start=None, \
        random_plies=4, seed=None)")]
#[expect(clippy::too_many_arguments, reason = "in Python they are keywords")]
pub fn play_match(
    player: &Bound<PyAny>,
    opponent: &Bound<PyAny>,
    games: f64,
    nodes: Option<f64>,
    movetime: Option<f64>,
    start: Option<&Bound<PyGame>>,
    random_plies: f64,
    seed: Option<f64>,
) -> PyResult<MatchResult> {
    let py = player.py();
    let entrants = [Entrant::of(player)?, Entrant::of(opponent)?];
    let start = match start {
        Some(start) => start.try_borrow()?.game.clone(),
        None => Game::new(&entrants.iter().find_map(Entrant::variant).cloned().unwrap_or_default()),
    };
    if let Some(outcome) = start.outcome() {
        return Err(value_error(format!(
            "the game is over at the start ({outcome}); give an earlier one"
        )));
    }
    let variant = start.variant().clone();
    let seed = seed.unwrap_or_else(|| rand::random::<u32>().into());
    let tournament = Tournament {
        starts: vec![start],
        random_plies: whole_number("random_plies", random_plies, 0..=100)? as usize,
        rounds: whole_number("games", games, 1..=1_000_000_000)?.div_ceil(2),
        adjudication: Adjudication::default(),
        seed: whole_number("seed", seed, 0..=1 << f64::MANTISSA_DIGITS)?,
    };
    let limit = convert::limit(nodes, movetime)?;
    let raised = Arc::default();
    let [first, second] = entrants.map(|entrant| entrant.contestant(py, &variant, limit, &raised));
    let mut sides = [first?, second?];

    let mut tally = Tally::default();
    for round in 0..tournament.rounds {
        let pair = py.detach(|| tournament.play_round(round, sides.each_mut()));
        if let Some(error) = lock(&raised).take() {
            return Err(error);
        }
        py.check_signals()?;
        let forfeit = pair.iter().find_map(Played::forfeit);
        if let Some(why) = forfeit.filter(|_| tally.forfeits == [0, 0]) {
            warn(py, &format!("a player forfeits a game, since it {why}"))?;
        }
        tally.add_played(&pair);
    }
    Ok(MatchResult::new(&tally, tournament.seed))
}
