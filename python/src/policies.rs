//! The policies of a batch. Making a dict costs more than evaluating its position, so each is made
//! only when it is asked for.

use std::sync::Arc;

use andernach_players::Evaluation;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PySlice};

use crate::rules::Rules;

/// One game's evaluation, with the rules that name its moves.
pub struct Evaluated {
    pub rules: Arc<Rules>,
    pub evaluation: Evaluation,
}

/// A sequence with a dict for each game, from each of its legal moves to that move's probability.
#[pyclass(module = "andernach", frozen, sequence)]
pub struct Policies(pub Vec<Evaluated>);

impl Policies {
    fn dict<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Bound<'py, PyDict>> {
        let place = if index < 0 { index + self.0.len() as isize } else { index };
        let Some(Evaluated { rules, evaluation }) =
            usize::try_from(place).ok().and_then(|at| self.0.get(at))
        else {
            return Err(PyIndexError::new_err(format!("there are {} policies", self.0.len())));
        };
        let dict = PyDict::new(py);
        for (&mv, &prior) in evaluation.moves.iter().zip(&evaluation.priors) {
            dict.set_item(rules.name(py, mv), prior)?;
        }
        Ok(dict)
    }
}

#[pymethods]
impl Policies {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = index.py();
        let Ok(slice) = index.cast::<PySlice>() else {
            return Ok(self.dict(py, index.extract()?)?.into_any());
        };
        let range = slice.indices(self.0.len() as isize)?;
        let places = (0..range.slicelength as isize).map(|nth| range.start + nth * range.step);
        let dicts = places.map(|place| self.dict(py, place)).collect::<PyResult<Vec<_>>>()?;
        Ok(PyList::new(py, dicts)?.into_any())
    }

    /// Equal to any sequence of the same dicts.
    fn __eq__(this: &Bound<Self>, other: &Bound<PyAny>) -> PyResult<bool> {
        let list = this.py().get_type::<PyList>();
        list.call1((other,)).map_or(Ok(false), |other| list.call1((this,))?.eq(other))
    }

    /// It copies and pickles as a list.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        let list = this.py().get_type::<PyList>();
        let dicts = list.call1((this,))?;
        Ok((list, (dicts,)))
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        Ok(this.py().get_type::<PyList>().call1((this,))?.to_string())
    }
}
