//! The class `Net`: raw evaluations and searches.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use andernach_network::LoadedNet;
use andernach_players::{BUILTIN, Evaluation, LineSummary, NamedNet, NetSearcher, SearchOptions};
use andernach_rules::{Game, Variant};
use andernach_search::{Evaluator, Monitor, Searcher};
use andernach_support::lock;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::array;
use crate::convert::{self, SIGNAL_PERIOD, detached, value_error, whole_number};
use crate::game::PyGame;
use crate::policies::{Evaluated, Policies};

/// A trained net, which evaluates and searches games.
///
/// `name` is a checkpoint file, a run for its newest net, or by default "builtin": the shipped net
/// of each game's variant. `search` is "mcts", "pvs", or "auto", which takes MCTS for a limit of
/// nodes and PVS for one of time. `threads` is for each search.
#[pyclass(name = "Net", module = "andernach", frozen)]
pub struct PyNet {
    pub named: NamedNet,
    pub options: SearchOptions,
    /// The net made ready for each variant that it has met.
    loaded_nets: Mutex<Vec<(Variant, LoadedNet)>>,
    /// Those that no call is using just now. A new one takes longer than many evaluations.
    evaluators: Mutex<Vec<(Variant, Box<dyn Evaluator>)>>,
}

/// Stops a search when Python has a signal to raise, such as Ctrl-C.
struct Signals {
    last_check: Instant,
    raised: Option<PyErr>,
}

impl Monitor for Signals {
    fn should_stop(&mut self) -> bool {
        if self.raised.is_none() && self.last_check.elapsed() >= SIGNAL_PERIOD {
            self.raised = Python::attach(|py| py.check_signals().err());
            self.last_check = Instant::now();
        }
        self.raised.is_some()
    }
}

impl PyNet {
    pub fn loaded_net(&self, py: Python, variant: &Variant) -> PyResult<LoadedNet> {
        if let Some((_, loaded_net)) =
            lock(&self.loaded_nets).iter().find(|(known, _)| known == variant)
        {
            return Ok(loaded_net.clone());
        }
        let loaded_net = detached(py, |warn| self.named.loaded_net(variant, warn))?;
        lock(&self.loaded_nets).push((variant.clone(), loaded_net.clone()));
        Ok(loaded_net)
    }

    /// The games must be of one variant.
    fn evaluate_alike(&self, py: Python, games: &[&Game]) -> PyResult<Vec<Evaluation>> {
        let variant = games[0].variant();
        let idle = {
            let mut evaluators = lock(&self.evaluators);
            let place = evaluators.iter().position(|(known, _)| known == variant);
            place.map(|place| evaluators.swap_remove(place).1)
        };
        let mut evaluator = match idle {
            Some(evaluator) => evaluator,
            None => self.loaded_net(py, variant)?.evaluator(),
        };
        let evaluate = |game: &&Game| Evaluation::of(game, &mut *evaluator);
        let evaluations = py.detach(|| games.iter().map(evaluate).collect());
        lock(&self.evaluators).push((variant.clone(), evaluator));
        Ok(evaluations)
    }
}

fn line_dict<'py>(py: Python<'py>, line: LineSummary) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item("uci", line.uci)?;
    dict.set_item("san", line.san)?;
    dict.set_item("score", line.score)?;
    if let Some(wdl) = line.wdl {
        dict.set_item("wdl", wdl)?;
    }
    dict.set_item("mate", line.mate)?;
    dict.set_item("visits", line.visits)?;
    dict.set_item("prior", line.prior)?;
    dict.set_item("pv", line.pv)?;
    Ok(dict)
}

#[pymethods]
impl PyNet {
    #[new]
    #[pyo3(signature = (name=None, *, search="auto", threads=1.0))]
    #[pyo3(text_signature = "(name=None, *, search='auto', threads=1)")]
    fn new(py: Python, name: Option<PathBuf>, search: &str, threads: f64) -> PyResult<PyNet> {
        let name = name.map_or(Ok(BUILTIN.into()), convert::name)?;
        let threads = whole_number("threads", threads, 1..=1024)? as usize;
        let mut options = SearchOptions::new(search.parse().map_err(value_error)?, threads);
        let named = detached(py, |warn| NamedNet::load_with_settings(&name, &mut options, warn))?;
        Ok(PyNet { named, options, loaded_nets: Mutex::default(), evaluators: Mutex::default() })
    }

    /// The name that it was loaded by.
    #[getter]
    fn name(&self) -> &str {
        &self.named.name
    }

    /// A new game of the variant that the net was trained on.
    fn game(&self) -> PyGame {
        Game::new(&self.named.variant().cloned().unwrap_or_default()).into()
    }

    /// The net's own view of each game, with no search: (values, policies).
    ///
    /// A value is for the side to move, from -1 for a loss to 1 for a win. A policy is a dict from
    /// each legal move to its probability. A game that is over has its result, and an empty dict.
    fn evaluate<'py>(&self, games: &Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyAny>, Policies)> {
        let py = games.py();
        if games.is_instance_of::<PyGame>() {
            return Err(value_error("evaluate takes a list of games; write evaluate([game])"));
        }
        let borrow =
            |game: PyResult<Bound<'py, PyAny>>| Ok(game?.cast::<PyGame>()?.try_borrow()?);
        let games = games.try_iter()?.map(borrow).collect::<PyResult<Vec<PyRef<PyGame>>>>()?;
        let mut evaluations = Vec::with_capacity(games.len());
        for alike in games.chunk_by(|a, b| Arc::ptr_eq(&a.rules, &b.rules)) {
            let rules = &alike[0].rules;
            let alike: Vec<&Game> = alike.iter().map(|game| &game.game).collect();
            for evaluation in self.evaluate_alike(py, &alike)? {
                evaluations.push(Evaluated { rules: rules.clone(), evaluation });
            }
        }
        let values: Vec<f32> = evaluations.iter().map(|game| game.evaluation.value.0).collect();
        Ok((array(py, &values, &[values.len()])?, Policies(evaluations)))
    }

    /// The best lines after a search of so many `nodes` or milliseconds, as `analyse` gives them.
    ///
    /// Each is a dict with "uci", "san", "score" (the mover's, from 0 to 1), "mate", "visits",
    /// "prior" and "pv". The best comes first.
    #[pyo3(signature = (game, *, nodes=None, movetime=None, lines=5.0))]
    #[pyo3(text_signature = "($self, game, *, nodes=None, movetime=None, lines=5)")]
    fn search<'py>(
        &self,
        game: &Bound<'py, PyGame>,
        nodes: Option<f64>,
        movetime: Option<f64>,
        lines: f64,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let py = game.py();
        let game = game.try_borrow()?.game.clone();
        let limit = convert::limit(nodes, movetime)?;
        let limit =
            limit.ok_or_else(|| value_error("the search has no limit; give nodes or movetime"))?;
        let limits =
            limit.first_move().with_lines(whole_number("lines", lines, 1..=65_535)? as usize);
        if let Some(outcome) = game.outcome() {
            return Err(value_error(format!(
                "the game is over ({outcome}); search an earlier position"
            )));
        }
        let mut searcher = NetSearcher::new(self.loaded_net(py, game.variant())?, self.options);
        let mut signals = Signals { last_check: Instant::now(), raised: None };
        let report = py.detach(|| searcher.search(&game, &limits, &mut signals));
        if let Some(error) = signals.raised {
            return Err(error);
        }
        let lines = report.unwrap_or_default().lines;
        let valued = lines.iter().filter(|line| line.value.is_some());
        let mut evaluator = searcher.evaluator();
        valued.map(|line| line_dict(py, LineSummary::of(&game, line, &mut *evaluator))).collect()
    }

    /// For the benchmark: the mean time that Rust alone takes for what evaluate does with these
    /// games, over so many seconds.
    fn _seconds_in_rust(&self, py: Python, games: Vec<PyRef<PyGame>>, most: f64) -> PyResult<f64> {
        let Some(first) = games.first() else { return Ok(0.0) };
        if games.iter().any(|game| game.game.variant() != first.game.variant()) {
            return Err(value_error("the games are of several variants; give those of one"));
        }
        let mut evaluator = self.loaded_net(py, first.game.variant())?.evaluator();
        let start = Instant::now();
        let mut rounds = 0.0;
        while start.elapsed().as_secs_f64() < most {
            for game in &games {
                std::hint::black_box(Evaluation::of(&game.game, &mut *evaluator));
            }
            rounds += 1.0;
        }
        Ok(start.elapsed().as_secs_f64() / rounds)
    }

    fn __repr__(&self) -> String {
        format!("Net({:?})", self.named.name)
    }
}
