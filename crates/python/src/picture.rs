//! How a result looks, drawn only when someone looks.

use pyo3::prelude::*;
use pyo3::types::PyType;

type Drawing = (String, Option<String>);

/// A result's text and, if it has one, its chart. It pickles as the two of them.
#[pyclass(frozen, module = "oddsmith._engine")]
pub struct Picture(Box<dyn Fn() -> Drawing + Send + Sync>);

impl Picture {
    pub fn lazy(draw: impl Fn() -> Drawing + Send + Sync + 'static) -> Picture {
        Picture(Box::new(draw))
    }
}

#[pymethods]
impl Picture {
    #[new]
    pub fn new(text: String, svg: Option<String>) -> Picture {
        Picture::lazy(move || (text.clone(), svg.clone()))
    }

    fn draw(&self, py: Python<'_>) -> Drawing {
        py.detach(&self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Drawing) {
        (py.get_type::<Picture>(), self.draw(py))
    }
}
