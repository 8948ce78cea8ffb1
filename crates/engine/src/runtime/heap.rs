//! Where values too big for a word live.
//!
//! A whole number of ordinary size, a bool and a label are the word itself. Anything else is a
//! handle: to a *kept* value, stored once for good so that equal values have equal handles, or to
//! a *scratch* collection, which lasts until the step that made it is over. A tuple is a list,
//! and a bag is its distinct items, ascending, each followed by its count. Items are always kept.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use oddsmith_core::{Numbering, Ratio, Value};

use super::subsets::KnownSubsets;
use super::{Fault, MOST_ITEMS};
use crate::ir::Kind;

pub type Word = i64;

const SMALL: Word = 1 << 60;
/// Handles lie so far above small numbers that a sum with one in it is never small.
pub(super) const KEPT: Word = 1 << 62;
const SCRATCH: Word = KEPT | 1 << 59;
const BAG: Word = 1 << 58;
const LEN_SHIFT: u32 = 32;

#[inline(always)]
pub fn is_small(word: Word) -> bool {
    (word.wrapping_add(SMALL) as u64) < 2 * SMALL as u64
}

/// For a word that holds a value, the opposite of [`is_small`], and quicker.
#[inline(always)]
pub fn is_handle(word: Word) -> bool {
    word >= SMALL
}

#[inline(always)]
pub fn is_scratch(word: Word) -> bool {
    word >= SCRATCH
}

/// Kept values are numbered from 0, in the order that they were made.
#[inline(always)]
pub fn kept_index(word: Word) -> Option<usize> {
    (KEPT..SCRATCH).contains(&word).then(|| (word - KEPT) as usize)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    Number,
    List,
    Bag,
}

#[derive(Clone, Debug, Default)]
pub struct Heap {
    /// Ascending, so that labels compare as their numbers do.
    labels: Arc<[String]>,
    kept: Vec<(Shape, usize, usize)>,
    kept_words: Vec<Word>,
    index: Numbering,
    /// The numbers that are not small, each with its handle, whose `kept` entry says which it is.
    numbers: IndexMap<Ratio, Word, FixedState>,
    number_bytes: u64,
    pub(super) known_subsets: KnownSubsets,
    pub(super) scratch: Vec<Word>,
}

impl Heap {
    pub fn new(labels: Vec<String>) -> Heap {
        Heap { labels: labels.into(), ..Heap::default() }
    }

    /// The number of a label that the heap was made with.
    pub fn label(&self, text: &str) -> Word {
        self.labels.partition_point(|label| label.as_str() < text) as Word
    }

    #[inline]
    pub fn whole(&mut self, value: i64) -> Word {
        if is_small(value) { value } else { self.number(Ratio::whole(value)) }
    }

    pub fn number(&mut self, number: Ratio) -> Word {
        if let Some(whole) = number.as_whole().filter(|&whole| is_small(whole)) {
            return whole;
        }
        let (index, bytes) = (self.numbers.len(), if number.parts().is_some() { 48 } else { 400 });
        *self.numbers.entry(number).or_insert_with(|| {
            self.kept.push((Shape::Number, index, index));
            self.index.skip(1);
            self.number_bytes += bytes;
            KEPT + self.kept.len() as Word - 1
        })
    }

    #[inline]
    pub fn ratio(&self, word: Word) -> Ratio {
        if is_small(word) {
            return Ratio::whole(word);
        }
        let found = self.numbers.get_index(self.kept[(word - KEPT) as usize].1);
        found.expect("only a number has a ratio").0.clone()
    }

    #[inline]
    pub fn is_number(&self, word: Word) -> bool {
        is_small(word) || self.shape(word) == Shape::Number
    }

    #[inline]
    pub fn is_bag(&self, word: Word) -> bool {
        self.shape(word) == Shape::Bag
    }

    #[inline]
    fn shape(&self, word: Word) -> Shape {
        match (word >= SCRATCH, word & BAG != 0) {
            (true, true) => Shape::Bag,
            (true, false) => Shape::List,
            (false, _) => self.kept[(word - KEPT) as usize].0,
        }
    }

    /// The words of a collection.
    #[inline]
    pub fn words(&self, word: Word) -> &[Word] {
        if word >= SCRATCH {
            return &self.scratch[scratch_range(word)];
        }
        let (_, start, end) = self.kept[(word - KEPT) as usize];
        &self.kept_words[start..end]
    }

    /// Each item of a list with 1, or of a bag with its count.
    #[inline]
    pub fn entries(&self, word: Word) -> impl DoubleEndedIterator<Item = (Word, i64)> + Clone {
        let stride = 1 + usize::from(self.is_bag(word));
        self.words(word)
            .chunks_exact(stride)
            .map(|entry| (entry[0], entry.get(1).copied().unwrap_or(1)))
    }

    /// Bags are never let past a small size, so this cannot overflow.
    #[inline(always)]
    pub fn size(&self, word: Word) -> i64 {
        let words = self.words(word);
        if !self.is_bag(word) {
            return words.len() as i64;
        }
        match *words {
            // Spares the commonest urns the set-up of a vector loop.
            [_, only] => only,
            [_, first, _, second] => first + second,
            _ => words.chunks_exact(2).map(|entry| entry[1]).sum(),
        }
    }

    /// The same value, with a handle that lasts and that equal values share.
    #[inline]
    pub fn keep(&mut self, word: Word) -> Word {
        if word < SCRATCH {
            return word;
        }
        let scratch = std::mem::take(&mut self.scratch);
        let kept = self.intern(self.shape(word), &scratch[scratch_range(word)]);
        self.scratch = scratch;
        kept
    }

    /// The kept bag of these items and counts.
    pub(super) fn kept_bag(&mut self, words: &[Word]) -> Word {
        self.intern(Shape::Bag, words)
    }

    /// The kept list or tuple of these items.
    pub(super) fn kept_list(&mut self, items: &[Word]) -> Word {
        self.intern(Shape::List, items)
    }

    fn intern(&mut self, shape: Shape, words: &[Word]) -> Word {
        let id = self.index.find_or_add(hash_of(shape, words), |id| {
            let (kept, start, end) = self.kept[id as usize];
            // Short slices are compared sooner in place than by a call.
            let differences =
                || self.kept_words[start..end].iter().zip(words).fold(0, |all, (a, b)| all | a ^ b);
            kept == shape && end - start == words.len() && differences() == 0
        });
        if id as usize == self.kept.len() {
            self.kept.push((shape, self.kept_words.len(), self.kept_words.len() + words.len()));
            self.kept_words.extend_from_slice(words);
        }
        KEPT + Word::from(id)
    }

    pub fn bytes(&self) -> u64 {
        let words = self.kept_words.len() + 4 * self.kept.len() + self.scratch.len();
        8 * words as u64 + self.number_bytes + self.known_subsets.bytes()
    }

    pub fn kept_count(&self) -> usize {
        self.kept.len()
    }

    /// Where the next scratch collection will begin.
    #[inline]
    pub fn mark(&self) -> usize {
        self.scratch.len()
    }

    /// Frees the scratch collections made since `mark`.
    #[inline]
    pub fn release(&mut self, mark: usize) {
        self.scratch.truncate(mark);
    }

    /// Frees the scratch collections made since `mark` but these, whose handles change.
    pub fn compact(&mut self, mark: usize, live: &mut [Word]) {
        let mut moved = Vec::new();
        for word in live.iter_mut().filter(|word| **word >= SCRATCH) {
            let range = scratch_range(*word);
            if range.end > mark {
                let start = mark + moved.len();
                moved.extend_from_slice(&self.scratch[range]);
                *word = *word >> LEN_SHIFT << LEN_SHIFT | start as Word;
            }
        }
        self.release(mark);
        self.scratch.append(&mut moved);
    }

    /// The scratch words since `mark`, as a collection.
    #[inline]
    pub(super) fn finish(&self, mark: usize, bag: bool) -> Word {
        SCRATCH
            | if bag { BAG } else { 0 }
            | ((self.mark() - mark) as Word) << LEN_SHIFT
            | mark as Word
    }

    /// Copies a collection's words to the end of the scratch space.
    #[inline]
    pub(super) fn append(&mut self, word: Word) {
        if word >= SCRATCH {
            return self.scratch.extend_from_within(scratch_range(word));
        }
        let (_, start, end) = self.kept[(word - KEPT) as usize];
        self.scratch.extend_from_slice(&self.kept_words[start..end]);
    }

    /// Makes `list` the last scratch words, without a copy if it is, and says where it begins.
    pub(super) fn reopen(&mut self, list: Word) -> usize {
        if list >= SCRATCH && scratch_range(list).end == self.mark() {
            return scratch_range(list).start;
        }
        let mark = self.mark();
        self.append(list);
        mark
    }

    /// Items `start..end` of a list.
    #[inline]
    pub fn part(&mut self, list: Word, start: usize, end: usize) -> Word {
        let offset = if list >= SCRATCH { scratch_range(list).start } else { self.reopen(list) };
        SCRATCH | ((end - start) as Word) << LEN_SHIFT | (offset + start) as Word
    }

    /// The first item of a list, and the others.
    #[inline]
    pub fn split_first(&mut self, list: Word) -> Option<[Word; 2]> {
        let (items, length) = (self.words(list), self.words(list).len());
        Some([*items.first()?, self.part(list, 1, length)])
    }

    /// The last item of a list that has one, and the others.
    #[inline]
    pub fn split_last(&mut self, list: Word) -> [Word; 2] {
        let (items, length) = (self.words(list), self.words(list).len());
        [items[length - 1], self.part(list, 0, length - 1)]
    }

    /// The list with 0 for each item whose entry in `lasts` is no more than `now`.
    pub fn forget(&mut self, list: Word, lasts: Word, now: Word) -> Word {
        let (mark, (_, start, end)) = (self.mark(), self.kept[(lasts - KEPT) as usize]);
        self.append(list);
        for (item, &last) in self.scratch[mark..].iter_mut().zip(&self.kept_words[start..end]) {
            *item = if last <= now { 0 } else { *item };
        }
        self.finish(mark, false)
    }

    /// A scratch collection of kept items.
    pub fn collect(&mut self, words: impl IntoIterator<Item = Word>, bag: bool) -> Word {
        let mark = self.mark();
        self.scratch.extend(words);
        self.finish(mark, bag)
    }

    /// An empty list or bag, kept.
    pub fn empty(&mut self, bag: bool) -> Word {
        self.intern(if bag { Shape::Bag } else { Shape::List }, &[])
    }

    #[inline]
    pub fn compare(&self, a: Word, b: Word) -> Ordering {
        if a == b || is_small(a) && is_small(b) { a.cmp(&b) } else { self.compare_handles(a, b) }
    }

    fn compare_handles(&self, mut a: Word, mut b: Word) -> Ordering {
        // Lists are compared by their first items that differ.
        while !is_small(a)
            && !is_small(b)
            && self.shape(a) == Shape::List
            && self.shape(b) == Shape::List
        {
            let (left, right) = (self.words(a), self.words(b));
            let Some((&x, &y)) = left.iter().zip(right).find(|(x, y)| x != y) else {
                return left.len().cmp(&right.len());
            };
            (a, b) = (x, y);
        }
        if is_small(a) && is_small(b) { a.cmp(&b) } else { self.compare_others(a, b) }
    }

    #[inline(never)]
    fn compare_others(&self, a: Word, b: Word) -> Ordering {
        if self.is_number(a) {
            return self.ratio(a).cmp(&self.ratio(b));
        }
        let (mut left, mut right) = (self.entries(a), self.entries(b));
        let (mut here, mut there) = (left.next(), right.next());
        while let (Some((x, m)), Some((y, n))) = (here, there) {
            if x != y {
                return self.compare(x, y);
            }
            here = if m > n { Some((x, m - n)) } else { left.next() };
            there = if n > m { Some((y, n - m)) } else { right.next() };
        }
        here.is_some().cmp(&there.is_some())
    }

    pub fn value(&self, word: Word, kind: &Kind) -> Result<Value, Fault> {
        const MOST_IN_A_VALUE: i64 = 10_000_000;
        if self.room_after(word, MOST_IN_A_VALUE).is_none() {
            return Err(Fault::limit(
                "a value that is shown may hold 10,000,000 items in all",
                "return what matters of it, such as its `size` or `sum`",
            ));
        }
        self.written_out(word, kind)
    }

    /// What is left of `room` for items once a value is written out, with all its repeats.
    fn room_after(&self, word: Word, room: i64) -> Option<i64> {
        if self.is_number(word) {
            return Some(room);
        }
        self.entries(word).try_fold(room, |room, (item, count)| {
            let each = room - self.room_after(item, room)? + 1;
            Some(room - each.checked_mul(count)?).filter(|&left| left >= 0)
        })
    }

    fn written_out(&self, word: Word, kind: &Kind) -> Result<Value, Fault> {
        let items = |kind: &Kind| {
            room_for(self.size(word))?;
            let each = self
                .entries(word)
                .flat_map(|(item, count)| std::iter::repeat_n(item, count as usize));
            each.map(|item| self.written_out(item, kind)).collect::<Result<Vec<Value>, Fault>>()
        };
        Ok(match kind {
            Kind::Number => Value::Number(self.ratio(word)),
            Kind::Bool => Value::Bool(word != 0),
            Kind::Label => Value::Label(self.labels[word as usize].clone()),
            Kind::Tuple(kinds) => {
                let fields = self.words(word).iter().zip(kinds.iter());
                kind.of_parts(
                    fields
                        .map(|(&field, kind)| self.written_out(field, kind))
                        .collect::<Result<_, _>>()?,
                )
            }
            Kind::List(kind) => Value::List(items(kind)?),
            Kind::Bag(kind) => Value::Bag(items(kind)?),
            Kind::Nothing if self.is_number(word) => Value::Number(self.ratio(word)),
            Kind::Nothing if self.is_bag(word) => Value::Bag(items(kind)?),
            Kind::Nothing => Value::List(items(kind)?),
        })
    }
}

#[inline]
fn hash_of(shape: Shape, words: &[Word]) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    let (pairs, last) = words.as_chunks();
    pairs
        .iter()
        .for_each(|&[a, b]| hasher.write_u128(u128::from(a as u64) << 64 | u128::from(b as u64)));
    hasher.write_u128(
        u128::from(last.first().map_or(0, |&word| word as u64)) << 64
            | (words.len() as u128) << 2
            | shape as u128,
    );
    (hasher.finish() >> 32) as u32
}

#[inline]
fn scratch_range(word: Word) -> std::ops::Range<usize> {
    let start = word as u32 as usize;
    start..start + ((word & (BAG - 1)) >> LEN_SHIFT) as usize
}

pub(super) fn room_for(items: i64) -> Result<usize, Fault> {
    match usize::try_from(items) {
        Ok(items) if items <= MOST_ITEMS => Ok(items),
        _ => Err(Fault::limit(
            "a list may hold 2,000,000 items, and a bag as many different ones",
            "count things instead of listing them: `for i in a..b`, `d(n)` and `bag(value: n)` make no list",
        )),
    }
}
