//! The queue of a listing by levels.

use std::collections::{BTreeMap, VecDeque};

use crate::Weight;

/// Mass waiting its turn, by level and then by rank.
pub struct Agenda<W> {
    /// By rank, ascending levels with their mass.
    pub waiting: Vec<VecDeque<(i64, W)>>,
    /// By later level, the ranks that have mass.
    later: BTreeMap<i64, Vec<u32>>,
    pub level: i64,
    /// A bit for each rank with mass at this level. None is set before the word `cursor`.
    due: Vec<u64>,
    due_count: usize,
    cursor: usize,
}

impl<W: Weight> Agenda<W> {
    pub fn new(size: usize) -> Agenda<W> {
        Agenda {
            waiting: vec![VecDeque::new(); size],
            later: BTreeMap::new(),
            level: i64::MIN,
            due: vec![0; size.div_ceil(64)],
            due_count: 0,
            cursor: 0,
        }
    }

    #[inline]
    pub fn slot(&mut self, rank: u32, level: i64) -> &mut W {
        let masses = &mut self.waiting[rank as usize];
        let at = match masses.back() {
            Some(last) if last.0 >= level => {
                // Levels mostly follow each other without gaps.
                let guess = (masses.len() - 1).saturating_sub(last.0.abs_diff(level) as usize);
                if masses[guess].0 == level {
                    guess
                } else {
                    masses.partition_point(|mass| mass.0 < level)
                }
            }
            _ => masses.len(),
        };
        if masses.get(at).is_none_or(|mass| mass.0 != level) {
            if at == masses.len() {
                masses.push_back((level, W::zero()));
            } else {
                masses.insert(at, (level, W::zero()));
            }
            if level == self.level {
                self.due[rank as usize / 64] |= 1 << (rank % 64);
                self.due_count += 1;
            } else {
                self.later.entry(level).or_default().push(rank);
            }
        }
        &mut masses[at].1
    }

    pub fn next_level(&self) -> Option<i64> {
        self.later.keys().next().copied()
    }

    /// Gives the most work that finding its ranks can take.
    pub fn begin_level(&mut self) -> u64 {
        let (level, ranks) = self.later.pop_first().unwrap_or_default();
        (self.level, self.due_count, self.cursor) = (level, ranks.len(), self.due.len());
        for rank in ranks {
            self.due[rank as usize / 64] |= 1 << (rank % 64);
            self.cursor = self.cursor.min(rank as usize / 64);
        }
        (self.due.len() - self.cursor) as u64 / 2
    }

    #[inline]
    pub fn next_rank(&mut self) -> Option<u32> {
        if self.due_count == 0 {
            return None;
        }
        self.cursor += self.due[self.cursor..].iter().position(|&word| word != 0)?;
        Some(self.cursor as u32 * 64 + self.due[self.cursor].trailing_zeros())
    }

    /// The rank's mass at this level, which may be none.
    #[inline]
    pub fn take(&mut self, rank: u32) -> W {
        let Some((_, weight)) =
            self.waiting[rank as usize].pop_front_if(|mass| mass.0 == self.level)
        else {
            return W::zero();
        };
        self.due[rank as usize / 64] &= !(1 << (rank % 64));
        self.due_count -= 1;
        weight
    }

    pub fn bytes(&self) -> u64 {
        let masses = self.waiting.iter().flatten();
        masses.map(|mass| (size_of_val(mass) + 8 * mass.1.words()) as u64).sum()
    }
}
