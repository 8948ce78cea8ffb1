//! The numbers in a state that may measure the progress of play.

use oddsmith_core::Stage;

use super::Code;
use crate::runtime::{Heap, Key, Unpacker, Word, is_small};

/// Each number that a loop carries, and the size and sum of each collection.
#[inline]
pub fn of(state: &Key, code: &Code, heap: &Heap, features: &mut Vec<i64>) -> Stage {
    let place = &code.places[state.site()];
    features.resize(place.features, 0);
    if let (Some(_), Some(words)) = (place.few, state.few()) {
        for (held, word) in place.state.iter().zip(words) {
            held.feature.into_iter().for_each(|feature| features[usize::from(feature)] = word);
        }
        return place.stage;
    }
    let mut values = Unpacker::new(state);
    let number = |word: Word| {
        if is_small(word) {
            word
        } else if heap.is_number(word) {
            heap.ratio(word).saturating_floor()
        } else {
            0
        }
    };
    let measure = |(size, sum): (i64, i64), (item, count): (Word, i64)| {
        (size + count, sum.wrapping_add(number(item).wrapping_mul(count)))
    };
    for held in &place.state {
        let (first, second) = if held.inline {
            let (length, bag) = values.header();
            let entries = (0..length >> u32::from(bag))
                .map(|_| (values.word(), if bag { values.word() } else { 1 }));
            entries.fold((0, 0), measure)
        } else {
            match values.word() {
                word if held.feature.is_none() || heap.is_number(word) => (number(word), 0),
                word => heap.entries(word).fold((0, 0), measure),
            }
        };
        if let Some(feature) = held.feature.map(usize::from) {
            features[feature] = first;
            if held.compound {
                features[feature + 1] = second;
            }
        }
    }
    place.stage
}
