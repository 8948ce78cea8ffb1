//! The rows of a table or the bars of a chart: one for each value, or fewer if those are too many.

use std::ops::Range;

use super::{Panel, View, number};
use crate::model::Sums;
use crate::{Figure, Output, Value, text};

/// Up to this many values are never folded.
const SHORT: usize = 40;
/// More rows than this, after the tails are folded, are put in groups.
const LONG: usize = 64;
/// A tail less likely than this takes one row.
const TAIL: f64 = 5e-5;

pub(super) struct Rows<'a> {
    pub(super) values: Vec<&'a Value>,
    /// Each row's values, as runs of indexes. Only a last row of unlikely values has several.
    rows: Vec<Vec<Range<usize>>>,
    view: View,
}

impl<'a> Rows<'a> {
    pub(super) fn each(panel: &Panel<'a>, view: View) -> Rows<'a> {
        let values = panel.values();
        Rows { rows: singles(0..values.len()).collect(), values, view }
    }

    pub(super) fn folded(panel: &Panel<'a>, view: View) -> Rows<'a> {
        let values = panel.values();
        if values.len() <= SHORT {
            return Rows::each(panel, view);
        }
        let weights = weights(panel, &values);
        let numbers: Vec<f64> = values.iter().map_while(|value| number(value)).collect();
        let rows = if values.len() - numbers.len() <= SHORT / 2 {
            let ranges = fold_numbers(&numbers, &weights).into_iter().map(|run| vec![run]);
            ranges.chain(singles(numbers.len()..values.len())).collect()
        } else if values.len() <= LONG {
            singles(0..values.len()).collect()
        } else {
            likeliest(&weights, view == View::Exactly)
        };
        Rows { values, rows, view }
    }

    pub(super) fn is_folded(&self) -> bool {
        self.rows.len() < self.values.len()
    }

    /// The indexes of the numbers that are worth drawing: all but the far tails.
    pub(super) fn body(&self, panel: &Panel<'_>) -> Range<usize> {
        match self.values.len() {
            short @ ..=SHORT => 0..short,
            _ => without_tails(&weights(panel, &self.values)),
        }
    }

    pub(super) fn names(&self) -> Vec<String> {
        // `1` and `"1"` must not look alike.
        let ambiguous = number(self.values.first().copied().unwrap_or(&Value::Bool(true)))
            .is_some()
            && self
                .values
                .iter()
                .any(|one| matches!(one, Value::Label(text) if text.parse::<f64>().is_ok()));
        let name = |index: usize| {
            if ambiguous { self.values[index].to_string() } else { self.values[index].plain() }
        };
        let row = |runs: &Vec<Range<usize>>| match (&runs[..], self.view) {
            ([run], View::AtMost) => name(run.end - 1),
            ([run], view) if run.len() == 1 || view == View::AtLeast => name(run.start),
            ([run], _) if number(self.values[run.end - 1]).is_some() => {
                format!("{}..{}", name(run.start), name(run.end - 1))
            }
            _ => {
                format!("({} others)", text::grouped(runs.iter().map(|run| run.len() as u64).sum()))
            }
        };
        self.rows.iter().map(row).collect()
    }

    /// The chance of each row in one output.
    pub(super) fn chances(&self, output: &Output) -> Vec<Figure> {
        let (sums, outcomes) = (Sums::new(output), output.outcomes());
        let own = |run: &Range<usize>| {
            let start = outcomes.partition_point(|(value, _)| value < self.values[run.start]);
            start..outcomes.partition_point(|(value, _)| value <= self.values[run.end - 1])
        };
        let chance = |runs: &Vec<Range<usize>>| match self.view {
            _ if outcomes.is_empty() => output.unlisted(),
            View::Exactly => sums.among(&runs.iter().map(own).collect::<Vec<_>>()),
            View::AtLeast => sums.from(own(&runs[0]).start),
            View::AtMost => sums.before(own(&runs[0]).end),
        };
        self.rows.iter().map(chance).collect()
    }
}

fn singles(indexes: impl Iterator<Item = usize>) -> impl Iterator<Item = Vec<Range<usize>>> {
    indexes.map(|index| std::iter::once(index..index + 1).collect())
}

/// For each value, its greatest chance in any run.
fn weights(panel: &Panel<'_>, values: &[&Value]) -> Vec<f64> {
    let mut weights = vec![0.0f64; values.len()];
    for (_, output) in &panel.runs {
        let mut index = 0;
        for (value, chance) in output.outcomes() {
            index += values[index..].iter().position(|listed| *listed == value).unwrap_or(0);
            weights[index] = weights[index].max(chance.to_f64());
        }
    }
    weights
}

fn without_tails(weights: &[f64]) -> Range<usize> {
    let tail = |weights: &mut dyn Iterator<Item = &f64>| {
        let totals = weights.scan(0.0, |total, weight| {
            *total += weight;
            Some(*total)
        });
        totals.take_while(|&total| total < TAIL).count()
    };
    let body = tail(&mut weights.iter())..weights.len() - tail(&mut weights.iter().rev());
    if body.is_empty() { 0..weights.len() } else { body }
}

fn fold_numbers(numbers: &[f64], weights: &[f64]) -> Vec<Range<usize>> {
    let body = without_tails(&weights[..numbers.len()]);
    let span = numbers[body.end - 1] - numbers[body.start];
    // Doubling stakes and the like would crowd into one group of equal width.
    let lopsided = numbers[body.start + body.len() / 2] - numbers[body.start] < span / SHORT as f64;
    let width = crate::chart::round_step(span / SHORT as f64);
    let from = if numbers[body.start] == 1.0 && width > 1.0 { 1.0 } else { 0.0 };
    let group = |index: usize| match body.len() {
        ..=LONG => index as f64,
        many if lopsided => ((index - body.start) / many.div_ceil(SHORT)) as f64,
        _ => ((numbers[index] - from) / width).floor(),
    };
    // The tails give up what fills the first and last group.
    let (first, last) = (group(body.start), group(body.end - 1));
    let key = |index: usize| match lopsided && !body.contains(&index) {
        true => {
            if index < body.start {
                first - 1.0
            } else {
                last + 1.0
            }
        }
        false => group(index).clamp(first - 1.0, last + 1.0),
    };
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in 0..numbers.len() {
        match runs.last_mut() {
            Some(run) if key(run.start) == key(index) => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

fn likeliest(weights: &[f64], with_others: bool) -> Vec<Vec<Range<usize>>> {
    let mut kept: Vec<usize> = (0..weights.len()).collect();
    kept.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    kept.truncate(SHORT);
    kept.sort_unstable();
    let starts = std::iter::once(0).chain(kept.iter().map(|index| index + 1));
    let gaps =
        starts.zip(kept.iter().copied().chain([weights.len()])).map(|(start, end)| start..end);
    let others = gaps.filter(|gap| !gap.is_empty()).collect();
    singles(kept.iter().copied()).chain(with_others.then_some(others)).collect()
}
