//! Models and their answers.

use std::sync::Arc;

use oddsmith::{Decision, Diagnostic, Language, Mode, Play, Report, Sweep, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::convert::{self, Object, error, figure, optional_figure, value};
use crate::question::Question;
use crate::work::{self, Limits};

#[pyclass(frozen, module = "oddsmith._engine")]
pub struct Model(oddsmith::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, name: &str, text: &str, language: Option<&str>) -> PyResult<Model> {
        let language = language.map_or(Ok(Language::of_file(name)), str::parse).map_err(error)?;
        py.detach(|| oddsmith::Model::in_language(language, name, text)).map(Model).map_err(error)
    }

    fn set(&self, param: &str, value: &str) -> PyResult<Model> {
        self.0.set(param, value).map(Model).map_err(error)
    }

    fn params(&self) -> Vec<String> {
        self.0.params().into_iter().map(|param| param.name).collect()
    }

    fn is_keyed(&self, param: &str) -> bool {
        self.0.params().iter().any(|one| one.name == param && one.is_keyed)
    }

    fn has_choices(&self) -> bool {
        self.0.has_choices()
    }

    fn warnings(&self) -> Vec<String> {
        rendered(self.0.warnings())
    }

    fn sweep(
        &self,
        py: Python<'_>,
        axes: Vec<(String, Vec<String>)>,
        question: Question,
        limits: Limits,
    ) -> PyResult<Vec<Answer>> {
        let sweeps: Vec<_> = axes.iter().map(|(name, values)| Sweep::new(name, values)).collect();
        let (model, options) = (self.0.clone(), question.options());
        let answers =
            work::run(py, limits, move |control| model.sweep(&sweeps, &options.control(control)))?;
        answers.iter().try_for_each(oddsmith::Answer::check).map_err(error)?;
        Ok(answers.into_iter().map(Answer::from).collect())
    }
}

/// A model's text with the files that it imports, each read by calling `read`.
#[pyfunction]
pub fn with_imports(path: &str, text: &str, read: Object<'_>) -> PyResult<String> {
    let read = |path: &std::path::Path| {
        let text = read.call1((path.to_string_lossy(),)).and_then(|text| text.extract());
        text.map_err(|cause| cause.value(read.py()).to_string())
    };
    oddsmith::Model::with_imports(path, text, read).map_err(error)
}

/// Its figures are those of the first output.
#[pyclass(frozen, module = "oddsmith._engine")]
pub struct Answer(Arc<oddsmith::Answer>);

impl From<oddsmith::Answer> for Answer {
    fn from(answer: oddsmith::Answer) -> Answer {
        Answer(Arc::new(answer))
    }
}

#[pymethods]
impl Answer {
    #[new]
    fn new(py: Python<'_>, saved: &str) -> PyResult<Answer> {
        py.detach(|| oddsmith::Answer::load(saved)).map(Answer::from).map_err(error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Answer>(), (py.detach(|| self.0.save()),))
    }

    fn mode(&self) -> &'static str {
        match self.0.mode() {
            Mode::Exact => "exact",
            Mode::Modulo(_) => "mod",
            Mode::Simulate { .. } => "simulate",
            _ => "float",
        }
    }

    fn params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        convert::named(py, self.0.params())
    }

    fn warnings(&self) -> Vec<String> {
        rendered(self.0.warnings())
    }

    fn names(&self) -> Vec<&str> {
        self.0.outputs().iter().map(|output| output.name()).collect()
    }

    fn only(&self, name: &str) -> Option<Answer> {
        self.0.only(name).map(Answer::from)
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.0.first().outcomes().iter().map(|(one, _)| value(py, one)).collect()
    }

    fn chances<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.0.first().outcomes().iter().map(|(_, chance)| figure(py, chance)).collect()
    }

    fn cumulative<'py>(&self, py: Python<'py>, upward: bool) -> PyResult<Vec<Object<'py>>> {
        let answer = Arc::clone(&self.0);
        let sums = work::run(py, Limits::default(), move |_| {
            Ok(if upward { answer.first().at_least() } else { answer.first().at_most() })
        })?;
        sums.iter().map(|sum| figure(py, sum)).collect()
    }

    /// The chance of any value that is not listed. No model can return an empty tuple.
    fn unlisted<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        figure(py, &self.0.first().probability(Value::Tuple(Vec::new())))
    }

    fn mean<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        optional_figure(py, self.0.first().mean())
    }

    fn variance<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        optional_figure(py, self.0.first().variance())
    }

    fn deviation<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        optional_figure(py, self.0.first().deviation().as_ref())
    }

    fn rest<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        figure(py, self.0.first().rest())
    }

    fn endless<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        figure(py, self.0.first().endless())
    }

    fn quantile<'py>(&self, py: Python<'py>, share: &str) -> PyResult<Option<Object<'py>>> {
        let share = share.parse().map_err(error)?;
        py.detach(|| self.0.first().quantile(&share)).map(|one| value(py, one)).transpose()
    }

    fn evidence<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        optional_figure(py, self.0.evidence())
    }

    fn asked<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let replies = PyDict::new(py);
        for asked in self.0.asked() {
            match asked.is_condition {
                true => replies.set_item(&asked.question, asked.holds())?,
                false => replies.set_item(&asked.question, figure(py, &asked.figure)?)?,
            }
        }
        Ok(replies)
    }

    fn found<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        match self.0.found() {
            Some((_, Some(bracket))) if bracket.exact().is_none() => figure(py, bracket),
            Some((name, _)) => self.params(py)?.as_any().get_item(name),
            None => py.None().into_bound_py_any(py),
        }
    }

    fn plays<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.0.plays().iter().map(|one| play(py, one)).collect()
    }

    fn opening<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.0
            .best_play()
            .iter()
            .flat_map(|best| &best.opening)
            .map(|row| decision(py, row))
            .collect()
    }

    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (stats, fields) = (self.0.stats(), PyDict::new(py));
        fields.set_item("states", stats.states)?;
        fields.set_item("transitions", stats.transitions)?;
        fields.set_item(
            "passes",
            stats.passes.iter().cloned().collect::<std::collections::BTreeMap<_, _>>(),
        )?;
        Ok(fields)
    }

    fn goal<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        optional_figure(py, self.0.best_play().map(|best| &best.goal))
    }

    /// `None` if there are choices and they were not kept.
    fn strategy<'py>(&self, py: Python<'py>) -> PyResult<Option<Vec<Bound<'py, PyDict>>>> {
        let Some(best) = self.0.best_play() else { return Ok(Some(Vec::new())) };
        let kept = !best.strategy.is_empty() || best.opening.is_empty();
        kept.then(|| best.strategy.iter().map(|row| decision(py, row)).collect()).transpose()
    }
}

/// The slices of a simulation as one answer.
#[pyfunction]
pub fn combine(py: Python<'_>, slices: Vec<PyRef<'_, Answer>>) -> PyResult<Answer> {
    let slices = shared(&slices);
    let whole = work::run(py, Limits::default(), move |_| {
        oddsmith::Answer::combine(slices.iter().map(|slice| (**slice).clone()))
    });
    whole.map(Answer::from)
}

/// The answers as a `table`, `json`, `markdown` or `svg`.
#[pyfunction]
pub fn report(
    py: Python<'_>,
    answers: Vec<PyRef<'_, Answer>>,
    swept: Vec<String>,
    form: String,
) -> PyResult<String> {
    let answers = shared(&answers);
    work::run(py, Limits::default(), move |_| {
        let report = Report::new(answers.iter().map(Arc::as_ref)).across(swept);
        Ok(match form.as_str() {
            "json" => report.json(),
            "markdown" => report.markdown(),
            "svg" => report.svg(),
            _ => report.table(),
        })
    })
}

fn shared(answers: &[PyRef<'_, Answer>]) -> Vec<Arc<oddsmith::Answer>> {
    answers.iter().map(|answer| Arc::clone(&answer.0)).collect()
}

fn rendered(warnings: &[Diagnostic]) -> Vec<String> {
    warnings.iter().map(|warning| warning.render(false)).collect()
}

fn decision<'py>(py: Python<'py>, decision: &Decision) -> PyResult<Bound<'py, PyDict>> {
    let (row, options) = (PyDict::new(py), PyDict::new(py));
    for (option, worth) in &decision.options {
        options.set_item(value(py, option)?, optional_figure(py, worth.as_ref())?)?;
    }
    row.set_item("line", decision.place.line)?;
    row.set_item("column", decision.place.column)?;
    row.set_item("player", if decision.by_opponent { "opponent" } else { "player" })?;
    row.set_item("variables", convert::named(py, &decision.variables)?)?;
    row.set_item("take", value(py, decision.choice())?)?;
    row.set_item("options", options)?;
    Ok(row)
}

fn play<'py>(py: Python<'py>, play: &Play) -> PyResult<Bound<'py, PyDict>> {
    let roll = |roll: &oddsmith::Roll| {
        let fields = PyDict::new(py);
        fields.set_item("line", roll.place.line)?;
        fields.set_item("value", value(py, &roll.value)?)?;
        fields.set_item("variables", convert::named(py, &roll.variables)?)?;
        Ok(fields)
    };
    let fields = PyDict::new(py);
    fields.set_item("outcome", play.outcome.as_ref().map(|one| value(py, one)).transpose()?)?;
    fields.set_item("chance", figure(py, &play.chance)?)?;
    fields.set_item("rolls", play.rolls.iter().map(roll).collect::<PyResult<Vec<_>>>()?)?;
    Ok(fields)
}
