//! The library's values in the words and units that the page shows.

use std::ops::Range;

use oddsmith::{Diagnostic, Figure, Place, Value};
use serde_json::{Value as Json, json};

const PAGE_ROWS: usize = 50;
const MOST_PLAY_STEPS: usize = 30;

pub fn chance(figure: &Figure) -> Json {
    with_short_form(figure, figure.percent(2))
}

pub fn amount(figure: &Figure) -> Json {
    with_short_form(figure, figure.decimal(6))
}

fn with_short_form(figure: &Figure, short: String) -> Json {
    json!({
        "value": figure.to_f64(),
        "short": short,
        "full": figure.to_string(),
        "exact": figure.exact().is_some(),
        "partial": figure.is_partial(),
    })
}

/// A value for a table, where a lone label needs no quotes.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Label(label) => label.to_string(),
        other => other.to_string(),
    }
}

/// The rows on a page of a table, or on its last page if it has fewer, and how the pages stand.
pub fn page(wanted: usize, rows: usize) -> (Range<usize>, Json) {
    let pages = rows.div_ceil(PAGE_ROWS).max(1);
    let page = wanted.min(pages - 1);
    let range = page * PAGE_ROWS..rows.min((page + 1) * PAGE_ROWS);
    let paging =
        json!({"page": page, "pages": pages, "from": range.start, "to": range.end, "rows": rows});
    (range, paging)
}

/// Problems in a text, with places in UTF-16 units as JavaScript counts them.
pub fn problems(diagnostics: &[Diagnostic], text: &str) -> Json {
    let units = |bytes: usize| text[..text.floor_char_boundary(bytes)].encode_utf16().count();
    let place = |at: Place| json!({"line": at.line, "from": units(at.start), "to": units(at.end)});
    let problem = |one: &Diagnostic| {
        let note = |(at, note): &(Place, String)| json!({"place": place(*at), "text": note});
        let step = |(at, value): &(Place, Value)| note(&(*at, value.to_string()));
        let skipped = one.play().len().saturating_sub(MOST_PLAY_STEPS);
        json!({
            "severity": if one.is_error() { "error" } else { "warning" },
            "message": one.message(),
            "help": one.help(),
            "place": one.place().map(place),
            "notes": one.notes().iter().map(note).collect::<Json>(),
            "play": one.play()[skipped..].iter().map(step).collect::<Json>(),
            "skipped": skipped,
        })
    };
    diagnostics.iter().map(problem).collect()
}
