//! Which values of a sort its dice and constants treat alike.

use foldhash::HashMap;

use crate::runtime::{Heap, Word, is_small};

/// Renaming costs a pass over the members.
pub const MOST_MEMBERS: usize = 10_000;

/// Where values of a sort come from, or what they are compared with.
#[derive(Clone, Copy)]
pub enum Source {
    Faces(Word, Word),
    One(Word),
    /// The items of a constant, in no order.
    Items(Word),
    /// The same for one part of its tuples.
    Parts(Word, usize),
    Positions(Word),
}

/// The most values, less their offsets, that every source treats alike.
pub fn largest(sources: &[(Source, Word)], heap: &Heap) -> Option<Vec<Word>> {
    let offered = |&(source, offset): &(Source, Word)| -> Option<Vec<Word>> {
        let items = |of: Word| heap.entries(of).map(|entry| entry.0);
        let mut values: Vec<Word> = match source {
            Source::Faces(low, high) if is_small(low) => {
                (low..=high).take(MOST_MEMBERS + 1).collect()
            }
            Source::Items(of) => items(of).collect(),
            Source::Parts(of, part) => items(of).map(|item| heap.words(item)[part]).collect(),
            _ => return None,
        };
        values.sort_unstable();
        values.dedup();
        Some(
            values
                .into_iter()
                .filter(|&value| is_small(value))
                .map(|value| value - offset)
                .collect(),
        )
    };
    let values = sources.iter().filter_map(offered).max_by_key(Vec::len)?;
    if values.len() > MOST_MEMBERS {
        return None;
    }
    let mut classes = vec![0; values.len()];
    for &(source, offset) in sources {
        let (treatment, mut split) = (treatment(source, heap), HashMap::default());
        for (class, value) in classes.iter_mut().zip(&values) {
            let count = split.len();
            *class = *split.entry((*class, treatment(value + offset))).or_insert(count);
        }
    }
    let mut by_class = vec![Vec::new(); values.len()];
    classes.into_iter().zip(values).for_each(|(class, value)| by_class[class].push(value));
    by_class.into_iter().max_by_key(Vec::len).filter(|members| members.len() > 2)
}

/// Gives the same for values that the source treats alike.
fn treatment(source: Source, heap: &Heap) -> impl Fn(Word) -> Option<Word> + use<> {
    let mut table: HashMap<Word, Word> = HashMap::default();
    match source {
        Source::Faces(..) => {}
        Source::One(value) => table.extend([(value, 0)]),
        Source::Items(items) => {
            heap.entries(items).for_each(|(item, count)| *table.entry(item).or_default() += count)
        }
        Source::Parts(tuples, part) => {
            // Each value's tuples without it, and then a number for each different set of those.
            let mut rests: HashMap<Word, Vec<(Vec<Word>, i64)>> = HashMap::default();
            for (tuple, count) in heap.entries(tuples) {
                let mut parts = heap.words(tuple).to_vec();
                rests.entry(parts.remove(part)).or_default().push((parts, count));
            }
            let mut numbers = HashMap::default();
            for (value, mut rest) in rests {
                rest.sort_unstable();
                let next = numbers.len() as Word;
                table.insert(value, *numbers.entry(rest).or_insert(next));
            }
        }
        Source::Positions(list) => table.extend((0..).zip(heap.words(list).iter().copied())),
    }
    move |value| match source {
        Source::Faces(low, high) => (low..=high).contains(&value).then_some(0),
        _ => table.get(&value).copied(),
    }
}
