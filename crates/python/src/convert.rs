//! The library's numbers, values and errors as Python's.

use oddsmith::{Error, ErrorKind, Figure, Fraction, Remedy, Value};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, import_exception};

import_exception!(oddsmith._errors, FaultError);
import_exception!(oddsmith._errors, LimitError);
import_exception!(oddsmith._errors, UnmetError);
import_exception!(oddsmith._errors, UsageError);

pub type Object<'py> = Bound<'py, PyAny>;

/// The exception of the error's kind, with its text as the command line shows it.
pub fn error(error: Error) -> PyErr {
    let error = error.worded(|remedy| in_keywords(remedy).map(String::from));
    let (line, column) = error.place().map(|place| (place.line, place.column)).unzip();
    let arguments = (error.to_string(), error.message().to_string(), line, column);
    match error.kind() {
        ErrorKind::Usage => UsageError::new_err(arguments),
        ErrorKind::Limit => LimitError::new_err(arguments),
        ErrorKind::Unmet => UnmetError::new_err(arguments),
        _ => FaultError::new_err(arguments),
    }
}

fn in_keywords(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::Fractions => "solve with `exact=True`",
        Remedy::Floats => "solve with `exact=False`",
        Remedy::Summary => "solve with `summary=True`",
        Remedy::Simulation => "solve with `simulate=100_000`",
        Remedy::SampledStrategy => "solve with `simulate=100_000, sampled=True`",
        Remedy::MoreMemory => "allow more with `oddsmith.limits(max_memory=...)`",
        Remedy::TotalOfMines => "give the total as `mines=`",
        _ => return None,
    })
}

/// A `Fraction` if it is exact, an `int` if it is a residue, and otherwise an `Estimate`.
pub fn figure<'py>(py: Python<'py>, figure: &Figure) -> PyResult<Object<'py>> {
    static ESTIMATE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(exact) = figure.exact() {
        return fraction(py, exact);
    } else if let Some(residue) = figure.residue() {
        return residue.into_bound_py_any(py);
    }
    let value = figure.to_f64();
    let (low, high) = figure.bounds().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
    let digits = (!value.is_normal() && !value.is_nan()).then(|| figure.decimal(13));
    ESTIMATE.import(py, "oddsmith._numbers", "Estimate")?.call1((value, low, high, digits))
}

pub fn optional_figure<'py>(py: Python<'py>, one: Option<&Figure>) -> PyResult<Object<'py>> {
    one.map(|one| figure(py, one)).transpose()?.into_bound_py_any(py)
}

pub fn fraction<'py>(py: Python<'py>, number: &Fraction) -> PyResult<Object<'py>> {
    static SHORT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static LONG: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(parts) = number.numerator().to_i64().zip(number.denominator().to_i64()) {
        return SHORT.import(py, "fractions", "Fraction")?.call1(parts);
    }
    let (top, bottom) = number.to_le_bytes();
    let parts = (PyBytes::new(py, &top), PyBytes::new(py, &bottom));
    LONG.import(py, "oddsmith._numbers", "fraction_from_bytes")?.call1(parts)
}

/// Lists and bags become tuples, which can be keys.
pub fn value<'py>(py: Python<'py>, one: &Value) -> PyResult<Object<'py>> {
    match one {
        Value::Number(number) => match number.to_i64() {
            Some(whole) => whole.into_bound_py_any(py),
            None if number.denominator() == Fraction::ONE => {
                fraction(py, number)?.getattr("numerator")
            }
            None => fraction(py, number),
        },
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Label(text) => text.into_bound_py_any(py),
        Value::Tuple(items) | Value::List(items) | Value::Bag(items) => {
            let items = items.iter().map(|item| value(py, item));
            Ok(PyTuple::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        Value::Record(parts) => record(named(py, parts)?.items().into_any()),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, one)| Ok((value(py, key)?, value(py, one)?)));
            record(entries.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)?)
        }
        other => other.to_string().into_bound_py_any(py),
    }
}

fn record(pairs: Object<'_>) -> PyResult<Object<'_>> {
    static RECORD: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    RECORD.import(pairs.py(), "oddsmith._record", "Record")?.call1((pairs,))
}

pub fn named<'py>(py: Python<'py>, values: &[(String, Value)]) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    values.iter().try_for_each(|(name, one)| dict.set_item(name, value(py, one)?))?;
    Ok(dict)
}

/// A file's text, in UTF-8 or in what its byte-order mark says, and whether any of it is malformed.
#[pyfunction]
pub fn decode(data: &[u8]) -> (String, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(data);
    (text.into_owned(), malformed)
}
