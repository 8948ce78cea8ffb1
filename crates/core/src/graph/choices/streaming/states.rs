//! The states that a search has found, each in a few words.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use crate::Numbering;

/// A state that can be written in words. No state's words begin with those of another.
pub trait Packed: Clone + Eq + Hash {
    fn write(&self, words: &mut Vec<u32>);
    /// Of the state that these words begin with.
    fn read(words: &[u32]) -> Self;
}

/// Records in a row: a mark, and then a state. A state is known by where its record begins.
#[derive(Default)]
pub struct States {
    words: Vec<u32>,
    records: Numbering,
    sought: Vec<u32>,
}

impl States {
    #[inline]
    pub fn hash(state: &impl Packed) -> u32 {
        FixedState::default().hash_one(state) as u32
    }

    /// Asks for the memory that these hashes lead to, all at once.
    #[inline]
    pub fn prefetch(&self, hashes: &[u32]) {
        let entries = hashes.iter().fold(0, |all, &hash| all ^ self.records.first_entry(hash));
        let likely = hashes.iter().filter_map(|&hash| self.records.likely(hash));
        std::hint::black_box(likely.fold(entries as u32, |all, record| all ^ self.mark(record)));
    }

    /// The record of a state with this hash. A new one has the mark 0.
    #[inline]
    pub fn record(&mut self, state: &impl Packed, hash: u32) -> u32 {
        self.sought.clear();
        state.write(&mut self.sought);
        let is_it = |record: u32| {
            let mut pairs = self.sought.iter().zip(&self.words[record as usize + 1..]);
            pairs.all(|(sought, word)| sought == word)
        };
        let record = self.records.find_or_add(hash, is_it);
        if record as usize == self.words.len() {
            self.records.skip(self.sought.len() as u32);
            make_room(&mut self.words, 1 + self.sought.len());
            self.words.push(0);
            self.words.extend(self.sought.iter().copied());
        }
        record
    }

    pub fn state<S: Packed>(&self, record: u32) -> S {
        S::read(&self.words[record as usize + 1..])
    }

    #[inline]
    pub fn mark(&self, record: u32) -> u32 {
        self.words[record as usize]
    }

    #[inline]
    pub fn set_mark(&mut self, record: u32, mark: u32) {
        self.words[record as usize] = mark;
    }

    /// Where the next record will begin.
    pub fn end(&self) -> usize {
        self.words.len()
    }

    pub fn bytes(&self) -> usize {
        4 * self.words.capacity() + self.records.bytes()
    }
}

/// Grows a list by an eighth where it would double, since these lists are most of the memory.
#[inline]
pub fn make_room<T>(list: &mut Vec<T>, more: usize) {
    if list.capacity() - list.len() < more {
        list.reserve_exact(more.max(list.len() / 8).max(1024));
    }
}
