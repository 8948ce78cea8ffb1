//! Each output as a chart and a page of a table, with the designs side by side.

use oddsmith::{Answer, Figure, Mode, Output, Value};
use serde_json::{Value as Json, json};

use super::{View, shown};

/// A longer chart keeps only the lowest and the highest point of each stretch.
const CHART_STRETCHES: usize = 1000;

/// Outputs of one name go together; so do the only outputs of several designs.
pub fn panels(answers: &[(usize, &Answer)], view: View, pages: &[usize]) -> Json {
    let single = answers.iter().all(|(_, answer)| answer.outputs().len() == 1);
    let mut groups: Vec<Vec<Series<'_>>> = Vec::new();
    for &(design, answer) in answers {
        for output in answer.outputs() {
            let series = Series::new(design, answer, output, view);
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

fn panel(group: &[Series<'_>], page: usize) -> Json {
    let outcomes = group.iter().flat_map(|series| series.output.outcomes());
    let mut values: Vec<&Value> = outcomes.map(|(value, _)| value).collect();
    values.sort();
    values.dedup();
    let (range, paging) = shown::page(page, values.len());
    // Beside numbers, the label "1" must not pass for the number 1.
    let mixed = values.first().is_some_and(|value| matches!(value, Value::Number(_)));
    let row = |value: &&Value| {
        let chances = group.iter().map(|series| series.chance(value).as_ref().map(shown::chance));
        let text = if mixed { value.to_string() } else { shown::plain(value) };
        json!({"value": text, "chances": chances.collect::<Json>()})
    };
    let name = group[0].output.name();
    let shared = group.iter().all(|series| series.output.name() == name);
    let chances = group.iter().flat_map(|series| &series.chances);
    json!({
        "name": if shared { name } else { "result" },
        "series": group.iter().map(Series::summary).collect::<Json>(),
        "rows": values[range].iter().map(row).collect::<Json>(),
        "paging": paging,
        "highest": chances.map(Figure::to_f64).fold(0.0, f64::max),
    })
}

/// One design's output.
struct Series<'a> {
    design: usize,
    output: &'a Output,
    simulated: bool,
    view: View,
    /// One for each outcome.
    chances: Vec<Figure>,
}

impl<'a> Series<'a> {
    fn new(design: usize, answer: &Answer, output: &'a Output, view: View) -> Series<'a> {
        let chances = match view {
            View::Exactly => output.outcomes().iter().map(|(_, chance)| chance.clone()).collect(),
            View::AtLeast => output.at_least(),
            View::AtMost => output.at_most(),
        };
        let simulated = matches!(answer.mode(), Mode::Simulate { .. });
        Series { design, output, simulated, view, chances }
    }

    /// A value that only another design lists has a figure here if this one lists everything.
    fn chance(&self, value: &Value) -> Option<Figure> {
        let index = match self.output.outcomes().binary_search_by(|(other, _)| other.cmp(value)) {
            Ok(index) => Some(index),
            Err(_) if !is_zero(self.output.rest()) => return None,
            Err(next) => match self.view {
                View::Exactly => None,
                View::AtLeast => Some(next),
                View::AtMost => next.checked_sub(1),
            },
        };
        let listed = index.and_then(|index| self.chances.get(index).cloned());
        listed.or_else(|| Some(self.output.probability(value.clone())))
    }

    fn summary(&self) -> Json {
        // A simulation's shares are never certainly 0.
        let occurs = |share: &&Figure| !is_zero(share) && (!self.simulated || share.to_f64() > 0.0);
        let share = |share| Some(share).filter(occurs).map(shown::chance);
        json!({
            "design": self.design,
            "mean": self.output.mean().map(shown::amount),
            "deviation": self.output.deviation().as_ref().map(shown::amount),
            "median": self.output.mean().and(self.output.median()).map(shown::plain),
            "rest": share(self.output.rest()),
            "endless": share(self.output.endless()),
            "points": self.points(),
        })
    }

    fn points(&self) -> Json {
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
        kept.map(|(x, chance, y)| json!([x.to_f64(), y, x.to_string(), chance.percent(2)]))
            .collect()
    }
}

fn is_zero(figure: &Figure) -> bool {
    figure.bounds() == Some((0.0, 0.0))
}
