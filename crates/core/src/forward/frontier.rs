//! The states that hold mass now, queued by level.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::guide::Level;
use super::levels::Levels;
use crate::{Mass, Weight};

/// States are visited in the order they were queued, never in hash order.
pub struct Frontier<S, W> {
    table: HashTable<u32>,
    slots: Vec<Slot<S, W>>,
    free: Vec<u32>,
    levels: Levels,
    /// Slots to be removed that are out of the table already, since it was emptied at one go.
    unlisted: usize,
    /// The size at which [`Frontier::has_doubled`] next says so.
    watermark: usize,
}

struct Slot<S, W> {
    /// None in a free slot.
    state: Option<S>,
    hash: u64,
    mass: Mass<W>,
}

impl<S, W> Slot<S, W> {
    #[inline]
    fn take_state(&mut self) -> S {
        self.state.take().expect("a slot is queued once")
    }
}

impl<S, W> Default for Frontier<S, W> {
    fn default() -> Frontier<S, W> {
        Frontier {
            table: HashTable::new(),
            slots: Vec::new(),
            free: Vec::new(),
            levels: Levels::default(),
            unlisted: 0,
            watermark: 1024,
        }
    }
}

impl<S: Clone + Eq + Hash, W: Weight> Frontier<S, W> {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn lowest(&self) -> Option<Level> {
        self.levels.lowest().map(|(level, _)| level)
    }

    /// The slots of the lowest level. They may go on taking mass until they are removed.
    #[inline]
    pub fn take_lowest(&mut self) -> Vec<u32> {
        let slots = self.levels.take_lowest();
        if slots.len() == self.table.len() && 4 * slots.len() > self.table.capacity() {
            self.table.clear();
            self.unlisted = slots.len();
        }
        slots
    }

    #[inline]
    pub fn recycle(&mut self, queue: Vec<u32>) {
        self.levels.recycle(queue);
    }

    #[inline]
    pub fn remove(&mut self, index: u32) -> (S, Mass<W>) {
        match self.unlisted {
            0 => self.unlist(index),
            _ => self.unlisted -= 1,
        }
        self.free.push(index);
        let slot = &mut self.slots[index as usize];
        (slot.take_state(), std::mem::take(&mut slot.mass))
    }

    /// The same for many, which are added to the lists.
    #[inline]
    pub fn remove_all(&mut self, indices: &[u32], states: &mut Vec<S>, masses: &mut Vec<Mass<W>>) {
        let unlisted = self.unlisted.min(indices.len());
        self.unlisted -= unlisted;
        indices[unlisted..].iter().for_each(|&index| self.unlist(index));
        self.free.extend(indices.iter().rev());
        let slots = &mut self.slots[..];
        states.extend(indices.iter().map(|&index| slots[index as usize].take_state()));
        masses.extend(indices.iter().map(|&index| std::mem::take(&mut slots[index as usize].mass)));
    }

    #[inline]
    fn unlist(&mut self, index: u32) {
        let hash = self.slots[index as usize].hash;
        if let Ok(entry) = self.table.find_entry(hash, |&other| other == index) {
            entry.remove();
        }
    }

    /// The slot of a state, which is queued at `level` if it is new.
    #[inline(always)]
    pub fn slot(&mut self, state: &S, level: impl FnOnce() -> Level) -> u32 {
        let hash = FixedState::default().hash_one(state);
        let same = |&index: &u32| self.slots[index as usize].state.as_ref() == Some(state);
        match self.table.find(hash, same) {
            Some(&index) => index,
            None => self.insert(state, hash, level()),
        }
    }

    #[inline(always)]
    fn insert(&mut self, state: &S, hash: u64, level: Level) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { state: None, hash, mass: Mass::None });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        (slot.state, slot.hash) = (Some(state.clone()), hash);
        self.table.insert_unique(hash, index, |&index| self.slots[index as usize].hash);
        self.levels.push(level, index);
        index
    }

    #[inline]
    pub fn state(&self, slot: u32) -> Option<&S> {
        self.slots[slot as usize].state.as_ref()
    }

    #[inline(always)]
    pub fn mass(&mut self, slot: u32) -> &mut Mass<W> {
        &mut self.slots[slot as usize].mass
    }

    /// The weights in these slots, in no particular order.
    pub fn weights_in(&mut self, slots: &[u32]) -> Vec<&mut W> {
        let mut ascending = slots.to_vec();
        ascending.sort_unstable();
        let (mut rest, mut passed, mut weights) =
            (self.slots.iter_mut(), 0, Vec::with_capacity(slots.len()));
        for index in ascending {
            match rest.nth((index - std::mem::replace(&mut passed, index + 1)) as usize) {
                Some(Slot { mass: Mass::Point(_, weight), .. }) => weights.push(weight),
                other => weights.extend(other.into_iter().flat_map(|slot| slot.mass.weights_mut())),
            }
        }
        weights
    }

    pub fn reorder(&mut self, level: impl Fn(&S) -> Level) {
        let mut old = std::mem::take(&mut self.levels);
        for index in
            std::iter::from_fn(|| old.lowest().is_some().then(|| old.take_lowest())).flatten()
        {
            if let Some(state) = &self.slots[index as usize].state {
                self.levels.push(level(state), index);
            }
        }
    }

    /// The states of the lowest phase, which is this one.
    pub fn in_phase(&self, phase: u32) -> impl Iterator<Item = (&S, &Mass<W>)> {
        let queues = self.levels.iter().take_while(move |(level, _)| level.phase() == phase);
        let slots = queues.flat_map(|(_, queue)| queue).map(|&index| &self.slots[index as usize]);
        slots.filter_map(|slot| Some((slot.state.as_ref()?, &slot.mass)))
    }

    pub fn masses(&mut self) -> impl Iterator<Item = &mut Mass<W>> {
        self.slots.iter_mut().map(|slot| &mut slot.mass).filter(|mass| !mass.is_none())
    }

    #[inline]
    pub fn has_doubled(&mut self) -> bool {
        let doubled = self.table.len() >= self.watermark;
        if doubled {
            self.watermark *= 2;
        }
        doubled
    }

    /// An estimate from a few of the masses.
    pub fn bytes(&self) -> u64 {
        let words = self.sample().map(Mass::words).max().unwrap_or(0);
        self.slots.capacity() as u64 * (size_of::<Slot<S, W>>() as u64 + 16)
            + self.len() as u64 * 8 * words as u64
    }

    /// How long the weights are, from a few of them.
    pub fn weight_words(&self) -> usize {
        let words = |mass: &Mass<W>| match mass {
            Mass::Moments(moments) => moments[0].words(),
            _ => mass.terms().next().map_or(0, |term| term.1.words()),
        };
        self.sample().map(words).max().unwrap_or(0)
    }

    fn sample(&self) -> impl Iterator<Item = &Mass<W>> {
        let queue = self.levels.lowest().map_or(&[][..], |(_, queue)| queue);
        queue.iter().step_by(queue.len() / 4 + 1).map(|&index| &self.slots[index as usize].mass)
    }
}
