//! Errors, warnings and checked arguments, on their way between Rust and Python.

use std::ffi::CString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use andernach_arena::{Limit, milliseconds};
use andernach_support::lock;
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;

/// How often long work looks for Ctrl-C. It needs the GIL for that, which may mean a wait.
pub const SIGNAL_PERIOD: Duration = Duration::from_millis(100);
const MAX_NODES: u64 = 1_000_000_000;

/// A `ValueError` with our own message, and those of its causes.
pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(format!("{error:#}"))
}

pub fn warn(py: Python, text: &str) -> PyResult<()> {
    let text = CString::new(text.replace('\0', " ")).expect("it has no zero left");
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &text, 1)
}

/// Does some work without the GIL, and then issues the warnings that it gave.
pub fn detached<T: Send, E: Display + Send>(
    py: Python,
    work: impl FnOnce(&dyn Fn(&str)) -> Result<T, E> + Send,
) -> PyResult<T> {
    let warnings = Mutex::new(Vec::new());
    let result = py.detach(|| work(&|text| lock(&warnings).push(text.to_string())));
    let warnings = std::mem::take(&mut *lock(&warnings));
    for text in &warnings {
        warn(py, text)?;
    }
    result.map_err(value_error)
}

/// Counts come as floats, so that a negative or a huge one is a `ValueError` and no `OverflowError`.
pub fn whole_number(name: &str, number: f64, range: RangeInclusive<u64>) -> PyResult<u64> {
    let (least, most) = range.into_inner();
    if number.fract() != 0.0 || !(least as f64..=most as f64).contains(&number) {
        return Err(value_error(format!(
            "{name} is {number}; give a whole number from {least} to {most}"
        )));
    }
    Ok(number as u64)
}

pub fn limit(nodes: Option<f64>, movetime: Option<f64>) -> PyResult<Option<Limit>> {
    match (nodes, movetime) {
        (Some(_), Some(_)) => Err(value_error("give nodes or movetime, not both")),
        (Some(nodes), None) => Ok(Some(Limit::Nodes(whole_number("nodes", nodes, 1..=MAX_NODES)?))),
        (None, Some(time)) => match milliseconds(&time.to_string()) {
            Ok(time) => Ok(Some(Limit::Time(time))),
            Err(fix) => Err(value_error(format!("movetime is {time}; {fix}"))),
        },
        (None, None) => Ok(None),
    }
}

/// The text of an argument that may be a name or a path.
pub fn name(path: PathBuf) -> PyResult<String> {
    path.into_os_string()
        .into_string()
        .map_err(|name| value_error(format!("{name:?} is not valid text")))
}
