//! The rule sets in use, each with Python strings for its moves.
//!
//! Making a string costs more than generating its move, so each is made once. A built-in variant is
//! also compiled only once, however many games are started.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use andernach_rules::{Move, Variant};
use andernach_support::lock;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList, PyMapping, PyString, PyTuple};

use crate::convert::value_error;

/// The rule sets that were last used. Games keep their own alive.
static RECENT: Mutex<Vec<Arc<Rules>>> = Mutex::new(Vec::new());
static BUILTIN: Mutex<Vec<Variant>> = Mutex::new(Vec::new());
const MAX_RECENT: usize = 32;

pub struct Rules {
    pub variant: Variant,
    area: usize,
    /// By origin and target. Promotions and drops are too many to keep.
    names: Vec<OnceLock<Py<PyString>>>,
}

impl Rules {
    pub fn of(variant: &Variant) -> Arc<Rules> {
        let mut recent = lock(&RECENT);
        // Variants that play alike are equal whatever their names, which a game must keep.
        let is_same = |known: &&Arc<Rules>| {
            known.variant.name() == variant.name() && known.variant == *variant
        };
        if let Some(known) = recent.iter().rfind(is_same) {
            return known.clone();
        }
        if recent.len() == MAX_RECENT {
            recent.remove(0);
        }
        let area = variant.grid().area();
        let names = std::iter::repeat_with(OnceLock::new).take(area * area).collect();
        let rules = Arc::new(Rules { variant: variant.clone(), area, names });
        recent.push(rules.clone());
        rules
    }

    /// The move in UCI's notation.
    pub fn name<'py>(&self, py: Python<'py>, mv: Move) -> Bound<'py, PyString> {
        let make = || PyString::new(py, &self.variant.uci(mv));
        if mv.promotion.is_some() {
            return make();
        }
        let slot = &self.names[mv.from.index() * self.area + mv.to.index()];
        slot.get_or_init(|| make().unbind()).bind(py).clone()
    }

    pub fn names<'py>(&self, py: Python<'py>, moves: &[Move]) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, moves.iter().map(|&mv| self.name(py, mv)))
    }
}

/// What `--variant` would make of this name.
pub fn variant(name: &str) -> PyResult<Variant> {
    let mut known = lock(&BUILTIN);
    if let Some(variant) = known.iter().find(|variant| variant.is_named(name)) {
        return Ok(variant.clone());
    }
    match Variant::builtin(name) {
        Ok(variant) => {
            if !known.iter().any(|other| other.name() == variant.name()) {
                known.push(variant.clone());
            }
            Ok(variant)
        }
        Err(_) => andernach_files::variant(name, Path::new("")).map_err(value_error),
    }
}

/// The variant with these rules changed, as `--rule` does.
pub fn changed(mut variant: Variant, rules: &Bound<PyMapping>) -> PyResult<Variant> {
    for item in rules.items()? {
        let (key, value): (Bound<PyAny>, Bound<PyAny>) = item.extract()?;
        let text = if value.is_instance_of::<PyBool>() {
            value.is_truthy()?.to_string()
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            let words = value.try_iter()?.map(|word| Ok(word?.to_string()));
            words.collect::<PyResult<Vec<_>>>()?.join(",")
        } else {
            value.to_string()
        };
        variant = variant.with_rule(&format!("{key}={text}")).map_err(value_error)?;
    }
    Ok(variant)
}
