//! The class `Game`, whose names follow python-chess's `Board`.

use std::path::PathBuf;
use std::sync::Arc;

use andernach_analysis::report::standalone_svg;
use andernach_analysis::sources::StoredGame;
use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::suggest::quoted;
use andernach_rules::{Color, Game, IllegalMove, Move, Record, Variant};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyMapping, PyString};
use serde::{Deserialize, Serialize};

use crate::convert::{self, value_error};
use crate::rules::{self, Rules};

/// What a stored game says of itself, beyond its moves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Origin {
    /// Holds only until a move is played or taken back. A resignation is known by no other means.
    result: Option<String>,
    generation: Option<u64>,
    random_plies: usize,
}

/// A pickled game. It carries its variant's definition, so it needs no file.
#[derive(Serialize, Deserialize)]
struct State {
    variant: Variant,
    start: String,
    moves: String,
    origin: Origin,
}

/// A position, with the moves that led to it and the rules that they follow.
///
/// `variant` is a name, a variant file or "FILE.ini:NAME", and by default "neo-andernach". `rules`
/// changes its options, as in {"phase_length": 6}. Moves are UCI strings, and SAN is read too.
#[pyclass(name = "Game", module = "andernach")]
#[derive(Clone)]
pub struct PyGame {
    pub game: Game,
    pub rules: Arc<Rules>,
    origin: Origin,
}

impl From<Game> for PyGame {
    fn from(game: Game) -> PyGame {
        PyGame { rules: Rules::of(game.variant()), game, origin: Origin::default() }
    }
}

impl From<StoredGame> for PyGame {
    fn from(stored: StoredGame) -> PyGame {
        let StoredGame { game, result, random_plies, generation, .. } = stored;
        let origin = Origin { result: Some(result.name().into()), generation, random_plies };
        PyGame { origin, ..game.into() }
    }
}

/// Reads a legal move from anything whose `str` is one, such as python-chess's `Move`.
pub fn parse_move(game: &Game, text: &Bound<PyAny>) -> PyResult<Move> {
    let text = text.str()?;
    let text = text.to_str()?;
    let read = game.parse_move(text);
    // Only a draw by rule ends a game and leaves it moves, so most moves need no further check.
    let may_be_over = read.is_err() || game.draw().is_some();
    match may_be_over.then(|| game.outcome()).flatten() {
        Some(outcome) => {
            Err(value_error(format!("{}: {}", quoted(text), IllegalMove::GameOver(outcome))))
        }
        None => read.map_err(value_error),
    }
}

impl PyGame {
    fn play(&mut self, text: &Bound<PyAny>) -> PyResult<Move> {
        let mv = parse_move(&self.game, text)?;
        self.game.play_unchecked(mv);
        self.origin.result = None;
        Ok(mv)
    }

    fn game_result(&self) -> GameResult {
        let known =
            [GameResult::Win(Color::White), GameResult::Win(Color::Black), GameResult::Draw];
        let recorded =
            known.into_iter().find(|it| self.origin.result.as_deref() == Some(it.name()));
        recorded.unwrap_or_else(|| GameResult::of(self.game.outcome()))
    }
}

#[pymethods]
impl PyGame {
    #[new]
    #[pyo3(signature = (variant=None, fen=None, rules=None))]
    fn new(
        variant: Option<PathBuf>,
        fen: Option<&str>,
        rules: Option<&Bound<PyMapping>>,
    ) -> PyResult<PyGame> {
        let name = variant.map_or(Ok("neo-andernach".into()), convert::name)?;
        let mut variant = rules::variant(&name)?;
        if let Some(rules) = rules {
            variant = rules::changed(variant, rules)?;
        }
        Ok(match fen {
            Some(fen) => Game::from_fen(&variant, fen).map_err(value_error)?.into(),
            None => Game::new(&variant).into(),
        })
    }

    /// The variant's name.
    #[getter]
    fn variant(&self) -> &str {
        self.game.variant().name()
    }

    /// True if White is to move, as in python-chess.
    #[getter]
    fn turn(&self) -> bool {
        self.game.turn() == Color::White
    }

    /// The rule of colour changes in force: "none", "andernach", "anti-andernach" or "super-andernach".
    #[getter]
    fn phase(&self) -> &'static str {
        self.game.phase().rule.name()
    }

    /// The move number, from 1.
    #[getter]
    fn fullmove_number(&self) -> u32 {
        self.game.fullmove()
    }

    /// The plies since a capture or a pawn's move.
    #[getter]
    fn halfmove_clock(&self) -> u32 {
        self.game.halfmoves()
    }

    /// A new list of the moves so far.
    #[getter]
    fn move_stack<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.rules.names(py, self.game.history())
    }

    /// For a game of self-play, the training steps behind the net that played it.
    #[getter]
    fn generation(&self) -> Option<u64> {
        self.origin.generation
    }

    /// For a game of self-play, how many of its first moves were made at random.
    #[getter]
    fn random_plies(&self) -> usize {
        self.origin.random_plies
    }

    /// Plays a move in UCI's notation or in SAN. Raises ValueError, with the reason, if it is illegal.
    fn push(&mut self, r#move: &Bound<PyAny>) -> PyResult<()> {
        self.play(r#move).map(drop)
    }

    /// As push, but returns the move in UCI's notation.
    fn push_san<'py>(&mut self, r#move: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        let mv = self.play(r#move)?;
        Ok(self.rules.name(r#move.py(), mv))
    }

    /// The same as push_san.
    fn push_uci<'py>(&mut self, r#move: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        self.push_san(r#move)
    }

    /// Takes back the last move, and returns it. Raises IndexError if there is none.
    fn pop<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        let last = self.peek(py)?;
        self.game.undo();
        self.origin.result = None;
        Ok(last)
    }

    /// The last move. Raises IndexError if there is none.
    fn peek<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        match self.game.history().last() {
            Some(&mv) => Ok(self.rules.name(py, mv)),
            None => Err(PyIndexError::new_err("no move has been played")),
        }
    }

    /// The legal moves, in no promised order. There are none once the game is over.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.rules.names(py, &self.game.legal_moves())
    }

    /// A legal move in SAN, with any change of colour: "exd5(=bP)".
    fn san(&self, r#move: &Bound<PyAny>) -> PyResult<String> {
        Ok(self.game.san(parse_move(&self.game, r#move)?))
    }

    /// The position as a FEN.
    fn fen(&self) -> String {
        self.game.fen()
    }

    /// The whole game as PGN.
    fn pgn(&self) -> String {
        Writer::new(&self.game).result(self.game_result()).to_string()
    }

    /// The plies since White's first move, including those before the game's first position.
    fn ply(&self) -> u32 {
        self.game.ply()
    }

    /// The FEN letter of the piece on a square such as "e4", or None.
    fn piece_at(&self, square: &str) -> PyResult<Option<char>> {
        let variant = self.game.variant();
        let Some(square) = variant.grid().parse(&square.to_lowercase()) else {
            return Err(value_error(format!(
                "there is no square {}; name one as in a1",
                quoted(square)
            )));
        };
        Ok(self.game.piece_at(square).map(|piece| variant.letter(piece)))
    }

    /// Whether the side to move is in check.
    fn is_check(&self) -> bool {
        self.game.is_check()
    }

    /// Whether the rules have ended the game. Nobody needs to claim a draw.
    fn is_game_over(&self) -> bool {
        self.game.outcome().is_some()
    }

    /// "1-0", "0-1", "1/2-1/2", or "*" while the game goes on. One from read_games has the result
    /// that was recorded, until a move is played or taken back.
    fn result(&self) -> &'static str {
        self.game_result().name()
    }

    /// The rule that ended the game, such as "checkmate" or "repetition", or None.
    fn reason(&self) -> Option<&'static str> {
        self.game.outcome().map(|outcome| outcome.reason.name())
    }

    /// A copy of the game before its first move.
    fn root(&self) -> PyGame {
        let mut game = self.game.clone();
        game.rewind(0);
        game.into()
    }

    /// A game that goes on apart from this one.
    fn copy(&self) -> PyGame {
        self.clone()
    }

    fn __copy__(&self) -> PyGame {
        self.clone()
    }

    #[pyo3(signature = (memo))]
    fn __deepcopy__(&self, #[allow(unused_variables)] memo: &Bound<PyAny>) -> PyGame {
        self.clone()
    }

    /// As in python-chess, games are equal if their positions are.
    fn __eq__(&self, other: &Bound<PyAny>) -> bool {
        other.extract::<PyRef<PyGame>>().is_ok_and(|other| {
            self.game.variant() == other.game.variant() && self.fen() == other.fen()
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        Ok((py.get_type::<PyGame>(), (), self.__getstate__()?))
    }

    fn __getstate__(&self) -> PyResult<String> {
        let variant = self.game.variant().clone();
        let moves: Vec<String> = self.game.history().iter().map(|&mv| variant.uci(mv)).collect();
        let state = State {
            start: self.game.start_fen(),
            moves: moves.join(" "),
            origin: self.origin.clone(),
            variant,
        };
        serde_json::to_string(&state).map_err(value_error)
    }

    fn __setstate__(&mut self, state: &str) -> PyResult<()> {
        let State { variant, start, moves, origin } =
            serde_json::from_str(state).map_err(value_error)?;
        let start = Game::from_fen(&variant, &start).map_err(value_error)?;
        let mut record = Record::new(start).playing_past_draws();
        record.push_all(&moves).map_err(value_error)?;
        *self = PyGame { origin, ..record.into_game().into() };
        Ok(())
    }

    fn __str__(&self) -> String {
        self.game.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Game of {}: {}>", self.game.variant(), self.fen())
    }

    /// The board as SVG, which is how a notebook draws a game.
    fn _repr_svg_(&self) -> String {
        standalone_svg(&self.game)
    }
}
