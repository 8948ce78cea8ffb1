//! The library's values in the words and units that the page shows.

use std::ops::RangeInclusive;

use oddsmith::{Diagnostic, Value};
use serde::{Deserialize, Serialize};

const CERTAIN_DIGITS: RangeInclusive<usize> = 9..=12;
const PAGE_ROWS: usize = 50;
const MOST_PLAY_STEPS: usize = 30;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Figure {
    /// Null beyond a double's range.
    value: Option<f64>,
    short: String,
    /// The fraction, or else the decimal with its margin.
    full: String,
    exact: bool,
    partial: bool,
}

pub fn chance(figure: &oddsmith::Figure) -> Figure {
    with_short_form(figure, figure.percent(2))
}

pub fn amount(figure: &oddsmith::Figure) -> Figure {
    with_short_form(figure, figure.decimal(6))
}

fn with_short_form(figure: &oddsmith::Figure, short: String) -> Figure {
    Figure {
        value: Some(figure.to_f64()).filter(|value| value.is_finite()),
        short,
        full: certain_digits(figure).unwrap_or_else(|| figure.to_string()),
        exact: figure.exact().is_some(),
        partial: figure.is_partial(),
    }
}

/// A decimal to as many digits as its bounds agree on, if that is enough to need no margin.
fn certain_digits(figure: &oddsmith::Figure) -> Option<String> {
    let (low, high) = figure.bounds().filter(|_| figure.exact().is_none())?;
    let rounded = |bound: f64, digits: usize| format!("{bound:.*e}", digits - 1);
    let agree = |&digits: &usize| rounded(low, digits) == rounded(high, digits);
    let digits = CERTAIN_DIGITS.rev().find(agree).filter(|_| low.is_normal())?;
    Some(figure.decimal(digits))
}

/// A value for a table, where a lone label needs no quotes.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Label(label) => label.to_string(),
        other => other.to_string(),
    }
}

/// A page of a table: the rows `from..to` of all its `rows`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Paging {
    page: usize,
    pages: usize,
    pub from: usize,
    pub to: usize,
    rows: usize,
}

/// The wanted page of a table, or its last page if it has fewer.
pub fn page(wanted: usize, rows: usize) -> Paging {
    let pages = rows.div_ceil(PAGE_ROWS).max(1);
    let page = wanted.min(pages - 1);
    Paging { page, pages, from: page * PAGE_ROWS, to: rows.min((page + 1) * PAGE_ROWS), rows }
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Problem {
    severity: Severity,
    message: String,
    help: Option<String>,
    place: Option<Place>,
    notes: Vec<Note>,
    /// The last rolls of a play that reaches a fault, after `skipped` earlier ones.
    play: Vec<Note>,
    skipped: usize,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Note {
    place: Place,
    text: String,
}

/// `from` and `to` count UTF-16 units, as JavaScript does.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Place {
    line: usize,
    from: usize,
    to: usize,
}

pub fn problems(diagnostics: &[Diagnostic], text: &str) -> Vec<Problem> {
    let units = |bytes: usize| text[..text.floor_char_boundary(bytes)].encode_utf16().count();
    let place =
        |at: oddsmith::Place| Place { line: at.line, from: units(at.start), to: units(at.end) };
    let note = |at: oddsmith::Place, text: String| Note { place: place(at), text };
    let problem = |one: &Diagnostic| {
        let skipped = one.play().len().saturating_sub(MOST_PLAY_STEPS);
        let steps = one.play()[skipped..].iter();
        Problem {
            severity: if one.is_error() { Severity::Error } else { Severity::Warning },
            message: one.message().into(),
            help: one.help().map(String::from),
            place: one.place().map(place),
            notes: one.notes().iter().map(|(at, text)| note(*at, text.clone())).collect(),
            play: steps.map(|(at, value)| note(*at, value.to_string())).collect(),
            skipped,
        }
    };
    diagnostics.iter().map(problem).collect()
}
