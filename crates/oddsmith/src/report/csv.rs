//! Answers as CSV that a spreadsheet reads right.

use super::{Report, View, occurs, param};
use crate::figure::{Round, Scaled};
use crate::text::{self, for_spreadsheet};
use crate::{Answer, Figure, Mode, Output, Value};

impl Report<'_> {
    /// A row for each outcome, or for each statistic of a summary. A fraction takes two columns,
    /// since a spreadsheet reads `1/6` as a date, and no label can run as a formula.
    ///
    /// ```
    /// let csv = oddsmith::Report::new([&oddsmith::eval("d4")?]).csv();
    /// assert_eq!(csv.lines().next(), Some("output,value,probability,low,high,numerator,denominator"));
    /// assert_eq!(csv.lines().nth(1), Some("result,1,0.25,,,1,4"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let with_model = self.several_models();
        let summary = self.answers.iter().all(|answer| answer.summary);
        let modular = self.answers.iter().all(|answer| matches!(answer.mode(), Mode::Modulo(_)));
        let names = match self.view {
            _ if summary => ["output", "statistic", "value"],
            View::Exactly => ["output", "value", "probability"],
            View::AtLeast => ["output", "value", "at_least"],
            View::AtMost => ["output", "value", "at_most"],
        };
        let details: &[&str] =
            if modular { &[] } else { &["low", "high", "numerator", "denominator"] };
        let header =
            with_model.then_some("model").into_iter().chain(self.swept.iter().map(String::as_str));
        let mut rows: Vec<Vec<String>> =
            vec![header.chain(names).chain(details.iter().copied()).map(for_spreadsheet).collect()];
        for answer in &self.answers {
            let keys = self.keys(answer, with_model);
            for output in answer.outputs() {
                let entries = if summary { statistics(output) } else { self.outcomes(output) };
                rows.extend(entries.into_iter().map(|(name, figure)| {
                    let mut row = keys.clone();
                    row.extend([for_spreadsheet(output.name()), name]);
                    row.extend(figure_cells(&figure).into_iter().take(1 + details.len()));
                    row
                }));
            }
            let found =
                answer.found().and_then(|(name, figure)| Some((name, "(found)", figure.as_ref()?)));
            for (name, what, figure) in found.into_iter().chain(
                answer.asked().iter().map(|asked| (&asked.question, "(asked)", &asked.figure)),
            ) {
                rows.push(
                    [&keys[..], &[for_spreadsheet(name), what.into()], &figure_cells(figure)[..]]
                        .concat(),
                );
            }
        }
        for (settings, error) in &self.failed {
            let mut row: Vec<String> = with_model
                .then(String::new)
                .into_iter()
                .chain(settings.iter().map(|setting| for_spreadsheet(&setting.1)))
                .collect();
            row.extend([for_spreadsheet(error.message()), "(no answer)".into()]);
            row.resize(rows[0].len(), String::new());
            rows.push(row);
        }
        sheet(rows)
    }

    /// The cells that say which run a row belongs to.
    pub(super) fn keys(&self, answer: &Answer, with_model: bool) -> Vec<String> {
        let swept =
            self.swept.iter().map(|name| param(answer, name).map(value_cell).unwrap_or_default());
        with_model.then(|| for_spreadsheet(answer.name())).into_iter().chain(swept).collect()
    }

    fn outcomes(&self, output: &Output) -> Vec<(String, Figure)> {
        let chances = match self.view.cumulative(output) {
            Some((_, sums)) => sums,
            None => output.outcomes().iter().map(|(_, chance)| chance.clone()).collect(),
        };
        let values = output.outcomes().iter().map(|(value, _)| value_cell(value));
        let others = [("(rest)", output.rest()), ("(endless)", output.endless())].into_iter();
        let others = others.filter(|(_, share)| occurs(share, output));
        values
            .zip(chances)
            .chain(others.map(|(name, share)| (name.into(), share.clone())))
            .collect()
    }
}

fn statistics(output: &Output) -> Vec<(String, Figure)> {
    let all = [
        ("mean", output.mean().cloned()),
        ("variance", output.variance().cloned()),
        ("deviation", output.deviation()),
        ("rest", Some(output.rest().clone())),
        ("endless", Some(output.endless().clone())),
    ];
    let named = |(name, figure): (&str, Option<Figure>)| {
        figure.map(|figure| {
            (format!("{}{name}", if figure.is_partial() { "partial " } else { "" }), figure)
        })
    };
    all.into_iter().filter_map(named).collect()
}

/// Excel takes a file for UTF-8 only if it starts with a byte-order mark.
pub(super) fn sheet(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let text = text::csv(rows);
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

pub(super) fn value_cell(value: &Value) -> String {
    match value {
        Value::Number(number) if number.0.is_int() => number.to_string(),
        Value::Number(number) => number.to_f64().to_string(),
        other => for_spreadsheet(&other.plain()),
    }
}

pub(super) fn number_cell(figure: &Figure) -> String {
    figure
        .residue()
        .map_or_else(|| decimal(figure.scaled(), Round::Nearest), |residue| residue.to_string())
}

fn figure_cells(figure: &Figure) -> [String; 5] {
    let mut cells: [String; 5] = Default::default();
    cells[0] = number_cell(figure);
    if let Some(exact) = figure.exact() {
        (cells[3], cells[4]) = (exact.0.numerator().to_string(), exact.0.denominator().to_string());
    } else if let Some((low, high)) = figure.scaled_bounds() {
        (cells[1], cells[2]) = (decimal(low, Round::Down), decimal(high, Round::Up));
    }
    cells
}

fn decimal(number: Scaled, round: Round) -> String {
    match number.to_f64(round) {
        double if double.is_nan() => String::new(),
        _ if !number.fits_a_double() => number.scientific(13, round),
        double if double == 0.0 || (1e-5..1e16).contains(&double.abs()) => double.to_string(),
        double => format!("{double:e}"),
    }
}
