//! Finding the choices that arise where the user says: "with these dice, and these boxes left".

use oddsmith_core::Value;

use crate::solution::{Decision, Holder};

/// How many of the named variables the choice depends on, and whether those have the named values.
pub fn compare(decision: &Decision, situation: &[(String, String)]) -> (usize, bool) {
    let named = decision.variables.iter().filter_map(|(holder, value)| {
        let Holder::Variable(name) = holder else { return None };
        Some(is_written_as(value, &situation.iter().find(|given| given.0 == *name)?.1))
    });
    named.fold((0, true), |(count, all), fits| (count + 1, all && fits))
}

/// Brackets and quotes are free, and so is the order of a bag's items.
pub fn is_written_as(value: &Value, text: &str) -> bool {
    let cap = |label: &str, suffix: &str| {
        Some((label.strip_suffix(suffix)?.parse::<i64>().ok()?, text.trim().parse::<i64>().ok()?))
    };
    let (mut own, mut given) = (items(&value.to_string()), items(text));
    match value {
        Value::Label(label) if let Some((high, number)) = cap(label, "+") => return number >= high,
        Value::Label(label) if let Some((low, number)) = cap(label, " or less") => {
            return number <= low;
        }
        Value::Bag(_) | Value::Record(_) | Value::Map(_) => {
            [&mut own, &mut given].into_iter().for_each(|items| items.sort())
        }
        _ => {}
    }
    own == given
}

/// Those of an inner collection stay together.
fn items(text: &str) -> Vec<String> {
    let text =
        text.replace("bag(", "(").replace([' ', '"', '\''], "").replace('[', "(").replace(']', ")");
    let (mut inside, mut depth) = (&text[..], 0);
    for _ in 0..1 + usize::from(
        text.starts_with("((") && !text.contains("),") || text.starts_with("((("),
    ) {
        inside = inside.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(inside);
    }
    let parts = inside.split(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    parts.map(|part| part.replace(['(', ')'], "")).filter(|part| !part.is_empty()).collect()
}
