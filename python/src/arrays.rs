//! NumPy arrays, made through NumPy's own Python interface, so that one wheel suits all its versions.

use bytemuck::Pod;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

pub trait Element: Pod {
    const DTYPE: &str;
}

impl Element for f32 {
    const DTYPE: &str = "float32";
}

impl Element for i32 {
    const DTYPE: &str = "int32";
}

/// A writable array with these values, in row-major order.
pub fn array<'py, T: Element>(
    py: Python<'py>,
    values: &[T],
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new(py, bytemuck::cast_slice(values));
    py.import("numpy")?.call_method1("ndarray", (shape, T::DTYPE, bytes))
}

/// Lists end to end, each filled up to the length of the longest.
pub struct Padded<T> {
    pub values: Vec<T>,
    pub width: usize,
}

pub fn padded<'a, T: Copy + 'a>(
    lists: impl Iterator<Item = &'a [T]> + Clone,
    filler: T,
) -> Padded<T> {
    let width = lists.clone().map(<[T]>::len).max().unwrap_or(0);
    let mut values = Vec::new();
    for list in lists {
        values.extend_from_slice(list);
        values.resize(values.len() + width - list.len(), filler);
    }
    Padded { values, width }
}
