//! Streams of stored games.
//!
//! Sources push their games, and a Python iterator pulls. So a thread reads ahead into a short
//! channel, and ends when the iterator is dropped.

use std::path::PathBuf;

use andernach_analysis::Job;
use andernach_analysis::sources::{Filter, GameReader, Generation, Source};
use andernach_rules::Variant;
use andernach_rules::pgn::Untagged;
use andernach_support::Observer;
use anyhow::anyhow;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use pyo3::prelude::*;

use crate::convert::{self, SIGNAL_PERIOD, detached, value_error, warn};
use crate::game::PyGame;
use crate::rules;

const GAMES_AHEAD: usize = 256;

enum Message<T> {
    Item(T),
    Warning(String),
    Failure(String),
}

/// The reading thread's end of the channel.
pub struct StreamSender<T>(Sender<Message<T>>);

impl<T> StreamSender<T> {
    /// Fails once nobody listens, which ends the reading.
    pub fn send(&self, item: T) -> anyhow::Result<()> {
        self.0.send(Message::Item(item)).map_err(|_| anyhow!("the iterator is gone"))
    }
}

impl<T> Observer for StreamSender<T> {
    fn note(&self, text: &str) {
        let _ = self.0.send(Message::Warning(text.trim_start_matches("warning: ").into()));
    }
}

pub struct Stream<T>(Receiver<Message<T>>);

impl<T: Send + 'static> Stream<T> {
    /// Runs `read` on a thread that keeps so many items `ahead`.
    pub fn start(
        variant: Variant,
        filter: Filter,
        ahead: usize,
        read: impl FnOnce(&mut GameReader, &StreamSender<T>) -> anyhow::Result<()> + Send + 'static,
    ) -> PyResult<Stream<T>> {
        let (sender, receiver) = crossbeam_channel::bounded(ahead);
        let sender = StreamSender(sender);
        let work = move |sender: &StreamSender<T>| {
            let job = Job { threads: 1, observer: sender, out: None, command: String::new() };
            let mut reader = GameReader::new(&job, &variant, filter)?;
            read(&mut reader, sender)?;
            for warning in reader.finish()?.warnings() {
                sender.note(&warning);
            }
            anyhow::Ok(())
        };
        std::thread::Builder::new().spawn(move || {
            if let Err(error) = work(&sender) {
                let _ = sender.0.send(Message::Failure(format!("{error:#}")));
            }
        })?;
        Ok(Stream(receiver))
    }

    pub fn next(&self, py: Python) -> PyResult<Option<T>> {
        loop {
            match py.detach(|| self.0.recv_timeout(SIGNAL_PERIOD)) {
                Ok(Message::Item(item)) => return Ok(Some(item)),
                Ok(Message::Warning(text)) => warn(py, &text)?,
                Ok(Message::Failure(text)) => return Err(value_error(text)),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }
}

pub fn filter(since: Option<&Bound<PyAny>>, until: Option<&Bound<PyAny>>) -> PyResult<Filter> {
    let generation = |name: &str, value: &Bound<PyAny>| {
        let parsed = value.to_string().parse::<Generation>();
        parsed.map_err(|fix| value_error(format!("{name} is {value}; {fix}")))
    };
    Ok(Filter {
        since: since.map(|value| generation("since", value)).transpose()?,
        until: until.map(|value| generation("until", value)).transpose()?,
    })
}

#[pyclass(module = "andernach", frozen)]
pub struct GameIterator(Stream<PyGame>);

#[pymethods]
impl GameIterator {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<PyGame>> {
        self.0.next(py)
    }
}

/// An iterator over the games of a run or a PGN file, each a Game after its last move.
///
/// A game that cannot be read is skipped with a warning. PGN with no Variant tag is read as
/// `variant`, or else as chess.
/// `since` and `until` keep the games of nets within some training steps, or a part such as "50%".
#[pyfunction]
#[pyo3(signature = (source, *, variant=None, since=None, until=None))]
pub fn read_games(
    py: Python,
    source: PathBuf,
    variant: Option<PathBuf>,
    since: Option<&Bound<PyAny>>,
    until: Option<&Bound<PyAny>>,
) -> PyResult<GameIterator> {
    let untagged = if variant.is_some() { Untagged::Given } else { Untagged::Chess };
    let source = detached(py, |_| Source::open(&source, untagged))?;
    let variant = match variant {
        Some(name) => rules::variant(&convert::name(name)?)?,
        None => detached(py, |_| source.variant(&Variant::default()))?.unwrap_or_default(),
    };
    let stream =
        Stream::start(variant, filter(since, until)?, GAMES_AHEAD, move |reader, sender| {
            reader.read(&source, PyGame::from, |game| sender.send(game))
        });
    stream.map(GameIterator)
}
