//! The few figures by which the runs of a sweep are compared.

use super::{Panel, Report, View, number, occurs, param};
use crate::{Figure, Output, Value};

/// With more different outcomes than this, a sweep shows whole distributions side by side.
const MOST_OUTCOMES: usize = 12;

/// One figure for each run of a panel.
pub(super) struct Measure {
    pub(super) name: String,
    pub(super) is_chance: bool,
    pub(super) figures: Vec<Option<Figure>>,
}

impl Measure {
    pub(super) fn is_partial(&self) -> bool {
        self.figures.iter().flatten().any(Figure::is_partial)
    }
}

/// The runs of a sweep of two params: the first names the rows and the second the columns.
pub(super) struct Grid {
    pub(super) rows: Vec<String>,
    pub(super) columns: Vec<String>,
}

impl Report<'_> {
    /// The mean of numbers, or the chance of each label; nothing if this is no sweep or those
    /// would not do it justice.
    pub(super) fn measures(&self, panel: &Panel<'_>) -> Vec<Measure> {
        if self.swept.is_empty() || self.view != View::Exactly || self.full {
            return Vec::new();
        }
        let measure = |name: String, is_chance, figure: &dyn Fn(&Output) -> Option<Figure>| {
            let figures = panel.runs.iter().map(|(_, output)| figure(output)).collect();
            Measure { name, is_chance, figures }
        };
        let chance = |value: &Value| {
            measure(value.plain(), true, &|output| Some(output.probability(value.clone())))
        };
        let values = panel.values();
        let mut measures = if values.iter().all(|value| number(value).is_some()) {
            vec![measure("mean".into(), false, &|output| output.mean().cloned())]
        } else if values.iter().all(|value| matches!(value, Value::Bool(_))) {
            vec![chance(&true.into())]
        } else if values.len() <= MOST_OUTCOMES {
            values.into_iter().map(chance).collect()
        } else {
            return Vec::new();
        };
        if panel.runs.iter().any(|(_, output)| occurs(output.endless(), output)) {
            measures
                .push(measure("(endless)".into(), true, &|output| Some(output.endless().clone())));
        }
        measures
    }

    /// The grid that the runs fill row by row, if they do.
    pub(super) fn grid(&self, panel: &Panel<'_>) -> Option<Grid> {
        let [down, across] = &self.swept[..] else { return None };
        let values = |name| {
            panel.runs.iter().map(|(answer, _)| param(answer, name)).collect::<Option<Vec<_>>>()
        };
        let (rows, columns) = (values(down)?, values(across)?);
        let width = rows.iter().take_while(|row| **row == rows[0]).count();
        let fits = |run: usize| {
            rows[run] == rows[run - run % width] && columns[run] == columns[run % width]
        };
        let full = rows.len() % width == 0 && (0..rows.len()).all(fits) && !self.several_models();
        full.then(|| Grid {
            rows: rows.iter().step_by(width).map(|value| value.plain()).collect(),
            columns: columns[..width].iter().map(|value| value.plain()).collect(),
        })
    }
}
