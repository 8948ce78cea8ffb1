//! Queues of slots, lowest level first.

use std::collections::{BTreeMap, VecDeque};

use super::guide::Level;

/// Most games only ever have a few levels waiting, and a short list is quicker than a tree.
const NEAR: usize = 32;

/// Every level in `near` is below every level in `far`, and `near` is empty only if both are.
#[derive(Default)]
pub struct Levels {
    near: VecDeque<(Level, Vec<u32>)>,
    far: BTreeMap<Level, Vec<u32>>,
    spare: Vec<Vec<u32>>,
}

impl Levels {
    #[inline]
    pub fn lowest(&self) -> Option<(Level, &[u32])> {
        self.near.front().map(|(level, queue)| (*level, &queue[..]))
    }

    #[inline]
    pub fn take_lowest(&mut self) -> Vec<u32> {
        let lowest = self.near.pop_front();
        if !self.far.is_empty() {
            self.near.extend(self.far.pop_first());
        }
        lowest.map(|(_, queue)| queue).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Level, &Vec<u32>)> {
        self.near.iter().map(|(level, queue)| (level, queue)).chain(&self.far)
    }

    /// Takes back an emptied queue.
    #[inline]
    pub fn recycle(&mut self, queue: Vec<u32>) {
        if self.spare.len() < NEAR {
            self.spare.push(queue);
        }
    }

    #[inline]
    pub fn push(&mut self, level: Level, slot: u32) {
        match self.near.iter_mut().find(|near| near.0 == level) {
            Some((_, queue)) => queue.push(slot),
            None => self.push_elsewhere(level, slot),
        }
    }

    fn push_elsewhere(&mut self, level: Level, slot: u32) {
        let at = self.near.iter().rposition(|near| near.0 < level).map_or(0, |below| below + 1);
        if at == NEAR {
            return self.far.entry(level).or_default().push(slot);
        }
        let mut queue = self.spare.pop().unwrap_or_default();
        queue.push(slot);
        self.near.insert(at, (level, queue));
        if self.near.len() > NEAR {
            self.far.extend(self.near.pop_back());
        }
    }
}
