//! Each output as a chart and a page of a table, with the designs side by side.

use oddsmith::{Answer, Figure, Mode, Output, Value};
use serde::Serialize;

use super::View;
use super::shown::{self, Paging};

/// A longer chart keeps only the lowest and the highest point of each stretch.
const CHART_STRETCHES: usize = 1000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Panel {
    name: String,
    series: Vec<Series>,
    rows: Vec<Row>,
    paging: Paging,
    /// The highest chance on any page.
    highest: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Row {
    value: String,
    /// One for each series; null where it does not list the value and may still have it.
    chances: Vec<Option<shown::Figure>>,
}

/// One design's measures and chart.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Series {
    design: usize,
    mean: Option<shown::Figure>,
    deviation: Option<shown::Figure>,
    median: Option<String>,
    rest: Option<shown::Figure>,
    endless: Option<shown::Figure>,
    points: Vec<Point>,
}

/// A value and its chance, then both in words.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Point(f64, f64, String, String);

/// Outputs of one name go together; so do the only outputs of several designs.
pub fn panels(answers: &[(usize, &Answer)], view: View, pages: &[usize]) -> Vec<Panel> {
    let single = answers.iter().all(|(_, answer)| answer.outputs().len() == 1);
    let mut groups: Vec<Vec<Column<'_>>> = Vec::new();
    for &(design, answer) in answers {
        for output in answer.outputs() {
            let series = Column::new(design, answer, output, view);
            match groups.iter_mut().find(|group| single || group[0].output.name() == output.name())
            {
                Some(group) => group.push(series),
                None => groups.push(vec![series]),
            }
        }
    }
    let pages = pages.iter().copied().chain(std::iter::repeat(0));
    groups.iter().zip(pages).map(|(group, page)| panel(group, page)).collect()
}

fn panel(group: &[Column<'_>], page: usize) -> Panel {
    let outcomes = group.iter().flat_map(|series| series.output.outcomes());
    let mut values: Vec<&Value> = outcomes.map(|(value, _)| value).collect();
    values.sort();
    values.dedup();
    let paging = shown::page(page, values.len());
    // Beside numbers, the label "1" must not pass for the number 1.
    let mixed = values.first().is_some_and(|value| matches!(value, Value::Number(_)));
    let row = |value: &&Value| {
        let chances = group.iter().map(|series| series.chance(value).as_ref().map(shown::chance));
        let text = if mixed { value.to_string() } else { shown::plain(value) };
        Row { value: text, chances: chances.collect() }
    };
    let name = group[0].output.name();
    let shared = group.iter().all(|series| series.output.name() == name);
    let chances = group.iter().flat_map(|series| &series.chances);
    Panel {
        name: if shared { name } else { "result" }.into(),
        series: group.iter().map(Column::summary).collect(),
        rows: values[paging.from..paging.to].iter().map(row).collect(),
        paging,
        highest: chances.map(Figure::to_f64).fold(0.0, f64::max),
    }
}

/// One design's output.
struct Column<'a> {
    design: usize,
    output: &'a Output,
    simulated: bool,
    view: View,
    /// One for each outcome.
    chances: Vec<Figure>,
}

impl<'a> Column<'a> {
    fn new(design: usize, answer: &Answer, output: &'a Output, view: View) -> Column<'a> {
        let chances = match view {
            View::Exactly => output.outcomes().iter().map(|(_, chance)| chance.clone()).collect(),
            View::AtLeast => output.at_least(),
            View::AtMost => output.at_most(),
        };
        let simulated = matches!(answer.mode(), Mode::Simulate { .. });
        Column { design, output, simulated, view, chances }
    }

    /// Also for a value that only another design lists. The bounds of a running total allow for
    /// what is not listed, wherever that lies.
    fn chance(&self, value: &Value) -> Option<Figure> {
        let index = match self.output.outcomes().binary_search_by(|(other, _)| other.cmp(value)) {
            Ok(index) => Some(index),
            Err(next) => match self.view {
                View::Exactly if !is_zero(self.output.rest()) => return None,
                View::Exactly => None,
                View::AtLeast => Some(next),
                View::AtMost => next.checked_sub(1),
            },
        };
        let listed = index.and_then(|index| self.chances.get(index).cloned());
        listed.or_else(|| Some(self.output.probability(value.clone())))
    }

    fn summary(&self) -> Series {
        // A simulation's shares are never certainly 0.
        let occurs = |share: &&Figure| !is_zero(share) && (!self.simulated || share.to_f64() > 0.0);
        let share = |share| Some(share).filter(occurs).map(shown::chance);
        Series {
            design: self.design,
            mean: self.output.mean().map(shown::amount),
            deviation: self.output.deviation().as_ref().map(shown::amount),
            median: self.output.mean().and(self.output.median()).map(shown::plain),
            rest: share(self.output.rest()),
            endless: share(self.output.endless()),
            points: self.points(),
        }
    }

    fn points(&self) -> Vec<Point> {
        let outcomes = self.output.outcomes().iter().zip(&self.chances);
        let points: Vec<_> = outcomes
            .filter_map(|((value, _), chance)| match value {
                Value::Number(number) => Some((number, chance, chance.to_f64())),
                _ => None,
            })
            .collect();
        let stretches = points.chunks(points.len().div_ceil(CHART_STRETCHES).max(1));
        let kept = stretches.flat_map(|stretch| {
            let by_height = |&a: &usize, &b: &usize| stretch[a].2.total_cmp(&stretch[b].2);
            let ends = [(0..stretch.len()).min_by(by_height), (0..stretch.len()).max_by(by_height)];
            (0..stretch.len()).filter(move |&at| ends.contains(&Some(at))).map(|at| stretch[at])
        });
        kept.map(|(x, chance, y)| Point(x.to_f64(), y, x.to_string(), chance.percent(2))).collect()
    }
}

fn is_zero(figure: &Figure) -> bool {
    figure.bounds() == Some((0.0, 0.0))
}
