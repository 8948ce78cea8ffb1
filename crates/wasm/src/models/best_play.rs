//! Best play as a page of a table.

use oddsmith::{BestPlay, Decision};
use serde_json::{Value as Json, json};

use super::shown;

const MOST_OPTIONS_SHOWN: usize = 6;

/// The whole strategy if it was asked for, else the opening choices. `filter` is settings such as
/// `score = 0, pot = 20`, all of which a row must have.
pub fn table(best: &BestPlay, page: usize, filter: &str) -> Json {
    let all = if best.strategy.is_empty() { &best.opening } else { &best.strategy };
    let wanted = settings_in(filter);
    let rows: Vec<_> = all.iter().filter(|row| wanted.iter().all(|one| has(row, one))).collect();
    let (range, paging) = shown::page(page, rows.len());
    json!({
        "maximizes": best.maximizes,
        "goal": shown::amount(&best.goal),
        "whole": !best.strategy.is_empty(),
        "rows": rows[range].iter().map(|row| choice(row, best.maximizes)).collect::<Json>(),
        "paging": paging,
    })
}

/// Splits at the commas that are outside brackets, and drops the spaces.
fn settings_in(filter: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = filter.split(|character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ',' && depth == 0
    });
    parts.map(squeezed).filter(|part| !part.is_empty()).collect()
}

fn squeezed(text: &str) -> String {
    text.replace([' ', '"'], "")
}

fn has(row: &Decision, setting: &str) -> bool {
    row.variables.iter().any(|(name, value)| squeezed(&format!("{name}={value}")) == setting)
}

fn choice(row: &Decision, maximizes: bool) -> Json {
    let sign = if maximizes == row.by_opponent { 1.0 } else { -1.0 };
    let rank = |index: usize| {
        row.options[index].1.as_ref().map_or(f64::INFINITY, |worth| sign * worth.to_f64())
    };
    let mut others: Vec<_> = (0..row.options.len()).filter(|&index| index != row.taken).collect();
    others.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let option = |&index: &usize| {
        let (value, worth) = &row.options[index];
        json!({"value": shown::plain(value), "worth": worth.as_ref().map(shown::amount)})
    };
    let variables = row.variables.iter().map(|(name, value)| format!("{name} = {value}"));
    json!({
        "line": row.place.line,
        "by_opponent": row.by_opponent,
        "situation": variables.collect::<Vec<_>>().join(", "),
        "take": option(&row.taken),
        "others": others.iter().take(MOST_OPTIONS_SHOWN).map(option).collect::<Json>(),
        "more": others.len().saturating_sub(MOST_OPTIONS_SHOWN),
    })
}
