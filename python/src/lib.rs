//! The native module of the Python package `andernach`. Doc comments on exported items are their
//! docstrings, and `andernach/_native.pyi` has their types.

mod arrays;
mod convert;
mod game;
mod matches;
mod net;
mod policies;
mod reading;
mod rules;
mod samples;

use andernach_rules::Variant;
use pyo3::prelude::*;

/// The names of the built-in variants, the default first.
#[pyfunction]
fn variants() -> Vec<&'static str> {
    Variant::builtin_names().chain(Variant::catalogue_names()).collect()
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<game::PyGame>()?;
    module.add_class::<net::PyNet>()?;
    module.add_class::<matches::MatchResult>()?;
    module.add_function(wrap_pyfunction!(matches::play_match, module)?)?;
    module.add_function(wrap_pyfunction!(reading::read_games, module)?)?;
    module.add_function(wrap_pyfunction!(samples::read_samples, module)?)?;
    module.add_function(wrap_pyfunction!(variants, module)?)
}
