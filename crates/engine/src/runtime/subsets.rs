//! Listing the bags that can be taken out of a bag.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use oddsmith_core::Numbering;
use smallvec::SmallVec;

use super::heap::room_for;
use super::{Fault, Heap, Word};

/// Twice what the subsets of 20 different items take.
const MOST_WORDS: usize = 42_000_000;
const IN_CACHE: usize = 1 << 15;

/// The subsets listed so far, by a code that has a field of bits for the count of each item. The
/// cards of a deck fit in one word, so a hand that comes again is found without being built.
#[derive(Clone, Debug, Default)]
pub struct KnownSubsets {
    /// By item: the first bit of its field, and how many it has.
    fields: HashMap<Word, (u32, u32)>,
    bits_used: u32,
    numbers: Numbering,
    /// By number, a code and its bag.
    bags: Vec<[Word; 2]>,
}

impl KnownSubsets {
    /// The field of each entry's item, or none if the word is full. An item with more copies than its
    /// field can count gets a new one.
    fn fields(&mut self, entries: &[(Word, i64)]) -> Option<SmallVec<[(u32, u32); 16]>> {
        let field = |&(item, count): &(Word, i64)| {
            let width = count.ilog2() + 1;
            if let Some(&field) = self.fields.get(&item).filter(|field| field.1 >= width) {
                return Some(field);
            }
            let field = Some((self.bits_used, width)).filter(|_| self.bits_used + width <= 64)?;
            self.bits_used += width;
            self.fields.insert(item, field);
            Some(field)
        };
        entries.iter().map(field).collect()
    }

    /// Asks for the memory that these codes lead to, all at once.
    fn prefetch(&self, codes: &[Word]) {
        let hashes = || codes.iter().map(|&code| hash_of(code));
        let entries = hashes().fold(0, |all, hash| all ^ self.numbers.first_entry(hash));
        let likely = hashes().filter_map(|hash| self.numbers.likely(hash));
        std::hint::black_box(
            likely.fold(entries as Word, |all, at| all ^ self.bags[at as usize][0]),
        );
    }

    pub fn bytes(&self) -> u64 {
        (self.numbers.bytes() + size_of_val(&self.bags[..])) as u64
    }
}

impl Heap {
    /// Those of one size, or all of them, ascending.
    pub(super) fn subsets(
        &mut self,
        entries: &[(Word, i64)],
        size: Option<i64>,
    ) -> Result<Word, Fault> {
        oddsmith_core::beyond_starter();
        if size.is_none() {
            room_for(entries.iter().fold(1, |count, entry| (entry.1 + 1).saturating_mul(count)))?;
        }
        let (mark, mut words) = (self.mark(), SmallVec::<[Word; 32]>::new());
        let Some(fields) = self.known_subsets.fields(entries) else {
            each_subset(entries, size, |taken| {
                words.clear();
                words.extend(taken.iter().flat_map(|part| [entries[part.entry].0, part.copies]));
                let bag = self.kept_bag(&words);
                self.scratch.push(bag);
            })?;
            return Ok(self.finish(mark, false));
        };
        each_subset(entries, size, |taken| {
            let field = |part: &Taken| part.copies << fields[part.entry].0;
            self.scratch.push(taken.iter().fold(0, |code, part| code | field(part)));
        })?;
        if self.known_subsets.bags.len() > IN_CACHE {
            self.known_subsets.prefetch(&self.scratch[mark..]);
        }
        for place in mark..self.mark() {
            let (code, KnownSubsets { numbers, bags, .. }) =
                (self.scratch[place], &mut self.known_subsets);
            let number =
                numbers.find_or_add(hash_of(code), |at| bags[at as usize][0] == code) as usize;
            if number == bags.len() {
                words.clear();
                for (&(item, _), &(first, width)) in entries.iter().zip(&fields) {
                    if let copies @ 1.. = code as u64 >> first & ((1 << width) - 1) {
                        words.extend([item, copies as Word]);
                    }
                }
                let bag = self.kept_bag(&words);
                self.known_subsets.bags.push([code, bag]);
            }
            self.scratch[place] = self.known_subsets.bags[number][1];
        }
        Ok(self.finish(mark, false))
    }
}

#[inline]
fn hash_of(code: Word) -> u32 {
    (FixedState::default().hash_one(code) >> 32) as u32
}

/// Some copies of one entry of a bag.
struct Taken {
    entry: usize,
    copies: i64,
    /// The items in the entries after it.
    ahead: i64,
}

#[inline(always)]
fn each_subset(
    entries: &[(Word, i64)],
    size: Option<i64>,
    mut visit: impl FnMut(&[Taken]),
) -> Result<(), Fault> {
    let (mut bags, mut words) = (0, 0);
    let mut list = |taken: &[Taken]| {
        (bags, words) = (bags + 1, words + 2 * taken.len());
        room_for(bags)?;
        if words > MOST_WORDS {
            let message = "listing subsets may take 21,000,000 items in all";
            return Err(Fault::limit(message, "take subsets of fewer items"));
        }
        visit(taken);
        Ok(())
    };
    let total: i64 = entries.iter().map(|entry| entry.1).sum();
    let mut path: Vec<Taken> = Vec::with_capacity(entries.len());
    let (mut entry, mut ahead, mut wanted) = (0, total, size.unwrap_or(total));
    if size.is_none_or(|size| size == 0) {
        list(&[])?;
    }
    loop {
        if wanted > 0 && ahead >= size.map_or(1, |_| wanted) {
            let (count, depth) = (entries[entry].1, path.len());
            let copies = count.min(wanted);
            (ahead, wanted) = (ahead - count, wanted - copies);
            path.push(Taken { entry, copies, ahead });
            let first = if size.is_none() { 1 } else { copies + Word::from(wanted > 0) };
            for copies in first..copies + 1 {
                path[depth].copies = copies;
                list(&path)?;
            }
            entry += 1;
            continue;
        }
        let Some(last) = path.last_mut() else { return Ok(()) };
        (entry, ahead) = (last.entry + 1, last.ahead);
        // If one copy fewer cannot be made up for, no fewer can.
        let put_back = if size.is_some() && ahead <= wanted { last.copies } else { 1 };
        (last.copies, wanted) = (last.copies - put_back, wanted + put_back);
        if last.copies == 0 {
            path.pop();
        }
    }
}
