//! Decks in a strategy, told by what has left them.

use std::collections::BTreeMap;

use crate::{Decision, Value};

/// A bag of fewer items is short enough to spell out.
const SMALLEST_DECK: usize = 8;

/// The variables of a strategy that hold a large bag of which little is ever missing. Rows are
/// easier to tell apart by what is missing than by all that is left.
///
/// ```
/// let model = "maximize; let deck = bag(1..3, 4); deck.draw(); choose([1, 2]) * deck.draw()";
/// let answer = oddsmith::eval(model)?;
/// let rows = &answer.best_play().unwrap().opening;
/// let decks = oddsmith::Decks::of(rows);
/// assert_eq!(decks.whole("deck").unwrap(), "bag(1: 4, 2: 4, 3: 4)");
/// let (name, left) = &rows[0].variables[0];
/// assert!(decks.describe(name, left).starts_with("deck less ["));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Decks<'a>(BTreeMap<&'a str, Deck<'a>>);

#[derive(Clone, Debug, Default)]
struct Deck<'a> {
    /// The most of each item that any row has.
    whole: BTreeMap<&'a Value, usize>,
    rows: usize,
    items_in_all_rows: usize,
}

impl<'a> Decks<'a> {
    /// Finds the decks in these rows.
    pub fn of(rows: impl IntoIterator<Item = &'a Decision>) -> Decks<'a> {
        let mut decks: BTreeMap<&str, Deck> = BTreeMap::new();
        for (name, value) in rows.into_iter().flat_map(|row| &row.variables) {
            let Value::Bag(items) = value else { continue };
            let deck = decks.entry(name).or_default();
            deck.rows += 1;
            deck.items_in_all_rows += items.len();
            for same in items.chunk_by(Value::eq) {
                let most = deck.whole.entry(&same[0]).or_default();
                *most = same.len().max(*most);
            }
        }
        decks.retain(|_, deck| {
            let size: usize = deck.whole.values().sum();
            let missing = size * deck.rows - deck.items_in_all_rows;
            size >= SMALLEST_DECK && missing > 0 && missing < deck.items_in_all_rows
        });
        Decks(decks)
    }

    /// If the variable is a deck, the bag that its rows are measured from: all that any row has.
    pub fn whole(&self, name: &str) -> Option<String> {
        Some(by_counts(self.0.get(name)?.whole.iter().map(|(item, count)| (*item, *count))))
    }

    /// A variable of a row, as `deck less [3, 10]` or `total = 12`.
    pub fn describe(&self, name: &str, value: &Value) -> String {
        match self.missing(name, value) {
            Some(missing) => format!("{name} less {missing}"),
            None => format!("{name} = {}", briefly(value)),
        }
    }

    /// If the variable is a deck, the list of what this value lacks of the whole.
    pub(super) fn missing(&self, name: &str, value: &Value) -> Option<Value> {
        let (deck, Value::Bag(left)) = (self.0.get(name)?, value) else { return None };
        let missing = deck.whole.iter().flat_map(|(&item, &most)| {
            let held =
                left.partition_point(|one| one <= item) - left.partition_point(|one| one < item);
            std::iter::repeat_n(item.clone(), most.saturating_sub(held))
        });
        Some(Value::List(missing.collect()))
    }
}

/// A large bag of few different items is written by its counts.
pub(super) fn briefly(value: &Value) -> String {
    match value {
        Value::Bag(items)
            if items.len() >= SMALLEST_DECK.max(2 * items.chunk_by(Value::eq).count()) =>
        {
            by_counts(items.chunk_by(Value::eq).map(|same| (&same[0], same.len())))
        }
        other => other.to_string(),
    }
}

fn by_counts<'a>(counts: impl Iterator<Item = (&'a Value, usize)>) -> String {
    let counts: Vec<String> = counts.map(|(item, count)| format!("{item}: {count}")).collect();
    format!("bag({})", counts.join(", "))
}
