//! A run's positions with their targets, as batches of arrays that a net can be trained on.

use std::path::PathBuf;

use andernach_analysis::sources::{Searched, Source, StoredGame};
use andernach_network::{Features, Scratch};
use andernach_rules::Game;
use andernach_rules::suggest::quoted;
use andernach_store::Run;
use andernach_support::refuse;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{array, padded};
use crate::convert::{detached, value_error, whole_number};
use crate::reading::{Stream, filter};

const BATCHES_AHEAD: usize = 2;
/// Stands in an array of indices where a list is shorter than the longest.
const PADDING: i32 = -1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Inputs {
    Planes,
    Rows,
}

/// One position. It has either planes or rows.
#[derive(Default)]
struct Sample {
    planes: Vec<f32>,
    rows: Vec<i32>,
    /// Three numbers for each legal move.
    moves: Vec<[i32; 3]>,
    policy: Vec<f32>,
    value: f32,
    result: f32,
}

struct Encoder {
    features: Features,
    inputs: Inputs,
}

impl Encoder {
    fn sample(&self, game: &Game, searched: Searched, score: Option<f32>) -> Sample {
        let survey = game.survey();
        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        let mut sample = Sample {
            policy: vec![0.0; moves.len()],
            value: searched.value.0,
            result: score.map_or(f32::NAN, |score| 2.0 * score - 1.0),
            ..Sample::default()
        };
        for (mv, probability) in searched.policy() {
            if let Some(place) = moves.iter().position(|&legal| legal == mv) {
                sample.policy[place] = probability;
            }
        }
        if self.inputs == Inputs::Planes {
            self.features.planes(game, &survey, &mut sample.planes);
            let places = self.features.places(game, &moves);
            sample.moves.extend(places.map(|place| place.map(|number| number as i32)));
        } else {
            let mut rows = Vec::new();
            let mut move_rows = Vec::new();
            self.features.position(game, &survey, &mut rows);
            self.features.moves(game, &survey, &moves, &mut Scratch::default(), &mut move_rows);
            sample.rows.extend(rows.into_iter().map(i32::from));
            sample.moves.extend(move_rows.as_chunks().0.iter().map(|rows| rows.map(i32::from)));
        }
        sample
    }

    fn samples(&self, stored: &StoredGame) -> Vec<Sample> {
        let mut samples = Vec::new();
        stored.for_each_position(|position| {
            let score = stored.score(position.game.turn());
            samples.extend(position.searched.map(|it| self.sample(position.game, it, score)));
        });
        samples
    }
}

#[pyclass(module = "andernach", frozen)]
pub struct SampleIterator {
    stream: Stream<Vec<Sample>>,
    inputs: Inputs,
    /// Ranks, files and planes.
    board: [usize; 3],
}

#[pymethods]
impl SampleIterator {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Some(samples) = self.stream.next(py)? else { return Ok(None) };
        let count = samples.len();
        let batch = PyDict::new(py);
        if self.inputs == Inputs::Planes {
            let planes = padded(samples.iter().map(|sample| &sample.planes[..]), 0.0);
            batch.set_item(
                "planes",
                array(py, &planes.values, &[&[count], &self.board[..]].concat())?,
            )?;
        } else {
            let rows = padded(samples.iter().map(|sample| &sample.rows[..]), PADDING);
            batch.set_item("rows", array(py, &rows.values, &[count, rows.width])?)?;
        }
        let moves = padded(samples.iter().map(|sample| &sample.moves[..]), [PADDING; 3]);
        let policy = padded(samples.iter().map(|sample| &sample.policy[..]), 0.0);
        let values: Vec<f32> = samples.iter().map(|sample| sample.value).collect();
        let results: Vec<f32> = samples.iter().map(|sample| sample.result).collect();
        batch
            .set_item("moves", array(py, moves.values.as_flattened(), &[count, moves.width, 3])?)?;
        batch.set_item("policy", array(py, &policy.values, &[count, policy.width])?)?;
        batch.set_item("value", array(py, &values, &[count])?)?;
        batch.set_item("result", array(py, &results, &[count])?)?;
        Ok(Some(batch))
    }
}

/// An iterator over a run's searched positions, in the order of play, as dicts of NumPy arrays.
///
/// All is seen from the mover's side, as our nets see it. With N positions and up to M legal moves:
///
/// - "planes" (N, ranks, files, planes), or with inputs="rows", "rows" (N, R): the sparse net's
///   active basic inputs, without the groups of a config's [inputs]; padded with -1.
/// - "moves" (N, M, 3): each legal move's origin, target and arriving piece, or with inputs="rows"
///   its three rows of the policy; padded with -1.
/// - "policy" (N, M): the search's probability for each of those moves.
/// - "value" (N,): the search's value, from -1 to 1.
/// - "result" (N,): how the game ended, on the same scale, or NaN if it was left unfinished.
///
/// A run that has filled budget.disk_mb keeps targets only for its later games.
#[pyfunction]
#[pyo3(signature = (run, *, batch_size=1024.0, inputs="planes", since=None, until=None))]
#[pyo3(text_signature = "(run, *, batch_size=1024, inputs='planes', since=None, until=None)")]
pub fn read_samples(
    py: Python,
    run: PathBuf,
    batch_size: f64,
    inputs: &str,
    since: Option<&Bound<PyAny>>,
    until: Option<&Bound<PyAny>>,
) -> PyResult<SampleIterator> {
    let batch_size = whole_number("batch_size", batch_size, 1..=65_536)? as usize;
    let inputs = match inputs {
        "planes" => Inputs::Planes,
        "rows" => Inputs::Rows,
        _ => {
            return Err(value_error(format!(
                "inputs is {}; give \"planes\" or \"rows\"",
                quoted(inputs)
            )));
        }
    };
    let run = detached(py, |_| Run::open(&run))?;
    let variant = run.variant().clone();
    let encoder =
        Encoder { features: Features::new(&variant, andernach_network::Inputs::default()), inputs };
    let board = [variant.grid().ranks(), variant.grid().files(), encoder.features.plane_count()];

    let stream =
        Stream::start(variant, filter(since, until)?, BATCHES_AHEAD, move |reader, sender| {
            let mut batch = Vec::new();
            let mut has_samples = false;
            reader.wants_targets = true;
            // Games are encoded one at a time, since a whole shard's planes would take a lot of memory.
            let take = |stored: StoredGame| {
                for sample in encoder.samples(&stored) {
                    has_samples = true;
                    batch.push(sample);
                    if batch.len() == batch_size {
                        sender.send(std::mem::take(&mut batch))?;
                    }
                }
                Ok(())
            };
            reader.read(&Source::Run(run), |stored| stored, take)?;
            if reader.games > 0 && !has_samples {
                refuse!("these games have no targets left; train with a larger budget.disk_mb");
            }
            if batch.is_empty() { Ok(()) } else { sender.send(batch) }
        })?;
    Ok(SampleIterator { stream, inputs, board })
}
