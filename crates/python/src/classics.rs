//! The bag of mice and the Kruskal count.

use oddsmith::kruskal::Count;
use pyo3::prelude::*;

use crate::convert::{Object, figure};
use crate::question::Question;
use crate::work::{self, Limits};

#[pyfunction]
pub fn mice(
    py: Python<'_>,
    white: u64,
    black: u64,
    question: Question,
    limits: Limits,
) -> PyResult<Object<'_>> {
    let answer = work::run(py, limits, move |control| {
        oddsmith::mice::solve(white, black, &question.options().control(control))
    })?;
    figure(py, answer.probability())
}

#[pyfunction]
pub fn kruskal(
    py: Python<'_>,
    dice: u64,
    start_within: Option<u64>,
    pips: u32,
    question: Question,
    limits: Limits,
) -> PyResult<Object<'_>> {
    let count = start_within.into_iter().fold(Count::new(dice, pips), Count::start_within);
    let answer =
        work::run(py, limits, move |control| count.solve(&question.options().control(control)))?;
    figure(py, answer.probability())
}
