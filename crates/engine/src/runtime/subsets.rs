//! Listing the bags that can be taken out of a bag.

use smallvec::SmallVec;

use super::heap::room_for;
use super::{Fault, Heap, Word};

/// Twice what the subsets of 20 different items take.
const MOST_WORDS: usize = 42_000_000;
const BATCH: usize = 32;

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
        // Bags wait in `batch`, each up to its place in `ends`, to be kept together.
        let (mark, mut listed) = (self.mark(), (0, 0));
        let (mut batch, mut ends) = (
            Vec::with_capacity(BATCH * 2 * entries.len().min(8)),
            SmallVec::<[usize; BATCH]>::new(),
        );
        let mut list = |heap: &mut Heap, words: Option<&[Word]>| {
            if let Some(words) = words {
                listed = (listed.0 + 1, listed.1 + words.len());
                batch.extend_from_slice(words);
                ends.push(batch.len());
            }
            if words.is_some() && ends.len() < BATCH && batch.len() < MOST_WORDS / 100 {
                return Ok(());
            }
            room_for(listed.0)?;
            if listed.1 > MOST_WORDS {
                let message = "listing subsets may take 21,000,000 items in all";
                return Err(Fault::limit(message, "take subsets of fewer items"));
            }
            heap.push_kept_bags(&batch, &ends);
            batch.clear();
            ends.clear();
            Ok(())
        };
        // The bag at hand, and for each of its entries where the next may begin and how many items lie there.
        let (mut words, mut path) =
            (Vec::with_capacity(2 * entries.len()), Vec::with_capacity(entries.len()));
        let (mut next, mut ahead, mut wanted) = (0, total, size.unwrap_or(total));
        if size.is_none_or(|size| size == 0) {
            list(self, Some(&[]))?;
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
                    list(self, Some(&words))?;
                    words.truncate(words.len() - 2);
                }
                words.extend([item, taken]);
                continue;
            }
            let (Some(&last), Some(copies)) = (path.last(), words.last_mut()) else {
                return list(self, None).map(|()| self.finish(mark, false));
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
