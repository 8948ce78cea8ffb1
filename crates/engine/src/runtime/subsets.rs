//! Listing the bags that can be taken out of a bag.

use super::heap::room_for;
use super::{Fault, Heap, Word};

/// Twice what the subsets of 20 different items take.
const MOST_WORDS: usize = 42_000_000;

impl Heap {
    /// Those of one size, or all of them, ascending.
    pub(super) fn subsets(
        &mut self,
        entries: &[(Word, i64)],
        size: Option<i64>,
    ) -> Result<Word, Fault> {
        let total: i64 = entries.iter().map(|entry| entry.1).sum();
        if size.is_none() {
            room_for(entries.iter().fold(1, |count, entry| (entry.1 + 1).saturating_mul(count)))?;
        }
        let (mark, mut listed) = (self.mark(), 0);
        let mut list = |heap: &mut Heap, words: &[Word]| {
            listed += words.len();
            room_for((heap.mark() - mark + 1) as i64)?;
            if listed > MOST_WORDS {
                let message = "listing subsets may take 21,000,000 items in all";
                return Err(Fault::limit(message, "take subsets of fewer items"));
            }
            let bag = heap.kept_bag(words);
            heap.scratch.push(bag);
            Ok(())
        };
        // The bag at hand, and for each of its entries where the next may begin and how many items lie there.
        let (mut words, mut path) =
            (Vec::with_capacity(2 * entries.len()), Vec::with_capacity(entries.len()));
        let (mut next, mut ahead, mut wanted) = (0, total, size.unwrap_or(total));
        if size.is_none_or(|size| size == 0) {
            list(self, &[])?;
        }
        loop {
            if wanted > 0 && ahead >= size.map_or(1, |_| wanted) {
                let (item, count) = entries[next];
                let taken = count.min(wanted);
                (next, ahead, wanted) = (next + 1, ahead - count, wanted - taken);
                path.push((next, ahead));
                let first = if size.is_none() { 1 } else { taken + Word::from(wanted > 0) };
                for copies in first..=taken {
                    words.extend([item, copies]);
                    list(self, &words)?;
                    words.truncate(words.len() - 2);
                }
                words.extend([item, taken]);
                continue;
            }
            let (Some(&last), Some(copies)) = (path.last(), words.last_mut()) else {
                return Ok(self.finish(mark, false));
            };
            (next, ahead) = last;
            // If one copy fewer cannot be made up for, no fewer can.
            let put_back = if size.is_some() && ahead <= wanted { *copies } else { 1 };
            (*copies, wanted) = (*copies - put_back, wanted + put_back);
            if *copies == 0 {
                path.pop();
                words.truncate(words.len() - 2);
            }
        }
    }
}
