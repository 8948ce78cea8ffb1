//! The states that hold mass now, queued by level.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::guide::Level;
use crate::{Mass, Weight};

/// States are visited in the order they were queued, never in hash order.
pub struct Frontier<S, W> {
    table: HashTable<u32>,
    slots: Vec<Slot<S, W>>,
    free: Vec<u32>,
    levels: BTreeMap<Level, Vec<u32>>,
    spare_queues: Vec<Vec<u32>>,
    /// The size at which [`Frontier::has_doubled`] next says so.
    watermark: usize,
}

struct Slot<S, W> {
    /// None in a free slot.
    state: Option<S>,
    hash: u64,
    mass: Mass<W>,
}

impl<S, W> Default for Frontier<S, W> {
    fn default() -> Frontier<S, W> {
        Frontier {
            table: HashTable::new(),
            slots: Vec::new(),
            free: Vec::new(),
            levels: BTreeMap::new(),
            spare_queues: Vec::new(),
            watermark: 1024,
        }
    }
}

impl<S: Eq + Hash, W: Weight> Frontier<S, W> {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn lowest(&self) -> Option<Level> {
        self.levels.first_key_value().map(|(level, _)| *level)
    }

    /// The slots of the lowest level. They go on taking mass until they are removed.
    #[inline]
    pub fn take_lowest(&mut self) -> Vec<u32> {
        self.levels.pop_first().map(|(_, queue)| queue).unwrap_or_default()
    }

    #[inline]
    pub fn recycle(&mut self, queue: Vec<u32>) {
        self.spare_queues.push(queue);
    }

    #[inline]
    pub fn remove(&mut self, index: u32) -> (S, Mass<W>) {
        let slot = &mut self.slots[index as usize];
        if let Ok(entry) = self.table.find_entry(slot.hash, |&other| other == index) {
            entry.remove();
        }
        self.free.push(index);
        (slot.state.take().expect("a slot is queued once"), std::mem::take(&mut slot.mass))
    }

    /// The mass in a state, which is queued at `level` if it is new.
    #[inline]
    pub fn mass_at(&mut self, state: S, level: impl FnOnce(&S) -> Level) -> &mut Mass<W> {
        let hash = FixedState::default().hash_one(&state);
        let slots = &self.slots;
        let same = |&index: &u32| slots[index as usize].state.as_ref() == Some(&state);
        let index = match self.table.entry(hash, same, |&index| slots[index as usize].hash) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let index = self.free.pop().unwrap_or_else(|| {
                    self.slots.push(Slot { state: None, hash, mass: Mass::None });
                    self.slots.len() as u32 - 1
                });
                entry.insert(index);
                let spare = || self.spare_queues.pop().unwrap_or_default();
                self.levels.entry(level(&state)).or_insert_with(spare).push(index);
                let slot = &mut self.slots[index as usize];
                (slot.state, slot.hash) = (Some(state), hash);
                index
            }
        };
        &mut self.slots[index as usize].mass
    }

    pub fn reorder(&mut self, level: impl Fn(&S) -> Level) {
        for index in std::mem::take(&mut self.levels).into_values().flatten() {
            if let Some(state) = &self.slots[index as usize].state {
                self.levels.entry(level(state)).or_default().push(index);
            }
        }
    }

    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.slots.iter().filter_map(|slot| slot.state.as_ref())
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
        let queue = self.levels.values().next().map_or(&[][..], Vec::as_slice);
        queue.iter().step_by(queue.len() / 4 + 1).map(|&index| &self.slots[index as usize].mass)
    }
}
